"""The layers of a scene, with its obstacles numbered through them all."""

import bisect
import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..core.queries.state import Layer
from .layers import MovingLayer, StillLayer


class Group(NamedTuple):
    """Obstacles that were given together."""

    still: StillLayer | None
    moving: MovingLayer | None
    size: int
    ids: Sequence[Any] | None


class Stack:
    def __init__(self, *groups: Group) -> None:
        self.groups = groups
        *firsts, self.count = itertools.accumulate((group.size for group in groups), initial=0)
        numbered = list(zip(firsts, groups))
        self.still = [group.still for group in groups if group.still]
        self.still_firsts = [first for first, group in numbered if group.still]
        self.moving = [(first, group.moving) for first, group in numbered if group.moving]
        self.standing = [
            group.still.data._replace(first_obstacle=first) for first, group in numbered if group.still
        ]
        # Not a method, or a result would keep the whole scene alive.
        self.id_of = functools.partial(_id_of, firsts, [group.ids for group in groups])
        self.most_pieces = max((len(layer.geometry.pieces) for layer in self.standing), default=0)
        self.extent = max((layer.extent for layer in self.standing), default=0.0)

    def moving_between(self, start: float, end: float) -> list[Layer]:
        return [layer.between(start, end)._replace(first_obstacle=first) for first, layer in self.moving]


def _id_of(firsts: Sequence[int], ids_by_group: Sequence[Sequence[Any] | None], index: int) -> Any:
    if index < 0:
        return None
    group = bisect.bisect_right(firsts, index) - 1
    ids = ids_by_group[group]
    return index if ids is None else ids[index - firsts[group]]
