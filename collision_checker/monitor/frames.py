"""Which transform places what. Nothing here ever waits for one."""

from typing import NamedTuple, Protocol

from .clock import SECOND, Clock
from .faults import CannotCheck, Code
from .settings import Settings
from .transforms import IDENTITY, Transform3D

LATEST = 0


class NoTransform(CannotCheck):
    """`is_late`: the frames are connected, but not yet at the time that was asked for."""

    def __init__(self, reason: str, is_late: bool = False) -> None:
        super().__init__(Code.NO_TRANSFORM, reason)
        self.is_late = is_late


class StampedTransform(NamedTuple):
    transform: Transform3D
    stamp: int  # 0 for a chain of static transforms


class TransformTree(Protocol):
    def look_up(self, target: str, frame: str, stamp: int) -> StampedTransform:
        """Where `frame` stands in `target`, at `stamp` or the LATEST. Raises NoTransform."""

    def clear(self) -> None:
        """Forget the transforms that are not static."""


class Frames:
    def __init__(self, settings: Settings, tree: TransformTree, clock: Clock) -> None:
        self.global_frame = settings.global_frame.lstrip("/")
        self.robot_frame = settings.robot_base_frame.lstrip("/")
        self.tolerance = round(settings.transform_tolerance * SECOND)
        self._tree, self._clock = tree, clock

    def rewind(self) -> None:
        """After the clock has gone back, every new transform would be taken for an old one."""
        self._tree.clear()

    def transform(self, frame: str, stamp: int = LATEST, target: str = "") -> Transform3D:
        """From `frame` at `stamp` to `target`. "" is the global frame."""
        frame, target = (name.lstrip("/") or self.global_frame for name in (frame, target))
        if frame == target:
            return IDENTITY
        found = self._tree.look_up(target, frame, stamp)
        age = self._clock.now - found.stamp if found.stamp and stamp == LATEST else 0
        subject = f"the transform from '{frame}' to '{target}'"
        if age > self.tolerance:
            raise NoTransform(f"{subject} is {age / SECOND:.2f} s old, more than transform_tolerance")
        if -age > max(self.tolerance, 10 * SECOND):
            raise NoTransform(f"{subject} is ahead: check use_sim_time")
        return found.transform

    def transform_of_path(self, frame: str, stamp: int) -> tuple[Transform3D, bool]:
        """The transform for a path, and whether it is final.

        A path in a frame such as odom moves with it. One in a frame on the robot stays where it was at its
        stamp; the latest transform stands in for a late one.
        """
        if stamp != LATEST and self._is_on_robot(frame.lstrip("/")):
            try:
                return self.transform(frame, stamp), True
            except NoTransform as error:
                if not error.is_late or abs(self._clock.now - stamp) > self.tolerance:
                    raise
        return self.transform(frame), False

    def _is_on_robot(self, frame: str) -> bool:
        if frame in ("", self.global_frame, self.robot_frame):
            return frame == self.robot_frame
        try:
            return self._tree.look_up(self.robot_frame, frame, LATEST).stamp == 0
        except NoTransform:
            return False
