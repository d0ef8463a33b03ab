"""Checkers with the vector filter turned off, and with it in use from the first pose."""

import copy

import numpy as np

from collision_checker.core.filter.tiles import POSES_ASKED, SLOTS, TO_VISITS
from collision_checker.core.runtime.memory import array_at


def unfiltered(checker):
    """A twin with the switch off."""
    twin = copy.copy(checker)
    vars(twin)["_filtered"] = False
    return twin


def filtered(checker, poses, times=None):
    """The checker itself, with the tiles under these poses built, as if they had been asked about often."""
    tilings = checker._handle._tilings
    tilings[POSES_ASKED] = 2**32
    for asked, when in ((poses[:1], 0.0), (poses, times)):
        for tiling in filter(None, tilings[:POSES_ASKED].tolist()):
            array_at(tiling + TO_VISITS, SLOTS, np.uint32)[:] = 2**16 - 1
        checker.collides(asked, when)
        checker.clearance(asked, when, limit=0.0)
    return checker
