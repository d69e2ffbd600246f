"""A chart in a box."""

from engine.charts import Chart
from engine.export.figures import Drawing, chart_drawing
from tui.text.chart import draw
from tui.text.lines import MUTED, Line, wrapped
from tui.widgets.box import Box


class Plot(Box):
    def __init__(self, title: str = "") -> None:
        super().__init__(title)
        self.chart: Chart | str = ""
        self._drawn: tuple[tuple[int, int], list[Line]] | None = None

    def show(self, chart: Chart | str) -> None:
        """A chart, or why there is none."""
        self.chart, self._drawn = chart, None
        self.refresh()

    def drawing(self) -> Drawing | None:
        return None if isinstance(self.chart, str) else chart_drawing(self.chart, self.title)

    def line(self, y: int, width: int) -> Line:
        size = (width, self.size.height)
        if self._drawn is None or self._drawn[0] != size:
            self._drawn = (
                size,
                wrapped(self.chart, width, MUTED) if isinstance(self.chart, str) else draw(self.chart, *size),
            )
        return self._drawn[1][y] if y < len(self._drawn[1]) else []
