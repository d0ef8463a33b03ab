"""What the query kernels are given, and what they write."""

import math
from typing import NamedTuple

import numpy as np

from .broadphase.entries import EMPTY_INDEX, Index
from .codes import BUDGET, COLLISION, UNKNOWN
from .geometry import POINT, POSE, Array, Record, record_type
from .grid import NO_GRID, Grid
from .motion import KNOT
from .pieces import PIECE, Geometry
from .runtime.decorators import inline
from .tracks import MOVER, WAYPOINT, Tracks

WINDOW, WINDOW_AMONG_MOVERS = 128, 8
"""Path segments that share one look-up in the broadphase. Powers of two."""

SHORTLIST = 256
"""Pairs of a pose and a piece that are gathered before any is tested."""

DEEPEST_BISECTION = 128

SWEPT_BOX_MEMO = record_type(
    mover="i8",
    work="i8",
    **dict.fromkeys(["opens", "closes", "x", "y", "cos", "sin"], "f8"),
    **dict.fromkeys(["move_x", "move_y", "half_length", "half_width"], "f8"),
)
SWEPT_BOX_MEMOS = 512
"""A power of two."""

INTERVAL = record_type(low="f8", high="f8")

JOB = record_type(
    first="i8",  # pose
    last="i8",
    work="i8",  # left to spend
    roundoff="f8",  # metres by which a gap may be off
    stride="f8",  # no segment is longer
    gap="f8",  # the least measured so far: the truth is no more
    segment="i8",  # of the first contact or, while free, of `gap`. Counts from `first`
    fraction="f8",
    x="f8",
    y="f8",
    yaw="f8",
    time="f8",
    travelled="f8",
    clearance="f8",  # the least proved so far: the truth is no less
    s="f8",
    slab_gap="f8",  # as last measured at a contact or a closer approach, with its normal
    slab_x="f8",
    slab_y="f8",
    described="i8",  # the key of a layer that need not be asked what is nearest at the spot
    nearest="f8",  # the signed gap at the spot, to this:
    obstacle="i8",
    point_x="f8",
    point_y="f8",
    normal_x="f8",
    normal_y="f8",
    status="u1",
    reason="u1",
    proved="?",
    half_turn="?",  # seen on the way
    started_in_contact="?",
    glanced="?",  # its clearance was sought nearby only
)
"""A path, or a stretch of a long one. Each layer of the scene narrows the answer in turn."""

EXAMPLE_JOB = np.zeros(1, JOB)[0]


class Body(NamedTuple):
    geometry: Geometry
    reach: float  # of any point from the origin, radius included
    half_length: float  # the same along x
    half_width: float  # and along y
    has_interior: bool  # it has FILL pieces


class Layer(NamedTuple):
    """Pieces that stand still or, if there are tracks, movers. The index holds the one or the other."""

    geometry: Geometry
    broadphase: Index
    grid: Grid
    tracks: Tracks
    has_interior: bool  # something can be inside it and touch no piece
    extent: float  # the largest coordinate, if it stands still
    first_obstacle: int
    time_offset: float  # its time at the query's time 0


NO_TRACKS = Tracks(np.empty(0, MOVER), np.empty(0, WAYPOINT))
EMPTY_BODY = Body(Geometry(np.empty(0, POINT), np.empty(0, PIECE)), 0.0, 0.0, 0.0, False)
EMPTY_LAYER = Layer(EMPTY_BODY.geometry, EMPTY_INDEX, NO_GRID, NO_TRACKS, False, 0.0, 0, 0.0)


class Query(NamedTuple):
    poses: Array
    times: Array  # empty if there are none
    margins: Array  # likewise
    margin: float
    tolerance: float
    step: float  # between samples; inf for the given poses, and 0 to follow the path continuously
    arcs: bool  # join the poses
    slight: float  # the deepest overlap that a path may start in and leave
    credit: Array  # one number, which all threads share: see `settle`


def read_only(*shape: int) -> Array:
    """As an example, it admits arrays that may be written and those that may not."""
    array = np.empty(shape)
    array.flags.writeable = False
    return array


EXAMPLE_QUERY = Query(
    np.empty(0, POSE), read_only(0), read_only(0), 0.0, 0.0, 0.0, False, 0.0, np.empty(0, np.int64)
)


class Scratch(NamedTuple):
    found: Array
    finders: Array  # the pose for which each was found
    knots: Array  # the robot's
    relative: Array  # the robot's and a mover's, merged
    stack: Array
    swept_boxes: Array
    counting: Array  # 0, 1, 2, ...: lists all the pieces of a body or a mover


class Spot(NamedTuple):
    """A place on a path."""

    segment: int
    fraction: float
    x: float
    y: float
    yaw: float
    time: float


def make_scratch(items: int, pieces: int = 0, waypoints: int = 0) -> Scratch:
    """Room for one thread, given the most that a look-up finds, a body or movers have, and a track has."""
    knots = max(WINDOW, waypoints) + 2
    return Scratch(
        np.empty(items + SHORTLIST + 1, np.int64),
        np.empty(items + SHORTLIST + 1, np.int64),
        np.zeros(knots, KNOT),
        np.empty(knots + waypoints + 1, KNOT),
        np.empty(DEEPEST_BISECTION, INTERVAL),
        np.empty(SWEPT_BOX_MEMOS if waypoints else 0, SWEPT_BOX_MEMO),
        np.arange(pieces, dtype=np.int64),
    )


@inline
def moves(layer: Layer) -> bool:
    return len(layer.tracks.movers) > 0


@inline
def key_of(layer: Layer) -> int:
    """Obstacles that were given together make at most one still layer and one that moves."""
    return 2 * layer.first_obstacle + int(moves(layer))


@inline
def give_up(job: Record, reason: int) -> None:
    job.status, job.reason = UNKNOWN, reason


@inline
def settle(query: Query, job: Record) -> None:
    """Charge the query for what a job overspent in its last step. In a large batch those steps add up."""
    if job.work < 0:
        query.credit[0] += job.work
        job.work = 0
        give_up(job, BUDGET)


@inline
def check_credit(query: Query, job: Record) -> None:
    if query.credit[0] < 0 and job.status != UNKNOWN:
        give_up(job, BUDGET)


@inline
def locate(job: Record, spot: Spot) -> None:
    job.segment, job.fraction, job.x, job.y, job.yaw, job.time = spot
    job.nearest, job.obstacle, job.described = math.inf, -1, -1


@inline
def note_contact(job: Record, spot: Spot) -> bool:
    """Keep the earliest. Returns whether that is this one."""
    earlier = spot.segment < job.segment or (spot.segment == job.segment and spot.fraction < job.fraction)
    if job.status == COLLISION and not earlier:
        return False
    job.status = COLLISION
    locate(job, spot)
    return True
