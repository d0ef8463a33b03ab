"""`collision-checker check`."""

import functools
import operator
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..checker import Checker
from ..io.footprints import parse_footprint, read_footprint
from ..io.path_files import read_path
from ..io.scenes import load_scene
from ..results import Status
from ..shapes import Shape, capsule, circle, polygon
from .pictures import picture_files, saving
from .report import Refusal, Verdict
from .terminal import EXIT_COLLISION, EXIT_FREE, EXIT_UNKNOWN, announce_compiling, describe_error, notify
from .yaws import doubt_about_yaws

_EXIT_BY_STATUS = {Status.FREE: EXIT_FREE, Status.COLLISION: EXIT_COLLISION, Status.UNKNOWN: EXIT_UNKNOWN}


def check(options: Namespace) -> int:
    pictures = picture_files(options.plot, len(options.path)) if options.plot else None
    announce_compiling()
    footprint = _footprint(options)
    reading = _pick(options, "unknown", "threshold", "cell_shape", "broadphase")
    files = [(file, options.outside) for file in options.obstacles] + [
        (file, "free") for file in options.keep_out
    ]
    scenes = [load_scene(file, outside=outside, **reading) for file, outside in files]
    sources = [(file, len(scene)) for (file, _), scene in zip(files, scenes)]
    scene = functools.reduce(operator.add, scenes)
    checker = Checker(scene, footprint, **_pick(options, "margin", "tolerance", "threads"))
    how = _pick(options, "mode", "step", "heading", "between", "start")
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
            if (
                needs_yaws
                and path.has_yaws
                and (doubt := doubt_about_yaws(file, path.poses, options.heading))
            ):
                notify(f"warning: {doubt}")
            result = checker.check_path(path.poses, clearance=options.clearance, **how)
            report = Verdict(file, path, result, sources)
            if options.require_proof and result.free and not result.proved:
                notify(f"error: {file}: FREE is not proved; use a smaller --step, or --mode continuous")
                exit_status = EXIT_UNKNOWN
        print(report.as_json() if options.json else report.as_text(), flush=True)
        statuses.append(report.status)
        if pictures and isinstance(report, Verdict):
            _save_picture(pictures[index], checker, report, how)

    if len(statuses) > 1:
        notify(", ".join(f"{statuses.count(status)} {status.name}" for status in _EXIT_BY_STATUS))
    return max(exit_status, *(_EXIT_BY_STATUS[status] for status in statuses))


def _pick(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


def _footprint(options: Namespace) -> Shape:
    if options.params is not None:
        return read_footprint(Path(options.params), options.node)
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


def _save_picture(file: Path, checker: Checker, verdict: Verdict, how: dict[str, Any]) -> None:
    from .. import plot

    with saving(file):
        plot.path(checker, verdict.path.poses, **how)
