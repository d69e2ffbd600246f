"""The rows that a learner sees."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.schema import Schema


@dataclass(frozen=True, eq=False)
class Examples:
    schema: Schema
    table: Floats  # a row an example, a column a feature
    targets: Floats
    weights: Floats | None = None
    positions: Ints | None = None  # in the dataset, if they are not 0, 1, 2...

    def __len__(self) -> int:
        return len(self.targets)

    def position(self, row: int) -> int:
        return int(row if self.positions is None else self.positions[row])

    def take(self, rows: Ints) -> Self:
        by_column = self.table.flags.f_contiguous
        return replace(
            self,
            table=self.table.T.take(rows, axis=1).T if by_column else self.table.take(rows, axis=0),
            targets=self.targets[rows],
            weights=None if self.weights is None else self.weights[rows],
            positions=rows if self.positions is None else self.positions[rows],
        )

    @property
    def total_weight(self) -> float:
        return float(len(self) if self.weights is None else self.weights.sum())

    def error(self, predictions: Floats, weighted: bool = False) -> float | None:
        """The fraction of rows wrong, or the mean squared error."""
        weights = self.weights if weighted else None
        if not len(self) or (weights is not None and not weights.any()):
            return None
        with np.errstate(over="ignore"):
            misses = predictions - self.targets
            return float(np.average(misses**2 if self.schema.is_regression else misses != 0, weights=weights))

    def balanced_like(self, train: "Examples") -> Self:
        """Weighted so that every class would weigh the same among the training rows."""
        if self.schema.is_regression:
            return self
        labels = self.targets.astype(np.int64)
        totals = np.bincount(train.targets.astype(np.int64), train.weights, int(labels.max(initial=0)) + 1)
        factors = np.divide(totals.sum() / np.count_nonzero(totals), totals, np.ones(len(totals)), where=totals > 0)
        return replace(self, weights=factors[labels] * (1 if self.weights is None else self.weights))

    def that_count(self) -> Self:
        """Without the rows of weight zero, which take no part in training."""
        return self if self.weights is None or self.weights.all() else self.take(np.flatnonzero(self.weights))
