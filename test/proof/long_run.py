"""Hold the promise to the oracle over very many paths: python -m test.proof.long_run"""

import argparse
import sys
import time
from collections import Counter

import numpy as np

from .. import oracle
from .departures import make_departure
from .trials import make_trial

PATHS_PER_SCENE = 1000


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1_000_000, help="how many paths (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other cases")
    options = parser.parse_args(arguments)
    started, tally, faults = time.monotonic(), Counter(), 0
    for scene in range(-(-options.cases // PATHS_PER_SCENE)):
        make = make_departure if scene % 7 == 6 else make_trial
        features = {"arcs": scene % 3 == 1, "margins": scene % 5 == 2}
        trial = make((options.seed, scene), PATHS_PER_SCENE, **features)
        results = trial.run(clearance=scene % 2 == 0)
        for path, complaint in trial.faults(results):
            recipe = f"{make.__name__}({(options.seed, scene)}, {PATHS_PER_SCENE}, **{features})"
            print(f"{recipe}, path {path}: {complaint}", flush=True)
            faults += 1
        tally.update(_kinds_of_case(trial, results))
        if sys.stderr.isatty():
            print(f"{tally['paths']:,} paths", end="\r", file=sys.stderr)
    for kind, count in tally.items():
        print(f"{count:>10,} {kind}")
    print(f"{faults:>10,} broken promises, with seed {options.seed}, in {time.monotonic() - started:.0f} s")
    return int(faults > 0)


def _kinds_of_case(trial, results):
    blocked = results.status == oracle.COLLISION
    kinds = {
        "paths": True,
        "FREE": results.free,
        "FREE, with a clearance measured within 1 mm of the margin": results.free
        & (results.clearance < trial.margin + 1e-3),
        "COLLISION": blocked,
        "COLLISION after the start": blocked & (results.segment + results.fraction > 0),
        "UNKNOWN": results.status == oracle.UNKNOWN,
        "among movers": trial.times is not None,
        "among movers that start late": getattr(trial.obstacles[0], "before", "") == "absent",
        "on arcs": trial.arcs,
        "with margins that change": trial.margins is not None,
        "from a start in contact": results.started_in_contact,
        "FREE, from a start in contact": results.started_in_contact & results.free,
        "over 1,000 km from the origin": abs(trial.offset) > 1e6,
    }
    return {kind: int(np.broadcast_to(found, len(results)).sum()) for kind, found in kinds.items()}


if __name__ == "__main__":
    sys.exit(main())
