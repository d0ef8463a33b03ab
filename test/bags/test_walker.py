"""A public recording of a TurtleBot3 in Gazebo, against a calculation that is all its own."""

import numpy as np
import pytest

pytest.importorskip("rosbags")

from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

RADIUS = 0.1
PARAMETERS = f"""\
collision_checker:
  ros__parameters:
    global_frame: odom
    use_sim_time: true
    robot_radius: {RADIUS}
    sources: [laser]
    laser: {{type: scan, topic: /scan}}
"""


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


def rotated(points, quaternion):
    axis, w = quaternion[:3] / np.linalg.norm(quaternion), quaternion[3] / np.linalg.norm(quaternion)
    return points + 2 * np.cross(axis, np.cross(axis, points) + w * points)


def read(folder):
    """Scans; odometry as rows of its arrival, its stamp and its pose; the laser's and base's offsets."""
    store, scans, odometry, offsets = get_typestore(Stores.ROS2_HUMBLE), [], [], {}
    with Reader(folder) as bag:
        wanted = [c for c in bag.connections if c.topic in ("/scan", "/tf", "/tf_static")]
        for connection, time, data in bag.messages(wanted):
            message, heard = store.deserialize_cdr(data, connection.msgtype), (time - bag.start_time) / 1e9
            if connection.topic == "/scan":
                scans.append((heard, message))
            for link in getattr(message, "transforms", []):
                at, turn = link.transform.translation, link.transform.rotation
                offsets[link.child_frame_id] = place = np.array([at.x, at.y, at.z])
                if link.header.frame_id == "odom":
                    odometry.append(
                        [heard, seconds(link.header.stamp), *place, turn.x, turn.y, turn.z, turn.w]
                    )
    return scans, np.array(odometry), offsets["base_link"] + offsets["base_scan"], offsets["base_link"]


def test_the_robots_clearance_is_to_the_nearest_point_of_the_last_scan(shared_data, run_json, tmp_path):
    scans, odometry, laser, base = read(shared_data / "walker")
    (tmp_path / "walker.yaml").write_text(PARAMETERS)
    checks, expected = run_json(shared_data / "walker", tmp_path / "walker.yaml")[1][3:], []
    for check in checks:
        latest = odometry[odometry[:, 0] <= check["bag_time"]][-1]
        scan = [s for at, s in scans if at <= check["bag_time"] and seconds(s.header.stamp) <= latest[1]][-1]
        then = np.array([np.interp(seconds(scan.header.stamp), odometry[:, 1], part) for part in odometry.T])
        beams = np.flatnonzero(np.isfinite(scan.ranges))
        angles = scan.angle_min + scan.angle_increment * beams
        seen = scan.ranges[beams, None] * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        points, robot = rotated(seen + laser, then[5:]) + then[2:5], rotated(base, latest[5:]) + latest[2:5]
        expected.append(np.hypot(*(points - robot).T[:2]).min() - RADIUS)
    assert len(checks) > 270
    assert np.ptp(expected) > 0.3
    assert [check["robot_clearance"] for check in checks] == pytest.approx(expected, abs=1e-6)
