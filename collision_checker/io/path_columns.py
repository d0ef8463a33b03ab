"""What the names in a path file's header mean."""

import math
import re
from typing import NamedTuple

_YAWS = ("yaw", "theta", "psi", "heading", "hdg", "th", "θ", "ψ")
# Beside one of the above, these are more likely a steering angle.
_LESSER_YAWS = ("phi", "angle", "orientation", "rotation")
_QUATERNION = ("qx", "qy", "qz", "qw")
_ALIASES = {
    "px": "x",
    "py": "y",
    "xpos": "x",
    "ypos": "y",
    **{f"{yaw} angle": yaw for yaw in _YAWS},
    **{
        f"{word} {axis}": f"q{axis}" for word in ("q", "quat", "quaternion", "orientation") for axis in "xyzw"
    },
}
_FILLER = re.compile("pos|position|pose|field|ref|coord|coordinate|path|map|world|robot|in")
_RATES = {"rate", "dot", "vel", "velocity", "speed", "s", "radps", "error", "err"}
_LENGTHS = {"m": 1.0, "meters": 1.0, "metres": 1.0, "cm": 0.01, "mm": 0.001}
_ANGLES = {"rad": 1.0, "radians": 1.0, "deg": math.pi / 180, "degrees": math.pi / 180}


class Column(NamedTuple):
    position: int
    name: str
    scale: float | None = None  # to metres or radians; None if the name gives no unit


def is_header(names: list[str], x_beside_y: bool) -> bool:
    """`x_beside_y` tells names separated by blanks from a sentence, such as "x and y in metres"."""
    meanings = [_meaning(name)[0] for name in names]
    if "x" not in meanings or "y" not in meanings:
        return False
    return not x_beside_y or abs(meanings.index("x") - meanings.index("y")) == 1


def pose_columns(names: list[str]) -> dict[str, Column]:
    """A header's x and y, with its yaw or its quaternion if it has one."""
    meanings = [_meaning(name) for name in names]

    def find(*wanted: str) -> Column | None:
        found = [
            Column(i, names[i], scale) for i, (meaning, scale) in enumerate(meanings) if meaning in wanted
        ]
        if len(found) > 1:
            raise ValueError(f"both {found[0].name!r} and {found[1].name!r} could be {wanted[0]}; rename one")
        return found[0] if found else None

    columns = {"x": find("x"), "y": find("y")}
    if yaw := find(*_YAWS):
        columns["yaw"] = yaw
    elif find("qz") and find("qw"):
        columns |= {part: find(part) for part in _QUATERNION}
    elif yaw := find(*_LESSER_YAWS):
        columns["yaw"] = yaw
    else:
        for name in names:
            if (words := set(_words(name))) & {*_YAWS, *_QUATERNION} and not words & _RATES:
                raise ValueError(f"cannot tell whether {name!r} is the yaw; if so name it yaw_rad or yaw_deg")
    return {role: column for role, column in columns.items() if column}


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("°", " deg")
    # U+FFFD is a sign saved in another encoding. It stays a word, since it may have been a unit.
    return re.findall(r"[^\W_]+|\ufffd", spaced.lower())


def _meaning(name: str) -> tuple[str, float | None]:
    words = [word for word in _words(name) if not _FILLER.fullmatch(word)]
    unit = words.pop() if len(words) > 1 and words[-1] in _LENGTHS | _ANGLES else None
    meaning = _ALIASES.get(" ".join(words), " ".join(words))
    units = _LENGTHS if meaning in ("x", "y") else _ANGLES
    if unit is None:
        return meaning, None
    return (meaning, units[unit]) if unit in units else ("", None)
