"""A second file, read with the first one's columns, types and categories. It changes nothing in the first."""

from dataclasses import replace

import numpy as np

from engine.data.columns import Column, Hints, as_categories
from engine.data.dataset import Dataset
from engine.data.interpreting import check_weights, recoded, row_notes, spellings, typed_columns
from engine.data.raw import RawTable
from engine.data.reader import read_file
from engine.data.spellings import match_spellings, spelling_key
from engine.errors import HedgerowError
from engine.settings import Reading
from engine.wording import counted, listed, quoted


def _places(raw: RawTable, first: Dataset) -> dict[int, int]:
    """For each of the first file's columns that the second has, its place there."""
    if raw.has_header:
        loose = {spelling_key(name).replace("_", " "): place for place, name in enumerate(raw.names)}
        exact = {name: place for place, name in enumerate(raw.names)}
        found = (
            exact.get(column.name, loose.get(spelling_key(column.name).replace("_", " "))) for column in first.columns
        )
        places = {index: place for index, place in enumerate(found) if place is not None}
        if first.raw.has_header or places:
            return places
    return {index: index for index in range(len(raw.names))} if len(raw.names) == len(first.columns) else {}


def read_like(path: str, first: Dataset, options: Reading) -> Dataset:
    # What was said about the first file's form need not hold for this one.
    own = Reading(decimal=options.decimal, header=None if first.raw.has_header else options.header)
    raw = read_file(path, own)
    if first.raw.has_header and not raw.has_header:
        try:
            with_header = read_file(path, replace(own, header=True))
            raw = with_header if len(_places(with_header, first)) > 1 else raw
        except HedgerowError:
            pass
    return match_table(raw, first, options)


def match_table(raw: RawTable, first: Dataset, options: Reading) -> Dataset:
    places, needed = _places(raw, first), [*first.features, first.target]
    if lacking := [quoted(first.columns[index].name) for index in needed if index not in places]:
        raise HedgerowError(
            f"{raw.name} has no column {listed(lacking, last='or')}. To be scored, it needs the target and every "
            f"column that is in use in {first.name}; it has {listed(list(raw.names))}."
        )
    weight = first.weight if first.weight in places else None
    indexes = sorted([*needed, *([] if weight is None else [weight])])
    table = replace(
        raw,
        names=tuple(first.columns[index].name for index in indexes),
        cells=tuple(raw.cells[places[index]] for index in indexes),
        typed={},
    )
    common = Hints(
        None, False, spellings(options.missing), spellings(options.not_missing), options.decimal, options.dates
    )
    models, no_rows = [first.columns[index] for index in indexes], np.zeros(len(raw), bool)
    hints = [
        replace(
            common,
            kind=model.field.kind,
            usual_dates=model.dates,
            usual_decimal=model.decimal if raw.guesses.get("separator") == first.guesses.get("separator") else None,
            not_missing=(*common.not_missing, *(each for each in model.field.categories if each == "NA")),
        )
        for model in models
    ]
    columns = [
        _like(column, model, raw.name)
        for column, model in zip(typed_columns(table, hints, no_rows), models, strict=True)
    ]
    dataset = Dataset(
        table,
        tuple(columns),
        indexes.index(first.target),
        None if weight is None else indexes.index(weight),
        no_rows,
        raw.guesses,
        (),
    )
    check_weights(dataset)
    if not len(dataset.usable):
        raise HedgerowError(f"{raw.name} has no row with a value of the target, so nothing in it can be scored.")
    notes = [*raw.notes, *(note for column in columns for note in column.notes), *row_notes(dataset)]
    if first.raw.has_header and not raw.has_header:
        notes.insert(0, "It has no header, so its columns are matched by place.")
    return replace(dataset, notes=tuple(f"In {raw.name}: {note}" for note in notes))


def _like(column: Column, model: Column, name: str) -> Column:
    if column.doubt:
        raise HedgerowError(f"In {name}, {quoted(column.name)} cannot be read: {column.doubt}.")
    if not model.field.is_coded:
        if column.field.kind != model.field.kind and column.missing < len(column.values):
            raise HedgerowError(
                f"In {name}, {quoted(column.name)} is not {model.field.kind}, as it is in the training file."
            )
        return replace(column, field=model.field)
    column = column if column.field.is_coded else as_categories(column)
    codes, categories = match_spellings(column.field.categories, model.field.categories)
    new = categories[len(model.field.categories) :]
    notes = (
        (f"{quoted(column.name)} has {counted(len(new), 'new value')}: {listed([quoted(each) for each in new], 4)}.",)
        if new
        else ()
    )
    return replace(recoded(column, codes, replace(model.field, categories=categories)), notes=notes)
