"""A MarkerArray as bytes. Through rclpy's objects, each point would cost about 2 microseconds."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from visualization_msgs.msg import Marker

from ...monitor.cdr.writer import Writer


class Fields(NamedTuple):
    """Those of a Marker that we use."""

    namespace: str
    type: int
    colour: tuple[float, ...]  # red, green, blue, alpha
    scale: tuple[float, float, float]
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    points: ArrayLike = ()  # x, y; relative to position
    text: str = ""


def encode_markers(markers: Sequence[Fields], frame: str, lifetime: int) -> bytes:
    """These markers in place of all earlier ones, each to be shown for `lifetime` seconds."""
    writer = Writer()
    writer.numbers("I", len(markers) + 1)
    _write(writer, Fields("", Marker.ARROW, (0, 0, 0, 0), (0, 0, 0)), 0, Marker.DELETEALL, frame, 0)
    for number, marker in enumerate(markers):
        _write(writer, marker, number, Marker.ADD, frame, lifetime)
    return bytes(writer)


def _write(writer: Writer, marker: Fields, number: int, action: int, frame: str, lifetime: int) -> None:
    flat = np.reshape(marker.points, (-1, 2))
    points = np.zeros((len(flat), 3), "<f8")
    points[:, :2] = flat

    writer.header(0, frame)  # A zero stamp has RViz use its latest transform.
    writer.string(marker.namespace)
    writer.numbers("i", number, marker.type, action)
    writer.numbers("d", *marker.position, 0, 0, 0, 1, *marker.scale)
    writer.numbers("f", *marker.colour)
    writer.numbers("i", lifetime, 0)
    writer.numbers("?", False)  # frame_locked
    writer.numbers("I", len(points))
    writer.block(8, points.tobytes())
    # RViz lights triangles, which changes their colour, unless each has one of its own.
    faces = len(points) // 3 if marker.type == Marker.TRIANGLE_LIST else 0
    writer.numbers("I", faces)
    writer.block(4, struct.pack("<4f", *marker.colour) * faces)
    writer.string()  # texture_resource
    writer.header(0, "")  # texture: its header, format and data
    writer.string()
    writer.numbers("I", 0, 0)  # the last is uv_coordinates
    writer.string(marker.text)
    writer.string()  # mesh_resource
    writer.string()  # mesh_file: its name and data
    writer.numbers("I", 0)
    writer.numbers("?", False)  # mesh_use_embedded_materials
