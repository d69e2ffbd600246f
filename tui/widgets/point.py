"""The point to classify, as a form with a field for each column."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats
from engine.data.schema import Field
from engine.errors import HedgerowError
from tui.editing import Editor
from tui.text.lines import FAINT, MUTED, NOTE, PLAIN, STRONG, Line, fit, span, width_of
from tui.widgets.listing import Listing


class PointForm(Listing):
    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__("Point", has_header=False)
        self.changed = changed
        self.fields: tuple[Field, ...] = ()
        self.point: Floats = np.empty(0)
        self._unused: frozenset[str] = frozenset()
        self._unseen: dict[int, str] = {}
        self._editor: Editor | None = None

    def show(
        self, fields: tuple[Field, ...], point: Floats, unused: frozenset[str], unseen: dict[int, str] | None = None
    ) -> None:
        self.fields, self.point, self._unused = fields, point, unused
        self._unseen = self._unseen if unseen is None else unseen
        self.fill(len(fields), self._paint)

    def _text(self, column: int) -> str:
        field, value = self.fields[column], self.point[column]
        return self._unseen.get(column, "") if field.is_coded and value >= len(field.categories) else field.show(value)

    def _paint(self, rows: range, width: int) -> tuple[Line, list[Line]]:
        names = min(max(width_of(span(field.name)) for field in self.fields), width * 3 // 5)
        lines = []
        for column in rows:
            field, editor = self.fields[column], self.hedgerow.editor
            off = field.name in self._unused
            if editor is not None and editor is self._editor and column == self.cursor:
                value = editor.line(width - names - 2)
            else:
                value = span(self._text(column), MUTED if off else STRONG) if self._text(column) else span("gap", FAINT)
                value += span(" off" * off, NOTE)
            lines.append(fit(span(field.name, MUTED if off else PLAIN), names) + span("  ") + value)
        return [], lines

    def _set(self, column: int, value: float) -> None:
        self.point = np.where(np.arange(len(self.point)) == column, value, self.point)
        self.repaint()
        self.changed()

    def edit(self) -> None:
        """The answers follow each key, for as long as the text is a value."""
        if not self.count:
            return
        column, field, before = self.cursor, self.fields[self.cursor], float(self.point[self.cursor])

        def change(text: str) -> None:
            self._unseen[column] = text
            try:
                self._set(column, field.parse(text))
            except HedgerowError:
                self.repaint()

        def submit(text: str) -> None:
            try:
                self._set(column, field.parse(text))
            except HedgerowError:
                self._set(column, before)
                raise

        self._editor = Editor(self._text(column), submit, change, lambda: self._set(column, before), field.categories)
        self.hedgerow.edit(self._editor)
        self.repaint()

    def nudge(self, step: int, values: Floats) -> None:
        """To the next category, or the next value among these."""
        column = self.cursor
        others = values[values > self.point[column]] if step > 0 else values[values < self.point[column]]
        if np.isnan(self.point[column]):
            others = values[~np.isnan(values)]
        if len(others):
            self._set(column, float(others.min() if step > 0 else others.max()))
