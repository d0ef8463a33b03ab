"""A checked route graph: its edges and turns by their verdicts, and the robot at each contact."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..checker import Checker
from ..picture import marks
from ..picture.labels import Labeller
from ..picture.marks import AMBER, BLACK, BLUE, GREEN, RED, Canvas, Ink, Label, Mark, chain
from ..picture.sweeps import Body, poses_at
from ..results import PathResult, Status
from . import _subplots
from .drawing import Floats
from .views import View, show_title

_INKS = {
    Status.FREE: Ink(GREEN, 5, 0.1, "free"),
    Status.UNKNOWN: Ink(AMBER, 6, 0.16, "not proved"),
    Status.COLLISION: Ink(RED, 7, 0.2, "blocked"),
}
_AT_CONTACT = Ink(BLACK, 8, 0.05, "the robot at a contact")
_MOST_NAMED_NODES, _MOST_LABELS, _ARC_POINTS = 300, 12, 13


class Drawn(NamedTuple):
    poses: Floats  # two, joined by an arc
    result: PathResult
    label: str
    is_tightest: bool


def draw_graph(
    checker: Checker, nodes: Mapping[int, complex], motions: Sequence[Drawn], status: Status, summary: str
) -> None:
    places = np.array([(place.real, place.imag) for place in nodes.values()])
    width, height = np.ptp(places, axis=0) + 1
    ratio = float(np.clip(width / height, 1.0, 1.8))
    _, ax = _subplots(figsize=(10, 1 + 9 / ratio))
    view = View(ax, checker.scene, places, 2 * np.abs(checker.footprint.bounds).max(), ratio, 9.0)
    handles = view.draw(_graph_marks(checker, motions, view.canvas))
    ax.plot(*places.T, ".", color=BLACK, markersize=4, zorder=9)
    if len(nodes) <= _MOST_NAMED_NODES:
        for name, (x, y) in zip(nodes, places):
            ax.annotate(str(name), (x, y), (3, 3), textcoords="offset points", size=7, zorder=20)
    ax.legend(handles=handles, loc="upper right", fontsize="small").set_zorder(100)
    show_title(ax, _INKS[status].colour, [status.name, summary])


def _graph_marks(checker: Checker, motions: Sequence[Drawn], canvas: Canvas) -> Iterator[Mark | Label]:
    lines: dict[Status, list[Floats]] = {status: [] for status in _INKS}
    for poses, result, _, _ in motions:
        points = (
            poses if poses[0, 2] == poses[1, 2] else poses_at(poses, np.linspace(0, 1, _ARC_POINTS), True)
        )
        lines[result.status if result.proved or not result.free else Status.UNKNOWN].append(
            chain(points[:, :2])
        )
    for status, segments in lines.items():
        if segments:
            yield Mark("graph", _INKS[status], np.concatenate(segments))

    blocked = [motion for motion in motions if motion.result.status == Status.COLLISION]
    contacts = np.reshape([motion.result.pose for motion in blocked], (-1, 3))
    body = Body(checker.footprint, canvas)
    if blocked:
        yield Mark("contact", _AT_CONTACT, body.outlines(contacts))
    labeller = Labeller(canvas, contacts[:, :2])
    for label, pose in list({motion.label: motion.result.pose for motion in blocked}.items())[:_MOST_LABELS]:
        yield from labeller.label("contact", RED, [label], pose[:2], body.reach, 0.8)
    for _, result, _, is_tightest in motions:
        if is_tightest:
            yield Mark("closest_approach", marks.GAP, body.outlines(result.pose[None]))
            words = [f"tightest: {result.clearance:.3f} m"]
            yield from labeller.label("closest_approach", BLUE, words, result.point, body.reach, 0.8)
