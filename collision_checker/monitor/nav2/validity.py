"""The meaning of Nav2's costs, and of its is_path_valid."""

from typing import Any

import numpy as np

from ...results import Status
from ..cdr.grids import OCCUPANCIES
from ..verdict import Answer

LETHAL, _INSCRIBED = 254, 253
_ROUNDOFF = 1e-9

PATIENCE = 0.5
"""Seconds for which our behaviour trees wait for an answer."""


def occupancy_of(cost: int) -> int:
    """The value that Nav2 publishes for a request's `max_cost`.

    Kilted's tree asks for the inscribed cost, which marks where the robot's centre cannot be. We check the
    whole footprint, and would count its size twice.
    """
    return 100 if cost >= _INSCRIBED else max(int(OCCUPANCIES[cost]), 1)


def pose_at_or_after(place: Any) -> Any:
    return np.ceil(place - _ROUNDOFF).astype(np.int64)


def blocked_poses(answer: Answer) -> list[int]:
    """Each pose that collides, or that cannot be reached from the one before."""
    routes, checker, settings = answer.routes, answer.checker, answer.settings
    assert routes is not None and checker is not None and routes.times is not None
    starts = np.arange(len(routes.poses))
    steps = np.column_stack(
        [starts, np.minimum(starts + 1, np.repeat(routes.offsets[1:] - 1, np.diff(routes.offsets)))]
    )
    results = checker.check_paths(
        routes.poses[steps],
        settings.mode,
        settings.step or None,
        times=routes.times[steps],
        between=settings.between,
    )
    blocked = results.status == Status.COLLISION
    return list(pose_at_or_after(routes.place_of((starts + results.fraction)[blocked])).tolist())
