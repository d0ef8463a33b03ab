"""What lies wholly inside a shape. Whatever is in doubt does not."""

import functools
from collections.abc import Callable
from typing import cast

import numpy as np

from .checker import Checker
from .core.geometry import Array
from .core.tolerances import finest_tolerance
from .engine.grids import GridLayer
from .engine.outlines import POLYGON, POLYLINE, Outlines, only
from .engine.stack import Group
from .engine.transforms import transform_points
from .overlay import outline_within
from .scene import Scene, scene_of_outlines
from .shapes import DOT, Shape

_SLACK = 1e-6
"""Metres that may stick out, so that round-off does not keep what lies right on the outline."""

_SQUARE, _CENTRE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]), np.array([(0.5, 0.5)])


_Taken = Callable[[], Scene] | None


class Split:
    """A scene, parted by a shape. Movers are never inside, and nor is what lies beyond a grid."""

    def __init__(self, scene: Scene, shape: Shape) -> None:
        parted = [
            (_split_cells if isinstance(group.still, GridLayer) else _split_obstacles)(group, shape)
            for group in scene._stack.groups
        ]
        self._taken = [taken for _, taken in parted if taken]
        self.rest = Scene._of(*(kept for kept, _ in parted)) if self._taken else scene

    @functools.cached_property
    def inside(self) -> list[Scene]:
        """Unlike the rest, these need indexes of their own."""
        return [taken() for taken in self._taken]


def _split_obstacles(group: Group, shape: Shape) -> tuple[Group, _Taken]:
    if not (group.still and group.still.given):
        return group, None
    outlines = _inside(group.still.given, shape)
    outlines = only(outlines, ~np.isin(outlines.owners, list(group.left_out)))
    if not len(outlines.owners):
        return group, None
    return group.without(set(outlines.owners.tolist())), lambda: scene_of_outlines(outlines, None, "auto")


def _split_cells(group: Group, shape: Shape) -> tuple[Group, _Taken]:
    layer, (left, bottom, right, top) = cast(GridLayer, group.still), shape.bounds
    kinds, _, resolution, (x, y, yaw) = layer.grid
    corners = _SQUARE * (right - left, top - bottom) + (left - x, bottom - y)
    corners = transform_points(corners, (0, 0, -yaw)) / resolution
    low, high = (
        np.clip(bound, 0, kinds.shape[::-1]).astype(np.int64)
        for bound in (corners.min(axis=0) - 1, corners.max(axis=0) + 2)
    )
    cells = np.argwhere(kinds[low[1] : high[1], low[0] : high[0]])[:, ::-1] + low
    form, every = _CENTRE if layer.has_centres else _SQUARE, np.arange(len(cells))
    vertices = transform_points((cells[:, None] + form).reshape(-1, 2) * resolution, (x, y, yaw))
    offsets = np.arange(len(cells) + 1) * len(form)
    found = _inside(Outlines(vertices, offsets, np.full(len(cells), POLYGON), 0.0 * every, every), shape)
    if not len(found.owners):
        return group, None
    cells = cells[found.owners]
    low = cells.min(axis=0)
    taken = np.zeros(np.ptp(cells, axis=0)[::-1] + 1, np.int8)
    taken[tuple((cells - low).T[::-1])] = 100
    origin = (*transform_points(low[None] * resolution, (x, y, yaw))[0], yaw)
    cell_shape = "center" if layer.has_centres else "square"
    return (
        group._replace(still=layer.with_free_cells(taken > 0, low[1], low[0])),
        lambda: Scene.from_grid(taken, resolution, origin, outside="free", cell_shape=cell_shape),
    )


def _inside(outlines: Outlines, shape: Shape) -> Outlines:
    """The rings of those obstacles that are. Each test is made only of what has passed the one before."""
    region = _region(shape)
    low, high = np.reshape(shape.bounds, (2, 2)) + [[-_SLACK], [_SLACK]]
    x, y = outlines.vertices.T
    outlines = _all_of(outlines, (x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1]))
    for test in (region.holds_corners, region.holds_sides, region.holds_areas)[: 1 if shape.convex else 3]:
        if len(outlines.owners):
            outlines = _all_of(outlines, test(outlines._replace(vertices=outlines.vertices - region.origin)))
    return outlines


def _all_of(outlines: Outlines, passes: Array) -> Outlines:
    """The obstacles whose every vertex passes. A ring with none is the whole plane."""
    counts = np.diff(np.append(0, passes.cumsum())[outlines.offsets])
    fails = (counts == 0) | (counts < np.diff(outlines.offsets))
    has_failed = np.zeros(outlines.owners.max(initial=0) + 1, bool)
    has_failed[outlines.owners[fails]] = True
    return only(outlines, ~has_failed[outlines.owners])


class _Region:
    """A shape about a nearby origin. Each test answers for every vertex."""

    def __init__(self, shape: Shape) -> None:
        self.origin = shape.parts[0].points[0]
        shifted = shape._shifted(*-self.origin)
        self._shape = Shape(part._replace(radius=part.radius + _SLACK) for part in shifted.parts)
        self._tolerance = max(_SLACK / 10, 2 * finest_tolerance(max(map(abs, shifted.bounds)), 0.0))
        self._area = Checker([self._shape], DOT, tolerance=self._tolerance)

    @functools.cached_property
    def _outline(self) -> Array:
        return outline_within(self._shape)

    @functools.cached_property
    def _fence(self) -> Checker:
        offsets = np.arange(len(self._outline) + 1) * 2
        segments = Scene.from_arrays(self._outline.reshape(-1, 2), offsets)
        return Checker(segments, DOT, self._tolerance, self._tolerance)  # a margin closes round-off's gaps

    def holds_corners(self, outlines: Outlines) -> Array:
        """With their radii, if it is convex: it then holds all between them too."""
        poses, radii = _poses(outlines.vertices), _radii(outlines)
        holds = self._area.collides(poses)
        if self._shape.convex and (rounded := holds & (radii > 0)).any():
            holds[rounded] = self._area.clearance(poses[rounded], limit=0.0) + radii[rounded] <= 0
        return holds

    def holds_sides(self, outlines: Outlines) -> Array:
        """Whether the side from each vertex to the next, with its radius, stays off the outline."""
        firsts, lasts = outlines.offsets[:-1], outlines.offsets[1:] - 1
        following = np.arange(1, len(outlines.vertices) + 1)
        following[lasts] = np.where(outlines.kinds == POLYLINE, lasts, firsts)
        poses, margins = _poses(outlines.vertices), _radii(outlines)
        sides = np.stack([poses, poses[following]], axis=1)
        return self._fence.check_paths(sides, margins=np.column_stack([margins, margins])).free

    def holds_areas(self, outlines: Outlines) -> Array:
        """An obstacle whose sides are all inside may still cover a hole."""
        sizes, covering = np.diff(outlines.offsets), list[int]()
        if sizes.max() > 2:
            scene, poses = scene_of_outlines(outlines, None, "auto"), _poses(self._outline[:, 0])
            while len(poses := poses[(checker := Checker(scene, DOT, 0.0, self._tolerance)).collides(poses)]):
                found = np.unique(checker.nearest(poses).obstacle_index).tolist()
                scene, covering = scene.without(found), covering + found
        return ~np.isin(outlines.owners, covering).repeat(sizes)


_region = functools.lru_cache(maxsize=16)(_Region)


def _poses(points: Array) -> Array:
    return np.column_stack([points, np.zeros(len(points))])


def _radii(outlines: Outlines) -> Array:
    return outlines.radii.repeat(np.diff(outlines.offsets))
