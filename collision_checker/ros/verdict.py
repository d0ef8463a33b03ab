"""One check of one path, with all that it was checked against."""

from typing import NamedTuple

from ..core.geometry import Array
from ..msg import PathResult as ResultMessage
from ..results import PathResult
from ..scene import Scene
from ..shapes import Shape


class Verdict(NamedTuple):
    """All is in the global frame, and times count from the check. What was not reached is None."""

    message: ResultMessage
    scene: Scene | None = None
    footprint: Shape | None = None
    poses: Array | None = None  # as checked: from the robot to the look-ahead, with every yaw spelt out
    result: PathResult | None = None  # its segment and fraction are of `poses`
    places: Array | None = None  # where each of `poses` lies on the caller's path, as segment + fraction
    times: Array | None = None
