"""`collision-checker check`."""

import functools
import operator
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..checker import Checker
from ..io.errors import naming
from ..io.footprints import parse_footprint
from ..io.path_files import PathFile, read_path
from ..io.robots import read_robot
from ..io.scenes import load_scene
from ..results import PathResult, Status
from ..shapes import Shape, capsule, circle, polygon
from .check_graph import check_graph, refuse_misplaced_options, save_graph_picture
from .graph_report import GraphVerdict
from .params import footprints_in, obstacle_files_in, settings_in
from .pictures import picture_files, saving
from .report import Refusal, Sources, Verdict
from .terminal import EXIT_COLLISION, EXIT_FREE, EXIT_UNKNOWN, describe_error, notify
from .yaws import doubt_about_yaws

_EXIT_BY_STATUS = {Status.FREE: EXIT_FREE, Status.COLLISION: EXIT_COLLISION, Status.UNKNOWN: EXIT_UNKNOWN}
_CLEARANCE_ERROR = 1e-3
_NOT_PROVED = "FREE is not proved; use a smaller --step, or --mode continuous"
_HOW = ("mode", "step", "between", "start")

_ObstacleFile = tuple[str, dict[str, Any]]  # with its options for load_scene


def check(options: Namespace) -> int:
    refuse_misplaced_options(options)
    pictures = picture_files(options.plot, len(options.path or [options.graph])) if options.plot else None
    footprint, more_obstacles = (
        (_footprint(options), []) if options.params is None else _apply_params(options)
    )
    files = _obstacle_files(options, more_obstacles)
    scenes = [load_scene(file, broadphase=options.broadphase, **reading) for file, reading in files]
    sources = [(file, len(scene)) for (file, _), scene in zip(files, scenes)]
    scene = functools.reduce(operator.add, scenes)
    checker = Checker(scene, footprint, **_pick(options, "margin", "tolerance", "threads"))
    if options.graph is not None:
        return _check_graph(checker, sources, pictures, options)
    needs_yaws = options.heading != "tangent" and (options.between == "arc" or not _is_round(footprint))

    statuses, exit_status = [], EXIT_FREE
    for index, file in enumerate(options.path):
        if len(options.path) > 1:
            notify(f"[{index + 1}/{len(options.path)}] {file}")
        report: Verdict | Refusal
        try:
            path = read_path(Path(file), options.columns, needs_yaws)
        except (OSError, ValueError) as error:
            report = Refusal(file, describe_error(error))
            notify(f"error: {report.cause}")
        else:
            result, heading = _check_path(checker, file, path, options)
            report = Verdict(file, path, result, sources)
            if options.require_proof and result.free and not result.proved:
                notify(f"error: {file}: {_NOT_PROVED}")
                exit_status = EXIT_UNKNOWN
        print(report.as_json() if options.json else report.as_text(), flush=True)
        statuses.append(report.status)
        if pictures and isinstance(report, Verdict):
            _save_picture(pictures[index], checker, report, heading, options)

    if len(statuses) > 1:
        notify(", ".join(f"{statuses.count(status)} {status.name}" for status in _EXIT_BY_STATUS))
    return max(exit_status, *(_EXIT_BY_STATUS[status] for status in statuses))


def _check_graph(checker: Checker, sources: Sources, pictures: list[Path] | None, options: Namespace) -> int:
    report = check_graph(checker, sources, _is_round(checker.footprint), options)
    print(report.as_json() if options.json else report.as_text(), flush=True)
    if isinstance(report, GraphVerdict):
        if pictures:
            save_graph_picture(pictures[0], checker, report)
        if options.require_proof and not report.is_proved:
            notify(f"error: {options.graph}: {_NOT_PROVED}")
            return EXIT_UNKNOWN
    return _EXIT_BY_STATUS[report.status]


def _pick(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


def _check_path(checker: Checker, file: str, path: PathFile, options: Namespace) -> tuple[PathResult, str]:
    """With the heading that gave the result. Where the yaws are in doubt, the worse of two counts."""
    how = _pick(options, *_HOW, "clearance")
    heading = options.heading or "given"
    result = checker.check_path(path.poses, heading=heading, **how)
    if not (result.free and path.has_yaws) or _is_round(checker.footprint):
        return result, heading
    if doubt := doubt_about_yaws(path.poses, options.heading):
        other = checker.check_path(path.poses, heading=doubt.heading, **how)
        if not other.free:
            notify(
                f"warning: the yaws in {file} {doubt.cause}. The path is free as given, but not facing along "
                "it; if the robot does move sideways or in reverse, pass --heading given"
            )
        closer = result.clearance - _CLEARANCE_ERROR
        if (other.free, other.proved, other.clearance) < (True, result.proved, closer):
            return other, doubt.heading
    return result, heading


def _apply_params(options: Namespace) -> tuple[Shape, list[_ObstacleFile]]:
    """Sets the options that the command line has not."""
    file = Path(options.params)
    footprint, nodes = read_robot(file, options.node)
    with naming(file):
        for name, value in settings_in(nodes).items():
            if name not in options.stated:
                setattr(options, name, value)
        for name, own in footprints_in(nodes):
            notify(f"warning: check has one body, so {name} is joined to the robot's, for every obstacle")
            footprint |= own
        return footprint, list(obstacle_files_in(nodes))


def _obstacle_files(options: Namespace, from_params: list[_ObstacleFile]) -> list[_ObstacleFile]:
    reading = _pick(options, "unknown", "outside", "threshold", "cell_shape")
    files = [(file, reading) for file in options.obstacles]
    files += [(file, reading | {"outside": "free"}) for file in options.keep_out]
    stated = {name: value for name, value in reading.items() if name in options.stated}
    for file, own in from_params:
        if (file, own | stated) not in files:
            files.append((file, own | stated))
    return files


def _footprint(options: Namespace) -> Shape:
    if options.node is not None:
        raise ValueError("--node chooses a section of the file given with --params")
    if options.capsule:
        return capsule(options.capsule[:2], options.capsule[2:4], options.capsule[4])
    if options.footprint is None:
        return circle(options.radius)
    points = parse_footprint(options.footprint)
    if not len(points):
        raise ValueError("--footprint has no points; for a round robot use --radius")
    return polygon(points)


def _is_round(footprint: Shape) -> bool:
    return not any(part.points.any() for part in footprint.parts)


def _save_picture(file: Path, checker: Checker, verdict: Verdict, heading: str, options: Namespace) -> None:
    from .. import plot

    with saving(file):
        plot.path(checker, verdict.path.poses, heading=heading, **_pick(options, *_HOW))
