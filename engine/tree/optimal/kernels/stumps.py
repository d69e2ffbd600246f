"""The last two levels: sixteen trials at once, one in each lane, get the best stump for both their branches.

A sweep keeps two sums for each class: its weight so far, and the most that can be right so far if the second leaf
predicts it. Only the sums of a row's own class change, so the time does not depend on the number of classes.
"""

from numpy import uintp

from engine.arrays import Ints, Singles
from engine.runtime import lanes
from engine.runtime.compiler import helper, inlined
from engine.runtime.lanes import WIDTH, Lanes
from engine.tree.kernels.layout import CLASS_MASK, RANK_SHIFT, ROW_MASK, ROW_SHIFT
from engine.tree.optimal.kernels import layout as at
from engine.tree.optimal.kernels import spans
from engine.tree.optimal.kernels.dividing import note_sides
from engine.tree.optimal.kernels.layout import UNIT, Terms, Work

_BARRED = UNIT * UNIT


@helper
def best_cut(terms: Terms, work: Work, line: Ints, branch: int, rows: int) -> tuple[int, int]:
    """For the rows on one side: the weight that this line's best stump gets right, and its lowest such cut."""
    tallies = work.tallies
    for place in range(len(tallies)):
        tallies[place] = 0
    seen, previous, majority, before, best = 0, -1, 0, 0, 0
    for place in range(len(line)):
        key = line[place]
        row, label = uintp(key >> ROW_SHIFT & ROW_MASK), 2 * (key & CLASS_MASK)
        if work.side[row] != branch:
            continue
        if key >> RANK_SHIFT != previous and terms.min_leaf <= seen <= rows - terms.min_leaf:
            before = max(before, (majority << at.LINE_SHIFT) + at.CUT_MASK - seen)
        seen, previous = seen + 1, key >> RANK_SHIFT
        tallies[label] += work.weights[row]
        tallies[label + 1] = max(tallies[label + 1], before) + (work.weights[row] << at.LINE_SHIFT)
        majority, best = max(majority, tallies[label]), max(best, tallies[label + 1])
    return best >> at.LINE_SHIFT, at.CUT_MASK - (best & at.CUT_MASK)


@inlined
def mark(terms: Terms, work: Work, frame: Ints, trials: Ints) -> None:
    """Give each lane the rows of its trial's smaller branch."""
    node = work.keys[0, frame[at.START] : frame[at.END]]
    for place in range(len(node)):
        lanes.store(work.marks, (node[place] >> ROW_SHIFT & ROW_MASK) * WIDTH, lanes.spread(0.0))
    for lane in range(frame[at.TRIALS]):
        trial = trials[lane]
        start, end = spans.branch_range(frame, trial, spans.smaller_branch(frame, trial))
        line, attainable = work.keys[trial[at.LINE], start:end], 0
        for place in range(len(line)):
            row = line[place] >> ROW_SHIFT & ROW_MASK
            work.marks[uintp(row * WIDTH + lane)] = work.lane_weights[uintp(row)]
            attainable += work.attainable[uintp(row)]
        trial[at.MARKED_ATTAINABLE] = attainable
        work.lane_rows[lane] = (len(line) - terms.min_leaf) * UNIT
        work.lane_rows[WIDTH + lane] = (len(node) - len(line) - terms.min_leaf) * UNIT


@inlined
def _count_row(tallies: Singles, place: int, weight: Lanes, before: Lanes) -> Lanes:
    """Add a row to both sums of its class, and give the first."""
    total = lanes.add(lanes.load(tallies, place), weight)
    lanes.store(tallies, place, total)
    lanes.store(tallies, place + WIDTH, lanes.add(lanes.greatest(lanes.load(tallies, place + WIDTH), before), weight))
    return total


@inlined
def _barred_by_size(barred: Lanes, seen: Lanes, fewest: Lanes, most: Lanes) -> Lanes:
    room = lanes.least(lanes.subtract(seen, fewest), lanes.subtract(most, seen))
    return lanes.add_square(barred, lanes.least(room, lanes.spread(0.0)))


