"""Obstacles: those that stand still, those that move, and the one that is hit."""

import math
from collections.abc import Iterator

import numpy as np

from ..core.geometry import Array
from ..engine.layers import Cells, StillLayer
from ..engine.outlines import drawable
from ..engine.transforms import transform_points
from ..movers import positions_of
from ..scene import PlacedMover, Scene, has_movers, layer_holding, layers_of, movers_by_distance, movers_of
from .marks import HIT, HIT_HALO, MAP, MOVER, OBSTACLE, TRACK, Canvas, Ink, Mark, between, chain, unit
from .outlines import Sides

_SEGMENTS_PER_MOVER, _TRACK_POINTS, _TRACK_SECONDS = 120, 25, 5.0
_MOST_CELLS = 2048  # to each side of the focus
_REFOCUS_DISTANCE = 1.0  # [m] Sorting a large layer again is not worth less.


class StillObstacles:
    """A layer outlives many verdicts, so its triangles and segments are kept."""

    def __init__(self) -> None:
        self._drawn: dict[StillLayer, tuple[Array, Array, Array]] = {}

    def marks(self, scene: Scene, canvas: Canvas) -> Iterator[Mark]:
        layers = layers_of(scene)
        self._drawn = {
            layer: drawn
            for layer, drawn in self._drawn.items()
            if layer in layers and math.dist(drawn[0], canvas.focus) <= _REFOCUS_DISTANCE
        }
        for name, ink, is_grid in (("map", MAP, True), ("obstacles", OBSTACLE, False)):
            alike = [self._of(layer, canvas) for layer in layers if (layer.grid is not None) == is_grid]
            for points in zip(*alike):
                yield Mark(name, ink, canvas.trimmed(np.concatenate(points)))

    def _of(self, layer: StillLayer, canvas: Canvas) -> tuple[Array, Array]:
        if layer not in self._drawn:
            self._drawn[layer] = canvas.focus, *_triangles_and_segments(layer, canvas)
        return self._drawn[layer][1:]


def _triangles_and_segments(layer: StillLayer, canvas: Canvas) -> tuple[Array, Array]:
    if layer.grid is None:
        assert layer.outlines is not None
        sides = Sides.around(layer.outlines)
        return sides.triangles(canvas), sides.segments(canvas)
    border = chain(corners_of(layer.grid)[[0, 1, 2, 3, 0] if layer.grid.outside else []])
    return _blocked_cells(layer.grid, canvas, _MOST_CELLS), border


def corners_of(grid: Cells) -> Array:
    height, width = grid.kinds.shape
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    return transform_points(grid.resolution * corners, grid.origin)


def _blocked_cells(grid: Cells, canvas: Canvas, reach: int) -> Array:
    """Those within so many cells of the focus, joined into rectangles."""
    middle = transform_points((canvas.focus - grid.origin[:2])[None], (0, 0, -grid.origin[2]))[0]
    middle = np.clip(np.rint(middle / grid.resolution), 0, grid.kinds.shape[::-1]).astype(np.int64)
    (left, bottom), (right, top) = np.maximum(middle - reach, 0), middle + reach
    changes = np.diff(grid.kinds[bottom:top, left:right] != 0, prepend=False, append=False)
    if np.count_nonzero(changes) > 16 * canvas.limit:
        return _blocked_cells(grid, canvas, reach // 2)
    rows, columns = np.divmod(np.flatnonzero(changes), changes.shape[1])
    runs = np.stack([rows[::2] + bottom, columns[1::2] + left, columns[::2] + left])
    runs = runs[:, np.lexsort(runs)]
    firsts = np.flatnonzero((np.diff(runs, prepend=-2) != [[1], [0], [0]]).any(axis=0))
    (low, end, start), heights = runs[:, firsts], np.diff(firsts, append=runs.shape[1])
    corners = np.stack([start, low, start, low + heights, end, low, end, low + heights], axis=1)
    sides = transform_points(corners.reshape(-1, 2) * grid.resolution, grid.origin).reshape(-1, 2, 2, 2)
    return canvas.trimmed(between(sides[:, 0], sides[:, 1]))


def still_obstacle_hit(scene: Scene, index: int, point: Array, canvas: Canvas) -> Iterator[Mark]:
    """Of a grid, which is all one obstacle, the cells around the point."""
    layer, owner = layer_holding(scene, index)
    canvas = canvas._replace(focus=point)
    if layer and layer.grid:
        reach = min(math.ceil(canvas.letter / layer.grid.resolution), _MOST_CELLS)
        yield Mark("contact", HIT, _blocked_cells(layer.grid, canvas, reach))
    elif layer and (outlines := layer.outlines) and owner in outlines.owners:
        sides = Sides.around(drawable(outlines, outlines.owners[outlines.owners != owner].tolist()))
        yield from _filled("contact", HIT, sides, canvas)


def moving_obstacles(
    scene: Scene, canvas: Canvas, start: float = 0.0, moment: float = math.nan, hit: int = -1
) -> Iterator[Mark]:
    """Filled where they are at `start`, and outlined where they will be at `moment`."""
    if not has_movers(scene):
        return
    nearest = movers_by_distance(scene, canvas.focus, float(start))[: canvas.limit // _SEGMENTS_PER_MOVER]
    shown = movers_of(scene, np.append(nearest, hit))
    struck = [placed for placed in shown if placed.obstacle_index == hit]
    yield from _filled("movers", MOVER, _sides_at(shown, start), canvas)
    times = np.linspace(start, moment if moment > start else start + _TRACK_SECONDS, _TRACK_POINTS)
    tracks = np.array([positions_of(placed.mover, placed.time_offset + times) for placed in shown])
    yield Mark("tracks", TRACK, np.concatenate([chain(tracks), _arrow_heads(tracks, canvas.letter / 2)]))
    if moment > start:
        yield Mark("tracks", TRACK, _sides_at(shown, moment).segments(canvas))
    if struck:
        yield from _filled("contact", HIT, _sides_at(struck, moment if moment > start else start), canvas)


def _sides_at(movers: list[PlacedMover], time: float) -> Sides:
    shapes = (placed.mover.at(placed.time_offset + time) for placed in movers)
    return Sides.of([shape for shape in shapes if shape is not None])


def _arrow_heads(tracks: Array, size: float) -> Array:
    """Half way along, where neither end's body hides them."""
    tips, (dx, dy) = tracks[:, _TRACK_POINTS // 2], np.diff(tracks, axis=1)[:, _TRACK_POINTS // 2].T
    barbs = unit(np.arctan2(dy, dx)[:, None] + (2.6, 0, -2.6)) * np.array([[size], [0], [size]])
    return chain((tips[:, None] + barbs)[(dx != 0) | (dy != 0)])


def _filled(name: str, ink: Ink, sides: Sides, canvas: Canvas) -> Iterator[Mark]:
    """With the outline, which is all that shows of a point or a line."""
    yield Mark(name, ink, sides.triangles(canvas))
    outline = sides.segments(canvas)
    yield Mark(name, ink, outline)
    if ink == HIT:  # which then stands out in grey too
        yield Mark(name, HIT_HALO, outline)
