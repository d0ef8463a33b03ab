"""Hold the promise to the oracle over very many paths and poses: python -m test.proof.long_run"""

import argparse
import sys
import time
from collections import Counter

import numpy as np

from .. import oracle
from .departures import make_departure
from .plans import STYLES, make_plans
from .pose_trials import DEPTHS, SLOPES, VARIANTS, make_scene_trial, pose_faults
from .trials import make_trial

CASES_PER_SCENE = 1000


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1_000_000, help="how many in all (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other cases")
    options = parser.parse_args(arguments)
    started, tally, faults = time.monotonic(), Counter(), 0
    for scene in range(-(-options.cases // CASES_PER_SCENE)):
        of_poses = scene % 11 in (3, 6, 9)
        recipe, complaints, kinds = (_try_poses if of_poses else _try_paths)((options.seed, scene))
        for case, complaint in complaints:
            print(f"{recipe}, {'pose' if of_poses else 'path'} {case}: {complaint}", flush=True)
        faults += len(complaints)
        tally.update(kinds)
        if sys.stderr.isatty():
            print(f"{tally['paths'] + tally['poses']:,} cases", end="\r", file=sys.stderr)
    for kind, count in tally.items():
        print(f"{count:>10,} {kind}")
    print(f"{faults:>10,} broken promises, with seed {options.seed}, in {time.monotonic() - started:.0f} s")
    return int(faults > 0)


def _try_paths(seed):
    scene = seed[1]
    make = make_departure if scene % 7 == 6 else make_trial
    features = {"arcs": scene % 3 == 1, "margins": scene % 5 == 2}
    if make is make_trial and scene % 13 >= 10:
        make, features["variant"] = make_scene_trial, VARIANTS[scene % 13 - 13]
    if scene % 17 >= 11:
        make, features = (
            make_plans,
            {"style": STYLES[scene % 4], "arcs": scene % 9 == 1, "margins": scene % 10 == 2},
        )
    trial = make(seed, CASES_PER_SCENE, **features)
    trial.filtered = scene % 19 >= 4
    results = trial.run(clearance=scene % 2 == 0)
    recipe = f"{make.__name__}({seed}, {CASES_PER_SCENE}, **{features}), filtered={trial.filtered}"
    kinds = _kinds_of_case(trial, results)
    if make is make_plans:
        kinds[f"plans of many poses, {features['style']}"] = len(results)
    return recipe, trial.faults(results), kinds


def _try_poses(seed):
    arguments = seed, CASES_PER_SCENE // 2, VARIANTS[seed[1] % len(VARIANTS)]
    complaints, hits, near = pose_faults(make_scene_trial(*arguments), np.random.default_rng(seed))
    kinds = {
        "poses": len(hits),
        f"poses of the kind {arguments[2]!r}": len(hits),
        "poses that collide": int(hits.sum()),
        "poses whose gradient was checked": min(
            int(((near.clearance > 1e-3) & (near.clearance < np.inf)).sum()), SLOPES
        ),
        "poses whose depth was checked": min(int((near.clearance < -1e-3).sum()), DEPTHS),
    }
    return f"make_scene_trial{arguments}", complaints, kinds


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
        "paths on a map": getattr(trial, "variant", "") == "grid",
        "paths by an outside, or a scene less some obstacles": getattr(trial, "variant", "")
        in ("outside", "without"),
        "paths with the filter off": not trial.filtered,
        "on arcs": trial.arcs,
        "with margins that change": trial.margins is not None,
        "from a start in contact": results.started_in_contact,
        "FREE, from a start in contact": results.started_in_contact & results.free,
        "over 1,000 km from the origin": abs(trial.offset) > 1e6,
    }
    return {kind: int(np.broadcast_to(found, len(results)).sum()) for kind, found in kinds.items()}


if __name__ == "__main__":
    sys.exit(main())
