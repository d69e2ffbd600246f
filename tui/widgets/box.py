"""A titled frame whose lines are drawn on demand."""

from typing import TYPE_CHECKING, Any, cast

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

from engine.wording import visible
from tui.text.lines import Line, fit, plain

if TYPE_CHECKING:
    from engine.export.figures import Drawing
    from engine.state import State
    from tui.app import HedgerowApp


class InApp:
    """For anything that is mounted in the app."""

    app: Any

    @property
    def hedgerow(self) -> "HedgerowApp":
        return cast("HedgerowApp", self.app)

    @property
    def state(self) -> "State":
        return self.hedgerow.state


class Drawn(InApp, Widget):
    ALLOW_SELECT = False
    SHOWS_TYPING = False

    def repaint(self) -> None:
        """Draw again, from scratch."""
        self.refresh()

    def line(self, y: int, width: int) -> Line:
        raise NotImplementedError

    def finish(self, line: Line, width: int, style: Style | None = None) -> Strip:
        return Strip(Segment.apply_style(fit(line, width), self.rich_style, style), width)

    def render_line(self, y: int) -> Strip:
        return self.finish(self.line(y, self.size.width), self.size.width)


class Box(Drawn, can_focus=True):
    DEFAULT_CSS = """
    Box {
        position: absolute;
        border: round $frame;
        border-title-color: $quiet;
        border-subtitle-color: $quiet;
        padding: 0 1;
    }
    Box.current {
        border: round $primary;
        border-title-color: $primary;
        border-title-style: bold;
    }
    Box.current:nocolor { border: heavy $primary; }
    """

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self._titles: tuple[str, Line] | None = None
        self.set_title(title)

    def set_title(self, title: str, footnote: Line | None = None) -> None:
        if self._titles != (titles := (title, footnote or [])):
            self._titles = titles
            self.border_title = Text(visible(title))
            self.border_subtitle = Text.assemble(*((segment.text, segment.style or "") for segment in footnote or []))

    @property
    def title(self) -> str:
        return self._titles[0] if self._titles else ""

    def drawing(self) -> "Drawing | None":
        """The box's picture, for a figure file."""
        return None

    @property
    def has_keys(self) -> bool:
        return self.has_class("current")

    def as_text(self) -> str:
        return "\n".join(plain(self.line(y, self.size.width)).rstrip() for y in range(self.size.height)).rstrip()
