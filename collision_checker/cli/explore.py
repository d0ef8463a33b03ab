"""`collision-checker explore`: a window in which to see how the checks work."""

import math
from typing import Any

import numpy as np

from ..checker import Checker
from ..engine.headings import apply_heading
from ..picture.marks import BLUE, GREEN, RED
from ..plot import drawing
from ..plot.drawing import Floats
from ..results import PathResult
from ..scene import Scene
from ..shapes import Shape, box, circle, polygon

_HINT = "Drag a polygon or a waypoint. Turn a polygon with the right button or the wheel."
_GRAB_PIXELS = 14
_TURN_PER_CLICK = math.radians(7.5)
_PATH_VIEW = np.array([[0.0, 0.0], [12.0, 3.2]])


def explore() -> None:
    from matplotlib import pyplot

    figure = pyplot.figure("collision-checker explore", figsize=(10, 8))
    if figure.canvas.required_interactive_framework is None:
        raise OSError("explore needs a display, and Tk or Qt for matplotlib (such as the package python3-tk)")
    explorer = Explorer(figure)  # noqa: F841  (matplotlib holds its callbacks only weakly)
    pyplot.show()


class Explorer:
    def __init__(self, figure: Any) -> None:
        self.poses = np.array([[-1.2, 0.0, 0.3], [1.4, 0.4, 0.0]])
        self.waypoints = np.array([[0.6, 0.7], [4.0, 2.2], [8.0, 1.9], [11.4, 0.8]])
        obstacles = [
            box(0.06, 1.6).at((6.0, 2.4, 0)),
            circle(0.12, (9.2, 2.6)),
            box(1.2, 0.6).at((3.6, 0.6, 0)),
        ]
        self.checker = Checker(Scene(obstacles), box(0.6, 0.4))
        self._held: Floats | None = None  # a row of poses or of waypoints
        self._grab: Any = None  # the event of the press, then of each move

        self.figure = figure
        self.shapes_ax = figure.add_axes((0.05, 0.56, 0.42, 0.36))
        self.difference_ax = figure.add_axes((0.54, 0.56, 0.42, 0.36))
        self.path_ax = figure.add_axes((0.05, 0.09, 0.91, 0.32))
        figure.suptitle(_HINT, fontsize="medium")
        self.vertices = [
            _slider(figure, (left, 0.48, 0.28), f"vertices of {name}", range(3, 13), count)
            for left, name, count in ((0.15, "a", 5), (0.64, "b", 3))
        ]
        self.samples = _slider(figure, (0.15, 0.02, 0.77), "samples a leg", range(1, 21), 12)
        for slider in self.vertices:
            slider.on_changed(lambda _: self._draw_shapes())
        self.samples.on_changed(lambda _: self._draw_path())
        figure.canvas.mpl_connect("button_press_event", self._press)
        figure.canvas.mpl_connect("motion_notify_event", self._move)
        figure.canvas.mpl_connect("button_release_event", self._release)
        figure.canvas.mpl_connect("scroll_event", self._scroll)
        self._draw_shapes()
        self._draw_path()

    def _shape(self, index: int) -> Shape:
        angles = np.linspace(0, math.tau, int(self.vertices[index].val), endpoint=False)
        return polygon(np.column_stack([np.cos(angles), np.sin(angles)])).at(self.poses[index])

    def _under_pointer(self, event: Any) -> Floats | None:
        if event.inaxes is self.shapes_ax:
            for index in (1, 0):
                if self._shape(index).contains([(event.xdata, event.ydata)])[0]:
                    return self.poses[index]
        if event.inaxes is self.path_ax:
            pixels = np.hypot(*(self.path_ax.transData.transform(self.waypoints) - (event.x, event.y)).T)
            if pixels.min() <= _GRAB_PIXELS:
                return self.waypoints[pixels.argmin()]
        return None

    def _press(self, event: Any) -> None:
        self._held, self._grab = self._under_pointer(event), event

    def _release(self, _: Any) -> None:
        self._held = None

    def _move(self, event: Any) -> None:
        from matplotlib.backend_bases import MouseButton

        if self._held is None or event.inaxes is not self._grab.inaxes:
            return
        before, now = (np.array([at.xdata, at.ydata]) - self._held[:2] for at in (self._grab, event))
        if event.inaxes is self.shapes_ax and self._grab.button == MouseButton.RIGHT:
            self._held[2] += math.atan2(now[1], now[0]) - math.atan2(before[1], before[0])
        else:
            self._held[:2] += now - before
        self._grab.xdata, self._grab.ydata = event.xdata, event.ydata
        if event.inaxes is self.shapes_ax:
            self._draw_shapes()
        else:
            self._draw_path()

    def _scroll(self, event: Any) -> None:
        if event.inaxes is self.shapes_ax and (pose := self._under_pointer(event)) is not None:
            pose[2] += event.step * _TURN_PER_CLICK
            self._draw_shapes()

    def _draw_shapes(self) -> None:
        _reset(self.shapes_ax, np.array([[-3.3, -2.25], [3.3, 2.25]]))
        _reset(self.difference_ax, np.array([[-5.5, -3.75], [5.5, 3.75]]))
        drawing.draw_pair(self.shapes_ax, self.difference_ax, self._shape(0), self._shape(1))
        self.figure.canvas.draw_idle()

    def _draw_path(self) -> None:
        ax, checker = self.path_ax, self.checker
        legs = zip(self.waypoints[:-1], self.waypoints[1:])
        points = [np.linspace(start, end, int(self.samples.val), endpoint=False) for start, end in legs]
        poses = apply_heading(np.vstack([*points, self.waypoints[-1]]), "tangent")[0]
        sampled, continuous = (checker.check_path(poses, mode=mode) for mode in ("sampled", "continuous"))

        _reset(ax, _PATH_VIEW)
        drawing.draw_static(ax, checker.scene, _PATH_VIEW)
        for hit, color in ((False, GREEN), (True, RED)):
            placed = (checker.footprint.at(pose) for pose in poses[checker.collides(poses) == hit])
            paths = [path for shape in placed for path in drawing.shape_paths(shape)]
            drawing.draw_paths(ax, paths, color, facecolor="none", linewidth=0.8, zorder=4)
        if not continuous.free:
            drawing.draw_shape(ax, checker.footprint.at(continuous.pose), RED, alpha=0.6)
        ax.plot(*self.waypoints.T, "o-", color=BLUE, markersize=8, zorder=8)
        ax.set_title(_compare(sampled, continuous), color=RED if sampled.free != continuous.free else "black")
        self.figure.canvas.draw_idle()


def _slider(figure: Any, place: tuple[float, float, float], label: str, values: range, value: int) -> Any:
    from matplotlib.widgets import Slider

    ax = figure.add_axes((*place, 0.03))
    return Slider(ax, f"{label}  ", values[0], values[-1], valinit=value, valstep=1, initcolor="none")


def _compare(sampled: PathResult, continuous: PathResult) -> str:
    missed = "      the samples miss it" if sampled.free and not continuous.free else ""
    return f"sampled: {sampled.status.name}      continuous: {continuous.status.name}{missed}"


def _reset(ax: Any, view: Floats) -> None:
    """Much quicker than clearing the axes, which builds their ticks again."""
    for artist in [*ax.collections, *ax.lines, *ax.texts]:
        artist.remove()
    ax.set(xlim=view[:, 0], ylim=view[:, 1], aspect="equal")
