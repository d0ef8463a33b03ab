"""The picture of a verdict or of a guard's decision, and of all that it rests on."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ..core.geometry import Array
from ..engine.validation import first_out_of_range
from ..picture.guard import guard_marks, memory_marks
from ..picture.labels import Labeller
from ..picture.marks import AMBER, GREEN, RED, SLATE, Canvas, Label, Mark, Picture
from ..picture.obstacles import StillObstacles, corners_of
from ..picture.paths import CheckedPath, caption, path_marks
from ..picture.zones import zone_marks
from ..results import Reason
from ..scene import Scene, layers_of
from ..shapes import DOT
from .guard import Decision
from .guard.commands import CommandCode
from .guard.sight import Sight
from .verdict import Verdict

MOST_PER_MARK = 6000
"""Triangles or segments. Past that, those nearest to the contact or to the robot are drawn."""

_SPANS, _LETTERS_ACROSS = (14.0, 60.0), 38
"""RViz does not tell how far it is zoomed, so text is sized for a view of the whole map and path."""

_NO_SCENE, _NOWHERE = Scene([]), np.empty((0, 2))


class Painter:
    def __init__(self) -> None:
        self._still = StillObstacles()
        self._place = _NOWHERE  # where the guard's robot was last

    def verdict(self, verdict: Verdict) -> Picture:
        checked = checked_path(verdict)
        canvas, found = _canvas(checked.scene, checked.drawable()[:, :2]), checked.encounter
        if found is not None and not found.free:
            canvas = canvas._replace(focus=found.pose[:2])
        elif verdict.is_idle and not len(checked.poses):  # out of the way, in a corner
            canvas = canvas._replace(focus=canvas.bounds[0])
        colour, words = caption(checked)
        parts = path_marks(checked, canvas, (SLATE if verdict.is_idle else colour, words))
        zones = zone_marks((zone[:2] for zone in verdict.zones), canvas)
        return Picture(canvas, itertools.chain(self._still.marks(checked.scene, canvas), zones, parts))

    def decision(self, decision: Decision, margin: float, sight: Sight | None = None) -> Picture:
        result = decision.result
        if result and len(result.path) and first_out_of_range(result.path) is None:
            self._place = result.path[:1, :2]
        else:
            decision = decision._replace(scene=None)
        canvas = _canvas(decision.scene or _NO_SCENE, self._place)
        remembered = (
            memory_marks(
                sight.memory.remembered(sight.placement),
                sight.unseen(math.inf, decision.scene or _NO_SCENE),
                canvas,
            )
            if sight
            else ()
        )
        zones = zone_marks((zone[:2] for zone in decision.zones), canvas)
        parts = self._parts_of_decision(decision, margin, canvas)
        return Picture(canvas, itertools.chain(remembered, zones, parts))

    def _parts_of_decision(self, decision: Decision, margin: float, canvas: Canvas) -> Iterator[Mark | Label]:
        result, scene, footprint = decision.result, decision.scene, decision.footprint
        busy, apart = _NOWHERE, 0.0
        if result and footprint and scene is not None:
            yield from self._still.marks(scene, canvas)
            if decision.why.code == CommandCode.NO_COMMAND and np.ptp(result.path, axis=0).max() < 0.01:
                return  # a parked robot needs no explaining
            yield from guard_marks(scene, footprint, result, margin, canvas)
            busy, apart = (
                np.vstack([result.path[:, :2], result.point]),
                np.abs(footprint.bounds).max() + margin,
            )
        colour = (
            RED if decision.is_in_the_way and not decision.share else AMBER if decision.is_limited else GREEN
        )
        words = decision.summary.split(": ", 1)
        if decision.obstacle and decision.why.code == Reason.OBSTACLE:
            words[1] = f"the command would hit '{decision.obstacle}'"
        yield from Labeller(canvas, busy).label("decision", colour, words, canvas.focus, apart)


def checked_path(verdict: Verdict) -> CheckedPath:
    """With no path, the robot's own pose stands in, so that the reason is shown where the user looks."""
    poses = verdict.poses if verdict.poses is not None and len(verdict.poses) else verdict.robot or ()
    return CheckedPath(
        verdict.scene or _NO_SCENE,
        verdict.footprint or DOT,
        np.reshape(poses, (-1, 3)),
        verdict.result,
        verdict.reason,
        verdict.obstacle,
        verdict.settings.margin,
        verdict.settings.between == "arc",
        verdict.settings.step,
    )


def _canvas(scene: Scene, path: Array) -> Canvas:
    maps = [corners_of(layer.grid) for layer in layers_of(scene) if layer.grid]
    points = np.concatenate([path, *maps]) if len(path) or maps else np.zeros((1, 2))
    low, high = points.min(axis=0), points.max(axis=0)
    span = float(np.clip((high - low).max(), *_SPANS))
    middle, half = (low + high) / 2, np.maximum(high - low, _SPANS[0] / 2) / 2
    bounds = np.array([middle - half, middle + half])
    return Canvas(span / _LETTERS_ACROSS, bounds, path[0] if len(path) else middle, MOST_PER_MARK)
