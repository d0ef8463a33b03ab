"""python -m test.simulation.long_run [EPISODES [FIRST_SEED]]"""

import logging
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from .episode import BrokenPromise, Episode


def main(episodes=100_000, first_seed=0):
    logging.disable(logging.WARNING)
    counts, started = Counter(), time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first_seed, first_seed + episodes):
            try:
                counts += Episode(seed, Path(folder)).run()
            except BrokenPromise as error:
                counts["broken promises"] += 1
                print(error, end="\n\n", flush=True)
    print(f"{episodes:,} episodes in {time.process_time() - started:.0f} s of CPU")
    print(*(f"{name}: {count:,}" for name, count in sorted(counts.items())), sep="\n")
    return min(counts["broken promises"], 1)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
