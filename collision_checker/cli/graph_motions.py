"""What a robot may do on a route graph: drive each edge facing along it, and turn from one to the next."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..core.tolerances import MEANINGFUL_STEP
from ..engine.limits import check_count
from ..io.graphs import Edge, Graph

_MOST_TURNS = 1_000_000

_STRAIGHT_ON = 1e-9
"""Radians. So small a turn, or so little short of a half turn, is round-off."""

_SLIGHT = math.pi - 2.9
"""Radians. By its default smoothing_angle_threshold, Nav2 does not round a smaller turn."""


class Motion(NamedTuple):
    """One steady twist from the first pose to the second."""

    poses: tuple[tuple[float, float, float], ...]
    edge: Edge
    next_edge: Edge | None = None  # of a turn
    radius: float = 0.0  # of a turn; 0 is on the spot

    @property
    def name(self) -> str:
        edge, onward = self.edge, self.next_edge
        if onward is None:
            return f"edge {edge.id}, node {edge.start} to {edge.end}"
        how = "rounded" if self.radius else "on the spot"
        kind = "U-turn" if onward.end == edge.start else "turn"
        return f"{kind} at node {edge.end}, edge {edge.id} to {onward.id}, {how}"


class _Corner(NamedTuple):
    arriving: Edge
    leaving: Edge
    turn: float
    cut: float  # how much of each edge an arc replaces; 0 if none fits


def motions_on(graph: Graph, corner_radius: float, is_round: bool) -> list[Motion]:
    """The edges in the file's order, and then the turns. A round robot sweeps nothing new on the spot."""
    steps = {edge: graph.nodes[edge.end] - graph.nodes[edge.start] for edge in graph.edges}
    steps = {edge: step for edge, step in steps.items() if abs(step) >= MEANINGFUL_STEP}
    junctions = _junctions(graph, steps)
    yaws = {junctions[node]: cmath.phase(step) for edge, step in steps.items() for node in edge[1:]}
    motions = []
    for edge in graph.edges:
        yaw = cmath.phase(steps[edge]) if edge in steps else yaws.get(junctions[edge.start], 0.0)
        motions.append(Motion(tuple(_pose(graph.nodes[node], yaw) for node in edge[1:]), edge))

    corners = list(_corners(steps, junctions, corner_radius))
    longest_cut: dict[Edge, float] = defaultdict(float)  # off each edge's start
    for corner in corners:
        longest_cut[corner.leaving] = max(longest_cut[corner.leaving], corner.cut)
    for arriving, leaving, turn, cut in corners:
        place, yaws_of_turn = graph.nodes[arriving.end], [cmath.phase(steps[e]) for e in (arriving, leaving)]
        if cut:
            ends = (place + cmath.rect(way * cut, yaw) for way, yaw in zip((-1, 1), yaws_of_turn))
            motions.append(Motion(tuple(map(_pose, ends, yaws_of_turn)), arriving, leaving, corner_radius))
        # Nav2 also leaves a corner sharp if the arc before it has used up the edge.
        may_be_sharp = not cut or turn < _SLIGHT or longest_cut[arriving] + cut >= abs(steps[arriving])
        if may_be_sharp and not is_round:
            motions.append(Motion(tuple(_pose(place, yaw) for yaw in yaws_of_turn), arriving, leaving))
    return motions


def _pose(place: complex, yaw: float) -> tuple[float, float, float]:
    return place.real, place.imag, yaw


def _junctions(graph: Graph, steps: dict[Edge, complex]) -> dict[int, int]:
    """For each node, one that stands for all those that edges of no length join it to."""
    members = {node: [node] for node in graph.nodes}
    for edge in graph.edges:
        if edge not in steps and members[edge.start] is not members[edge.end]:
            fewer, more = sorted((members[edge.start], members[edge.end]), key=len)
            more += fewer
            members.update(dict.fromkeys(fewer, more))
    return {node: group[0] for node, group in members.items()}


def _corners(steps: dict[Edge, complex], junctions: dict[int, int], radius: float) -> Iterator[_Corner]:
    onward = defaultdict(list)
    for edge in steps:
        onward[junctions[edge.start]].append(edge)
    check_count(sum(len(onward[junctions[edge.end]]) for edge in steps), _MOST_TURNS, "turns")
    for arriving, step in steps.items():
        for leaving in onward[junctions[arriving.end]]:
            if (turn := abs(cmath.phase(steps[leaving] / step))) > _STRAIGHT_ON:
                cut = radius * math.tan(turn / 2)
                fits = turn < math.pi - _STRAIGHT_ON and cut < min(abs(step), abs(steps[leaving]))
                yield _Corner(arriving, leaving, turn, cut if fits else 0.0)
