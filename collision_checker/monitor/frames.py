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
from .streams import Arrival, Kind, Stream, Topic, time_of
from .transform_buffer import TransformBuffer
from .transforms import IDENTITY, LATEST, NoTransform, StampedTransform, Transform3D

TRANSFORMS = "tf2_msgs/msg/TFMessage"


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
    stamp: int = LATEST  # of the transform


class _Link(NamedTuple):
    newest: StampedTransform
    time: int  # from which its age counts
    is_static: bool = False


class Frames:
    """Without a `tree` no transforms are heard, and the only links are those that are given to `add`."""

    def __init__(self, settings: Settings, tree: TransformTree | None, clock: Clock) -> None:
        self.global_frame = settings.global_frame.lstrip("/")
        self.robot_frame = settings.robot_base_frame.lstrip("/")
        self._odom_frame = settings.odom_frame.lstrip("/")
        self.tolerance = round(settings.transform_tolerance * SECOND)
        self._tree, self._clock = tree or TransformBuffer(), clock
        self._links: dict[str, _Link] = {}  # by child
        self.is_linked_by_odometry = not tree  # whose pose then stands in for the robot's transform
        topics = [("/tf_static", "latched"), ("/tf", "reliable")] if tree else []
        self.streams = [
            Stream(
                Topic(name, TRANSFORMS, "tf2", Kind.LAST_WORD, False, qos),
                clock,
                functools.partial(self._take, qos == "latched"),
            )
            for name, qos in topics
        ]

    def add(self, link: StampedTransform, arrived: int, is_static: bool = False) -> None:
        """tf2 takes a zero stamp to hold for ever, so one is given the time of its arrival."""
        link = link._replace(stamp=link.stamp or max(arrived, 1))
        known = self._links.get(link.child)
        if is_static or not known or known.is_static or link.stamp >= known.newest.stamp:
            self._links[link.child] = _Link(link, time_of(link.stamp, arrived), is_static)
        self._tree.add(link, is_static)

    def rewind(self) -> None:
        """After the clock has gone back, every new transform would be taken for an old one."""
        self._tree.clear()
        for child, link in list(self._links.items()):
            if link.is_static:
                self._tree.add(link.newest, True)  # nobody sends it again, and tf2 may have just dropped it
            else:
                self._links[child] = _Link(link.newest._replace(stamp=0), 0)

    def transform(self, frame: str, stamp: int = LATEST, target: str = "") -> Transform3D:
        """From `frame` at `stamp` to `target`. "" is the global frame."""
        frame, target = self._name(frame), self._name(target)
        if frame == target:
            return IDENTITY
        if stamp < 0 or not (self.streams or {frame, target} & self._links.keys()):
            cause = "the stamp is negative" if stamp < 0 else "tf2_ros is missing"
            raise NoTransform(f"no transform from '{frame}' to '{target}': {cause}")
        found, now = self._tree.look_up(target, frame, stamp), self._clock.now
        heard = min((link.time for link in self._moving_links(frame, target)), default=now)
        if (age := time_of(stamp, now) - heard) > self.tolerance:
            problem = f"is {age / SECOND:.2f} s old, more than transform_tolerance"
        elif stamp == LATEST and found.stamp - now > max(self.tolerance, FARTHEST_TRANSFORM):
            problem = "is ahead: check use_sim_time"
        else:
            return found.transform
        raise NoTransform(f"the transform from '{frame}' to '{target}' {problem}")

    def anchor(self, frame: str, stamp: int = LATEST) -> Anchor:
        frame, fixed = self._name(frame), self._fixed_frame(frame)
        return Anchor(frame, fixed, self.transform(frame, stamp, fixed), stamp)

    def anchor_message(self, frame: str, arrival: Arrival, target: str = "") -> Anchor:
        """By the transform at its stamp, unless it has none or its clock is not that of the transforms."""
        frame, target = self._name(frame), target or self._fixed_frame(frame)
        # A localiser stamps ahead on purpose, and not by its clock.
        links = (link for link in self._moving_links(frame, target) if link.newest.child != self._odom_frame)
        theirs = min((link.newest.stamp - link.time for link in links), default=0)
        own = max(arrival.stamp - arrival.time, arrival.lead)
        # A message that is late seems less ahead than it is.
        is_same_clock = abs(own - theirs) <= self.tolerance or 0 < own < theirs
        stamp = (
            arrival.stamp + (0 if is_same_clock else theirs - own) if arrival.stamp else arrival.time + theirs
        )
        try:
            return Anchor(frame, target, self.transform(frame, stamp, target), stamp)
        except NoTransform as error:
            if (
                error.is_late
                and arrival.stamp
                and (lag := arrival.received - arrival.time) > FARTHEST_TRANSFORM
            ):
                reason = f"its stamp was {lag / SECOND:,.0f} s old when it came: has it a clock of its own?"
                raise CannotCheck(Code.STALE_DATA, f"{reason} Or check use_sim_time") from None
            is_old = arrival.time < max(self._clock.now - self.tolerance, self._clock.rewound_to)
            if arrival.stamp or (is_old and self.is_on_robot(frame) != self.is_on_robot(target)):
                raise
        return Anchor(frame, target, self.transform(frame, LATEST, target))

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

    @property
    def is_localised(self) -> bool:
        return self._odom_frame in self._links

    def is_on_robot(self, frame: str) -> bool:
        frame = self._name(frame)
        return frame != self.global_frame and self._rigid_root(frame) == self._rigid_root(self.robot_frame)

    def _name(self, frame: str) -> str:
        return frame.lstrip("/") or self.global_frame

    def _lineage(self, frame: str) -> list[str]:
        """The frame and its ancestors, as far as any loop."""
        lineage = [frame]
        while (link := self._links.get(lineage[-1])) and link.newest.parent not in lineage:
            lineage.append(link.newest.parent)
        return lineage

    def _fixed_frame(self, frame: str) -> str:
        """What is seen from the robot, or in odom, is fixed in odom. Anything else is in the global frame."""
        fixed = self.global_frame, self._odom_frame
        return next((name for name in self._lineage(self._name(frame)) if name in fixed), self.global_frame)

    def _moving_links(self, frame: str, target: str) -> list[_Link]:
        links = map(self._links.get, {*self._lineage(frame)} ^ {*self._lineage(target)})
        return [link for link in links if link and not link.is_static]

    def _rigid_root(self, frame: str) -> str:
        """The highest frame that static transforms lead to."""
        lineage = self._lineage(frame)
        return next((name for name in lineage[:-1] if not self._links[name].is_static), lineage[-1])

    def _take(self, is_static: bool, arrival: Arrival) -> None:
        try:
            links = decode_transforms(arrival.data)
        except ValueError as error:
            log.warning("a transform cannot be read: %s", error)
            return
        for link in links:
            if not _is_sound(link, is_static):
                log.warning("the transform from '%s' to '%s' is malformed", link.child, link.parent)
            elif is_static or not self._clock.is_left_over(link.stamp):
                self.add(link, arrival.time, is_static)


def _is_sound(link: StampedTransform, is_static: bool) -> bool:
    is_named = link.parent and link.child and link.parent != link.child
    return bool(is_named) and (is_static or link.stamp >= 0) and math.isfinite(sum(link.transform))
