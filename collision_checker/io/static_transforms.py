"""Static transforms that a bag lacks, played as if it had them."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from .bags import TRANSFORMS, Bag, message_types
from .cut_bags import Message


def add_static_transforms(bag: Bag, topic: str, transforms: Sequence[Sequence[str]]) -> None:
    """Each is x, y, z, yaw, pitch, roll, the parent and the child. It overrides the bag's static one."""
    links = list(map(_link, transforms))
    data = bytes(message_types().serialize_cdr(_new("tf2_msgs/TFMessage", links), TRANSFORMS))

    def with_transforms(messages: Iterator[Message]) -> Iterator[Message]:
        yield Message(topic, TRANSFORMS, bag.start, data)
        for message in messages:
            yield message
            if message.topic == topic:
                yield message._replace(data=data)

    bag.add(topic, TRANSFORMS, with_transforms)


def _link(words: Sequence[str]) -> Any:
    *texts, parent, child = words
    try:
        numbers = list(map(float, texts))
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)) or parent == child:
        raise ValueError(f"--static-transform takes six numbers and two frames, not {' '.join(words)!r}")
    if max(map(abs, numbers[3:])) > math.tau:
        raise ValueError(f"--static-transform takes its angles in radians, not {' '.join(texts[3:])}")
    turn = _new("geometry_msgs/Quaternion", *_quaternion(*numbers[3:]))
    move = _new("geometry_msgs/Transform", _new("geometry_msgs/Vector3", *numbers[:3]), turn)
    header = _new("std_msgs/Header", _new("builtin_interfaces/Time", 0, 0), parent)
    return _new("geometry_msgs/TransformStamped", header, child, move)


def _quaternion(yaw: float, pitch: float, roll: float) -> tuple[float, float, float, float]:
    cy, cp, cr = (math.cos(angle / 2) for angle in (yaw, pitch, roll))
    sy, sp, sr = (math.sin(angle / 2) for angle in (yaw, pitch, roll))
    return (
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    )


def _new(kind: str, *fields: Any) -> Any:
    return message_types().types[kind.replace("/", "/msg/")](*fields)
