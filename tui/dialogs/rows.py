"""The rows that reach a node."""

from textual.geometry import Region

from engine.arrays import Ints
from engine.state import State
from engine.tree.explaining import rule
from engine.wording import counted
from tui.dialogs.dialog import Dialog
from tui.panes.pane import Places, stacked
from tui.text.lines import wrapped
from tui.widgets.grid import Grid
from tui.widgets.listing import Panel


class RowsDialog(Dialog):
    WIDTH, HEIGHT = 160, 44

    def __init__(self, state: State, node: int) -> None:
        self.train, self.validation, self.rule = (Grid("Training rows"), Grid("Validation rows"), Panel("Rows where"))
        self.shown, self.node = state, node
        super().__init__(self.train, *[self.validation] * bool(len(state.data.parts.validation)), self.rule)

    def places(self, room: Region) -> Places:
        heading = min(len(self.rule.lines(room.width - 4)) + 2, 6)
        if self.validation not in self.body.boxes:
            return dict(zip((self.rule, self.train), stacked(room, heading, None), strict=True))
        return dict(
            zip((self.rule, self.train, self.validation), stacked(room, heading, None, room.height // 3), strict=True)
        )

    def start(self) -> None:
        tree, parts = self.shown.tree, self.shown.data.parts
        self.rule.write(lambda width: wrapped(rule(tree, self.node, 30), width))

        def find() -> list[Ints]:
            return [part.rows[tree.rows_at(self.node, part.examples.table)] for part in (parts.train, parts.validation)]

        def show(found: list[Ints]) -> None:
            for grid, name, rows in zip((self.train, self.validation), ("training", "validation"), found, strict=True):
                grid.set_title(counted(len(rows), f"{name} row"))
                grid.show((parts.train if grid is self.train else parts.validation).dataset, rows)

        self.hedgerow.jobs.view("node rows", self, find, show)
