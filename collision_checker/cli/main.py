"""The command line. Nothing heavy is imported until a command runs, so that --help is instant."""

import argparse
import signal
import traceback
from collections.abc import Callable, Sequence
from typing import Any

from .. import __version__
from .terminal import EXIT_UNKNOWN, describe_error, notify, printing_warnings

_EXAMPLES = """\
examples:
  collision-checker check --obstacles map.yaml --path plan.csv --radius 0.3
  collision-checker check --obstacles map.yaml --obstacles pallets.geojson \\
      --footprint "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]" \\
      --path plan.csv --margin 0.05 --plot plan.png
  collision-checker check --obstacles map.yaml --path plans/*.csv --radius 0.3 --json
  collision-checker check --obstacles map.yaml --keep-out mask.yaml \\
      --path plan.csv --params nav2_params.yaml
  collision-checker check --obstacles map.yaml --graph routes.geojson --radius 0.3

exit status of check: 0 free, 1 collision, 2 unknown or bad input
"""

_REPLAY_EXAMPLES = """\
example:
  collision-checker replay my_bag --params robot.yaml --plot stop.png
  collision-checker replay my_bag --params my_guard.yaml --guard

exit status of replay: 0 free, 1 a collision or a limited command, 2 unknown or bad input
"""


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    try:
        with printing_warnings():
            return _run(options)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (OSError, ValueError, ImportError) as error:
        notify(f"error: {describe_error(error)}")
    except Exception:
        # Python's own exit status for a crash is 1, which would read as a collision.
        traceback.print_exc()
    return EXIT_UNKNOWN


def _run(options: argparse.Namespace) -> int:
    if options.command == "check":
        from .check import check

        return check(options)
    if options.command == "replay":
        from .replay import replay_bag

        return replay_bag(options)
    if options.command == "explore":
        from .explore import explore

        explore()
    else:
        from .warm_up import warm_up

        warm_up(options.into_install)
    return 0


def build_parser() -> argparse.ArgumentParser:
    style = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="collision-checker",
        description="Will the robot hit anything, where first, and how close does it come?",
        epilog=f"{_EXAMPLES}\n{_REPLAY_EXAMPLES}",
        formatter_class=style,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in [
        ("check", "check paths against obstacles, in metres and radians"),
        ("replay", "play a rosbag through the node's checks, without ROS"),
        ("explore", "drag shapes and paths in a window to see how the checks work"),
        ("warm-up", "compile the kernels now, on all cores, rather than on first use"),
    ]:
        command = commands.add_parser(
            name, help=summary, description=summary, formatter_class=style, allow_abbrev=False
        )
        if name == "check":
            command.epilog = _EXAMPLES
            _add_check_options(command)
        elif name == "replay":
            command.epilog = _REPLAY_EXAMPLES
            _add_replay_options(command)
        elif name == "warm-up":
            purpose = "keep them in the package's own folder, for every user and for other CPUs of this level"
            command.add_argument("--into-install", action="store_true", help=purpose)
    return parser


def _add_replay_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("bag", metavar="BAG", help="a rosbag's folder, or one .mcap or .db3 file")
    add("--params", required=True, metavar="FILE", help="the node's parameter file")
    add("--guard", action="store_true", help="show what the velocity guard would have done with the commands")
    add("--node", metavar="NAME", help="the node's full name, such as /robot1/collision_checker")
    add("--use-sim-time", action="store_true", help="the bag is of a simulation, whatever the file says")
    add(
        "--recorder-clock",
        action="store_true",
        help="with no /clock, go by the recorder's even if it seems off",
    )
    add(
        "--static-transform",
        default=[],
        action="append",
        nargs=8,
        metavar=("X", "Y", "Z", "YAW", "PITCH", "ROLL", "PARENT", "CHILD"),
        help="one that the bag lacks, in metres and radians; may repeat",
    )
    add("--json", action="store_true", help="print one JSON object a line, one for each check")
    add("--plot", metavar="FILE", help="save a picture (.png, .svg, .pdf)")


