"""Which transform places what. Nothing here ever waits for one.

When localisation corrects `map -> odom`, nothing moves in the world: the robot and all that it has seen jump
together. So data is tied to a fixed frame by the transform at its stamp, and follows that frame from then on.
"""

import functools
import math
from typing import NamedTuple, Protocol

from .cdr.decoding import decode_transforms
from .clock import FARTHEST_TRANSFORM, SECOND, Clock
from .faults import CannotCheck, Code, log
from .settings import Settings
from .topics import Delivery, Topic
from .transforms import IDENTITY, StampedTransform, Transform3D

LATEST = 0
MOST_LINKS = 1000
"""In a chain of frames. More make a loop."""

TRANSFORMS = "tf2_msgs/msg/TFMessage"


class NoTransform(CannotCheck):
    """`is_late`: the frames are connected, but not yet at the time that was asked for."""

    def __init__(self, reason: str, is_late: bool = False) -> None:
        super().__init__(Code.NO_TRANSFORM, reason)
        self.is_late = is_late


class TransformTree(Protocol):
    def add(self, link: StampedTransform, is_static: bool) -> None: ...

    def clear(self) -> None: ...

    def look_up(self, target: str, frame: str, stamp: int) -> StampedTransform:
        """Where `frame` stands in `target`, at `stamp` or the LATEST. Raises NoTransform."""


class Anchor(NamedTuple):
    """Ties data that was given in `frame` to a fixed frame."""

    frame: str
    fixed_frame: str
    transform: Transform3D = IDENTITY


class Frames:
    """Without a `tree`, only the global frame is known."""

    def __init__(self, settings: Settings, tree: TransformTree | None, clock: Clock) -> None:
        self.global_frame = settings.global_frame.lstrip("/")
        self.robot_frame = settings.robot_base_frame.lstrip("/")
        self._odom_frame = settings.odom_frame.lstrip("/")
        self.tolerance = round(settings.transform_tolerance * SECOND)
        self._tree, self._clock = tree, clock
        self._parents: dict[str, str] = {}
        self._static: dict[str, StampedTransform] = {}

    def topics(self) -> list[Topic]:
        return [
            Topic(name, TRANSFORMS, "tf2", functools.partial(self._receive, is_static), None, 100, qos)
            for name, is_static, qos in [("/tf_static", True, "latched"), ("/tf", False, "reliable")]
            if self._tree
        ]

    def rewind(self) -> None:
        """After the clock has gone back, every new transform would be taken for an old one."""
        if self._tree:
            self._tree.clear()
            # Nobody sends them again, and some releases of tf2 have just dropped them.
            for link in self._static.values():
                self._tree.add(link, True)

    def transform(self, frame: str, stamp: int = LATEST, target: str = "") -> Transform3D:
        """From `frame` at `stamp` to `target`. "" is the global frame."""
        frame, target = self._name(frame), self._name(target)
        if frame == target:
            return IDENTITY
        if not self._tree or stamp < 0:
            cause = "the stamp is negative" if stamp < 0 else "tf2_ros is missing"
            raise NoTransform(f"no transform from '{frame}' to '{target}': {cause}")
        found = self._tree.look_up(target, frame, stamp)
        age = self._clock.now - found.stamp if found.stamp and stamp == LATEST else 0
        if age > self.tolerance:
            problem = f"is {age / SECOND:.2f} s old, more than transform_tolerance"
        elif -age > max(self.tolerance, FARTHEST_TRANSFORM):
            problem = "is ahead: check use_sim_time"
        else:
            return found.transform
        raise NoTransform(f"the transform from '{frame}' to '{target}' {problem}")

    def anchor(self, frame: str, stamp: int = LATEST) -> Anchor:
        """What is seen from the robot, or in odom, is fixed in odom. Anything else is in the global frame."""
        frame = fixed = self._name(frame)
        for _ in range(MOST_LINKS):
            if fixed in (self.global_frame, self._odom_frame):
                return Anchor(frame, fixed, self.transform(frame, stamp, fixed))
            fixed = self._parents.get(fixed, self.global_frame)
        raise NoTransform(f"the frames above '{frame}' make a loop")

    def anchor_path(self, frame: str, stamp: int) -> tuple[Anchor, bool]:
        """With whether that is final.

        A path in a frame on the robot stays where it was at its stamp, and the latest transform stands in
        for a late one. Any other path moves with its frame.
        """
        frame = self._name(frame)
        if not self.is_on_robot(frame):
            return Anchor(frame, frame), False
        try:
            return self.anchor(frame, stamp), stamp != LATEST
        except NoTransform as error:
            if not error.is_late or abs(self._clock.now - stamp) > self.tolerance:
                raise
        return self.anchor(frame), False

    def to_global(self, anchor: Anchor, path_frame: str = "") -> Transform3D:
        """As things stand now. Data in the frame of the path that is checked moves as that path does."""
        if anchor.frame == path_frame:
            return self.transform(anchor.frame)
        return self.transform(anchor.fixed_frame) @ anchor.transform

    def robot(self) -> Transform3D:
        return self.to_global(self.anchor(self.robot_frame))

    def _name(self, frame: str) -> str:
        return frame.lstrip("/") or self.global_frame

    def is_on_robot(self, frame: str) -> bool:
        frame = self._name(frame)
        return frame != self.global_frame and self._rigid_root(frame) == self._rigid_root(self.robot_frame)

    def _rigid_root(self, frame: str) -> str:
        """The highest frame that static transforms lead to."""
        for _ in range(MOST_LINKS):
            if frame not in self._static:
                break
            frame = self._static[frame].parent
        return frame

    def _receive(self, is_static: bool, data: bytes, delivery: Delivery) -> None:
        assert self._tree
        try:
            links = decode_transforms(data)
        except ValueError as error:
            log.warning("a transform cannot be read: %s", error)
            return
        for link in links:
            if not _is_sound(link, is_static):
                log.warning("the transform from '%s' to '%s' is malformed", link.child, link.parent)
            elif is_static or not self._clock.is_left_over(link.stamp):
                self._parents[link.child] = link.parent
                self._static.pop(link.child, None)
                if is_static:
                    self._static[link.child] = link
                self._tree.add(link, is_static)


def _is_sound(link: StampedTransform, is_static: bool) -> bool:
    is_named = link.parent and link.child and link.parent != link.child
    return bool(is_named) and (is_static or link.stamp >= 0) and math.isfinite(sum(link.transform))
