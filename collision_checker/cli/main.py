"""The command line. Nothing heavy is imported until a command runs, so that --help is instant."""

import argparse
import signal
import traceback
from collections.abc import Sequence

from .. import __version__
from .terminal import EXIT_UNKNOWN, announce_compiling, describe_error, notify

_EXAMPLES = """\
examples:
  collision-checker check --obstacles map.yaml --path plan.csv --radius 0.3
  collision-checker check --obstacles map.yaml --obstacles pallets.geojson \\
      --footprint "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]" \\
      --path plan.csv --margin 0.05 --plot plan.png
  collision-checker check --obstacles map.yaml --path plans/*.csv --radius 0.3 --json

exit status of check: 0 free, 1 collision, 2 unknown or bad input
"""


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    try:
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
    if options.command == "explore":
        from .explore import explore

        explore()
    else:
        from ..warming import warm_up

        announce_compiling()
        warm_up()
        print("Ready.")
    return 0


def build_parser() -> argparse.ArgumentParser:
    style = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="collision-checker",
        description="Will the robot hit anything, where first, and how close does it come?",
        epilog=_EXAMPLES,
        formatter_class=style,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in [
        ("check", "check paths against obstacles, in metres and radians"),
        ("explore", "drag shapes and paths in a window to see how the checks work"),
        ("warm-up", "compile the kernels now rather than on first use"),
    ]:
        command = commands.add_parser(
            name, help=summary, description=summary, formatter_class=style, allow_abbrev=False
        )
        if name == "check":
            command.epilog = _EXAMPLES
            _add_check_options(command)
    return parser


def _add_check_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to check").add_argument
    for flag, text in [
        ("--obstacles", "map_server YAML or GeoJSON; may repeat"),
        ("--path", "a table of x, y and optionally yaw; may repeat"),
    ]:
        add(flag, required=True, action="extend", nargs="+", metavar="FILE", help=text)

    robot = parser.add_argument_group("the robot (one is required)")
    add = robot.add_mutually_exclusive_group(required=True).add_argument
    add("--footprint", metavar='"[[x, y], ...]"', help="its outline, as in Nav2")
    add("--radius", type=float, metavar="M", help="a round robot; 0 is a point")

    add = parser.add_argument_group("how to check").add_argument
    add("--margin", type=float, default=0.0, metavar="M", help="this close is a collision (default: 0)")
    add(
        "--tolerance",
        type=float,
        default=1e-4,
        metavar="M",
        help="this far past the margin may be one too (default: 0.0001)",
    )
    add("--mode", choices=["continuous", "sampled"], default="continuous", help="(default: continuous)")
    add("--step", type=float, metavar="M", help="when sampled, the most that the robot moves between samples")
    add(
        "--heading",
        choices=["given", "tangent", "auto"],
        default="given",
        help="use the file's yaws, face along the path, or do so if the yaws look unset (default: given)",
    )
    add("--clearance", action=argparse.BooleanOptionalAction, default=True, help="find the closest approach")
    add(
        "--broadphase",
        choices=["auto", "sweep_and_prune", "spatial_hash"],
        default="auto",
        help="(default: auto)",
    )
    add("--threads", type=int, default=1, metavar="N", help="cores for a very long path (default: 1)")

    add = parser.add_argument_group("maps").add_argument
    for flag, text in [("--unknown", "unknown cells"), ("--outside", "beyond the map's edge")]:
        add(flag, choices=["blocked", "free"], default="blocked", help=f"{text} (default: blocked)")
    add("--threshold", type=int, default=100, metavar="N", help="the least occupied value (default: 100)")
    add("--cell-shape", choices=["square", "center"], default="square", help="(default: square)")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object a line, one for each path")
    add(
        "--plot",
        metavar="FILE",
        help="save a picture (.png, .svg, .pdf), numbered if there are several paths",
    )
