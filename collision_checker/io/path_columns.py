"""What the names of a path's columns mean."""

import re
from typing import NamedTuple

from ..engine.names import METRES_PER_UNIT, RADIANS_PER_UNIT, words_of

QUATERNION = ("qx", "qy", "qz", "qw")
# Those that we do not convert are known too, so that they are refused and not taken for metres.
LENGTH_UNITS = {*METRES_PER_UNIT, "km", "ft", "feet", "in", "inch", "inches", "px", "pixels", "cells"}
USE_COLUMNS = "say which is which with --columns, such as t,x,y,yaw_deg or x=east,y=north"

_YAWS = ("yaw", "theta", "psi", "heading", "hdg", "th", "θ", "ψ")
# Beside one of the above, these are more likely a steering angle.
_LESSER_YAWS = ("phi", "angle", "orientation", "rotation")
_QUATERNION_PREFIXES = ("q", "quat", "quaternion", "orientation", "ori", "rotation", "rot", "q rs")
_MEANINGS = {
    **{form.format(axis): axis for form in ("{}", "p{}", "t{}", "{}pos", "p rs r {}") for axis in "xy"},
    **{form.format(yaw): "yaw" for form in ("{}", "{} angle", "orientation {}") for yaw in _YAWS},
    **dict.fromkeys(_LESSER_YAWS, "lesser yaw"),
    **{f"{prefix} {axis}": f"q{axis}" for prefix in _QUATERNION_PREFIXES for axis in "xyzw"},
    **{f"orientation quat {axis}": f"q{axis}" for axis in "xyzw"},
    **{part: part for part in QUATERNION},
}
_UNITS = {"x": METRES_PER_UNIT, "y": METRES_PER_UNIT, "yaw": RADIANS_PER_UNIT, "lesser yaw": RADIANS_PER_UNIT}
_FILLER = re.compile("pos|position|translation|pose|field|ref|coord|coordinate|path|map|world|robot")
# The name before a message's field, as in PlotJuggler's /odom/pose/pose/position/x.
_TOPIC = re.compile(r"^.*[/.](?=(pose|position|translation|orientation|rotation)[/.])")

_LIKE_A_YAW = re.compile(
    r"yaw|theta|heading|orient|quat|angle|euler|bearing|azimuth|[θψφ]"
    r"|\b(psi|phi|th|hdg|head|ang|ori|rot|rotation|rz|course|compass|rpy"
    r"|dir|direction|facing|alpha|gamma|q ?[xyzw0-4]|rad|radians|deg|degrees)\d*\b"
)
_NO_YAW = re.compile(
    r"steer|covariance|\b(rate|dot|vel|velocity|speed|s|sec|radps|angular|twist|error|err|std|roll|pitch"
    r"|wheel|joint|slip|delta|curvature|kappa|lat|latitude|lon|longitude|temp|temperature)\b"
)


class Column(NamedTuple):
    position: int
    meaning: str
    scale: float | None  # to metres or radians; None if the name gives no unit


def is_header(names: list[str], x_beside_y: bool) -> bool:
    """`x_beside_y` tells names separated by blanks from a sentence, such as "x and y in metres"."""
    meanings = [column.meaning for column in _columns(names)]
    if "x" not in meanings or "y" not in meanings:
        return False
    return not x_beside_y or abs(meanings.index("x") - meanings.index("y")) == 1


def is_known(name: str) -> bool:
    return bool(_column(0, name).meaning)


def position_columns(names: list[str]) -> list[Column]:
    found = _find(names, "x") + _find(names, "y")
    if len(found) < 2:
        raise ValueError(f"{','.join(names)[:60]!r} has no x and y in m, cm or mm; {USE_COLUMNS}")
    return found


def yaw_columns(names: list[str]) -> list[Column]:
    """The yaw, or the parts of a quaternion, or nothing if no column even looks like either."""
    if yaw := _find(names, "yaw"):
        return yaw
    if _find(names, "qz") and _find(names, "qw"):
        return [column for part in QUATERNION for column in _find(names, part)]
    yaw = _find(names, "lesser yaw")
    spelt = [" ".join(words_of(name)) for name in names]
    for position, words in enumerate(spelt):
        like_a_quaternion = words.endswith("w") and words[:-1] + "z" in spelt
        like_a_yaw = _LIKE_A_YAW.search(words) and not _NO_YAW.search(words)
        if (like_a_yaw or like_a_quaternion) and position not in [column.position for column in yaw]:
            raise ValueError(f"cannot tell whether {names[position]!r} gives the yaw; {USE_COLUMNS}")
    return yaw


def _find(names: list[str], meaning: str) -> list[Column]:
    """One column or none."""
    found = [column for column in _columns(names) if column.meaning == meaning]
    if len(found) > 1:
        first, second = (names[column.position] for column in found[:2])
        raise ValueError(f"both {first!r} and {second!r} could be {meaning.split()[-1]}; {USE_COLUMNS}")
    return found


def _columns(names: list[str]) -> list[Column]:
    columns = [_column(position, name) for position, name in enumerate(names)]
    if any(column.meaning == "x" for column in columns):
        return columns
    return [_column(position, _TOPIC.sub("", name)) for position, name in enumerate(names)]


def _column(position: int, name: str) -> Column:
    words = [word for word in words_of(name) if not _FILLER.fullmatch(word)]
    units = []
    while len(words) > 1 and (words[-1] in METRES_PER_UNIT or words[-1] in RADIANS_PER_UNIT):
        units.append(words.pop())
    # "x in mm" is in millimetres, but "x [in]" is in inches.
    meaning = _MEANINGS.get(" ".join(words).removesuffix(" in" if units else ""), "")
    scales = {_UNITS.get(meaning, {}).get(unit) for unit in units}
    if None in scales or len(scales) > 1:
        return Column(position, "", None)
    return Column(position, meaning, scales.pop() if scales else None)
