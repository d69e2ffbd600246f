"""Choosing the price of a leaf for cost-complexity pruning, from training rows alone."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.data.division import assign_folds
from engine.runtime.progress import stage
from engine.tree.growing import grow
from engine.tree.losses import losses_on
from engine.tree.pruning import WeakestLinks, weakest_links
from engine.tree.training import Training

# More held-out rows than this would hardly sharpen the estimate, so a large table runs only some of its folds.
ENOUGH_HELD_OUT = 50_000


class Validated(NamedTuple):
    """For each tree of a cost-complexity sequence, in the tree's unit."""

    error: Floats
    standard_error: Floats
    best: int
    chosen: int
    folds: int


def cross_validate(training: Training, links: WeakestLinks) -> Validated:
    """Grow a tree in each fold, and prune it at the middle of each tree's range of alpha."""
    examples, settings = training.examples, training.settings
    probes = np.append(np.sqrt(links.alpha[:-1] * links.alpha[1:]), np.inf)
    folds = min(settings.folds, len(examples))
    fold_of = assign_folds(examples.targets, folds, training.seed)
    runs = min(folds, -(-ENOUGH_HELD_OUT * folds // len(examples))) if len(probes) > 1 else 0
    loss, squares, weight, rows = np.zeros(len(probes)), np.zeros(len(probes)), 0.0, 0
    for fold in range(runs):
        with stage("Cross-validating", fold, runs):
            tree = grow(replace(training, examples=examples.take(np.flatnonzero(fold_of != fold))))
        held_out, rescale = examples.take(np.flatnonzero(fold_of == fold)), (tree.unit / training.unit) ** 2
        own = weakest_links(tree)
        cuts_made = own.cuts_at(probes / rescale)
        first, second = (losses.after_cuts(own.cuts)[cuts_made] for losses in losses_on(tree, held_out))
        loss, squares = loss + first * rescale, squares + second * rescale**2
        weight, rows = weight + held_out.total_weight, rows + len(held_out)
    error = loss / (weight or 1)
    standard_error = np.sqrt(np.maximum(squares / (weight or 1) - error**2, 0) / (rows or 1))
    slack = 1e-9 * error.max()
    best = int(np.flatnonzero(error <= error.min() + slack)[-1])
    near = error <= error[best] + settings.standard_errors * standard_error[best] + slack
    return Validated(error, standard_error, best, int(np.flatnonzero(near)[-1]), runs)
