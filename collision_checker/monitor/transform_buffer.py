"""Transforms where there is no tf2: in a bag's replay, and in tests. It answers as tf2 does."""

import bisect
import functools
import operator
from collections.abc import Iterable

from .clock import SECOND
from .frames import LATEST, MOST_LINKS, NoTransform
from .transforms import IDENTITY, StampedTransform, Transform3D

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
        bisect.insort(history, link, key=_STAMP)
        del history[: bisect.bisect_left(history, history[-1].stamp - _KEPT, key=_STAMP)]

    def clear(self) -> None:
        self._static.clear()
        self._histories.clear()

    def look_up(self, target: str, frame: str, stamp: int) -> StampedTransform:
        up, down = self._chain(frame), self._chain(target)
        if up[-1] != down[-1]:
            raise NoTransform(f"no transform from '{frame}' to '{target}': they are not connected")
        while up and down and up[-1] == down[-1]:
            del up[-1], down[-1]
        histories = [self._histories[child] for child in up + down if child in self._histories]
        if stamp == LATEST:
            stamp = min((history[-1].stamp for history in histories), default=0)
        if not all(history[0].stamp <= stamp <= history[-1].stamp for history in histories):
            raise NoTransform(f"no transform from '{frame}' to '{target}' at {stamp / SECOND:.3f} s", True)
        transform = self._joined(up, stamp)
        if down:
            transform = self._joined(down, stamp).inverse() @ transform
        return StampedTransform(stamp, target, frame, transform)

    def _chain(self, frame: str) -> list[str]:
        """The frame and its ancestors."""
        chain = [frame]
        while len(chain) < MOST_LINKS and (frame in self._static or frame in self._histories):
            frame = (self._static.get(frame) or self._histories[frame][-1]).parent
            chain.append(frame)
        return chain

    def _joined(self, children: Iterable[str], stamp: int) -> Transform3D:
        return functools.reduce(lambda inner, child: self._link(child, stamp) @ inner, children, IDENTITY)

    def _link(self, child: str, stamp: int) -> Transform3D:
        if child in self._static:
            return self._static[child].transform
        history = self._histories[child]
        index = bisect.bisect_right(history, stamp, key=_STAMP)
        if (before := history[index - 1]).stamp == stamp:
            return before.transform
        share = (stamp - before.stamp) / (history[index].stamp - before.stamp)
        return before.transform.towards(history[index].transform, share)
