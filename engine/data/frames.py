"""Arrays and data frames, as a program hands them to an estimator."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.schema import Field, in_label_order
from engine.errors import HedgerowError
from engine.wording import exact, listed, quoted

Array = np.ndarray[Any, Any]
_MICROSECOND = np.timedelta64(1, "us")


def column_names(table: Any) -> list[str] | None:
    names = list(getattr(table, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def as_matrix(table: Any) -> Any:
    """A frame as it is, and anything else as an array with two axes."""
    if hasattr(table, "toarray"):
        raise TypeError("Sparse input is not supported. Pass a dense array, from its toarray().")
    if not hasattr(table, "columns"):
        array = np.asarray(table)
        # NumPy would turn a list's numbers into text beside its words.
        table = np.array(table, object) if array.dtype.kind in "US" and isinstance(table, list | tuple) else array
    if len(table.shape) != 2:
        raise HedgerowError(f"X needs a row for each example, but its shape is {table.shape}. Reshape your data.")
    return table


def _column(table: Any, index: int) -> Any:
    if isinstance(table, np.ndarray):
        return table[:, index]
    return table.iloc[:, index] if hasattr(table, "iloc") else table.to_series(index)


def is_missing(value: object) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or bool(value != value)


def _as_numbers(values: Array) -> Floats | None:
    """None if the values are text."""
    if values.dtype.kind == "c":
        raise HedgerowError("Complex data not supported.")
    if values.dtype.kind in "mM":
        since = values - np.datetime64(0, "us") if values.dtype.kind == "M" else values
        return np.asarray(since / _MICROSECOND / 1e6)
    if values.dtype.kind in "US" or (values.dtype.kind == "O" and any(isinstance(value, str) for value in values)):
        return None
    if values.dtype.kind == "O":
        return np.array([np.nan if is_missing(value) else float(value) for value in values])
    return values.astype(np.float64)


def _as_labels(values: Array) -> tuple[list[str | None], Array]:
    """The distinct values as text, and each row's place among them."""
    places: dict[Any, int] = {}
    rows = np.array(
        [places.setdefault(None if is_missing(each) else each, len(places)) for each in values.tolist()], int
    )
    return [each if each is None else exact(each) if isinstance(each, float) else str(each) for each in places], rows


def learn_fields(
    table: Any, categorical: Sequence[str | int], ordered: Mapping[str | int, Sequence[Any]]
) -> tuple[Field, ...]:
    names = column_names(table) or [f"x{index}" for index in range(table.shape[1])]
    if unknown := [str(key) for key in [*categorical, *ordered] if key not in names and key not in range(len(names))]:
        raise HedgerowError(f"X has no column {listed(unknown, last='or')}.")
    if isinstance(table, np.ndarray) and table.dtype.kind in "fiub" and not categorical and not ordered:
        return tuple(map(Field, names))
    fields = []
    for index, name in enumerate(names):
        column = _column(table, index)
        values, kind = np.asarray(column), getattr(column, "dtype", None)
        order = ordered.get(
            name, ordered.get(index, column.dtype.categories if getattr(kind, "ordered", False) else None)
        )
        if order is not None:
            fields.append(
                Field(name, "categorical", tuple(map(str, _as_labels(np.array(list(order), object))[0])), True)
            )
        elif name in categorical or index in categorical or str(kind) == "category" or _as_numbers(values) is None:
            fields.append(
                Field(
                    name,
                    "categorical",
                    tuple(in_label_order([*{each for each in _as_labels(values)[0] if each is not None}])),
                )
            )
        else:
            fields.append(Field(name, "date" if values.dtype.kind == "M" else "numeric"))
    return tuple(fields)


def encode(table: Any, fields: tuple[Field, ...], places: Sequence[int] | None, all_numeric: bool) -> Floats:
    """`places` says where each field's column is, if they are not in order. An unseen category gets a new code."""
    if all_numeric and isinstance(table, np.ndarray) and table.dtype.kind in "fiub":
        encoded: Floats = table.astype(np.float64, copy=False)
    else:
        encoded = np.empty((len(table), len(fields)), order="F")
        for index, field in enumerate(fields):
            values = np.asarray(_column(table, index if places is None else places[index]))
            if field.is_coded:
                labels, rows = _as_labels(values)
                code: dict[str | None, float] = {
                    None: np.nan,
                    **{label: at for at, label in enumerate(field.categories)},
                }
                encoded[:, index] = np.array([code.get(label, len(field.categories)) for label in labels], float)[rows]
            elif (numbers := _as_numbers(values)) is None:
                raise HedgerowError(f"{quoted(field.name)} held numbers in training, but now holds text.")
            else:
                encoded[:, index] = numbers
    return encoded


def refuse_infinities(table: Floats) -> None:
    if np.isinf(table).any():
        raise HedgerowError("X contains infinity. Replace it with a large number, or with NaN for a gap.")
