"""One function for each message that the node takes raw. Each raises ValueError on one it cannot read."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.runtime.decorators import unchecked
from ...engine.transforms import quaternion_yaw
from ..transforms import StampedTransform, Transform3D
from . import kernels
from .kernels import Floats, Found, Ints
from .reader import Reader

_walk_path = unchecked(kernels.walk_path)


class Path(NamedTuple):
    stamp: int  # nanoseconds, as every stamp here
    frame: str
    poses: Floats  # x, y, yaw
    stamps: Ints


class Obstacles(NamedTuple):
    stamp: int
    frame: str
    found: Found
    ids: Sequence[str]


class Polygon(NamedTuple):
    stamp: int
    frame: str
    points: Floats  # x, y, z
    id: int | None


class Names(Sequence[str]):
    """Ids, made only for the few obstacles that a result names."""

    def __init__(self, count: int, name: Callable[[int], str]) -> None:
        self._count, self._name = count, name

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._name(range(self._count)[index])


def decode_path(data: bytes) -> Path:
    reader = Reader(data)
    stamp, frame = reader.header()
    room = len(data) // kernels.POSE_BYTES
    poses, stamps = np.empty((room, 3)), np.empty(room, np.int64)
    count, end, frame = _walk_path(reader.body(), reader.at, frame, poses, stamps)
    reader.finish(end, f"pose {count}")
    return Path(stamp, reader.text(frame), poses[:count], stamps[:count])


def header_of(data: bytes) -> tuple[int, str]:
    """The stamp and frame of a message that may be damaged further on; 0 and "" if it has none."""
    try:
        reader = Reader(data)
        return reader.time(), reader.text(reader.frame())
    except ValueError:
        return 0, ""


def decode_obstacles(data: bytes) -> Obstacles:
    reader = Reader(data)
    stamp, frame = reader.header()
    found = _room_for(len(data))
    count, rings, end = kernels.walk_obstacles(reader.body(), reader.at, found)
    reader.finish(end, f"obstacle {count}")
    ids = Names(count, lambda i: reader.text(found.names[i].tolist()) or str(i))
    return Obstacles(stamp, reader.text(frame), _trimmed(found, count, rings), ids)


def decode_converter_obstacles(data: bytes) -> Obstacles:
    reader = Reader(data)
    stamp, frame = reader.header()
    found = _room_for(len(data))
    count, end, frame = kernels.walk_converter_obstacles(reader.body(), reader.at, frame, found)
    reader.finish(end, f"obstacle {count}")

    def name(i: int) -> str:
        # The converter leaves every id 0.
        return str(np.frombuffer(reader.bytes, reader.order + "i8", 1, found.names[i, 0])[0] or i)

    return Obstacles(stamp, reader.text(frame), _trimmed(found, count, count), Names(count, name))


def decode_polygon(data: bytes, has_id: bool = False) -> Polygon:
    reader = Reader(data)
    stamp, frame = reader.header()
    with np.errstate(invalid="ignore"):
        points = reader.sequence("f4", 3).astype(np.float64).reshape(-1, 3)
    number = reader.numbers("q")[0] if has_id else None
    reader.finish(reader.at)
    return Polygon(stamp, reader.text(frame), points, number)


def decode_transforms(data: bytes) -> list[StampedTransform]:
    """A quaternion that tf2 would refuse for its length comes out as NaN."""
    reader, links = Reader(data), []
    for _ in range(reader.numbers("I")[0]):
        stamp, parent = reader.header()
        child, (x, y, z, *quaternion) = reader.frame(), reader.numbers("d", 7)
        length = math.hypot(*quaternion)
        unit = (part / length if abs(length - 1) < 0.005 else math.nan for part in quaternion)
        links.append(
            StampedTransform(stamp, reader.text(parent), reader.text(child), Transform3D(x, y, z, *unit))
        )
    reader.finish(reader.at)
    return links


def decode_clock(data: bytes) -> int:
    reader = Reader(data)
    time = reader.time()
    reader.finish(reader.at)
    return time


def flatten(poses: Floats) -> Floats:
    """Rows of position and quaternion as rows of x, y, yaw."""
    with np.errstate(all="ignore"):
        return np.column_stack([poses[:, :2], quaternion_yaw(*poses[:, 3:].T)])


def warm_up() -> None:
    nothing = b"\0\1\0\0" + bytes(16)
    decode_path(nothing)
    decode_obstacles(nothing)
    decode_converter_obstacles(nothing)


def _room_for(size: int) -> Found:
    obstacles = size // kernels.OBSTACLE_BYTES
    vertices = size // kernels.POINT32_BYTES
    rings = obstacles + size // (3 * 24)  # a hole takes three points
    found = Found(
        vertices=np.empty((vertices, 3)),
        offsets=np.empty(rings + 1, np.int64),
        kinds=np.empty(rings, np.int8),
        radii=np.empty(rings),
        owners=np.empty(rings, np.int64),
        names=np.empty((obstacles, 2), np.int64),
        motions=np.empty((obstacles, kernels.MOTION_COLUMNS)),
        track_offsets=np.empty(obstacles + 1, np.int64),
        tracks=np.empty((size // kernels.TRACK_POINT_BYTES, 4)),
    )
    found.offsets[0] = found.track_offsets[0] = 0
    return found


def _trimmed(found: Found, obstacles: int, rings: int) -> Found:
    vertices = found.offsets[rings]
    return Found(
        vertices=found.vertices[:vertices],
        offsets=found.offsets[: rings + 1],
        kinds=found.kinds[:rings],
        radii=found.radii[:rings],
        owners=found.owners[:rings],
        names=found.names[:obstacles],
        motions=found.motions[:obstacles],
        track_offsets=found.track_offsets[: obstacles + 1],
        tracks=found.tracks[: found.track_offsets[obstacles]],
    )
