"""`collision-checker check --graph`."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from ..checker import Checker
from ..engine.validation import as_amount
from ..io.errors import naming
from ..io.graphs import read_graph
from .graph_motions import motions_on
from .graph_report import GraphVerdict
from .pictures import saving
from .report import Refusal, Sources
from .terminal import describe_error, notify


def refuse_misplaced_options(options: Namespace) -> None:
    if options.graph is None:
        if options.corner_radius is not None:
            raise ValueError("--corner-radius rounds the turns of a --graph")
        return
    as_amount(options.corner_radius or 0.0, "--corner-radius")
    for name in ("columns", "heading", "between", "start"):
        if name in options.stated or (name == "columns" and options.columns):
            raise ValueError(f"--{name} is for a --path: on a --graph the robot faces along each edge")


def check_graph(
    checker: Checker, sources: Sources, is_round: bool, options: Namespace
) -> GraphVerdict | Refusal:
    file = Path(options.graph)
    try:
        graph = read_graph(file)
        with naming(file):
            motions = motions_on(graph, options.corner_radius or 0.0, is_round)
    except (OSError, ValueError) as error:
        notify(f"error: {describe_error(error)}")
        return Refusal(options.graph, describe_error(error))
    paths = np.array([motion.poses for motion in motions])
    results = checker.check_paths(
        paths, options.mode, options.step, clearance=options.clearance, between="arc"
    )
    return GraphVerdict(options.graph, graph.nodes, list(zip(motions, results)), sources)


def save_graph_picture(file: Path, checker: Checker, verdict: GraphVerdict) -> None:
    from ..plot.graphs import Drawn, draw_graph

    tightest = [motion for motion, _ in verdict.tightest[:1]]
    drawn = []
    for motion, result in verdict.checked:
        label = f"turn at {motion.edge.end}" if motion.next_edge else f"edge {motion.edge.id}"
        drawn.append(Drawn(np.array(motion.poses), result, label, motion in tightest))
    with saving(file):
        draw_graph(checker, verdict.nodes, drawn, verdict.status, verdict.summary)
