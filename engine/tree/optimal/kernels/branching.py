"""Branch and bound on an explicit stack of frames, in turns short enough to stop between."""

from engine.arrays import Ints
from engine.runtime.compiler import Kernel, helper
from engine.tree.optimal.kernels import dividing, opening, spans, stumps, sweeps
from engine.tree.optimal.kernels import layout as at
from engine.tree.optimal.kernels.layout import Terms, Work

_STEPS_A_MOVE = 50


@helper
def _cuts_beyond(trial: Ints, branch: int) -> int:
    """How many cuts of the span would give this branch more rows. If it proves dear, they are ruled out."""
    return int(trial[at.BELOW] + 1 - trial[at.FIRST] if branch else trial[at.LAST] + 1 - trial[at.ABOVE])


@helper
def _descend(terms: Terms, frame: Ints, trial: Ints, branch: int, child: Ints) -> None:
    """Set up the search of a branch. Its budget is the cost beyond which no more cuts could be ruled out."""
    cuts, other = _cuts_beyond(trial, branch), trial[at.RIGHT_COST - branch]
    if cuts > 0:
        other = trial[at.RIGHT - branch] - min(spans.slack(terms, frame[at.DEPTH] - 1), cuts * terms.row_cost)
    child[at.START], child[at.END] = spans.branch_range(frame, trial, branch)
    child[at.BEST] = spans.limit_for(frame, trial[at.LINE] << at.LINE_SHIFT | trial[at.FIRST]) - other
    child[at.DEPTH], child[at.STAGE] = frame[at.DEPTH] - 1, at.OPENING
    child[at.QUEUE_START] = child[at.QUEUE_END] = frame[at.QUEUE_END]


@helper
def _plan_size(terms: Terms, cost: int) -> int:
    return 2 * (cost % terms.error_cost) - 1


@helper
def _divide(work: Work, frame: Ints, trial: Ints) -> None:
    start, end = frame[at.START], frame[at.END]
    dividing.note_sides(work.keys[trial[at.LINE], start:end], trial[at.CUT], work.side)
    for line in range(len(work.keys)):
        dividing.divide(work.keys[line, start:end], work.side, work.spare)
    frame[at.DIVIDED] = 1


@helper
def _try_stump(terms: Terms, work: Work, frame: Ints, node: Ints, line: int, plan: Ints) -> None:
    right, cut = stumps.best_cut(terms, work, node, 0, len(node))
    cost = (frame[at.ATTAINABLE] - right) * terms.error_cost + 2
    if cost < frame[at.BEST]:
        frame[at.BEST], frame[at.SPLIT] = cost, line << at.LINE_SHIFT | cut
        plan[0], plan[1], plan[2] = frame[at.SPLIT], at.LEAF, at.LEAF


@helper
def _keep_trial(terms: Terms, work: Work, level: int, smaller: int) -> None:
    frame, trial, plan = work.frames[level], work.trials[level], work.plans[level]
    frame[at.BEST] = trial[at.LEFT_COST] + trial[at.RIGHT_COST]
    frame[at.SPLIT] = plan[0] = trial[at.LINE] << at.LINE_SHIFT | trial[at.CUT]
    place = 1
    for branch in range(2):
        size = _plan_size(terms, trial[at.LEFT_COST + branch])
        spans.copy(work.plans[level + 1] if branch == smaller else work.held[level], plan[place:], size)
        place += size


