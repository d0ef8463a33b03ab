"""Every blocked stretch of a path: a line along it, and the robot where it begins."""

import math
from collections.abc import Iterator

import numpy as np

from ..core.geometry import Array
from ..engine.legs import leg_lengths, leg_turns
from . import marks
from .marks import Canvas, Mark, chain, enumerated, unit
from .sweeps import Body, poses_at

_MOST_POINTS, _MOST_OUTLINES = 10_000, 50


def blocked_marks(poses: Array, arcs: bool, stretches: Array, body: Body, canvas: Canvas) -> Iterator[Mark]:
    """`stretches` has rows of two stations."""
    if not len(stretches):
        return
    starts = poses_at(poses, np.ascontiguousarray(stretches[:, 0]), arcs)
    lines = _distinct(_lines(poses, arcs, stretches, canvas), canvas)
    # A wait, a turn on the spot or a graze has no length to show.
    dots = chain(_distinct(starts[:, None, :2], canvas) + canvas.letter / 8 * unit(np.arange(5) * np.pi / 2))
    yield Mark("blocked", marks.BLOCKED, canvas.trimmed(np.concatenate([lines, dots])))
    yield Mark("blocked", marks.BLOCKED_ROBOT, body.outlines(starts[:_MOST_OUTLINES]))


def _lines(poses: Array, arcs: bool, stretches: Array, canvas: Canvas) -> Array:
    """The origin's way. Each leg is cut into parts that are straight to a pixel, and these are numbered."""
    bends = leg_lengths(poses, True) * leg_turns(poses) if arcs else np.zeros(len(poses) - 1)
    totals = np.append(0, np.maximum(np.ceil(np.sqrt(bends / (8 * canvas.pixel))), 1).cumsum())
    first, last = np.interp(stretches, np.arange(len(poses)), totals).T
    stride = max(math.ceil((last - first).sum() / _MOST_POINTS), 1)
    stretch, place = enumerated(np.ceil((last - np.floor(first)) / stride).astype(np.int64) + 1)
    parts = np.clip(np.floor(first)[stretch] + stride * place, first[stretch], last[stretch])
    points = poses_at(poses, np.interp(parts, totals, np.arange(len(poses))), arcs)[:, :2]
    return chain(points)[stretch[1:] == stretch[:-1]]


def _distinct(points: Array, canvas: Canvas) -> Array:
    """Of (M, K, 2) points, those rows that are in view and would not hide each other."""
    low, high = canvas.bounds + np.array([[-canvas.letter], [canvas.letter]])
    points = points[((points.max(axis=1) >= low) & (points.min(axis=1) <= high)).all(axis=1)]
    cells = np.round((points - low) / (canvas.letter / 8)).reshape(len(points), 2 * points.shape[1])
    return points[np.unique(cells, axis=0, return_index=True)[1]]
