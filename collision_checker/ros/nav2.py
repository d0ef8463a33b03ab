"""Nav2's is_path_valid, in the shape of whichever distribution is installed."""

from typing import Any

import numpy as np

from ..checker import Checker
from ..msg import PathResult
from .judge import judge
from .plan import Plan
from .settings import Settings
from .sources.base import Strictness
from .verdict import Verdict
from .world import World

_LETHAL, _INSCRIBED = 254, 253
_ROUNDING = 1e-9


def answer_is_path_valid(world: World, settings: Settings, request: Any, response: Any) -> Verdict:
    overrides: dict[str, Any] = {"clearance": False}
    if getattr(request, "footprint", "").strip("[] "):
        overrides["footprint"] = request.footprint
    if getattr(request, "max_lookahead_distance", 0.0) > 0:
        overrides["lookahead"] = min(request.max_lookahead_distance, 1e9)
    strictness = Strictness(
        _occupancy(getattr(request, "max_cost", _LETHAL)),
        getattr(request, "consider_unknown_as_obstacle", False),
    )
    verdict = judge(world, Plan.from_message(request.path), settings, overrides, strictness)

    response.is_valid = verdict.message.free
    if hasattr(response, "success"):
        response.success = verdict.message.status != PathResult.UNKNOWN
    if verdict.message.status == PathResult.COLLISION:
        indices = {int(_pose_at_or_after(verdict.message.segment + verdict.message.fraction))}
        if not getattr(request, "stop_at_first_collision", False):
            indices.update(_blocked_poses(verdict, settings))
        response.invalid_pose_indices = sorted(indices)
    return verdict


def _occupancy(cost: int) -> int:
    """The value that Nav2 publishes for a cost."""
    if cost >= _INSCRIBED:
        return 99 if cost == _INSCRIBED else 100
    return 1 + 97 * max(cost - 1, 0) // 251


def _pose_at_or_after(place: Any) -> Any:
    return np.ceil(place - _ROUNDING).astype(np.int64)


def _blocked_poses(verdict: Verdict, settings: Settings) -> list[int]:
    """Each pose that collides, or that cannot be reached from the one before."""
    _, scene, footprint, poses, _, places, times = verdict
    assert not (scene is None or footprint is None or poses is None or places is None or times is None)
    starts = np.arange(len(poses))
    steps = np.column_stack([starts, np.minimum(starts + 1, starts[-1])])
    checker = Checker(scene, footprint, settings.margin, settings.tolerance, budget=settings.budget)
    results = checker.check_paths(poses[steps], settings.mode, settings.step or None, times=times[steps])
    blocked = results.status == PathResult.COLLISION
    return list(_pose_at_or_after(np.interp(starts + results.fraction, starts, places)[blocked]).tolist())
