"""Say what a path meets from the piece that the search met, which saves looking for it again."""

from typing import NamedTuple

from ..geometry import (
    Array,
    Point,
    Record,
    Transform,
    dot,
    minus,
    rotated,
    scaled,
    seen_from,
    to_local,
    to_world,
    unrotated,
)
from ..layers import Body
from ..narrowphase.gjk import direction_to, separate
from ..narrowphase.penetration import witness
from ..pieces import Convex, Geometry, convex_of
from ..runtime.decorators import helper, inline
from .leaving import Touch, touch_of


class Encounter(NamedTuple):
    """A piece as it stands at the job's spot."""

    piece: Record
    frame: Transform
    inflation: float
    obstacle: int


@inline
def is_alone(body: Body, at: Transform, geometry: Geometry, item: int, items: Array, job: Record) -> bool:
    """Whether the slab that the search has just measured is narrower than any to another of the items."""
    gap, a = job.slab_gap, convex_of(body.geometry, body.geometry.pieces[0])
    if len(body.geometry.pieces) > 1 or not gap > 0:
        return False
    for other in items:
        piece = geometry.pieces[other]
        centre = to_local(piece, at)
        beyond = Point(max(abs(centre.x) - body.half_length, 0.0), max(abs(centre.y) - body.half_width, 0.0))
        if other != item and dot(beyond, beyond) <= (gap + piece.outer) ** 2:
            job.work -= 16 + len(a.points) + piece.count
            if not separate(a, at, convex_of(geometry, piece), direction_to(minus(piece, at)), gap).gap > gap:
                return False
    return True


@helper
def describe_encounter(
    body: Geometry, at: Transform, vertices: Array, met: Encounter, counting: Array, job: Record
) -> None:
    """Unless the job started in contact, the slab that was measured last must be the one to this piece."""
    piece, at = met.piece, seen_from(met.frame, at)
    b = Convex(
        vertices[piece.first : piece.first + piece.count], piece.radius + met.inflation, piece.lever_arm
    )
    touch = Touch(job.slab_gap - met.inflation, unrotated(Point(job.slab_x, job.slab_y), met.frame), 0)
    if job.started_in_contact or not job.slab_gap > 0:
        touch = touch_of(body, at, b, counting, job)
    point = witness(convex_of(body, body.pieces[touch.own]), at, b, touch.normal)
    job.nearest, job.obstacle, job.reason = touch.gap, met.obstacle, piece.reason
    job.point_x, job.point_y = to_world(minus(point, scaled(touch.normal, b.radius)), met.frame)
    job.normal_x, job.normal_y = rotated(touch.normal, met.frame)
