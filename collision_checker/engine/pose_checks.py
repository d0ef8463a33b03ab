"""Run the pose kernels over layers and threads."""

from collections.abc import Sequence

import numpy as np

from ..core.geometry import POSE, Array, as_records
from ..core.queries.pose.batches import lower_gaps, mark_collisions
from ..core.queries.state import Body, Scratch, make_scratch
from .layers import StillLayer
from .threads import in_blocks


def _scratch(body: Body, layer: StillLayer) -> Scratch:
    return make_scratch(layer.data.broadphase.size, len(body.geometry.pieces))


def collisions(poses: Array, body: Body, layers: Sequence[StillLayer], margin: float, threads: int) -> Array:
    records, hits = as_records(poses, POSE), np.zeros(len(poses), bool)

    def run(block: slice) -> None:
        for layer in layers:
            scratch = _scratch(body, layer)
            mark_collisions(records[block], body, layer.data, margin, scratch, hits[block])

    in_blocks(run, len(poses), len(poses), threads)
    return hits


def gaps(poses: Array, body: Body, layers: Sequence[StillLayer], threads: int) -> Array:
    records, least = as_records(poses, POSE), np.full(len(poses), np.inf)

    def run(block: slice) -> None:
        for layer in layers:
            lower_gaps(records[block], body, layer.data, _scratch(body, layer), least[block])

    in_blocks(run, len(poses), len(poses), threads)
    return least
