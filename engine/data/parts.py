"""The training, validation and test rows of a dataset."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Ints
from engine.data.dataset import Dataset
from engine.data.division import divide
from engine.data.examples import Examples
from engine.data.matching import read_like
from engine.errors import HedgerowError
from engine.settings import Settings

PART_NAMES = ("train", "validation", "test")


@dataclass(frozen=True, eq=False)
class Part:
    dataset: Dataset
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def examples(self) -> Examples:
        return self.dataset.examples(self.rows)


@dataclass(frozen=True, eq=False)
class Parts:
    train: Part
    validation: Part
    test: Part

    def named(self) -> dict[str, Part]:
        return dict(zip(PART_NAMES, (self.train, self.validation, self.test), strict=True))

    @property
    def notes(self) -> list[str]:
        others = [part.dataset for part in (self.validation, self.test) if part.dataset is not self.train.dataset]
        return [note for dataset in [self.train.dataset, *others] for note in dataset.notes]

    @cached_property
    def part_of_row(self) -> Ints:
        """For each row of the main file, its place in `PART_NAMES`, or -1 if it is set aside."""
        places = np.full(len(self.train.dataset), -1)
        for place, part in enumerate(self.named().values()):
            if part.dataset is self.train.dataset:
                places[part.rows] = place
        return places


def make_parts(dataset: Dataset, settings: Settings, usual_fraction: float = 0.0) -> Parts:
    """A part that is not given takes the usual fraction."""
    given = [
        usual_fraction if each is None else each for each in (settings.dividing.validation, settings.dividing.test)
    ]
    validation, test = (0.0 if isinstance(each, str) else float(each) for each in given)
    if validation + test >= 1:
        raise HedgerowError("The validation and test fractions leave no rows to train on. They must add up to under 1.")
    usable = dataset.usable
    targets, classes = dataset.columns[dataset.target].values[usable], not dataset.schema.is_regression
    parts = [Part(dataset, usable[rows]) for rows in divide(targets, classes, validation, test, settings.seed)]
    for place, path in enumerate(given, 1):
        if isinstance(path, str):
            other = read_like(path, dataset, settings.reading)
            parts[place] = Part(other, other.usable)
    return Parts(*parts)
