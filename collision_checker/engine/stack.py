"""The layers of a scene, with its obstacles numbered through them all."""

import bisect
import contextlib
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.runtime.memory import Packed
from .layers import MovingLayer, StillLayer


class Group(NamedTuple):
    """Obstacles that were given together."""

    still: StillLayer | None
    moving: MovingLayer | None
    size: int
    ids: Sequence[Any] | None
    left_out: frozenset[int] = frozenset()

    def without(self, owners: set[int]) -> "Group":
        new = sorted(owners - self.left_out)
        if not new:
            return self
        still, moving = self.still and self.still.without(new), self.moving and self.moving.without(new)
        return self._replace(still=still, moving=moving, left_out=self.left_out | owners)


class Stack:
    def __init__(self, *groups: Group) -> None:
        self.groups = groups
        self.firsts: list[int] = []
        self.still: list[StillLayer] = []
        self.moving: list[tuple[int, MovingLayer]] = []
        self.packed: list[tuple[int, Packed]] = []  # each still Layer, and its first obstacle
        self.extent, self.most_pieces, first = 0.0, 0, 0
        for still, moving, size, _, _ in groups:
            if still:
                self.still.append(still)
                # Kernels take Layers with one first obstacle as one, so those with no obstacle stay out.
                self.packed += [(first, packed) for packed in still.packed if size]
                self.extent, self.most_pieces = (
                    max(self.extent, still.extent),
                    max(self.most_pieces, still.size),
                )
            if moving:
                self.moving.append((first, moving))
            self.firsts.append(first)
            first += size
        # Not a method, or a result would keep the whole scene alive.
        self.id_of = functools.partial(_id_of, self.firsts, [group.ids for group in groups])

    @property
    def count(self) -> int:
        return sum(group.size - len(group.left_out) for group in self.groups)

    def without(self, ids: list[Any]) -> list[Group]:
        owners: list[set[int]] = [set() for _ in self.groups]
        for name in ids:
            found = [_owners_named(name, group, first) for first, group in zip(self.firsts, self.groups)]
            if not any(found):
                raise ValueError(f"the scene has no obstacle {name!r}")
            for all_found, more in zip(owners, found):
                all_found.update(more)
        return [group.without(found) for group, found in zip(self.groups, owners)]

    def __reduce__(self) -> Any:
        return Stack, self.groups


def _owners_named(name: Any, group: Group, first: int) -> list[int]:
    if group.ids is None:
        is_index = isinstance(name, int | np.integer) and not isinstance(name, bool)
        return [int(name) - first] if is_index and first <= name < first + group.size else []
    owners = [-1]
    with contextlib.suppress(ValueError):
        while True:
            owners.append(group.ids.index(name, owners[-1] + 1))
    return owners[1:]


def _id_of(firsts: Sequence[int], ids_by_group: Sequence[Sequence[Any] | None], index: int) -> Any:
    if index < 0:
        return None
    group = bisect.bisect_right(firsts, index) - 1
    ids = ids_by_group[group]
    return index if ids is None else ids[index - firsts[group]]
