"""The first screen. It imports nothing heavy, so that it is drawn at once."""

from textual.geometry import Region

from engine.data.samples import SAMPLES
from tui.keys import key
from tui.panes.pane import Pane, Places, stacked
from tui.text.lines import KEY, MUTED, STRONG, Line, span, table, wrapped
from tui.widgets.listing import Listing, Panel

_OWN = {
    "Open a file…": "CSV, TSV, Excel, Parquet, JSON Lines, ARFF or Orange",
    "Type a table…": "Or paste one, from a spreadsheet or an exercise sheet",
}
_WIDTH = 84


class StartPane(Pane):
    BINDINGS = [key("enter", "choose", "Open the highlighted choice", "open it")]

    def __init__(self) -> None:
        self.choices, self.about = Listing("Start with", self._describe, has_header=False), Panel()
        self.about.can_focus = False
        super().__init__(self.choices, self.about)
        self._names = [*SAMPLES, *_OWN]

    def places(self, room: Region) -> Places:
        width, height = min(room.width, _WIDTH), min(room.height, len(self._names) + 7)
        middle = Region((room.width - width) // 2, (room.height - height) // 3, width, height)
        return dict(zip(self.boxes, stacked(middle, None, 5), strict=True))

    def show(self) -> None:
        rows = [[span(each.name, STRONG), span(each.teaches, MUTED)] for each in SAMPLES.values()]
        rows += [[span(name, KEY), span(about, MUTED)] for name, about in _OWN.items()]
        self.choices.fill_table(len(rows), lambda width: table(["", ""], rows, width))
        self._describe()

    def _describe(self) -> None:
        sample = SAMPLES.get(self._names[self.choices.cursor])

        def lines(width: int) -> list[Line]:
            credit = sample.credit if sample else "Your data stays on this machine, and the file is never changed."
            return [
                *wrapped("Enter opens it. Then 2 grows a tree, 3 prunes it and 4 finds neighbours.", width),
                *wrapped(credit, width, MUTED),
            ]

        self.about.write(lines)

    async def action_choose(self) -> None:
        name = self._names[self.choices.cursor]
        if name in SAMPLES:
            self.hedgerow.open(name)
        elif self.choices.cursor == len(SAMPLES):
            await self.hedgerow.main.action_open()
        else:
            from tui.dialogs.typing import TypeDialog

            await self.app.push_screen(TypeDialog())
