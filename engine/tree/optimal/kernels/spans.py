"""A frame's queue of spans of cuts, and the bounds that rule cuts out without trying them.

More rows never make a branch cheaper, and each makes it dearer by at most `row_cost`. So the cost of the branches at
one cut bounds their cost at the cuts on either side.
"""

from engine.arrays import Ints
from engine.runtime.compiler import helper, inlined
from engine.tree.kernels.layout import RANK_SHIFT
from engine.tree.optimal.kernels import layout as at
from engine.tree.optimal.kernels.layout import Terms

_URGENT = -(1 << 40)


@inlined
def limit_for(frame: Ints, split: int) -> int:
    """A tree with this split is an improvement if it costs less than this."""
    return int(frame[at.BEST] + (1 if split < frame[at.SPLIT] else 0))


@helper
def slack(terms: Terms, depth: int) -> int:
    """How much dearer fewer rows can make a branch: a leaf that falls below the smallest size loses its rows."""
    rows = ((1 << min(depth, 24)) - 1) * (terms.min_leaf - 1)
    return min(rows, terms.error_cost) * terms.row_cost


@helper
def copy(source: Ints, target: Ints, count: int) -> None:
    for place in range(count):
        target[place] = source[place]


@inlined
def _move(source: Ints, target: Ints) -> None:
    for field in range(at.SPAN_FIELDS):
        target[field] = source[field]


@helper
def push(terms: Terms, queue: Ints, frame: Ints, span: Ints) -> None:
    bound = max(span[at.LEFT] + span[at.RIGHT], span[at.RISING] + span[at.FALLING])
    if span[at.FIRST] > span[at.LAST] or bound > frame[at.BEST]:
        return
    # Taking the narrowest spans first keeps a long queue from growing further.
    crowded = frame[at.QUEUE_END] > terms.roomy_queue
    span[at.PRIORITY] = _URGENT + span[at.LAST] - span[at.FIRST] if crowded else bound
    heap, place = queue[frame[at.QUEUE_START] :], frame[at.QUEUE_END] - frame[at.QUEUE_START]
    frame[at.QUEUE_END] += 1
    while place > 0 and heap[(place - 1) >> 1, at.PRIORITY] > span[at.PRIORITY]:
        _move(heap[(place - 1) >> 1], heap[place])
        place = (place - 1) >> 1
    _move(span, heap[place])


@inlined
def _pop(queue: Ints, frame: Ints, span: Ints) -> None:
    frame[at.QUEUE_END] -= 1
    heap, size = queue[frame[at.QUEUE_START] :], frame[at.QUEUE_END] - frame[at.QUEUE_START]
    _move(heap[0], span)
    place, child = 0, 1
    while child < size:
        if child + 1 < size and heap[child + 1, at.PRIORITY] < heap[child, at.PRIORITY]:
            child += 1
        if heap[child, at.PRIORITY] >= heap[size, at.PRIORITY]:
            break
        _move(heap[child], heap[place])
        place, child = child, 2 * child + 1
    _move(heap[size], heap[place])


@helper
def next_trial(terms: Terms, keys: Ints, queue: Ints, frame: Ints, trial: Ints) -> bool:
    """Take the most promising span that could still hold an improvement, and choose a cut near its middle."""
    while frame[at.QUEUE_END] > frame[at.QUEUE_START]:
        _pop(queue, frame, trial)
        left, right, rising, falling = trial[at.LEFT], trial[at.RIGHT], trial[at.RISING], trial[at.FALLING]
        limit = limit_for(frame, trial[at.LINE] << at.LINE_SHIFT | trial[at.FIRST])
        first = max(trial[at.FIRST], (left + falling - limit) // terms.row_cost + 1)
        last = min(trial[at.LAST], (limit - 1 - right - rising) // terms.row_cost)
        if first > last or max(max(left + right, rising + falling), frame[at.FLOOR]) >= limit:
            continue
        # No cut parts equal values, so find both ends of the run in the middle.
        line, middle = keys[trial[at.LINE], frame[at.START] :], (first + last) >> 1
        rank, low, high = line[middle] >> RANK_SHIFT, middle, middle + 1
        while low >= first and line[low - 1] >> RANK_SHIFT == rank:
            low -= 1
        while high <= last and line[high] >> RANK_SHIFT == rank:
            high += 1
        if low < first and high > last:
            continue
        cut = low if high > last or (low >= first and middle - low <= high - middle) else high
        trial[at.FIRST], trial[at.LAST], trial[at.CUT] = first, last, cut
        trial[at.BELOW], trial[at.ABOVE] = min(low, cut - 1), max(high, cut + 1)
        trial[at.LEFT_COST] = max(left, rising + cut * terms.row_cost)
        trial[at.RIGHT_COST] = max(right, falling - cut * terms.row_cost)
        return True
    return False


@helper
def push_rest(terms: Terms, queue: Ints, frame: Ints, trial: Ints) -> None:
    """Queue the cuts on each side of a finished trial, with what it has shown about them."""
    allowance, shift = slack(terms, frame[at.DEPTH] - 1), trial[at.CUT] * terms.row_cost
    last, right, rising = trial[at.LAST], trial[at.RIGHT], trial[at.RISING]
    trial[at.LAST] = trial[at.BELOW]
    trial[at.RIGHT] = max(right, trial[at.RIGHT_COST] - allowance)
    trial[at.RISING] = max(rising, trial[at.LEFT_COST] - shift)
    push(terms, queue, frame, trial)
    trial[at.FIRST], trial[at.LAST], trial[at.RIGHT], trial[at.RISING] = trial[at.ABOVE], last, right, rising
    trial[at.LEFT] = max(trial[at.LEFT], trial[at.LEFT_COST] - allowance)
    trial[at.FALLING] = max(trial[at.FALLING], trial[at.RIGHT_COST] + shift)
    push(terms, queue, frame, trial)


@inlined
def smaller_branch(frame: Ints, trial: Ints) -> int:
    """0 for the left, 1 for the right."""
    return 1 if 2 * trial[at.CUT] > frame[at.END] - frame[at.START] else 0


@inlined
def branch_range(frame: Ints, trial: Ints, branch: int) -> tuple[int, int]:
    middle = frame[at.START] + trial[at.CUT]
    return (middle, frame[at.END]) if branch else (frame[at.START], middle)
