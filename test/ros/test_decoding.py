"""Each decoder against rclpy, which is taken to be right."""

import functools
import math
import struct

import numpy as np
import pytest
from geometry_msgs.msg import Quaternion
from numpy.testing import assert_allclose, assert_array_equal
from rclpy.serialization import deserialize_message, serialize_message

from collision_checker.monitor.cdr import decoding, grids, sensors
from collision_checker.ros.messages import convert_path

from . import messages, wire
from .messages import nanoseconds


def xyz(points):
    return np.reshape([(point.x, point.y, point.z) for point in points], (-1, 3))


def yaw_of(q):
    """A quaternion too long to square has none."""
    xx, yy, zz, ww = (part * part for part in (q.x, q.y, q.z, q.w))
    is_sound = math.isfinite(xx + yy + zz + ww)
    return math.atan2(2 * (q.w * q.z + q.x * q.y), ww + xx - yy - zz) if is_sound else math.nan


def same_path(decoded, message):
    assert_array_equal(decoded.poses[:, :2], xyz(pose.pose.position for pose in message.poses)[:, :2])
    yaws = [yaw_of(pose.pose.orientation) for pose in message.poses]
    assert decoded.poses[:, 2].tolist() == pytest.approx(yaws, nan_ok=True)
    assert decoded.stamps.tolist() == [nanoseconds(pose.header.stamp) for pose in message.poses]


def same_outline(found, index, points, radius, twist):
    rings = np.flatnonzero(found.owners == index)
    rows = slice(found.offsets[rings[0]], found.offsets[rings[-1] + 1])
    assert_array_equal(found.vertices[rows], xyz(points))
    assert_array_equal(found.radii[rings], radius)
    assert_array_equal(found.motions[index, :6], xyz([twist.linear, twist.angular]).ravel())
    return rings


def same_obstacles(decoded, message):
    found = decoded.found
    assert len(decoded.ids) == len(message.obstacles)
    for index, item in enumerate(message.obstacles):
        rings = same_outline(found, index, item.points, item.radius, item.velocity)
        assert (found.offsets[rings[1:]] - found.offsets[rings[0]]).tolist() == list(item.hole_starts)
        assert (found.kinds[rings[0]] == decoding.kernels.POLYLINE) == item.polyline
        track = found.tracks[found.track_offsets[index] : found.track_offsets[index + 1]]
        assert_array_equal(track.ravel(), [n for at in item.track for n in (at.time, at.x, at.y, at.yaw)])
        assert_array_equal(found.motions[index, 6], item.growth)


def same_converter_obstacles(decoded, message):
    assert list(decoded.ids) == [str(item.id or index) for index, item in enumerate(message.obstacles)]
    for index, item in enumerate(message.obstacles):
        same_outline(decoded.found, index, item.polygon.points, item.radius, item.velocities.twist)


def same_polygon(decoded, message):
    assert_array_equal(decoded.points, xyz(message.polygon.points))


def same_polygon_instance(decoded, message):
    same_polygon(decoded, message.polygon)
    assert decoded.id == message.polygon.id


def same_grid(decoded, message):
    info = message.info
    assert_array_equal(decoded.cells, np.reshape(message.data, (info.height, info.width)))
    assert_array_equal(np.float32(decoded.resolution), np.float32(info.resolution))
    assert_array_equal(decoded.origin[0, :6], xyz([info.origin.position, info.origin.orientation]).ravel())


def same_grid_update(decoded, message):
    assert_array_equal(decoded.cells, np.reshape(message.data, (message.height, message.width)))
    assert (decoded.column, decoded.row) == (message.x, message.y)


def same_scan(decoded, message):
    for name in decoded._fields[2:]:
        assert_array_equal(getattr(decoded, name), getattr(message, name))


