"""Many shapes as flat arrays, on their way to the kernels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.geometry import BOX, POINT, Array, as_records
from ..core.pieces import HOLE, PIECE, POLYGON, POLYLINE, Geometry, cut_into_pieces
from .limits import MAX_COORDINATE, MAX_VERTICES
from .validation import IN_RANGE, as_offsets, as_table, first_out_of_range

__all__ = ["HOLE", "POLYGON", "POLYLINE", "Outlines", "cut", "drawable", "half_sizes", "only", "validated"]


class Outlines(NamedTuple):
    """Rings and polylines. A HOLE follows its POLYGON."""

    vertices: Array  # (V, 2)
    offsets: Array  # (R + 1,)
    kinds: Array  # (R,), as are the rest
    radii: Array
    owners: Array  # the obstacle's index


def validated(outlines: Outlines, name_of: Callable[[int], str]) -> Outlines:
    """A checked copy. Errors name the obstacle by `name_of` its index."""
    vertices = as_table(outlines.vertices, (2,), "vertices", MAX_VERTICES).copy()
    offsets = as_offsets(outlines.offsets, len(vertices), "vertices", MAX_VERTICES)
    kinds, owners = np.array(outlines.kinds, np.int64), np.array(outlines.owners, np.int64)
    radii = np.array(outlines.radii, np.float64)
    if not kinds.shape == radii.shape == owners.shape == (len(offsets) - 1,):
        raise ValueError(f"there must be one radius for each of the {len(offsets) - 1} outlines")

    def refuse(faulty: Array, fault: str) -> None:
        if faulty.any():
            raise ValueError(f"{name_of(int(owners[faulty.argmax()]))} {fault}")

    refuse(offsets[1:] == offsets[:-1], "has no points")
    refuse(~((radii >= 0) & (radii <= MAX_COORDINATE)), f"needs a radius from 0 to {MAX_COORDINATE:g}")
    if kinds.any():
        refuse((kinds == HOLE) & (np.append(POLYLINE, kinds[:-1]) == POLYLINE), "has a hole but no polygon")
    row = first_out_of_range(vertices)
    if row is not None:
        refuse(offsets[1:] > row, f"has the point {vertices[row].tolist()}: it must be {IN_RANGE}")
    return Outlines(vertices, offsets, kinds, radii, owners)


def only(outlines: Outlines, kept: Array) -> Outlines:
    """The rings for which `kept` is true."""
    sizes = np.diff(outlines.offsets)
    vertices, offsets = outlines.vertices[np.repeat(kept, sizes)], np.append(0, np.cumsum(sizes[kept]))
    return Outlines(vertices, offsets, outlines.kinds[kept], outlines.radii[kept], outlines.owners[kept])


def drawable(outlines: Outlines, left_out: Sequence[int]) -> Outlines:
    """Without some obstacles, and with the holes in the whole plane as lines."""
    sizes = np.diff(outlines.offsets)
    kept = (sizes > 0) & ~np.isin(outlines.owners, left_out)
    if kept.all():
        return outlines
    is_hole = outlines.kinds == HOLE
    polygon = np.maximum.accumulate(np.where(is_hole, 0, np.arange(len(sizes))))
    kinds = np.where(is_hole & (sizes[polygon] == 0), POLYLINE, outlines.kinds)
    return only(outlines._replace(kinds=kinds), kept)


def half_sizes(boxes: Array) -> Array:
    """How far each box extends from the origin, as (N, 2) along x and y."""
    corners = np.abs(boxes.view(np.float64).reshape(-1, 4))
    return np.maximum(corners[:, :2], corners[:, 2:])


def cut(outlines: Outlines) -> tuple[Geometry, Array]:
    """The convex pieces of valid outlines, and their boxes."""
    room = len(outlines.vertices) + len(outlines.kinds)
    vertices, pieces, boxes = np.empty(room, POINT), np.empty(room, PIECE), np.empty(room, BOX)
    vertex_count, piece_count = cut_into_pieces(
        as_records(outlines.vertices, POINT), *outlines[1:], Geometry(vertices, pieces), boxes
    )
    return Geometry(vertices[:vertex_count], pieces[:piece_count]), boxes[:piece_count]
