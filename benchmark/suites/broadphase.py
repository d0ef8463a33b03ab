"""Where a sweep wins, where the hash does, and whether "auto" picks well."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

import collision_checker as cc

from .. import workloads
from ..agreement import require
from ..measuring import Race, race
from ..rows import Row

METHODS = ("auto", "sweep_and_prune", "spatial_hash")
COUNT = 20_000


def measure() -> Iterator[Row]:
    for name, boxes in _layouts().items():
        result = race({method: partial(cc.overlapping_pairs, boxes, method) for method in METHODS})
        yield from _agreed(result).rows(f'pairs among {COUNT:,} boxes, {name}, by "auto"', "ms")
    for name, boxes in _layouts().items():
        result = race({method: partial(_index_and_query, boxes, method) for method in METHODS})
        yield from _agreed(result).rows(f'a scene of them and a pose beside each, {name}, by "auto"', "ms")
    for name in ("uniform", "one column"):
        yield from _coherence(name, _layouts()[name])


def _layouts() -> dict[str, NDArray]:
    rng = np.random.default_rng(0)
    uniform = workloads.boxes(rng, COUNT)
    halves = (uniform[:, 2:] - uniform[:, :2]) / 2
    column = rng.uniform(-0.5, 0.5, (COUNT, 2)) * (1, COUNT)
    cross = np.vstack([column[::2], column[1::2, ::-1]])
    # From a millimetre to a kilometre, each within 200 of its own sizes of the middle.
    sizes = 10 ** rng.uniform(-3, 3, (COUNT, 1))
    scattered = sizes * rng.uniform(-200, 200, (COUNT, 2))
    # A few boxes around all the rest, as zones are around a warehouse's contents.
    zoned = np.hstack([cross - halves, cross + halves])
    zoned[:: COUNT // 4] = np.array([-1, -1, 1, 1]) * 1e6
    return {
        "uniform": uniform,
        "one column": np.hstack([column - halves, column + halves]),
        "a cross": np.hstack([cross - halves, cross + halves]),
        "mixed sizes": np.hstack([scattered, scattered + sizes]),
        "a cross within vast zones": zoned,
    }


def _index_and_query(boxes: NDArray, method: str) -> NDArray:
    corners = boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 2)
    scene = cc.Scene.from_arrays(corners, np.arange(0, len(corners) + 1, 4), broadphase=method)
    return cc.Checker(scene, workloads.FOOTPRINT).collides(boxes[:, :3] - 0.4)


def _coherence(name: str, boxes: NDArray) -> Iterator[Row]:
    """Each box moves at up to 1 m/s, seen at 100 Hz, out and back."""
    step = np.tile(np.random.default_rng(1).uniform(-0.01, 0.01, (len(boxes), 2)), 2)
    frames, sweep = [boxes + step * abs(frame) for frame in range(-5, 5)], cc.SweepAndPrune()
    result = race(
        {
            "kept": lambda: np.vstack([sweep.pairs(frame) for frame in frames]),
            "sorting afresh": lambda: np.vstack(
                [cc.overlapping_pairs(frame, METHODS[1]) for frame in frames]
            ),
        }
    )
    yield from _agreed(result).rows(f"a sweep from the last frame's order, {name}", "ms", len(frames))


def _agreed(result: Race) -> Race:
    first, *_ = result.answers.values()
    for method, answer in result.answers.items():
        require(np.array_equal(answer, first), method, "scenes")
    return result
