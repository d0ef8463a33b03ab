"""The words and units in a name that a user chose, such as `Radius (mm)` or `yawDeg`."""

import functools
import math
import re

METRES_PER_UNIT = {
    **dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1.0),
    "cm": 0.01,
    "mm": 0.001,
}
RADIANS_PER_UNIT = {
    **dict.fromkeys(("rad", "radian", "radians"), 1.0),
    **dict.fromkeys(("deg", "degree", "degrees"), math.pi / 180),
}


@functools.lru_cache(maxsize=1024)
def words_of(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("°", " deg")
    # U+FFFD is a sign saved in another encoding. It stays a word, since it may have been a unit.
    return tuple(re.findall(r"[^\W_]+|\ufffd", spaced.lower()))
