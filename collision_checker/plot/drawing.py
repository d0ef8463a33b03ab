"""Shapes and scenes as matplotlib artists."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

try:
    from matplotlib.axes import Axes
    from matplotlib.collections import PathCollection
    from matplotlib.colors import ListedColormap, to_rgba
    from matplotlib.path import Path
    from matplotlib.transforms import Affine2D
except ImportError as error:
    raise ImportError('pictures need matplotlib, the "plot" extra: pip install matplotlib') from error

from ..pairs import distance, minkowski_difference
from ..picture.marks import AMBER, BLUE, GREEN, MAP, OBSTACLE, RED
from ..picture.obstacles import corners_of
from ..picture.outlines import Sides
from ..results import Reason
from ..scene import Scene, layers_of
from ..shapes import Shape

Floats = NDArray[np.float64]

UNKNOWN = "#d3d6dd"  # a map's unknown cells and its blocked outside

_FINEST = 1e-6  # [m] A shape is drawn before its view is known.
_PIXELS_ZOOMED_IN = 10_000
_MAX_IMAGE_SIDE = 700  # about the pixels that a map gets in a figure


def shape_paths(shape: Shape) -> list[Path]:
    return _paths(Sides.of([shape]), _FINEST)


def draw_paths(ax: Axes, paths: list[Path], color: str, **style: Any) -> None:
    """The edge is what shows of a point or a line."""
    ax.add_collection(
        PathCollection(paths, **{"facecolor": color, "edgecolor": color, "capstyle": "round", **style})
    )


def draw_shape(ax: Axes, shape: Shape, color: str, alpha: float = 0.35, **style: Any) -> None:
    draw_paths(ax, shape_paths(shape), color, facecolor=to_rgba(color, alpha), **{"zorder": 4, **style})


def draw_arrow(ax: Axes, start: ArrayLike, end: ArrayLike, color: str) -> None:
    style = {"arrowstyle": "-|>", "color": color, "linewidth": 1.6, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", tuple(np.asarray(end)), tuple(np.asarray(start)), arrowprops=style, zorder=7)


def draw_pair(left: Axes, right: Axes, a: Shape, b: Shape) -> None:
    """Two convex shapes on the left, and their Minkowski difference on the right."""
    found = distance(a, b)
    for shape, name, color in ((a, "a", BLUE), (b, "b", AMBER)):
        draw_shape(left, shape, color)
        x, y = shape.parts[0].points.mean(axis=0)
        left.text(x, y, name, ha="center", va="center", fontsize=13, zorder=6, clip_on=True)
    draw_shape(right, minkowski_difference(a, b), GREEN, alpha=0.25)
    right.plot(0, 0, "k+", markersize=12, zorder=8, label="origin")
    apart = found.distance > 0
    draw_arrow(left, found.point_b, found.point_a, RED)
    draw_arrow(right, (0, 0), found.point_a - found.point_b, RED)
    right.plot([], [], color=RED, label="closes the gap" if apart else "penetration vector")
    right.legend(loc="upper right", fontsize="small")
    left.set_title(f"{abs(found.distance):.3f} m {'apart' if apart else 'deep'}")
    right.set_title(f"a - b: the origin is {'outside' if apart else 'inside'}")


def placement(pose: Any, scale: float = 1.0) -> Affine2D:
    x, y, yaw = pose
    return Affine2D().scale(scale).rotate(yaw).translate(x, y)


def frame(ax: Axes, corners: ArrayLike, padding: float = 0.0, ratio: float | None = None) -> Floats:
    """Show these points at equal scales, and return the view's lowest and highest corner.

    With `ratio`, the view grows until it is that many times as wide as high.
    """
    points = np.reshape(corners, (-1, 2))
    low, high = points.min(axis=0), points.max(axis=0)
    padding += 0.05 * (high - low).max() or 0.5
    half = (high - low) / 2 + padding
    if ratio:
        half = np.maximum(half, half[::-1] * (ratio, 1 / ratio))
    view = (low + high) / 2 + np.array([-half, half])
    ax.set(xlim=view[:, 0], ylim=view[:, 1], aspect="equal", xlabel="x (m)", ylabel="y (m)")
    return view


def static_corners(scene: Scene) -> Floats:
    """Points whose bounding box holds every static obstacle."""
    corners = [np.empty((0, 2))]
    for layer in layers_of(scene):
        if layer.grid is not None:
            corners.append(corners_of(layer.grid))
        elif (outlines := layer.outlines) is not None:
            radii = outlines.radii.repeat(np.diff(outlines.offsets))[:, None]
            corners += [outlines.vertices - radii, outlines.vertices + radii]
    return np.concatenate(corners)


def draw_static(ax: Axes, scene: Scene, view: Floats) -> None:
    """Only what is in view is drawn, so a short path in a large world is quick."""
    for layer in layers_of(scene):
        if layer.grid is not None:
            _draw_grid(ax, layer.grid, view)
        elif layer.outlines is not None and len(layer.outlines.radii):
            sides = Sides.around(layer.outlines).meeting(view)
            paths = _paths(sides, float(np.ptp(view, axis=0).max()) / _PIXELS_ZOOMED_IN)
            draw_paths(ax, paths, OBSTACLE.colour, zorder=OBSTACLE.level, linewidth=0.8)
            if len(sides.dots):
                ax.plot(*sides.dots.T, ".", color=OBSTACLE.colour, markersize=4, zorder=OBSTACLE.level)


def _draw_grid(ax: Axes, grid: Any, view: Floats) -> None:
    to_world = placement(grid.origin, grid.resolution)
    corners = to_world.inverted().transform([(x, y) for x in view[:, 0] for y in view[:, 1]])
    height, width = grid.kinds.shape
    if grid.outside:
        around = np.concatenate([corners, [[0, 0], [width, height]]])
        outside = _compound(
            [_box(around.min(axis=0), around.max(axis=0)), _box((0, 0), (width, height))[::-1]]
        )
        draw_paths(ax, [outside.transformed(to_world)], UNKNOWN, linewidth=0, zorder=0)

    left, bottom = np.clip(np.floor(corners.min(axis=0)), 0, (width, height)).astype(int)
    right, top = np.clip(np.ceil(corners.max(axis=0)), 0, (width, height)).astype(int)
    kinds = grid.kinds[bottom:top, left:right]
    if not kinds.size:
        return
    # A pixel shows the worst of its cells, or thin walls would vanish from a large map.
    shades = (kinds == Reason.UNKNOWN_CELL) + np.uint8(2) * (kinds == Reason.OBSTACLE)
    stride = math.ceil(max(kinds.shape) / _MAX_IMAGE_SIDE)
    for axis in (0, 1):
        shades = np.maximum.reduceat(shades, np.arange(0, shades.shape[axis], stride), axis=axis)
    ax.imshow(
        shades,
        cmap=ListedColormap(["none", UNKNOWN, MAP.colour]),
        vmin=0,
        vmax=2,
        origin="lower",
        extent=(left, right, bottom, top),
        transform=to_world + ax.transData,
        interpolation="nearest",
        zorder=MAP.level,
    )


def _box(low: Any, high: Any) -> Floats:
    return np.array([low, (high[0], low[1]), high, (low[0], high[1])], dtype=np.float64)


def _paths(sides: Sides, pixel: float) -> list[Path]:
    return [_compound(rings) for rings in sides.loops(pixel)]


def _compound(rings: list[Floats]) -> Path:
    return Path.make_compound_path(*(Path(np.concatenate([ring, ring[:1]]), closed=True) for ring in rings))
