"""Which sides of which pieces a run comes nearest to, so that float64 need measure only those."""

from ..geometry import Array, Record, unsigned
from ..narrowphase.containment import NOWHERE
from ..narrowphase.rectangles import Rectangle
from ..narrowphase.segments import BLOCK, ITEM, LAYER
from ..runtime.decorators import inline
from ..runtime.lanes import below, count_bits, leading_zeros, least, lowest_bit
from .advancement import error_at, gaps_at, measure
from .covers import stations_of
from .edges import FIRST_SIDE
from .room import AT_ONCE, Room, bounds_of, put_probe


@inline
def note_nearest(run: Record, probe: Record, room: Room, slot: int) -> None:
    gaps = gaps_at(room, slot)
    run.station, run.block = probe.station, probe.block
    run.gap, run.gap_error = least(gaps), error_at(room, slot) + run.roundoff
    run.lanes = below(gaps, run.gap + 2 * run.gap_error)


@inline
def name_sides(poses: Array, runs: Array, body: Rectangle, room: Room, blocks: int) -> None:
    """Before the blocks are used again. Others that may be as near are measured at the same station."""
    rivals = 0
    for block in range(blocks):
        number = room.origins[block].run
        run, words = runs[unsigned(number)], room.words[unsigned(BLOCK * block) :]
        low, high = stations_of(run, below(bounds_of(room, block), run.gap + run.gap_error))
        put_probe(room.probes, rivals, number, block, run.station, run.station, run.station)
        rivals += (run.block != NOWHERE) & (run.block != block) & (low <= run.station) & (run.station <= high)
        if run.block == block:
            one, other = lowest_bit(run.lanes), 63 - leading_zeros(run.lanes)
            run.piece, run.other_piece = words[unsigned(ITEM + one)], words[unsigned(ITEM + other)]
            run.side, run.other_side = words[FIRST_SIDE] + one, words[FIRST_SIDE] + other
            run.layer, run.is_alone = words[LAYER], count_bits(run.lanes) <= 2
    for first in range(0, rivals, AT_ONCE):
        probes = room.probes[first : min(first + AT_ONCE, rivals)]
        measure(probes, poses, runs, body, 0.0, room)
        for slot in range(len(probes)):
            run = runs[unsigned(probes[slot].run)]
            run.is_alone &= least(gaps_at(room, slot)) - error_at(room, slot) > run.gap + run.gap_error
    for run in runs:
        run.block = NOWHERE
