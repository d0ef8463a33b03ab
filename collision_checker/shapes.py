"""Shapes: obstacles and footprints alike."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .core.geometry import Array
from .core.layers import Body
from .core.narrowphase.rectangles import rectangle_of
from .core.pieces import FILL, SOLID
from .engine.frozen import Frozen, read_only
from .engine.geojson import parts_of
from .engine.handle import Handle
from .engine.layers import StillLayer
from .engine.limits import MAX_BATCH_POSES, MAX_VERTICES, check_count
from .engine.outlines import HOLE, POLYGON, POLYLINE, Outlines, cut, half_sizes
from .engine.pose_checks import collisions
from .engine.stack import Group, Stack
from .engine.transforms import transform_points
from .engine.validation import as_amount, as_list, as_numbers, as_table, as_vector, check_range

ShapeLike: TypeAlias = Any
"""A Shape, an (N, 2) array of a polygon's points, or anything with `__geo_interface__`."""


class Part(NamedTuple):
    points: Array
    holes: tuple[Array, ...]
    radius: float
    closed: bool  # False for a polyline


class Shape(Frozen):
    """A filled, immutable region of the plane. Make one with `polygon`, `box`, `circle` and the like."""

    def __init__(self, parts: Iterable[tuple[Any, Any, float, bool]]) -> None:
        self._parts = tuple(map(_checked, parts))
        if not self._parts:
            raise ValueError("a shape needs at least one part")

    @property
    def parts(self) -> tuple[Part, ...]:
        return self._parts

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """xmin, ymin, xmax, ymax."""
        low = np.min([part.points.min(axis=0) - part.radius for part in self.parts], axis=0)
        high = np.max([part.points.max(axis=0) + part.radius for part in self.parts], axis=0)
        return float(low[0]), float(low[1]), float(high[0]), float(high[1])

    @property
    def convex(self) -> bool:
        pieces = self._body.geometry.pieces
        return bool(len(pieces) == 1 and pieces[0].kind == SOLID)

    def at(self, pose: ArrayLike) -> "Shape":
        """A copy turned by yaw about the origin, then moved by (x, y)."""
        placement = as_vector(pose, 3, "pose")

        def place(points: Array) -> Array:
            return transform_points(points, placement)

        return Shape(
            part._replace(points=place(part.points), holes=tuple(map(place, part.holes)))
            for part in self.parts
        )

    def contains(self, points: ArrayLike) -> Array:
        """Whether each of (N, 2) points, or one point, is inside or on the outline."""
        array = as_numbers(points, "points")
        single = array.shape == (2,)
        table = check_range(
            as_table(array[None] if single else array, (2,), "points", MAX_BATCH_POSES), "points"
        )
        handle = Handle(Stack(Group(self._layer, None, 1, None)), DOT._body)
        inside = collisions(handle, np.column_stack([table, np.zeros(len(table))]), None, 1)
        return inside[0] if single else inside

    def __or__(self, other: ShapeLike) -> "Shape":
        """One shape of both, such as a robot and its load."""
        return Shape(self.parts + as_shape(other).parts)

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """As GeoJSON, with its parts merged. Chords stand for a radius, and lie just outside it."""
        from .overlay import geometry_of

        return geometry_of(self)

    def __repr__(self) -> str:
        return f"<Shape of {sum(len(part.points) for part in self.parts)} points within {self.bounds}>"

    def _shifted(self, x: float, y: float) -> "Shape":
        """As `at`, but with no limit on where it lands."""
        shifted = Shape.__new__(Shape)
        shifted._parts = tuple(
            part._replace(points=part.points + (x, y), holes=tuple(hole + (x, y) for hole in part.holes))
            for part in self.parts
        )
        return shifted

    def __getstate__(self) -> dict[str, Any]:
        return {"_parts": self._parts}  # what is cached might come back read-only

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._parts = _locked(state["_parts"])

    @functools.cached_property
    def _body(self) -> Body:
        geometry, boxes = cut(outlines_of([self], [0]))
        pieces, (half_length, half_width) = geometry.pieces, half_sizes(boxes).max(axis=0).tolist()
        reach = float((pieces["lever_arm"] + pieces["radius"]).max())
        return Body(geometry, reach, half_length, half_width, FILL in pieces["kind"], rectangle_of(geometry))

    @functools.cached_property
    def _layer(self) -> StillLayer:
        return StillLayer.of_outlines(outlines_of([self], [0]), "auto")


