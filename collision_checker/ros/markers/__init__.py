"""A verdict, and all that it rests on, as markers for RViz."""

import math
import re
import textwrap
from collections.abc import Iterator

import numpy as np
from visualization_msgs.msg import Marker

from ...core.geometry import Array
from ...engine.layers import StillLayer
from ...engine.limits import MAX_COORDINATE
from ...monitor.verdict import Verdict
from ...results import PathResult, Status
from ...scene import PlacedMover, Scene, layers_of, movers_of
from ...shapes import Shape, outlines_of
from . import movers as mover_lines
from .encoding import Colour, Mark, encode_markers
from .outlines import Sides

# Past these, what is nearest to the verdict's place is drawn.
MAX_SEGMENTS = 8000  # of the maps, and again of the other obstacles
MAX_BODY_SEGMENTS = 2000
MAX_MOVERS = 50
MAX_PATH_POINTS = 2000

GREEN, RED, GREY = (0.1, 0.8, 0.45, 1.0), (1.0, 0.25, 0.15, 1.0), (0.6, 0.6, 0.6, 1.0)
BLUE, ORANGE, YELLOW = (0.2, 0.6, 1.0, 1.0), (1.0, 0.6, 0.0, 1.0), (0.95, 0.85, 0.1, 1.0)
SLATE, PURPLE = (0.35, 0.45, 0.6, 1.0), (0.75, 0.4, 0.9, 1.0)

_LINE_WIDTH, _PATH_WIDTH, _TEXT_HEIGHT, _NORMAL_LENGTH = 0.03, 0.06, 0.3, 0.5
_TRACK_SECONDS = 5.0
_REFOCUS_DISTANCE = 1.0  # [m] Sorting a large map's edges again is not worth less.
_RISE = 0.005  # [m] Each marker lies this much above the last, so that none flickers against another.


class Markers:
    def __init__(self, frame: str, rate: float) -> None:
        self._frame = frame
        # A node that has died must not leave a green path on the screen.
        self._lifetime = math.ceil(2 + 2 / rate) if rate else 0
        self._pictures: dict[int, _LayerPicture] = {}

    def encode(self, verdict: Verdict) -> bytes:
        """A serialised MarkerArray that replaces all earlier ones."""
        poses = np.empty((0, 3)) if verdict.poses is None else verdict.poses
        poses = poses[(np.abs(poses) <= MAX_COORDINATE).all(axis=1)]
        result = verdict.result if verdict.result is not None and verdict.result.segment >= 0 else None
        focus = result.pose[:2] if result is not None else poses[0, :2] if len(poses) else np.zeros(2)
        movers = [] if verdict.scene is None else movers_of(verdict.scene)

        marks = self._scene(verdict.scene, focus, result)
        marks += _path(poses[:, :2], verdict.free, result)
        if verdict.footprint is not None and len(poses):
            marks.append(_shapes("footprint", BLUE, [verdict.footprint.at(poses[0])], focus))
        if verdict.footprint is not None and result is not None:
            marks += _encounter(verdict.footprint, movers, result)
        return self._encode(marks, focus, _caption("verdict", *_wording(verdict), focus))

    def _scene(self, scene: Scene | None, focus: Array, result: PathResult | None = None) -> list[Mark]:
        movers = [] if scene is None else movers_of(scene)
        return [*self._still(scene, focus), *_moving(movers, focus, result)]

    def _encode(self, marks: list[Mark], focus: Array, caption: Mark) -> bytes:
        # RViz draws in float32, which at UTM coordinates is too coarse for the points themselves.
        origin = np.round(focus, -3)
        marks = [_about(origin, mark, level) for level, mark in enumerate(marks, 1) if np.size(mark.points)]
        return encode_markers([*marks, caption], self._frame, self._lifetime)

    def _still(self, scene: Scene | None, focus: Array) -> Iterator[Mark]:
        layers = [] if scene is None else layers_of(scene)
        self._pictures = {
            id(layer): self._pictures.get(id(layer)) or _LayerPicture(layer) for layer in layers
        }
        for name, colour, is_grid in (("map", SLATE, True), ("obstacles", ORANGE, False)):
            alike = [self._pictures[id(layer)] for layer in layers if (layer.grid is not None) == is_grid]
            segments = np.concatenate([np.empty((0, 2, 2)), *(picture.near(focus) for picture in alike)])
            if len(segments) > MAX_SEGMENTS:
                segments = Sides.sharp(segments).segments(focus, MAX_SEGMENTS)
            yield _lines(name, colour, segments)


