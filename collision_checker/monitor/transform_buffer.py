"""Transforms where there is no tf2: in a bag's replay, and without tf2_ros. It answers as tf2 does."""

import bisect
import operator
from collections.abc import Iterator

from .clock import SECOND
from .transforms import IDENTITY, LATEST, MOST_LINKS, NoTransform, StampedTransform

_KEPT = 10 * SECOND
_STAMP = operator.attrgetter("stamp")


class TransformBuffer:
    def __init__(self) -> None:
        self._static: dict[str, StampedTransform] = {}
        self._histories: dict[str, list[StampedTransform]] = {}  # both by child

    def add(self, link: StampedTransform, is_static: bool) -> None:
        if is_static:
            self._static[link.child] = link._replace(stamp=0)
            self._histories.pop(link.child, None)
            return
        self._static.pop(link.child, None)
        history = self._histories.setdefault(link.child, [])
        oldest = history[-1].stamp - _KEPT if history else 0
        del history[: bisect.bisect_left(history, oldest, key=_STAMP)]
        if (
            link.stamp >= oldest
            and link not in history[bisect.bisect_left(history, link.stamp, key=_STAMP) :]
        ):
            bisect.insort(history, link, key=_STAMP)

    def clear(self) -> None:
        self._static.clear()
        self._histories.clear()

    def look_up(self, target: str, frame: str, stamp: int) -> StampedTransform:
        if stamp == LATEST:
            up, down = list(self._chain(frame, LATEST)), list(self._chain(target, LATEST))
            if (up[-1].parent if up else frame) != (down[-1].parent if down else target):
                raise _unconnected(frame, target)
            stamp = min((link.stamp for link in {*up} ^ {*down} if link.stamp), default=LATEST)
        top, from_frame, late = frame, IDENTITY, None
        try:
            for link in self._chain(frame, stamp):
                top, from_frame = link.parent, link.transform @ from_frame
                if top == target:
                    return StampedTransform(stamp, target, frame, from_frame)
        except NoTransform as error:
            # The two may still meet below that link. The error itself would keep each caller's message.
            late = str(error), error.is_late
        reached, from_target, links = target, IDENTITY, self._chain(target, stamp)
        while reached not in (top, frame):
            if not (step := next(links, None)):
                raise NoTransform(*late) if late else _unconnected(frame, target)
            reached, from_target = step.parent, step.transform @ from_target
        transform = from_target.inverse() @ (IDENTITY if reached == frame else from_frame)
        return StampedTransform(stamp, target, frame, transform)

    def _chain(self, frame: str, stamp: int) -> Iterator[StampedTransform]:
        """The links from a frame to its root, as they were at that time."""
        for _ in range(MOST_LINKS):
            if frame not in self._static and frame not in self._histories:
                return
            yield (link := self._static.get(frame) or _at(self._histories[frame], stamp))
            frame = link.parent
        raise NoTransform(f"the frames above '{frame}' make a loop")


def _unconnected(frame: str, target: str) -> NoTransform:
    return NoTransform(f"no transform from '{frame}' to '{target}': they are not connected")


def _at(history: list[StampedTransform], stamp: int) -> StampedTransform:
    first, last = history[0], history[-1]
    if stamp in (LATEST, last.stamp):
        return last
    if not first.stamp <= stamp < last.stamp:
        raise NoTransform(
            f"no transform from '{last.child}' to '{last.parent}' at {stamp / SECOND:.3f} s", True
        )
    if stamp == first.stamp:
        return first
    index = bisect.bisect_right(history, stamp, key=_STAMP)
    before, after = history[index - 1], history[index]
    if before.stamp == stamp or before.parent != after.parent:
        return before
    share = (stamp - before.stamp) / (after.stamp - before.stamp)
    return before._replace(transform=before.transform.towards(after.transform, share))