def _advance(terms: Terms, work: Work, level: int, steps: int) -> int:
    """Search on from the frame at this level for about so many steps. Gives the level reached."""
    lines = len(work.keys)
    while steps > 0 and work.frames[0, at.STAGE] != at.FINISHED:
        frame, trial, plan = work.frames[level], work.trials[level], work.plans[level]
        start, end, stage = frame[at.START], frame[at.END], frame[at.STAGE]
        steps -= _STEPS_A_MOVE

        if stage == at.OPENING:
            node = work.keys[work.trials[level - 1, at.LINE] if level else 0, start:end]
            steps -= len(node) + terms.classes + lines
            frame[at.STAGE], frame[at.TRIALS], frame[at.NEXT_LINE], frame[at.DIVIDED] = at.FINISHED, 0, 0, 0
            if opening.open_node(terms, work, frame, node, plan, trial):
                frame[at.STAGE] = at.CHOOSING if frame[at.DEPTH] > 1 else at.SWEEPING
                if level and not work.frames[level - 1, at.DIVIDED]:
                    parent = work.frames[level - 1]
                    _divide(work, parent, work.trials[level - 1])
                    steps -= lines * (parent[at.END] - parent[at.START])

        elif stage == at.CHOOSING:
            trials = work.trials[level : level + (at.BATCH if frame[at.DEPTH] == 2 else 1)]
            count = spans.choose_trials(terms, work.keys, work.queue, frame, trials)
            frame[at.TRIALS], frame[at.NEXT_LINE] = count, 0
            steps -= count * (end - start) // 4
            if count == 0:
                frame[at.STAGE] = at.FINISHED
                if level:  # the root's cuts may be shared among threads
                    opening.remember(work.known, frame)
            elif frame[at.DEPTH] == 2:
                frame[at.STAGE] = at.SWEEPING
                stumps.mark(terms, work, frame, trials)
            else:
                frame[at.STAGE], level = at.AFTER_LARGER, level + 1
                _descend(terms, frame, trial, 1 - spans.smaller_branch(frame, trial), work.frames[level])

        elif stage == at.SWEEPING:
            line = frame[at.NEXT_LINE]
            if line == lines:  # a frame of depth one has neither trials nor spans, and so ends here
                stumps.settle(terms, work, frame, work.trials[level:], plan)
                frame[at.STAGE], frame[at.TRIALS] = at.CHOOSING, 0
            elif frame[at.DEPTH] == 2:
                frame[at.NEXT_LINE] = sweeps.sweep(terms, work, start, end, line)
            else:
                frame[at.NEXT_LINE] += 1
                if line == 0:
                    dividing.note_sides(work.keys[line, start:end], end - start, work.side)
                _try_stump(terms, work, frame, work.keys[line, start:end], line, plan)
            steps -= (frame[at.NEXT_LINE] - line) * (end - start + terms.classes)

        elif stage == at.FINISHED:
            level -= 1

        else:
            # A branch that finds nothing within its budget gives the budget, which is then a lower bound.
            child, smaller = work.frames[level + 1], spans.smaller_branch(frame, trial)
            branch = smaller if stage == at.AFTER_SMALLER else 1 - smaller
            trial[at.LEFT_COST + branch] = max(trial[at.LEFT_COST + branch], child[at.BEST])
            limit = spans.limit_for(frame, trial[at.LINE] << at.LINE_SHIFT | trial[at.CUT])
            hopeful = trial[at.LEFT_COST] + trial[at.RIGHT_COST] < limit
            if stage == at.AFTER_LARGER and (hopeful or _cuts_beyond(trial, smaller) > 0):
                if hopeful:
                    spans.copy(work.plans[level + 1], work.held[level], _plan_size(terms, child[at.BEST]))
                frame[at.STAGE], level = at.AFTER_SMALLER, level + 1
                _descend(terms, frame, trial, smaller, child)
                continue
            if hopeful:
                _keep_trial(terms, work, level, smaller)
            for line in range(lines * frame[at.DIVIDED]):
                if level:
                    dividing.reunite(work.keys[line, start:end], trial[at.CUT], work.spare)
                else:
                    spans.copy(work.root_keys[line], work.keys[line], end)
                steps -= end - start
            spans.push_rest(terms, work.queue, frame, work.trials, level)
            frame[at.STAGE], frame[at.TRIALS], frame[at.DIVIDED] = at.CHOOSING, 0, 0
    return level


advance = Kernel(_advance)
