"""The panes, in the order of their digit keys. Importing this imports the engine."""

from collections.abc import Callable

from tui.panes.data import DataPane
from tui.panes.ensemble import EnsemblePane
from tui.panes.evaluate.pane import EvaluatePane
from tui.panes.grow import GrowPane
from tui.panes.lab import LabPane
from tui.panes.map import MapPane
from tui.panes.neighbours import NeighboursPane
from tui.panes.pane import Pane
from tui.panes.prune import PrunePane

PANES: list[Callable[[], Pane]] = [
    DataPane,
    GrowPane,
    PrunePane,
    NeighboursPane,
    MapPane,
    EvaluatePane,
    LabPane,
    EnsemblePane,
]
