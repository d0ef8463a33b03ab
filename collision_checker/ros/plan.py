"""A path as the node holds it."""

from collections.abc import Callable
from typing import Any

from ..core.geometry import Array
from ..msg import PathResult
from .cdr.decoding import Path, convert_path, decode_path, flatten, stamp_of
from .clock import nanoseconds
from .frames import Frames
from .refusal import Refusal


class Plan:
    """A path that was received, or why there is none. `stamp` names it in results."""

    def __init__(self, stamp: int, content: Path | Refusal) -> None:
        self.stamp, self._content = stamp, content
        self._placed: Array | None = None

    @classmethod
    def from_bytes(cls, data: bytes) -> "Plan":
        return cls._read(decode_path, data, stamp_of(data))

    @classmethod
    def from_message(cls, message: Any) -> "Plan":
        return cls._read(convert_path, message, nanoseconds(message.header.stamp))

    @classmethod
    def _read(cls, read: Callable[[Any], Path], given: Any, stamp: int) -> "Plan":
        try:
            return cls(stamp, read(given))
        except ValueError as error:
            return cls(stamp, Refusal(PathResult.REASON_MALFORMED_PATH, f"the path cannot be read: {error}"))

    @property
    def path(self) -> Path:
        if isinstance(self._content, Refusal):
            raise Refusal(self._content.code, self._content.reason)
        return self._content

    def poses(self, frames: Frames, now: int) -> Array:
        """In the global frame."""
        if self._placed is not None:
            return self._placed
        path = self.path
        transform, is_final = frames.transform_of_path(path.frame, path.stamp, now)
        poses = flatten(path.poses)
        poses = transform.poses(poses) if transform else poses
        self._placed = poses if is_final else None
        return poses
