"""Bagging and random forests: each tree grows on its own bootstrap sample, and has one vote."""

import math
from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Int32s, Ints
from engine.data.examples import Examples
from engine.data.schema import Schema
from engine.ensemble.model import Ensemble, Votes
from engine.runtime.chance import mix
from engine.runtime.progress import watched_quietly
from engine.runtime.threads import share
from engine.settings import EnsembleSettings
from engine.tree.growing import grow
from engine.tree.model import Tree
from engine.tree.resampling import Sorted
from engine.tree.training import Training

# Permutation importance shuffles no more than this many out-of-bag rows for each tree.
MOST_ROWS_SHUFFLED = 5_000


def columns_tried(settings: EnsembleSettings, schema: Schema) -> int:
    """How many columns a forest's node chooses among."""
    columns = len(schema.features)
    usual = columns // 3 if schema.is_regression else math.isqrt(columns)
    return min(settings.max_features or max(usual, 1), columns) if settings.method == "forest" else columns


def bootstrap(rows: int, seed: int, member: int) -> Int32s:
    """How often each row is in a member's sample."""
    return np.bincount(np.random.default_rng([seed, member]).integers(rows, size=rows), minlength=rows).astype(np.int32)


def add_bagged(ensemble: Ensemble, table: Sorted, count: int) -> Ensemble:
    examples, seed = table.training.examples, ensemble.seed

    def member(index: int) -> Tree:
        with watched_quietly():
            return grow(table.sample(bootstrap(len(examples), seed, index), seed=mix(seed, index)))

    steps = examples.table.size * count * 16
    trees = share(member, range(len(ensemble), len(ensemble) + count), steps, "Growing trees")
    return replace(ensemble, trees=(*ensemble.trees, *trees), says=(*ensemble.says, *[1.0] * count))


def _left_out(ensemble: Ensemble, training: Training, member: int) -> Ints:
    return np.flatnonzero(bootstrap(len(training.examples), ensemble.seed, member) == 0)


def out_of_bag_errors(ensemble: Ensemble, training: Training, every_size: bool = True) -> Floats:
    """After each tree or only the last: the error of each row's vote among the trees that did not see it."""
    examples, errors = training.examples, []
    votes = Votes(ensemble.schema, len(examples))
    for member, tree in enumerate(ensemble.trees):
        rows = _left_out(ensemble, training, member)
        votes.add(tree, 1.0, tree.route(examples.table)[rows], rows)
        if every_size or member == len(ensemble) - 1:
            voted = np.flatnonzero(~np.isnan(predictions := votes.predictions))
            errors.append(examples.losses(predictions)[voted].mean() if len(voted) else np.nan)
    return np.array(errors)


def permutation_importances(ensemble: Ensemble, training: Training, held_out: Examples | None = None) -> Floats:
    """Breiman's measure: the rise in a tree's out-of-bag error when a column is shuffled, averaged over the trees.

    With `held_out` rows, it is the rise in the whole ensemble's error on those.
    """

    def rises(model: Tree | Ensemble, examples: Examples, used: Ints, salt: int) -> Floats:
        chance, found = np.random.default_rng([ensemble.seed, salt, 1]), np.zeros(examples.table.shape[1])
        if not len(examples):
            return found
        examples = examples.sample(MOST_ROWS_SHUFFLED, ensemble.seed)
        table = np.array(examples.table, order="F")
        before = examples.losses(model.predict(table)).mean()
        for column in used.tolist():
            table[:, column] = chance.permutation(examples.table[:, column])
            found[column] = examples.losses(model.predict(table)).mean() - before
            table[:, column] = examples.table[:, column]
        return found

    used = [np.unique(tree.nodes.column[~tree.is_leaf]).astype(np.int64) for tree in ensemble.trees]
    if held_out is not None:
        return rises(ensemble, held_out, np.unique(np.concatenate(used)), 0)

    def of_member(member: int) -> Floats:
        left_out = training.examples.take(_left_out(ensemble, training, member))
        return rises(ensemble.trees[member], left_out, used[member], member)

    steps = training.examples.table.size * len(ensemble)
    return np.asarray(np.mean(share(of_member, range(len(ensemble)), steps, "Shuffling columns"), axis=0))