class _LayerPicture:
    """A layer outlives many verdicts, so its segments are kept."""

    def __init__(self, layer: StillLayer) -> None:
        self._layer = layer  # keeps its id from being reused
        if layer.outlines is None:
            self._sides = Sides.sharp(layer.grid_edges)
        else:
            self._sides = Sides.around(layer.outlines)
        self._focus, self._segments = np.full(2, math.inf), np.empty((0, 2, 2))

    def near(self, focus: Array) -> Array:
        if math.dist(focus, self._focus) > _REFOCUS_DISTANCE:
            self._focus, self._segments = focus, self._sides.segments(focus, MAX_SEGMENTS)
        return self._segments


def _moving(movers: list[PlacedMover], focus: Array, result: PathResult | None) -> Iterator[Mark]:
    if not movers:
        return
    shown = [*_named(movers, result), *mover_lines.nearest(movers, focus, MAX_MOVERS)]
    shown = list(dict.fromkeys(shown))
    horizon = result.time if result is not None and result.time > _TRACK_SECONDS else _TRACK_SECONDS
    yield _shapes("movers", PURPLE, mover_lines.bodies(shown, 0.0), focus)
    yield _lines("tracks", PURPLE, mover_lines.tracks(shown, horizon))


def _named(movers: list[PlacedMover], result: PathResult | None) -> list[PlacedMover]:
    """The mover that the result is about, if it is about one."""
    return [
        placed for placed in movers if result is not None and placed.obstacle_index == result.obstacle_index
    ]


def _path(points: Array, is_free: bool, result: PathResult | None) -> Iterator[Mark]:
    if result is not None and result.status == Status.COLLISION:
        before, after = points[: result.segment + 1], points[result.segment + 1 :]
        yield _strip("path", GREEN, np.vstack([before, result.pose[:2]]))
        yield _strip("path", RED, np.vstack([result.pose[:2], after]))
    else:
        yield _strip("path", GREEN if is_free else GREY, points)


def _encounter(footprint: Shape, movers: list[PlacedMover], result: PathResult) -> Iterator[Mark]:
    """Both bodies at first contact, or where they come closest."""
    is_contact = result.status == Status.COLLISION
    name, colour = ("contact", RED) if is_contact else ("closest_approach", YELLOW)
    other = mover_lines.bodies(_named(movers, result), result.time)
    yield _shapes(name, colour, [footprint.at(result.pose), *other], result.pose[:2])
    if not np.isfinite([result.point, result.normal]).all():
        return
    yield Mark(name, Marker.SPHERE_LIST, YELLOW, (0.12, 0.12, 0.12), [result.point])
    if is_contact:
        tip = result.point + _NORMAL_LENGTH * result.normal
        yield Mark(name, Marker.ARROW, YELLOW, (0.04, 0.12, 0.15), [result.point, tip])
    elif math.isfinite(result.clearance):
        yield _lines(name, colour, np.array([result.point - result.clearance * result.normal, result.point]))


def _wording(verdict: Verdict) -> tuple[Colour, str]:
    if verdict.status == Status.COLLISION:
        return RED, f"COLLISION: {verdict.reason}"
    if verdict.status == Status.UNKNOWN:
        return GREY, f"UNKNOWN: {verdict.reason}"
    if not verdict.free:
        return GREY, "FREE at the samples, not proved"
    return GREEN, f"FREE by {verdict.clearance:.3f} m" if math.isfinite(verdict.clearance) else "FREE"


def _caption(name: str, colour: Colour, text: str, focus: Array) -> Mark:
    # RViz's font has only ASCII.
    text = textwrap.fill(re.sub("[^ -~]", "?", text[:300]), 36, max_lines=5)
    scale = (_TEXT_HEIGHT / 3, _TEXT_HEIGHT, _TEXT_HEIGHT)  # x is the width of a space
    return Mark(name, Marker.TEXT_VIEW_FACING, colour, scale, (), (focus[0], focus[1] + 1.0, 1.0), text)


def _shapes(name: str, colour: Colour, shapes: list[Shape], focus: Array) -> Mark:
    sides = Sides.around(outlines_of(shapes, range(len(shapes))))
    return _lines(name, colour, sides.segments(focus, MAX_BODY_SEGMENTS))


def _lines(name: str, colour: Colour, segments: Array) -> Mark:
    return Mark(name, Marker.LINE_LIST, colour, (_LINE_WIDTH, 1.0, 1.0), segments)


def _strip(name: str, colour: Colour, points: Array) -> Mark:
    count = min(len(points), MAX_PATH_POINTS) if len(points) > 1 else 0
    kept = np.linspace(0, len(points) - 1, count).round().astype(np.int64)
    return Mark(name, Marker.LINE_STRIP, colour, (_PATH_WIDTH, 1.0, 1.0), points[kept])


def _about(origin: Array, mark: Mark, level: int) -> Mark:
    return mark._replace(points=mark.points - origin, position=(origin[0], origin[1], level * _RISE))
