"""A speed means nothing unless the answers agree, so a suite stops when they do not."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

import collision_checker as cc

SLACK = {"collision_checker": 1e-4, "Box2D in C++": 0.01, "Shapely": 0.01, "CommonRoad": 0.05}
"""Metres by which each may misjudge a motion: Box2D keeps a skin, and Shapely and CommonRoad test hulls."""


def require(agree: ArrayLike, who: str, what: str) -> None:
    if not np.all(agree):
        raise SystemExit(f"{who} disagrees on {np.size(agree) - np.count_nonzero(agree)} of the {what}")


def first_true(flags: NDArray) -> NDArray:
    """The index in each row, or infinity."""
    return np.where(flags.any(axis=1), flags.argmax(axis=1), np.inf)


def require_same_clearance(ours: ArrayLike, at_poses: NDArray, who: str) -> None:
    """Between poses some 5 cm apart, a corner can come a little closer than at them."""
    excess = at_poses - np.maximum(ours, 0)
    require((excess > -2e-4) & (excess < 0.035), who, "clearances")


def require_same_contacts(checker: cc.Checker, paths: NDArray, segments: Mapping[str, NDArray]) -> None:
    """Each one's first blocked segment (-1 if none) must be neither clear nor after a clear overlap."""
    depths = -checker.clearance(paths.reshape(-1, 3)).reshape(paths.shape[:2])
    for name, found in segments.items():
        wary = cc.Checker(checker.scene, checker.footprint, SLACK[name]).check_paths(paths)
        earliest, latest = np.where(wary.free, np.inf, wary.segment), first_true(depths > SLACK[name])
        segment = np.where(found < 0, np.inf, found)
        require((earliest <= segment) & (segment <= latest), name, "first contacts")
