"""The obstacles that a robot must keep clear of."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from .core.broadphase.index import METHODS
from .core.geometry import Array
from .engine.fleets import fleet_as_placed, layer_of
from .engine.frozen import Frozen
from .engine.grids import GridLayer, grid_layer
from .engine.layers import MovingLayer, StillLayer
from .engine.limits import MAX_BATCH_POSES, MAX_OBSTACLES, MAX_VERTICES, check_count
from .engine.outlines import Outlines, validated
from .engine.stack import Group, Stack
from .engine.thinning import FINEST_CELL, thin
from .engine.validation import as_amount, as_list, as_numbers, as_offsets, as_table, check_choice
from .movers import Mover, MoversOfFleet, moving_layer
from .rays import RayHits, cast_rays
from .shapes import Outside, ShapeLike, as_obstacle, as_shape, outlines_of


class Scene(Frozen):
    """Immutable, indexed obstacles: shapes, movers or both. `a + b` shares the indexes of both.

    A result names an obstacle by its entry in `ids`, or else by its index.
    """

    def __init__(
        self,
        obstacles: Iterable[ShapeLike | Outside | Mover],
        ids: Iterable[Any] | None = None,
        broadphase: str = "auto",
    ) -> None:
        check_choice(broadphase, METHODS, "broadphase")
        items = as_list(obstacles, "obstacles", MAX_OBSTACLES)
        names = _as_ids(ids, len(items))
        still = [index for index, item in enumerate(items) if not isinstance(item, Mover)]
        moves = [index for index, item in enumerate(items) if isinstance(item, Mover)]
        shapes = [as_obstacle(items[index], _label(names, index)) for index in still]
        self._stack = Stack(
            Group(
                StillLayer.of_outlines(outlines_of(shapes, still), broadphase) if still else None,
                moving_layer([items[index] for index in moves], moves, broadphase) if moves else None,
                len(items),
                names,
            )
        )

    @classmethod
    def from_arrays(
        cls,
        vertices: ArrayLike,
        offsets: ArrayLike,
        *,
        radii: ArrayLike | None = None,
        ids: Iterable[Any] | None = None,
        broadphase: str = "auto",
    ) -> "Scene":
        """Polygon i has the points `vertices[offsets[i]:offsets[i + 1]]`, grown by `radii[i]`."""
        points = as_table(vertices, (2,), "vertices", MAX_VERTICES)
        bounds = as_offsets(offsets, len(points), "vertices", MAX_OBSTACLES)
        count = len(bounds) - 1
        sizes = as_numbers(0.0 if radii is None else radii, "radii")
        sizes = np.full(count, sizes) if sizes.ndim == 0 else sizes
        outlines = Outlines(points, bounds, np.zeros(count, np.int64), sizes, np.arange(count))
        return scene_of_outlines(outlines, _as_ids(ids, count), broadphase)

    @classmethod
    def from_grid(
        cls,
        cells: ArrayLike,
        resolution: float,
        origin: ArrayLike = (0, 0, 0),
        unknown: str = "blocked",
        outside: str = "blocked",
        *,
        threshold: int | None = None,
        cell_shape: str = "square",
        id: Any = None,
        broadphase: str = "auto",
    ) -> "Scene":
        """One obstacle from OccupancyGrid values, `cells[y, x]`. `origin` places cell (0, 0)'s corner.

        Values from `threshold` up are occupied. It is needed if any lies between 0 and 100: it is 100 for a
        costmap, 65 for a map of probabilities, and 1 for a grid of 0 and 1.
        `cell_shape="center"` takes a cell as a point, as Nav2 does.
        """
        check_choice(broadphase, METHODS, "broadphase")
        layer = grid_layer(cells, resolution, origin, unknown, outside, threshold, cell_shape, broadphase)
        return cls._of(Group(layer, None, 1, None if id is None else (id,)))

    @classmethod
    def from_points(
        cls,
        points: ArrayLike,
        *,
        cell_size: float = 0.05,
        min_height: float = -math.inf,
        max_height: float = math.inf,
        id: Any = None,
    ) -> "Scene":
        """A cloud of (N, 2) or (N, 3) points, seen from above. Those that are not finite are left out.

        The points between the heights in each cell become one obstacle: a disc that covers them, named `id`.
        With no such points the scene is empty, and does not know the id.
        """
        if as_amount(cell_size, "cell_size") < FINEST_CELL:
            raise ValueError(f"cell_size must be at least {FINEST_CELL:g}, not {cell_size!r}")
        centres, radii, _ = thin(*_cropped(points, min_height, max_height), np.eye(3, 4), float(cell_size))
        ids = None if id is None else [id] * len(radii)
        return cls.from_arrays(centres[:, :2], np.arange(len(radii) + 1), radii=radii, ids=ids)

    def cast_rays(self, starts: ArrayLike, ends: ArrayLike) -> RayHits:
        """Where each ray, from a row of (N, 2) `starts` to that of `ends`, first meets an obstacle."""
        return cast_rays(self._stack, starts, ends)

    def without(self, ids: Iterable[Any] = (), *, inside: ShapeLike | None = None) -> "Scene":
        """Less the obstacles with these ids, and each still obstacle or cell that is wholly `inside` a shape.

        No index is rebuilt, and the rest keep their indices.
        """
        from .containment import Split

        names = [ids] if isinstance(ids, str) else as_list(ids, "ids", MAX_OBSTACLES)
        rest = self._of(*self._stack.without(names))
        return rest if inside is None else Split(rest, as_shape(inside, "inside")).rest

    def __add__(self, other: "Scene") -> "Scene":
        if not isinstance(other, Scene):
            return NotImplemented
        return self._of(*self._stack.groups, *other._stack.groups)

    def __len__(self) -> int:
        return self._stack.count

    def __repr__(self) -> str:
        return f"<Scene of {len(self)} obstacles>"

    @classmethod
    def _of(cls, *groups: Group) -> "Scene":
        scene = cls.__new__(cls)
        scene._stack = Stack(*groups)
        return scene


def _as_ids(ids: Iterable[Any] | None, count: int) -> tuple[Any, ...] | None:
    names = None if ids is None else tuple(as_list(ids, "ids", MAX_OBSTACLES))
    if names is not None and len(names) != count:
        raise ValueError(f"there are {len(names)} ids for {count} obstacles")
    return names


def _cropped(points: ArrayLike, min_height: float, max_height: float) -> tuple[Array, Array]:
    """As the columns of a (3, N) array, and which of them count."""
    table = as_table(points, (2, 3), "points", MAX_BATCH_POSES)
    low, high = as_numbers([min_height, max_height], "min_height and max_height").tolist()
    if not low < high:
        raise ValueError(f"min_height, {low}, must be below max_height, {high}")
    if table.shape[1] == 2 and (low, high) != (-math.inf, math.inf):
        raise ValueError("min_height and max_height need (N, 3) points")
    columns = np.zeros((3, len(table)))
    columns[: table.shape[1]] = table.T
    is_finite = np.isfinite(columns).all(axis=0)
    if len(table) and not is_finite.any():
        raise ValueError(f"none of the {len(table):,} points is finite, as when a sensor is covered")
    return columns, is_finite & (columns[2] >= low) & (columns[2] <= high)


def _label(ids: Sequence[Any] | None, index: int) -> str:
    return f"obstacle {index}" if ids is None else f"obstacle {ids[index]!r}"


class PlacedMover(NamedTuple):
    obstacle_index: int
    mover: Mover
    time_offset: float  # the mover's time at a query's time 0


def scene_of_outlines(outlines: Outlines, ids: Sequence[Any] | None, broadphase: str) -> Scene:
    check_choice(broadphase, METHODS, "broadphase")
    count = int(np.max(outlines.owners, initial=-1)) + 1 if ids is None else len(ids)
    check_count(count, MAX_OBSTACLES, "obstacles")
    layer = StillLayer.of_outlines(validated(outlines, lambda index: _label(ids, index)), broadphase)
    return Scene._of(Group(layer, None, count, ids))


def scene_of_movers(
    outlines: Outlines,
    twists: Array,
    growths: Array,
    tracks: Array,
    track_offsets: Array,
    ids: Sequence[Any],
    broadphase: str,
) -> Scene:
    """With no Python work for each. The arrays have a row for each id; one with no outline is left out."""
    check_choice(broadphase, METHODS, "broadphase")
    check_count(len(ids), MAX_OBSTACLES, "obstacles")
    if len(outlines.owners) == 0:
        return Scene._of(Group(None, None, len(ids), ids))
    name_of = functools.partial(_label, ids)
    fleet = fleet_as_placed(validated(outlines, name_of), twists, growths, tracks, track_offsets, name_of)
    return Scene._of(Group(None, layer_of(fleet, MoversOfFleet(fleet), broadphase), len(ids), ids))


def with_cells(scene: Scene, cells: ArrayLike, row: int, column: int) -> Scene:
    """A scene of one grid, with new values for the cells from this row and column on."""
    (group,) = scene._stack.groups
    return Scene._of(group._replace(still=cast(GridLayer, group.still).with_cells(cells, row, column)))


def id_of(scene: Scene, index: int) -> Any:
    return scene._stack.id_of(index)


def span_of(scene: Scene) -> int:
    """How many indices it takes up in a sum of scenes. Obstacles that are left out keep theirs."""
    return sum(group.size for group in scene._stack.groups)


def emptied(scene: Scene) -> Scene:
    """Nothing, but it takes up as many indices."""
    return Scene._of(Group(None, None, span_of(scene), None))


def has_movers(scene: Scene) -> bool:
    return bool(scene._stack.moving)


def advanced(scene: Scene, seconds: float) -> Scene:
    """The same scene, with its movers `seconds` further along at every time."""

    def later(layer: MovingLayer | None) -> MovingLayer | None:
        return layer and dataclasses.replace(layer, time_offset=layer.time_offset + seconds)

    return Scene._of(*(group._replace(moving=later(group.moving)) for group in scene._stack.groups))


def layers_of(scene: Scene) -> list[StillLayer]:
    return scene._stack.still


def layer_holding(scene: Scene, index: int) -> tuple[StillLayer | None, int]:
    """The still layer that an obstacle was given with, and its number there."""
    for first, group in zip(scene._stack.firsts, scene._stack.groups):
        if first <= index < first + group.size:
            return group.still, index - first
    return None, -1


def movers_of(scene: Scene, only: ArrayLike | None = None) -> list[PlacedMover]:
    """`only` holds indices of obstacles. A fleet makes each mover when it is asked for, which is slow."""
    found = []
    for first, layer in scene._stack.moving:
        indices = first + layer.tracks.movers["owner"]
        for row in range(len(indices)) if only is None else np.flatnonzero(np.isin(indices, only)).tolist():
            found.append(PlacedMover(int(indices[row]), cast(Mover, layer.movers[row]), layer.time_offset))
    return found


def movers_by_distance(scene: Scene, point: Array, time: float) -> Array:
    """Their indices as obstacles, the nearest first. The scene must have some."""
    layers = scene._stack.moving
    indices = np.concatenate([first + layer.tracks.movers["owner"] for first, layer in layers])
    boxes = np.concatenate([layer.boxes(time, time) for _, layer in layers]).view(float).reshape(-1, 2, 2)
    aside = np.maximum(np.maximum(boxes[:, 0] - point, point - boxes[:, 1]), 0)
    return indices[np.argsort(np.hypot(*aside.T))]
