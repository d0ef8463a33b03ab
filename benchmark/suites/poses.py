"""Many unrelated poses."""

from collections.abc import Iterator
from functools import partial

from ..agreement import require
from ..arena import arena
from ..measuring import US, race
from ..peers.box2d import Box2D
from ..peers.coal import Coal
from ..peers.commonroad import CommonRoad
from ..peers.shapely import Shapely
from ..rows import Row


def measure() -> Iterator[Row]:
    world = arena()
    poses = world.poses(100_000)
    peers = [peer(world.vertices, world.offsets) for peer in (Box2D, Shapely, CommonRoad, Coal)]
    calls = {US: world.checker.collides, **{peer.name: peer.collides for peer in peers}}
    result = race({name: partial(call, poses) for name, call in calls.items()})
    gaps = world.checker.clearance(poses)
    for name, hits in result.answers.items():
        require((hits == (gaps <= 0)) | (abs(gaps) < 1e-4), name, "poses")
    yield from result.rows("100,000 poses among 1,000 obstacles, each", "ns", len(poses), {Box2D.name: 4})
    signed = race({US: partial(world.checker.clearance, poses)})
    yield from signed.rows("their signed clearance, each", "ns", len(poses))
