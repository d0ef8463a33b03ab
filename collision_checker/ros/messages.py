"""Between rclpy's objects and the monitor's."""

import importlib
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.serialization import deserialize_message

from ..monitor.cdr.decoding import Path, flatten
from ..monitor.cdr.encoding import encode_result
from ..monitor.clock import SECOND
from ..monitor.verdict import Verdict
from ..msg import PathResult


def interface(name: str, needed_by: str) -> Any:
    """The class of "package/msg/Type", from a package that may not be installed."""
    package, folder, kind = name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.{folder}"), kind)
    except (ImportError, AttributeError):
        raise ValueError(f"{needed_by} needs {name}: install or update the package {package}") from None


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec * SECOND + stamp.nanosec)


def as_stamp(time: int) -> Time:
    seconds = min(time // SECOND, 2**31 - 1)
    return Time(sec=seconds, nanosec=time - seconds * SECOND)


def convert_path(message: Any) -> Path:
    """As `decode_path` reads its bytes."""
    headers = [pose.header for pose in message.poses]
    frames = {header.frame_id.removeprefix("/") for header in (message.header, *headers)} - {""}
    if len(frames) > 1:
        raise ValueError("a pose is in another frame than the rest")
    places = [(pose.pose.position, pose.pose.orientation) for pose in message.poses]
    poses = np.array([(p.x, p.y, p.z, q.x, q.y, q.z, q.w) for p, q in places], np.float64).reshape(-1, 7)
    stamps = np.array([nanoseconds(header.stamp) for header in headers], np.int64)
    return Path(nanoseconds(message.header.stamp), "".join(frames), flatten(poses), stamps)


def result_message(verdict: Verdict, frame: str) -> PathResult:
    return deserialize_message(encode_result(verdict, frame), PathResult)