@helper
def sweep(terms: Terms, work: Work, line: Ints, index: int) -> None:
    """Score one line's best stump in the smaller and the larger branch of every lane."""
    tallies, zero, one = work.lane_tallies, lanes.spread(0.0), lanes.spread(UNIT)
    for place in range(4 * terms.classes):
        lanes.store(tallies, place * WIDTH, zero)
    fewest = lanes.spread(terms.min_leaf * UNIT)
    small_most, large_most = lanes.load(work.lane_rows, 0), lanes.load(work.lane_rows, WIDTH)
    small_leaf = large_leaf = small_before = large_before = small_seen = large_seen = zero
    previous = -1
    for place in range(len(line)):
        key = line[place]
        row, label, rank = key >> ROW_SHIFT & ROW_MASK, (key & CLASS_MASK) * 4 * WIDTH, key >> RANK_SHIFT
        small = lanes.load(work.marks, row * WIDTH)
        large = lanes.subtract(lanes.spread_from(work.lane_weights, row), small)
        small_barred = large_barred = lanes.spread((rank == previous) * _BARRED)
        previous = rank
        if terms.min_leaf > 1:
            small_barred = _barred_by_size(small_barred, small_seen, fewest, small_most)
            large_barred = _barred_by_size(large_barred, large_seen, fewest, large_most)
            small_seen = lanes.add(small_seen, lanes.least(small, one))
            large_seen = lanes.add(large_seen, lanes.least(large, one))
        small_before = lanes.greatest(small_before, lanes.subtract(small_leaf, small_barred))
        large_before = lanes.greatest(large_before, lanes.subtract(large_leaf, large_barred))
        small_leaf = lanes.greatest(small_leaf, _count_row(tallies, label, small, small_before))
        large_leaf = lanes.greatest(large_leaf, _count_row(tallies, label + 2 * WIDTH, large, large_before))
    small = large = zero
    for label in range(terms.classes):
        small = lanes.greatest(small, lanes.load(tallies, (4 * label + 1) * WIDTH))
        large = lanes.greatest(large, lanes.load(tallies, (4 * label + 3) * WIDTH))
    lanes.store(work.scores, 2 * index * WIDTH, small)
    lanes.store(work.scores, (2 * index + 1) * WIDTH, large)
    lanes.store(work.scores, len(work.scores) - 2 * WIDTH, small_leaf)
    lanes.store(work.scores, len(work.scores) - WIDTH, large_leaf)


@helper
def _best_line(scores: Singles, lane: int) -> tuple[int, int]:
    """The weight that a branch can get right, and the first line that does so, unless a leaf does."""
    best, line = scores[len(scores) - 2 * WIDTH + lane], at.LEAF
    for index in range(len(scores) // (2 * WIDTH) - 1):
        score = scores[uintp(2 * index * WIDTH + lane)]
        best, line = max(best, score), index if score > best else line
    return int(best / UNIT), line


@inlined
def settle(terms: Terms, work: Work, frame: Ints, trials: Ints, plan: Ints) -> None:
    """After the sweeps: keep the best of the trials if it is an improvement, and queue the rest of their spans."""
    winner = -1
    for lane in range(frame[at.TRIALS]):
        trial = trials[lane]
        for larger in range(2):
            right, line = _best_line(work.scores, larger * WIDTH + lane)
            attainable = frame[at.ATTAINABLE] - trial[at.MARKED_ATTAINABLE] if larger else trial[at.MARKED_ATTAINABLE]
            cost = (attainable - right) * terms.error_cost + (1 if line == at.LEAF else 2)
            trial[at.LEFT_COST + (spans.smaller_branch(frame, trial) ^ larger)] = cost
        split, cost = trial[at.LINE] << at.LINE_SHIFT | trial[at.CUT], trial[at.LEFT_COST] + trial[at.RIGHT_COST]
        if cost < spans.limit_for(frame, split):
            frame[at.BEST], frame[at.SPLIT], winner = cost, split, lane
        spans.push_rest(terms, work.queue, frame, trial)
    if winner < 0:
        return
    trial, size = trials[winner], 1
    note_sides(work.keys[trial[at.LINE], frame[at.START] : frame[at.END]], trial[at.CUT], work.side)
    plan[0] = frame[at.SPLIT]
    for branch in range(2):
        line = _best_line(work.scores, (spans.smaller_branch(frame, trial) ^ branch) * WIDTH + winner)[1]
        if line != at.LEAF:
            start, end = spans.branch_range(frame, trial, branch)
            cut = best_cut(terms, work, work.keys[line, frame[at.START] : frame[at.END]], branch, end - start)[1]
            plan[size], plan[size + 1] = line << at.LINE_SHIFT | cut, at.LEAF
            size += 2
        plan[size] = at.LEAF
        size += 1
