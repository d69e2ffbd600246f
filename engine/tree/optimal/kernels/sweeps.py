"""The best stump on one line, for sixteen sets of rows at once: a set is the rows marked in one lane.

A cut is barred between equal values and where a leaf would be too small, by taking a huge amount off its score.
"""

from engine.arrays import Ints
from engine.runtime import lanes
from engine.runtime.compiler import helper, inlined
from engine.runtime.lanes import WIDTH, Lanes
from engine.tree.kernels.layout import CLASS_MASK, RANK_SHIFT, ROW_MASK, ROW_SHIFT
from engine.tree.optimal.kernels import layout as at
from engine.tree.optimal.kernels.layout import UNIT, Terms, Work

_BARRED = UNIT * UNIT


@inlined
def _bar_small_leaves(barred: Lanes, seen: Lanes, fewest: Lanes, most: Lanes) -> Lanes:
    room = lanes.least(lanes.subtract(seen, fewest), lanes.subtract(most, seen))
    return lanes.add_square(barred, lanes.least(room, lanes.spread(0.0)))


@inlined
def _any_classes(terms: Terms, work: Work, line: Ints) -> tuple[Lanes, Lanes]:
    """Each class has two sums: its weight so far, and the most that is right so far if the second leaf predicts it.

    A row changes only the sums of its own class, so the time does not depend on the number of classes.
    """
    tallies, one = work.lane_tallies, lanes.spread(UNIT)
    fewest, most = lanes.spread(terms.min_leaf * UNIT), lanes.load(work.summary, at.MOST_FIRST)
    stump = leaf = first_leaf = seen = lanes.spread(0.0)
    for place in range(2 * terms.classes):
        lanes.store(tallies, place * WIDTH, seen)
    previous = -1
    for place in range(len(line)):
        key = line[place]
        weight, own = lanes.load(work.marks, (key >> ROW_SHIFT & ROW_MASK) * WIDTH), (key & CLASS_MASK) * 2 * WIDTH
        barred, previous = lanes.spread((key >> RANK_SHIFT == previous) * _BARRED), key >> RANK_SHIFT
        if terms.min_leaf > 1:
            barred, seen = _bar_small_leaves(barred, seen, fewest, most), lanes.add(seen, lanes.least(weight, one))
        first_leaf = lanes.greatest(first_leaf, lanes.subtract(leaf, barred))
        total = lanes.add(lanes.load(tallies, own), weight)
        right = lanes.add(lanes.greatest(lanes.load(tallies, own + WIDTH), first_leaf), weight)
        lanes.store(tallies, own, total)
        lanes.store(tallies, own + WIDTH, right)
        leaf, stump = lanes.greatest(leaf, total), lanes.greatest(stump, right)
    return stump, leaf


@inlined
def _two_classes(terms: Terms, work: Work, line: Ints) -> tuple[Lanes, Lanes]:
    """The second class's marks are negative, and the best cut is where the first's lead is greatest or least."""
    zero, one = lanes.spread(0.0), lanes.spread(UNIT)
    fewest, most = lanes.spread(terms.min_leaf * UNIT), lanes.load(work.summary, at.MOST_FIRST)
    first = lead = high = low = seen = zero
    previous = -1
    for place in range(len(line)):
        key = line[place]
        weight = lanes.load(work.marks, (key >> ROW_SHIFT & ROW_MASK) * WIDTH)
        barred, previous = lanes.spread((key >> RANK_SHIFT == previous) * _BARRED), key >> RANK_SHIFT
        if terms.min_leaf > 1:
            barred = _bar_small_leaves(barred, seen, fewest, most)
            seen = lanes.add(seen, lanes.least(lanes.magnitude(weight), one))
        high, low = lanes.greatest(high, lanes.subtract(lead, barred)), lanes.least(low, lanes.add(lead, barred))
        lead, first = lanes.add(lead, weight), lanes.add(first, lanes.greatest(weight, zero))
    second = lanes.subtract(first, lead)
    return lanes.greatest(lanes.add(second, high), lanes.subtract(first, low)), lanes.greatest(first, second)


@helper
def sweep(terms: Terms, work: Work, line: Ints, index: int) -> None:
    """Record the weight that this line's best stump gets right, which is never less than a leaf's."""
    stump, leaf = _two_classes(terms, work, line) if terms.classes == 2 else _any_classes(terms, work, line)
    best = lanes.load(work.summary, at.STUMP_SCORE) if index else leaf
    lanes.store(work.scores, index * WIDTH, stump)
    lanes.store(work.summary, at.STUMP_SCORE, lanes.greatest(best, stump))
    lanes.store(work.summary, at.LEAF_SCORE, leaf)
