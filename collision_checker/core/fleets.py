"""What movers are made from: the waypoints of their tracks, and the centroids that drifters spin about."""

import math

from .geometry import Array, cross, length, minus, wrap_large
from .motion import is_half
from .pieces import HOLE, POLYLINE
from .runtime.decorators import inline, kernel
from .tolerances import MAX_COORDINATE, NEXT_TO_NOTHING, NO_AREA

SOUND, HALF_TURN, TIMES_FALL, TOO_FAST = range(4)
"""What a track may have. The last two are faults."""


@kernel
def lay_tracks(waypoints: Array, bounds: Array, continues: bool, other_way: bool, findings: Array) -> None:
    """Unwrap the yaws, with half turns made the `other_way` if asked, and fill in the velocities."""
    for track in range(len(findings)):
        rows, finding, turns = waypoints[bounds[track] : bounds[track + 1]], SOUND, 0
        previous = rows[0].yaw = wrap_large(rows[0].yaw)
        for index in range(1, len(rows)):
            a, b, yaw = rows[index - 1], rows[index], wrap_large(rows[index].yaw)
            wraps, period = round((yaw - previous) / math.tau), b.time - a.time
            turn = yaw - previous - math.tau * wraps
            if is_half(turn):
                finding, wraps = HALF_TURN, wraps + int(other_way) * (1 if turn > 0 else -1)
            if period < NEXT_TO_NOTHING:
                finding = TIMES_FALL
                break
            turns, previous = turns + wraps, yaw
            b.yaw = yaw - math.tau * turns
            a.vx, a.vy, a.omega = (b.x - a.x) / period, (b.y - a.y) / period, (b.yaw - a.yaw) / period
        if continues and len(rows) > 1 and finding != TIMES_FALL:
            a, b = rows[-2], rows[-1]
            b.vx, b.vy, b.omega = a.vx, a.vy, a.omega
            finding = TOO_FAST if max(abs(a.vx), abs(a.vy), abs(a.omega)) > MAX_COORDINATE else finding
        findings[track] = finding


Mass = tuple[float, float, float]
"""A weight and its two moments."""


@inline
def _added(mass: Mass, weight: float, x: float, y: float) -> Mass:
    return mass[0] + weight, mass[1] + weight * x, mass[2] + weight * y


@kernel
def find_centroids(points: Array, offsets: Array, kinds: Array, ring_bounds: Array, into: Array) -> None:
    """Of each shape's area without the radius; of its outline if it has no area, and else of its points."""
    for shape in range(len(into)):
        origin = points[offsets[ring_bounds[shape]]]
        area = outline = dots = (0.0, 0.0, 0.0)
        for ring in range(ring_bounds[shape], ring_bounds[shape + 1]):
            chain, closed, fan = (
                points[offsets[ring] : offsets[ring + 1]],
                kinds[ring] != POLYLINE,
                (0.0, 0.0, 0.0),
            )
            for index in range(0 if closed else 1, len(chain)):
                a, b = minus(chain[index - 1], origin), minus(chain[index], origin)
                fan = _added(fan, cross(a, b), (a.x + b.x) / 3, (a.y + b.y) / 3)
                outline = _added(outline, length(minus(b, a)), (a.x + b.x) / 2, (a.y + b.y) / 2)
            sign = (
                int(closed)
                * math.copysign(1.0, fan[0])
                * (-1 if kinds[ring] == HOLE else 1)
                * int(fan[0] != 0)
            )
            area = area[0] + sign * fan[0], area[1] + sign * fan[1], area[2] + sign * fan[2]
            dots = _added(dots, 1.0, chain[0].x - origin.x, chain[0].y - origin.y)
        weight, x, y = area if area[0] > NO_AREA * outline[0] ** 2 else outline if outline[0] > 0 else dots
        into[shape].x, into[shape].y = origin.x + x / weight, origin.y + y / weight
