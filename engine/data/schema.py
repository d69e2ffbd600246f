"""What a column is, apart from its values.

Every value is a float64: a number, seconds since 1970, or a category's place in `categories`. A gap is NaN.
"""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from engine.errors import HedgerowError
from engine.wording import exact, quoted, suggestion

Kind = Literal["numeric", "categorical", "date", "text"]
DAY = 86_400
EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind = "numeric"
    categories: tuple[str, ...] = ()
    ordered: bool = False

    @property
    def is_coded(self) -> bool:
        return self.kind == "categorical"

    @property
    def is_nominal(self) -> bool:
        """Whether its values have no order."""
        return self.is_coded and not self.ordered

    def show(self, value: float) -> str:
        if math.isnan(value):
            return ""
        if self.is_coded:
            return self.categories[int(value)] if value < len(self.categories) else "(unseen)"
        if self.kind == "date":
            return (EPOCH + timedelta(seconds=value)).isoformat(" ").removesuffix(" 00:00:00")
        return exact(value)

    def parse(self, text: str) -> float:
        """A typed value. A category that the column lacks gets the first unused code."""
        text = text.strip()
        if self.is_coded and text in self.categories:
            return float(self.categories.index(text))
        if text.casefold() in ("", "?", "na", "nan"):
            return math.nan
        if self.is_coded:
            alike = [code for code, name in enumerate(self.categories) if _plain(name) == _plain(text)]
            return float(alike[0] if len(alike) == 1 else len(self.categories))
        try:
            value = (datetime.fromisoformat(text) - EPOCH).total_seconds() if self.kind == "date" else float(text)
        except (ValueError, TypeError):
            value = math.nan
        if not math.isfinite(value):
            wanted = "a date such as 2024-01-31" if self.kind == "date" else "a number"
            raise HedgerowError(f"{self.name} needs {wanted}, not {quoted(text)}.")
        return value


def _plain(text: str) -> str | float:
    try:
        return float(text)
    except ValueError:
        return " ".join(text.casefold().split())


def in_label_order(labels: list[str]) -> list[str]:
    """Sorted as numbers if they all are, otherwise as text."""
    try:
        return sorted(labels, key=lambda label: (float(label), label))
    except ValueError:
        return sorted(labels)


@dataclass(frozen=True)
class Schema:
    features: tuple[Field, ...]
    target: Field

    @property
    def is_regression(self) -> bool:
        return not self.target.is_coded

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.categories

    def index_of(self, name: str) -> int:
        return find_name(name, [field.name for field in self.features], "column in use")


def find_name(name: str, names: list[str], noun: str = "column") -> int:
    """The place of a name, typed exactly or in any case."""
    if name in names:
        return names.index(name)
    alike = [index for index, other in enumerate(names) if other.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        raise HedgerowError(f"There is no {noun} called {quoted(name)}. {suggestion(name, names)}")
    return alike[0]
