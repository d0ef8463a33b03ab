"""The benchmark's own judgements: whether answers agree, and whether a target is met."""

import numpy as np
import pytest

from benchmark.agreement import require_same_contacts
from benchmark.arena import arena
from benchmark.report import markdown
from benchmark.rows import Row


@pytest.mark.parametrize(
    "misjudge", [lambda segments: 0 * segments - 1, np.abs, lambda segments: segments * 2]
)
def test_a_peer_that_misses_invents_or_delays_contacts_stops_the_run(misjudge):
    world = arena()
    arcs = world.arcs(50)
    segments = world.checker.check_paths(arcs).segment
    require_same_contacts(world.checker, arcs, {"Shapely": segments})
    with pytest.raises(SystemExit, match="Shapely disagrees"):
        require_same_contacts(world.checker, arcs, {"Shapely": misjudge(segments)})


@pytest.mark.parametrize(
    ("ours", "target", "cells"),
    [
        (2, {"at_least": 4}, "5.00x as fast | at least 4x: met"),
        (4, {"at_least": 4}, "2.50x as fast | at least 4x: **missed**"),
        (15, {"at_most": 2}, "1.50x the cost | at most 2x: met"),
        (25, {"at_most": 2}, "2.50x the cost | at most 2x: **missed**"),
    ],
)
def test_the_table_says_whether_a_target_is_met(ours, target, cells):
    assert cells in markdown({"Suite": [Row("work", ours, "ms", "peer", 10, **target)]})