def _add_check_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(stated=frozenset())
    subject = parser.add_argument_group("what to check")
    add, files = subject.add_argument, dict[str, Any](action="extend", nargs="+", metavar="FILE")
    add("--obstacles", required=True, help="map_server YAML or GeoJSON; may repeat", **files)
    paths = "a table of x, y and optionally yaw, a topic's echo or a GeoJSON line; may repeat"
    either = subject.add_mutually_exclusive_group(required=True).add_argument
    either("--path", help=paths, **files)
    either("--graph", metavar="FILE", help="a Nav2 route graph: each edge, and each turn to the next")
    add("--corner-radius", type=float, metavar="M", help="round the graph's turns (default: on the spot)")
    masks = "more obstacles, such as a mask over part of the map: beyond their edge is free"
    add("--keep-out", default=[], help=masks, **files)
    add(
        "--columns",
        default="",
        metavar="NAMES",
        help="which column is which: t,x,y,yaw_deg or x=east,y=north",
    )

    robot = parser.add_argument_group("the robot (one is required)")
    add = robot.add_mutually_exclusive_group(required=True).add_argument
    add("--footprint", metavar='"[[x, y], ...]"', help="its outline, as in Nav2")
    add("--radius", type=float, metavar="M", help="a round robot; 0 is a point")
    ends = ("X1", "Y1", "X2", "Y2", "M")
    add("--capsule", type=float, nargs=5, metavar=ends, help="all within M of the segment between two points")
    add("--params", metavar="FILE", help="the robot, margin and the like in our node's or Nav2's parameters")
    robot.add_argument("--node", metavar="NAME", help="whose parameters, if the file has several footprints")

    add = _with_defaults(parser.add_argument_group("how to check"))
    add("--margin", 0.0, "this close is a collision", metavar="M")
    add("--tolerance", 1e-4, "this far past the margin may be one too", metavar="M")
    add("--mode", "continuous", "check the whole motion, or samples", choices=["continuous", "sampled"])
    add(
        "--step", None, "when sampled, the most that the robot moves between samples", type=float, metavar="M"
    )
    headings = (
        "use the file's yaws, face along the path, or do so if the yaws look unset "
        "(default: the file's yaws, and also along the path if they are in doubt)"
    )
    add("--heading", None, headings, choices=["given", "tangent", "auto"])
    add("--between", "straight", "join poses by straight lines, or steady arcs", choices=["straight", "arc"])
    add("--start", "blocked", "whether a robot in contact may back away", choices=["blocked", "leave"])
    add("--broadphase", "auto", "how to index", choices=["auto", "sweep_and_prune", "spatial_hash"])
    add("--threads", 1, "cores for a very long path", metavar="N")

    add = _with_defaults(parser.add_argument_group("maps"))
    add("--unknown", "blocked", "unknown cells", choices=["blocked", "free"])
    add("--outside", "blocked", "beyond the map's edge", choices=["blocked", "free"])
    add("--threshold", None, "the least occupied value (default: as the map says)", type=int, metavar="N")
    add("--cell-shape", "square", "a cell is its square, or its centre", choices=["square", "center"])

    add = parser.add_argument_group("output").add_argument
    add("--no-clearance", dest="clearance", action="store_false", help="skip the closest approach")
    add("--require-proof", action="store_true", help="exit with 2 for a sampled FREE that is not proved")
    add("--json", action="store_true", help="print one JSON object a line, one for each path, edge or turn")
    add("--plot", metavar="FILE", help="save a picture (.png, .svg, .pdf), numbered for several paths")


class _Stated(argparse.Action):
    """Also notes that the option was given, and so overrides a parameter file."""

    def __call__(self, parser: Any, options: argparse.Namespace, value: Any, flag: Any = None) -> None:
        setattr(options, self.dest, value)
        options.stated |= {self.dest}


def _with_defaults(group: Any) -> Callable[..., Any]:
    def add(flag: str, default: str | float | None, text: str, **details: Any) -> None:
        if default is not None:
            text += " (default: %(default)s)"
            details["type"] = type(default)
        group.add_argument(flag, action=_Stated, default=default, help=text, **details)

    return add