def same_cloud(decoded, message):
    fields = {field.name: field for field in message.fields}
    is_packed = len(message.data) == message.height * message.width * message.point_step
    row_step = message.width * message.point_step if is_packed else message.row_step
    for name, values in zip("xyz", decoded.coordinates):
        assert values.shape == (message.height, message.width)
        code = "<>"[message.is_bigendian] + wire.FIELD_TYPES[fields[name].datatype]
        for (row, column), value in np.ndenumerate(values):
            at = row * row_step + column * message.point_step + fields[name].offset
            assert_array_equal(value, struct.unpack_from(code, message.data, at)[0])


def same_transforms(decoded, message):
    assert len(decoded) == len(message.transforms)
    for link, given in zip(decoded, message.transforms):
        assert link.stamp == nanoseconds(given.header.stamp)
        for name, spelt in [(link.parent, given.header.frame_id), (link.child, given.child_frame_id)]:
            assert name.partition("\0")[0] == spelt.removeprefix("/")  # rclpy stops at a zero
        assert_array_equal(link.transform[:3], xyz([given.transform.translation])[0])
        turn = given.transform.rotation
        quaternion = np.array([turn.x, turn.y, turn.z, turn.w])
        length = math.hypot(*quaternion)
        assert_allclose(link.transform[3:], quaternion / (length if abs(length - 1) < 0.005 else math.nan))


KINDS = [
    (wire.path, decoding.decode_path, same_path),
    (wire.obstacle_array, decoding.decode_obstacles, same_obstacles),
    (wire.converter_array, decoding.decode_converter_obstacles, same_converter_obstacles),
    (wire.polygon, decoding.decode_polygon, same_polygon),
    (wire.polygon_instance, functools.partial(decoding.decode_polygon, has_id=True), same_polygon_instance),
    (wire.grid, grids.decode_grid, same_grid),
    (wire.grid_update, grids.decode_grid_update, same_grid_update),
    (wire.scan, sensors.decode_scan, same_scan),
    (wire.cloud, sensors.decode_cloud, same_cloud),
    (wire.transforms, decoding.decode_transforms, same_transforms),
]
every_kind = pytest.mark.parametrize(("make", "decode", "compare"), KINDS, ids=[k[0].__name__ for k in KINDS])


@every_kind
def test_a_decoder_reads_what_rclpy_reads_in_either_byte_order(make, decode, compare):
    random = np.random.default_rng(1)
    for _ in range(40):
        message = make(random)
        for data in (serialize_message(message), wire.to_bytes(message, "<"), wire.to_bytes(message, ">")):
            decoded, expected = decode(data), deserialize_message(data, type(message))
            if header := getattr(message, "header", None):
                assert (decoded.stamp, decoded.frame) == (nanoseconds(header.stamp), header.frame_id)
            compare(decoded, expected)


def test_a_services_path_is_read_as_a_topics_is():
    random = np.random.default_rng(2)
    for _ in range(40):
        message = wire.path(random)
        converted = convert_path(message)
        same_path(converted, message)
        assert converted[:2] == decoding.decode_path(serialize_message(message))[:2]


def test_an_obstacle_without_an_id_goes_by_its_index():
    message = messages.obstacles(messages.obstacle([(0, 0)], id="é"), messages.obstacle([(0, 0)]))
    assert list(decoding.decode_obstacles(serialize_message(message)).ids) == ["é", "1"]


def test_a_grids_resolution_is_the_decimal_that_was_meant():
    assert grids.decode_grid(serialize_message(messages.grid([[0]], 0.05))).resolution == 0.05


@pytest.mark.parametrize(
    ("quaternion", "yaw"),
    [
        ((0, 0, 0, 0), 0),
        ((0, 0, 3, 3), math.pi / 2),
        ((0, 0, -1, -1), math.pi / 2),
        ((math.inf, 0, 0, 1), math.nan),
    ],
)
def test_yaw_comes_from_a_quaternion_of_any_length(quaternion, yaw):
    message = messages.path([(0, 0, 0)])
    message.poses[0].pose.orientation = Quaternion(**dict(zip("xyzw", map(float, quaternion))))
    for path in (decoding.decode_path(serialize_message(message)), convert_path(message)):
        assert path.poses[0, 2] == pytest.approx(yaw, nan_ok=True)
