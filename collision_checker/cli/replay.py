"""`collision-checker replay`."""

import contextlib
import functools
import logging
import posixpath
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

try:
    from tqdm import tqdm

    from ..io.bag_clocks import CLOCK, add_clock, find_clock
    from ..io.bags import Bag, open_bag
    from ..io.static_transforms import add_static_transforms
except ImportError as error:
    raise ImportError('replay needs the "bags" extra: pip install "rosbags>=0.11.9" tqdm') from error

from ..io.errors import naming
from ..io.parameters import Parameters, parameters_of, read_sections
from ..monitor.clock import SECOND
from ..monitor.faults import log
from ..monitor.nav2.nodes import LOCAL_COSTMAP, Nav2
from ..monitor.nav2.settings import from_nav2, gives_size
from ..replay import checker, guard
from .guard_report import GuardTimeline, guard_json
from .pictures import picture_files, saving
from .replay_report import Timeline, as_json
from .terminal import notify

_STATIC = "/tf_static"
_BAR = "{percentage:3.0f}%|{bar}| {n:.0f} of {total:.0f} s [{elapsed}<{remaining}]"


def replay_bag(options: Namespace) -> int:
    pictures = picture_files(options.plot, 1) if options.plot else []
    if pictures and options.guard:
        raise ValueError("--plot draws the checker's verdicts: leave it out with --guard")
    node, parameters = _parameters(
        Path(options.params), options.node, guard.NODE if options.guard else checker.NODE
    )
    if options.use_sim_time:
        parameters["use_sim_time"] = True
    with (
        _printing_the_log(),
        open_bag(Path(options.bag)) as bag,
        tqdm(total=(bag.end - bag.start + 1) / SECOND, bar_format=_BAR, leave=False, disable=None) as bar,
    ):
        _supply_transforms(bag, node, options.static_transform)
        if CLOCK not in bag.topics and not options.recorder_clock:
            _supply_clock(bag, parameters)
        checks: Iterable[Any]
        timeline: Any
        to_json: Callable[[Any], str]
        if options.guard:
            replay = guard.GuardReplay(bag, parameters, node)
            checks, timeline, to_json = replay, GuardTimeline(replay), guard_json
        else:
            checks = checker.replay(bag, parameters, node)
            timeline, to_json = Timeline(bool(pictures)), functools.partial(as_json, options.bag)
        check: Any
        for check in checks:
            change = timeline.add(check)
            if line := to_json(check) if options.json else change:
                with tqdm.external_write_mode() if sys.stdout.isatty() else contextlib.nullcontext():
                    print(line, flush=True)
            bar.update(check.bag_time - bar.n)
    print(timeline.summary(bag.is_whole), file=sys.stderr if options.json else sys.stdout)
    if timeline.ends_without_a_transform and not any(name.endswith(_STATIC) for name in bag.topics):
        notify(f"warning: the bag has no {_STATIC}; --static-transform gives one that it lacks")
    for file in pictures:
        with saving(file):
            timeline.draw()
    return int(timeline.exit_status(bag.is_whole))


def _parameters(file: Path, node: str | None, usual: str) -> tuple[str, Parameters]:
    """With the node's full name, which the file may give."""
    sections = read_sections(file)
    named = [name for name in sections if name.endswith(usual) and "*" not in name]
    node = "/" + (node or (named[0] if len(named) == 1 else usual)).strip("/")
    parameters = parameters_of(sections, node)
    # The bag tells which twists it holds, and nothing else depends on the distribution.
    nav2 = Nav2(sections, "jazzy", posixpath.dirname(node))
    if nav2.has_costmaps and not gives_size(own := nav2.written_for(posixpath.basename(node))):
        with naming(file):
            taken = from_nav2(nav2, *(({}, own) if usual == guard.NODE else (own, {})))
        for what in taken.left_to_the_monitor if usual == guard.NODE else []:
            notify(f"warning: only Nav2's collision monitor has {what}")
        clock = {"use_sim_time": nav2[LOCAL_COSTMAP].get("use_sim_time", False)}
        return node, clock | (taken.guard if usual == guard.NODE else taken.checker)
    if not parameters:
        raise ValueError(f"{file} has no parameters for {node}, only for {', '.join(sections)}: use --node")
    return node, parameters


def _supply_transforms(bag: Bag, node: str, transforms: list[list[str]]) -> None:
    if transforms:
        own = posixpath.dirname(node).rstrip("/") + _STATIC
        add_static_transforms(bag, own if own in bag.topics else _STATIC, transforms)


def _supply_clock(bag: Bag, parameters: Parameters) -> None:
    is_simulated = parameters.get("use_sim_time", False)
    if not isinstance(is_simulated, bool):
        return  # for replay to refuse
    if clock := find_clock(bag, is_simulated, str(parameters.get("odom_frame", "odom"))):
        add_clock(bag, clock)
        parameters["use_sim_time"] = True
        if is_simulated:
            log.warning(f"the bag has no {CLOCK}, so the stamps on %s stand in for it", clock.topic)
        else:
            lead = (bag.start - clock.at(bag.start)) / SECOND
            log.warning(
                "by the stamps, the recorder's clock was %s the robot's, and that is allowed for. Pass "
                "--recorder-clock if the node ran by the recorder's, or --use-sim-time for a simulation",
                f"{abs(lead):,.2f} s {'ahead of' if lead > 0 else 'behind'}",
            )


class _OnceEach(logging.Handler):
    """Of each subject, which is a format and its first argument."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (subject := f"{record.msg} {tuple(record.args or ())[:1]}") not in self._seen:
            self._seen.add(subject)
            with tqdm.external_write_mode(sys.stderr):
                for line in f"{record.levelname.lower()}: {self.format(record)}".splitlines():
                    notify(line)


@contextlib.contextmanager
def _printing_the_log() -> Iterator[None]:
    log.addHandler(handler := _OnceEach())
    try:
        yield
    finally:
        log.removeHandler(handler)
