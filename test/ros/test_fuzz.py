"""Damaged messages and requests. FUZZ_ROUNDS lengthens the run; CI repeats it with bounds checking on."""

import os
import struct

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import LaserScan, PointCloud2

from collision_checker.monitor.check import check
from collision_checker.monitor.monitor import Monitor
from collision_checker.monitor.parameters import Parameters
from collision_checker.monitor.paths import read_path
from collision_checker.msg import PathResult
from collision_checker.ros.services import SERVICES
from collision_checker.srv import CheckPaths

from ..simulation import wire as simulated
from . import messages, wire
from .test_decoding import every_kind

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 600))
WILD_COUNTS = [0, 1, 2, 3, 255, 2**31 - 1, 2**31, 2**32 - 1]
WILD_NUMBERS = [np.nan, np.inf, -np.inf, 1e300, -2e10, 1e10, 5e-324]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def damaged(message, random):
    order = "<>"[random.integers(2)]
    data = bytearray(wire.to_bytes(message, order))
    for _ in range(random.integers(1, 3)):
        at, how = int(random.integers(max(len(data), 1))), random.integers(6)
        word, double = at - at % 4, at - (at - 4) % 8
        if how == 0:
            del data[at:]
        elif how == 1:
            data[word : word + 4] = struct.pack(f"{order}I", random.choice(WILD_COUNTS))
        elif how == 2:
            data[double : double + 8] = struct.pack(f"{order}d", random.choice(WILD_NUMBERS))
        elif how == 3:
            data[at : at + 1] = random.bytes(1)
        elif how == 4:
            data[word:word] = random.bytes(4)
        else:
            del data[word : word + 4]
    return bytes(data)


def read_by_rclpy(data, like):
    # Bytes 2 and 3 count the padding at the end. Only some versions read them, and we do not.
    return deserialize_message(data[:2] + bytes(2) + data[4:], type(like))


@every_kind
def test_a_damaged_message_is_refused_or_read_as_rclpy_reads_it(make, decode, compare):
    random, accepted = np.random.default_rng(3), 0
    for _ in range(ROUNDS):
        message = make(random)
        data = damaged(message, random)
        try:
            decoded = decode(data)
        except ValueError:
            continue
        accepted += 1
        compare(decoded, read_by_rclpy(data, message))
    assert 0 < accepted < ROUNDS


@every_kind
def test_every_truncation_is_refused(make, decode, compare):
    random = np.random.default_rng(4)
    for order in "<><>":
        data = wire.to_bytes(make(random), order)
        for size in range(len(data)):
            with pytest.raises(ValueError, match=r"cut short|not plain CDR"):
                decode(data[:size])


def monitor_of(kind):
    """A monitor in this process, so that the kernels' bounds checks apply; and how to send to its source."""
    given = {"robot_radius": 0.1, "sources": ["source"], "source_timeout": 0.0, "budget": 10**6}
    given |= {"source.type": kind, "source.updates": False}
    monitor = Monitor(Parameters(given), None)

    def deliver(data):
        monitor.receive("source", data, now := messages.now())
        monitor.advance(now)

    return monitor, deliver


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("obstacle_array", messages.obstacles(messages.obstacle(messages.box(0, 0)))),
        (
            "obstacle_array",
            messages.obstacles(
                messages.obstacle(messages.box(0, 0, 4) + messages.box(1, 1), hole_starts=[4]),
                messages.obstacle([(0, 0), (1, 1)], track=[(0, 0, 0, 0), (1, 1, 1, 1)], growth=0.1),
                messages.obstacle(messages.box(0, 0), velocity=(1, 0, 1)),
            ),
        ),
        ("polygon", messages.polygon(messages.box(0, 0))),
        ("map", messages.grid(np.full((4, 4), 100), 1.0, (-2, -2, 0))),
        ("scan", deserialize_message(simulated.scan(0, "map", [0.5, 0.5, np.inf], 0.0, 0.1), LaserScan)),
        ("pointcloud", deserialize_message(simulated.cloud(0, "map", [(0.5, 0, 1), (3, 3, 0)]), PointCloud2)),
    ],
)
def test_damaged_obstacles_are_never_free_unless_rclpy_reads_them_too(kind, message):
    monitor, deliver = monitor_of(kind)
    plan, random = (
        read_path(serialize_message(messages.path([(-1, 0, 0), (1, 0, 0)]))),
        np.random.default_rng(5),
    )
    statuses = set()
    for _ in range(ROUNDS):
        if kind == "polygon":
            deliver(serialize_message(messages.polygon([])))
        data = damaged(message, random)
        deliver(data)
        result = check(monitor.snapshot(plan), plan).worst()
        statuses.add(result.status)
        assert result.reason_code != PathResult.REASON_INTERNAL_ERROR, result.reason
        if result.status == PathResult.FREE:
            assert read_by_rclpy(data, message) != message
    assert {PathResult.UNKNOWN, PathResult.COLLISION} <= statuses


@pytest.mark.parametrize("velocity", [(0, 0, 0), (0.001, 0, 0)])
def test_a_damaged_path_or_batch_that_starts_in_an_obstacle_is_never_free(velocity):
    monitor, deliver = monitor_of("obstacle_array")
    deliver(serialize_message(messages.obstacles(messages.obstacle([(0, 0)], 1e3, velocity))))
    random, reasons = np.random.default_rng(6), set()
    for _ in range(ROUNDS):
        overrides = {
            "heading": random.choice(["given", "tangent", "auto"]).item(),
            "lookahead": random.random(),
        }
        paths = [random.normal(size=(random.integers(4), 3)) for _ in range(random.integers(4))]
        request, response = messages.batch(paths, names=True), CheckPaths.Response()
        if random.integers(2):
            request.times = np.arange(len(request.poses) // 3, dtype=float).tolist()
        field = getattr(request, random.choice(["poses", "offsets", "times"]))
        at, how = int(random.integers(len(field) + 1)), random.integers(3)
        wild = WILD_NUMBERS[:5] if field.typecode == "d" else WILD_COUNTS
        if how < 2:
            del field[at : at + 1]
        if how > 0:
            field.insert(at, random.choice(wild))
        _, ask, respond, _ = SERVICES["~/check_paths"]
        batch = ask(request).paths
        respond(check(monitor.snapshot(batch), batch, overrides), request, response)
        count = max(len(request.offsets) - 1, 0)
        assert response.free == [False] * count
        assert (len(response.status), len(response.pose), len(response.source)) == (count, 3 * count, count)

        message = messages.path(random.normal(size=(3, 3)), stamps=random.integers(3, size=3) * 10**9)
        plan = read_path(damaged(message, random))
        result = check(monitor.snapshot(plan), plan, overrides).worst()
        assert not result.free or not abs(result.pose[0]) + abs(result.pose[1]) < 1e3
        reasons.update([*response.reason_code, result.reason_code])
    assert PathResult.REASON_INTERNAL_ERROR not in reasons
    assert {
        PathResult.REASON_BAD_REQUEST,
        PathResult.REASON_MALFORMED_PATH,
        PathResult.REASON_OBSTACLE,
    } <= reasons
