"""Sending rows down a tree."""

from typing import NamedTuple

from numpy import uintp

from engine.arrays import Floats, Int32s, Ints
from engine.runtime.compiler import Kernel, inlined

BATCH = 64
# The fields of a step. `KNOWN` is 0 for a number, the count of an ordered column's categories, or -1 for groups.
COLUMN, SECOND, GAP, KNOWN = range(4)


class Routes(NamedTuple):
    steps: Int32s
    threshold: Floats
    group_starts: Ints
    group_code: Ints
    group_child: Ints


@inlined
def _group_child(routes: Routes, node: int, code: int) -> int:
    """The child that takes a category, or the node itself if none does."""
    low, count = routes.group_starts[node], routes.group_starts[node + 1] - routes.group_starts[node]
    while count > 1:
        half = count >> 1
        low += half * (routes.group_code[uintp(low + half)] <= code)
        count -= half
    return routes.group_child[low] if count and routes.group_code[low] == code else node


def _route(
    routes: Routes, cells: Floats, row_step: int, column_step: int, start: int, end: int, batch: Ints, ends: Ints
) -> None:
    """Rows descend a batch at a time, level by level, so that their waits for memory overlap."""
    steps = routes.steps
    for first in range(start, end, BATCH):
        moving = min(BATCH, end - first)
        for offset in range(moving):
            batch[offset], ends[first + offset] = first + offset, 0
        while moving > 0 and steps[0, COLUMN] >= 0:
            still = 0
            for offset in range(moving):
                row = batch[offset]
                node = ends[uintp(row)]
                step = steps[uintp(node)]
                value = cells[uintp(row * row_step + int(step[COLUMN]) * column_step)]
                child = node + 1 + (value > routes.threshold[uintp(node)]) * (step[SECOND] - node - 1)
                if value != value:
                    child = step[GAP]
                elif step[KNOWN] < 0:
                    child = _group_child(routes, node, int(value))
                elif step[KNOWN] > 0 and value >= step[KNOWN]:
                    child = node
                ends[uintp(row)], batch[uintp(still)] = child, row
                still += int((child != node) & (steps[uintp(child), COLUMN] >= 0))
            moving = still


def _add_losses(
    parent: Ints, prediction: Floats, ends: Ints, targets: Floats, weights: Floats, squared: bool, losses: Floats
) -> None:
    """For each node, the loss if it were a leaf and the loss of rows that end there; then both for loss squared."""
    for row in range(len(ends)):
        weight = weights[row] if len(weights) else 1.0
        node = ends[row]
        while node >= 0:
            miss = targets[row] - prediction[uintp(node)]
            loss = miss * miss if squared else 1.0 if miss != 0 else 0.0
            losses[uintp(node), 0] += weight * loss
            losses[uintp(node), 2] += weight * loss * loss
            if node == ends[row]:
                losses[node, 1] += weight * loss
                losses[node, 3] += weight * loss * loss
            node = parent[uintp(node)]


route = Kernel(_route)
add_losses = Kernel(_add_losses)
