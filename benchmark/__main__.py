"""Run collision_checker and its peers in turn, check that they agree, and write a table and a chart."""

import argparse
import importlib
import subprocess
import sys
from pathlib import Path

from .report import draw_chart, markdown
from .rows import load, save

ROOT = Path(__file__).parents[1]

SUITES = {
    "poses": "Poses",
    "paths": "Paths",
    "costs": "Poses and rollouts on maps",
    "changes": "Scenes that change",
    "indexing": "Indexing and overlapping boxes",
    "threads": "Threads and large worlds",
    "broadphase": "Choice of broadphase",
    "fleets": "Fleets",
    "traffic": "Recorded traffic",
    "maps": "Maps and parking",
    "scaling": "Ten times the size",
    "largest": "The promised sizes",
    "startup": "Start-up",
    "node": "The ROS node",
}
ON_REAL_DATA = ("costs", "traffic", "maps")


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmark/run", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)} (default: all)")
    parser.add_argument(
        "--data",
        type=Path,
        help="holds commonroad/, nav2_maps/, willow/, tpcap/ and tpcap_solutions/, for some suites",
    )
    parser.add_argument("--skip", action="append", default=[], metavar="SUITE", help="leave a suite out")
    parser.add_argument(
        "--output",
        type=Path,
        default=ROOT / ".cache" / "benchmark" / "results",
        help="where results.md and results.png go; they cover the latest run of each suite kept there",
    )
    options = parser.parse_args()
    for name in {*options.suites, *options.skip} - set(SUITES):
        parser.error(f"there is no suite {name!r}: choose from {', '.join(SUITES)}")
    if options.data and not options.data.is_dir():
        parser.error(f"--data {options.data} is not a folder")

    output = options.output.resolve()
    for name in options.suites or SUITES:
        if name in ON_REAL_DATA and not options.data:
            print(f"Skipping {name}, which needs --data", file=sys.stderr)
        elif name not in options.skip:
            _run(name, options.data, output)
            print(markdown({SUITES[name]: load(name, output)}), flush=True)

    kept = {title: load(name, output) for name, title in SUITES.items() if (output / f"{name}.json").exists()}
    if kept:
        (output / "results.md").write_text(markdown(kept, for_manual=True), encoding="utf-8")
        draw_chart([row for rows in kept.values() for row in rows], output / "results.png")
        print(f"The table and the chart are in {output}")
    return 0


def _run(name: str, data: Path | None, output: Path) -> None:
    if name == "node":
        options = ["--output", output, *(["--data", data.resolve()] if data else [])]
        subprocess.run([ROOT / "benchmark" / "node" / "run", *options], cwd=ROOT, check=True)
    else:
        suite = importlib.import_module(f"benchmark.suites.{name}")
        save(name, suite.measure(data) if name in ON_REAL_DATA else suite.measure(), output)


if __name__ == "__main__":
    sys.exit(main())