@dataclass(frozen=True, eq=False)
class Outside:
    """The whole plane but a shape. Make one with `outside`."""

    shape: Shape
    parts: tuple[Part, ...] = field(repr=False)  # the first has no points: it is the plane, less its holes

    def __post_init__(self) -> None:
        _locked(self.parts)

    def __reduce__(self) -> Any:
        return Outside, (self.shape, self.parts)


def polygon(points: ArrayLike, holes: Iterable[ArrayLike] = (), radius: float = 0.0) -> Shape:
    """A filled ring of either winding, open or closed, less its holes and then grown by `radius`."""
    return Shape([(points, holes, radius, True)])


def box(length: float, width: float) -> Shape:
    """A rectangle about the origin, `length` along x."""
    x, y = as_amount(length, "length") / 2, as_amount(width, "width") / 2
    return polygon([(-x, -y), (x, -y), (x, y), (-x, y)])


def circle(radius: float, center: ArrayLike = (0, 0)) -> Shape:
    return polygon([as_vector(center, 2, "center")], radius=radius)


def capsule(a: ArrayLike, b: ArrayLike, radius: float = 0.0) -> Shape:
    """All within `radius` of the segment from a to b."""
    return polygon([as_vector(a, 2, "a"), as_vector(b, 2, "b")], radius=radius)


def polyline(points: ArrayLike, radius: float = 0.0) -> Shape:
    """All within `radius` of a chain of segments. It encloses nothing."""
    return Shape([(points, (), radius, False)])


def as_shape(shape: ShapeLike, name: str = "shape") -> Shape:
    if isinstance(shape, Shape):
        return shape
    if isinstance(shape, Outside):
        raise ValueError(f"{name} is the outside of a shape, which can only be an obstacle that stands still")
    try:
        geometry = getattr(shape, "__geo_interface__", shape)
        if not isinstance(geometry, Mapping):
            return polygon(shape)
        if parts := list(parts_of(geometry)):
            return Shape(parts)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{name}: {error}") from None
    except (AttributeError, IndexError, KeyError, TypeError, RecursionError) as error:
        raise ValueError(f"{name} is not a well-formed geometry: {error!r}") from None
    raise ValueError(f"{name} is an empty geometry")


def as_obstacle(shape: ShapeLike | Outside, name: str) -> Shape | Outside:
    return shape if isinstance(shape, Outside) else as_shape(shape, name)


def outlines_of(shapes: Sequence[Shape | Outside], owners: Sequence[int]) -> Outlines:
    rings, kinds, radii, ring_owners = [], [], [], []
    for shape, owner in zip(shapes, owners):
        for points, holes, radius, closed in shape.parts:
            rings += [points, *holes]
            kinds += [POLYGON if closed else POLYLINE] + [HOLE] * len(holes)
            radii += [radius] * (1 + len(holes))
            ring_owners += [owner] * (1 + len(holes))
    offsets = np.cumsum([0, *map(len, rings)], dtype=np.int64)
    check_count(offsets[-1], MAX_VERTICES, "vertices")
    return Outlines(
        np.concatenate([np.empty((0, 2)), *rings]),
        offsets,
        np.array(kinds, np.int64),
        np.array(radii, np.float64),
        np.array(ring_owners, np.int64),
    )


def _checked(part: tuple[Any, Any, float, bool]) -> Part:
    points, holes, radius, closed = part
    listed = as_list(holes, "holes", MAX_VERTICES)
    if listed and not closed:
        raise ValueError("a polyline cannot have holes")
    rings = tuple(_as_points(hole, f"holes[{index}]") for index, hole in enumerate(listed))
    return Part(_as_points(points, "points"), rings, as_amount(radius, "radius"), bool(closed))


def _as_points(points: ArrayLike, name: str) -> Array:
    array = check_range(as_table(points, (2,), name, MAX_VERTICES), name).copy()
    if len(array) == 0:
        raise ValueError(f"{name} must hold at least one point")
    return read_only(array)


def _locked(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    """An array that was pickled or copied can be written again."""
    for part in parts:
        for ring in (part.points, *part.holes):
            read_only(ring)
    return parts


DOT = circle(0.0)
