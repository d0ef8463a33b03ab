"""Say what a path meets from the piece that the search met, which saves looking for it again."""

from ...geometry import (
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
    transform_of,
)
from ...jit import helper, inline
from ...narrowphase.penetration import witness
from ...pieces import Convex, convex_of
from ..state import Body, Layer, moves
from ..sweep.leaving import touch_of
from ..sweep.movers import frame_of


@inline
def _describe(a: Convex, at: Transform, b: Convex, normal: Point, frame: Transform, job: Record) -> None:
    job.point_x, job.point_y = to_world(minus(witness(a, at, b, normal), scaled(normal, b.radius)), frame)
    job.normal_x, job.normal_y = rotated(normal, frame)


@inline
def describe_if_alone(body: Body, layer: Layer, item: int, items: Array, job: Record) -> None:
    """From the slab that the search has just measured, unless another of the items may be as near."""
    if len(body.geometry.pieces) > 1 or not job.slab_gap > 0:
        return
    at, pieces, rivals = transform_of(job.x, job.y, job.yaw), layer.geometry.pieces, 0
    for other in items:
        centre = to_local(pieces[other], at)
        beyond = Point(max(abs(centre.x) - body.half_length, 0.0), max(abs(centre.y) - body.half_width, 0.0))
        rivals += int((other != item) & (dot(beyond, beyond) <= (job.slab_gap + pieces[other].outer) ** 2))
    if rivals == 0:
        piece, a = pieces[item], convex_of(body.geometry, body.geometry.pieces[0])
        job.nearest, job.obstacle, job.reason = job.slab_gap, layer.first_obstacle + piece.owner, piece.reason
        job.described = layer.first_obstacle
        _describe(
            a,
            at,
            convex_of(layer.geometry, piece),
            Point(job.slab_x, job.slab_y),
            Transform(0.0, 0.0, 1.0, 0.0),
            job,
        )


@helper
def describe_hit(
    body: Body, layer: Layer, item: int, number: int, time: float, counting: Array, job: Record
) -> None:
    """After a start in contact, what is nearest may be excused. `number` and `time` are a mover's."""
    piece = layer.geometry.pieces[item]
    frame, inflation, owner = Transform(0.0, 0.0, 1.0, 0.0), 0.0, int(piece.owner)
    if moves(layer):
        mover = layer.tracks.movers[number]
        (frame, inflation), owner = frame_of(layer.tracks, mover, time), mover.owner
    at, convex = seen_from(frame, transform_of(job.x, job.y, job.yaw)), convex_of(layer.geometry, piece)
    b = Convex(convex.points, convex.radius + inflation, convex.lever_arm)
    gap, normal, own = touch_of(body.geometry, at, b, counting, job)
    job.nearest, job.obstacle, job.reason = gap, layer.first_obstacle + owner, piece.reason
    _describe(convex_of(body.geometry, body.geometry.pieces[own]), at, b, normal, frame, job)
