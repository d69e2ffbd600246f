"""One user's data, settings, tree and undo history: everything the app can do, without a screen."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from engine.arrays import Ints
from engine.data.interpreting import column_indexes
from engine.data.opening import Data, Source, settings_for
from engine.ensemble.fitting import describe_ensemble, extended, fit_ensemble, member_training
from engine.ensemble.model import Ensemble
from engine.errors import HedgerowError
from engine.judging import Tested, on_test_rows
from engine.settings import TEXTBOOK, Settings, label
from engine.state import Memo, Sketch, State
from engine.tree.candidates import Candidate, with_split
from engine.tree.explaining import branch_words, question
from engine.tree.growing import grow
from engine.tree.model import Tree
from engine.tree.replaying import replay
from engine.tree.resampling import Sorted
from engine.tree.split import Split
from engine.tree.working import TERMS
from engine.wording import counted, fixed, listed

USUAL_FRACTION = 0.2
MOST_EDITED_ROWS = 10_000


class Change(NamedTuple):
    """What a command did, and the name of the node at which it did it."""

    message: str
    name: int | None = None
    made: bool = True


class Workspace:
    """A command replaces `state` in one step or not at all, so a failed or cancelled one loses nothing."""

    def __init__(self, source: str | Source, textbook: bool = False, **settings: Any) -> None:
        chosen = settings_for(source if isinstance(source, str) else "", settings, textbook)
        opened = Source.named(source) if isinstance(source, str) else source
        self._start(State(chosen, Data.open(opened, chosen, USUAL_FRACTION), Memo()))

    def _start(self, state: State) -> None:
        self.state = state
        self._past: list[tuple[State, Change]] = []
        self._future: list[tuple[State, Change]] = []
        self._fixed_with_k: dict[str, Any] = {}
        # Outside the history, since a look cannot be undone.
        self.test_looks: Counter[str] = Counter()

    @classmethod
    def of(cls, state: State) -> Self:
        workspace = cls.__new__(cls)
        workspace._start(state)
        return workspace

    @property
    def tree(self) -> Tree:
        return self.state.tree

    def _commit(self, state: State, message: str, name: int | None = None) -> Change:
        change = Change(message, name)
        self._past.append((self.state.bare(), change))
        self._future.clear()
        self.state = state
        return change

    def undo(self) -> Change:
        return self._travel(self._past, self._future, "Undid", "There is nothing to undo.")

    def redo(self) -> Change:
        return self._travel(self._future, self._past, "Redid", "There is nothing to redo.")

    def _travel(
        self, taken: list[tuple[State, Change]], left: list[tuple[State, Change]], verb: str, none: str
    ) -> Change:
        if not taken:
            return Change(none, made=False)
        state, change = taken.pop()
        left.append((self.state.bare(), change))
        self.state = state
        return change._replace(message=f"{verb}: {change.message}")

    def adopt(self, other: Self) -> Change:
        """Carry on with other data, in a step that can be undone."""
        self._fixed_with_k = {}
        return self._commit(replace(other.state, memo=self.state.memo), f"Opened {other.state.data.source.name}.")

    # Data and settings

    def configure(self, message: str = "", **changes: Any) -> Change:
        """Change settings by name. A change to the training rows or their weights clears the tree."""
        old = self.state.settings
        new = old.changed(changes)
        if new == old:
            return Change("Nothing changed.", made=False)
        said = [f"{label(name)} {_shown(value)}" for name, value in changes.items() if value != old.value(name)]
        return self._with_data(self.state.data.under(old, new), new, message or f"Set {listed(said)}.")

    def _with_data(self, data: Data, settings: Settings, message: str) -> Change:
        state = self.state
        before, after = state.data.parts.train, data.parts.train
        same_rows = before.dataset is after.dataset and np.array_equal(before.rows, after.rows)
        if same_rows and settings.tree.balanced == state.settings.tree.balanced:
            ensemble = state.ensemble if settings.ensemble.method == state.settings.ensemble.method else None
            return self._commit(replace(state, settings=settings, data=data, ensemble=ensemble), message)
        has_splits = state.last_grown is not None and len(state.tree) > 1
        former = state.tree if has_splits else state.former
        cleared = State(settings, data, state.memo, former=former, knn_without=state.knn_without)
        return self._commit(cleared, message + " The tree is cleared; r replays its splits." * has_splits)

    def set_rows_aside(self, fraction: float) -> Change:
        """Make validation rows, and replay the tree on the training rows that are left, in one step."""
        state = self.state
        settings = state.settings.changed({"validation": fraction})
        cleared = State(settings, state.data.under(state.settings, settings), state.memo, knn_without=state.knn_without)
        rows = counted(len(cleared.data.parts.validation), "row")
        message = f"Set {rows} aside, and replayed the tree's splits on the rest."
        return self._commit(replace(cleared, last_grown=replay(state.tree, cleared.training)), message, 0)

    def toggle_textbook(self) -> Change:
        """Switch to the settings for checking work done by hand, or back to the defaults."""
        sample, on = self.state.data.source.sample, not self.state.is_textbook
        self._fixed_with_k = {}
        wanted = settings_for(sample.name if sample else "", {}, on)
        message = (
            "Textbook: all rows and columns, multiway, gain above 0; k-NN unscaled." if on else "Back to the defaults."
        )
        return self.configure(message, **{name: wanted.value(name) for name in TEXTBOOK})

    def _list_column(self, index: int, among: str | None, but: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        """Changes that name the column in one of the reading lists, and in none of some others."""
        raw, reading = self.state.data.dataset.raw, self.state.settings.reading
        lists = {name: column_indexes(raw, getattr(reading, name)) - {index} for name in but}
        if among:
            lists[among] = column_indexes(raw, getattr(reading, among)) | {index}
        return {name: tuple(raw.names[each] for each in sorted(indexes)) for name, indexes in lists.items()}

    def set_target(self, column: int) -> Change:
        name = self.state.data.dataset.raw.names[column]
        return self.configure(
            f"The target is {name}.", target=name, task=None, **self._list_column(column, None, ("ignore",))
        )

    def toggle_column(self, column: int) -> Change:
        chosen = self.state.data.dataset.columns[column]
        if chosen.doubt:
            raise HedgerowError(f"{chosen.name} cannot be read yet: {chosen.doubt}.")
        if chosen.left_out:
            return self.configure(f"{chosen.name} is in use.", **self._list_column(column, "use", ("ignore",)))
        return self.configure(f"{chosen.name} is left out.", **self._list_column(column, "ignore", ("use",)))

    def _orders_without(self, name: str) -> tuple[str, ...]:
        return tuple(entry for entry in self.state.settings.reading.ordered if entry.partition("=")[0].strip() != name)

    def switch_type(self, column: int) -> Change:
        dataset = self.state.data.dataset
        chosen = dataset.columns[column]
        kind, other = ("numeric", "categorical") if chosen.field.is_coded else ("categorical", "numeric")
        changes: dict[str, Any] = {
            **self._list_column(column, kind, (other,)),
            "ordered": self._orders_without(chosen.name),
        }
        changes |= {"task": None} if column == dataset.target else {}
        settings = self.state.settings.changed(changes)
        data = self.state.data.under(self.state.settings, settings)
        if data.dataset.columns[column].missing == len(dataset) > chosen.missing:
            raise HedgerowError(f"{chosen.name} holds no numbers, so it stays categorical.")
        return self._with_data(data, settings, f"{chosen.name} is {kind}.")

    def order_categories(self, column: int, levels: str) -> Change:
        """With no levels, the column has no order again."""
        name = self.state.data.dataset.raw.names[column]
        ordered = (*self._orders_without(name), *[f"{name}={levels}"] * bool(levels))
        message = f"{name} is ordered: {levels}." if levels else f"{name} has no order."
        return self.configure(message, ordered=ordered, **self._list_column(column, None, ("numeric",)))

    def edit_cell(self, row: int, column: int, text: str) -> Change:
        """The file is not touched. One past the last row adds a row."""
        state = self.state
        if len(state.data.dataset) > MOST_EDITED_ROWS:
            raise HedgerowError(f"Cells can be edited in tables of up to {MOST_EDITED_ROWS:,} rows.")
        data = state.data.with_cell(row, column, text, state.settings)
        return self._with_data(data, state.settings, f"Changed {data.dataset.raw.names[column]} in row {row + 1:,}.")

    def set_k(self, k: int) -> Change:
        """Whatever `auto` chose besides k stays, so that only k changes."""
        model = self.state.knn.model
        k = min(max(k, 1), len(model.train))
        if (knn := self.state.settings.knn).k == "auto":
            self._fixed_with_k = {
                name: getattr(knn, name)
                for name in ("metric", "weights", "scale")
                if getattr(knn, name) in (None, "auto")
            }
        return self.configure(
            f"k = {k:,}.", k=k, metric=model.space.metric, weights=model.weights, scale=model.space.scale
        )

    def choose_k(self) -> Change:
        """Hand back to `auto` whatever `set_k` fixed."""
        return self.configure("k is chosen by leave-one-out.", k="auto", **self._fixed_with_k)

    def toggle_knn_column(self, name: str) -> Change:
        state = self.state
        without = state.knn_without ^ {name}
        if all(field.name in without for field in state.data.dataset.schema.features):
            raise HedgerowError("A distance needs at least one column.")
        return self._commit(
            replace(state, knn_without=without),
            f"{name} {'does not count' if name in without else 'counts'} in distances.",
        )

    # Growing

    def candidates(self, node: int = 0) -> list[Candidate]:
        return self.state.search(node).candidates

    def _grew(self, tree: Tree, message: str, name: int, unlocked: frozenset[int] = frozenset()) -> Change:
        state = self.state
        locks = state.locks - unlocked
        return self._commit(
            replace(state, last_grown=tree, cuts=np.arange(0), locks=locks, former=None, sketch=None), message, name
        )

    def _said_split(self, tree: Tree, node: int) -> str:
        split, gain = tree.split_at(node), float(tree.in_target_units(tree.nodes.gain[node]))
        score = TERMS[self.state.training.criterion].score
        asked = question(tree.schema.features[split.column], split)
        return f"Split {_where(tree, node)} on {asked}: {score} {fixed(gain)}."

    def step(self) -> Change:
        """The algorithm's next split."""
        state, tree = self.state, self.tree
        if state.next_leaf is None:
            return Change("The tree is fully grown: every leaf has a reason to stop.", made=False)
        leaf, ties = state.next_leaf
        grown = grow(state.training, tree, np.array([leaf]), levels=1)
        tie = f" It tied with {counted(ties, 'later leaf', 'later leaves')}." * bool(ties)
        return self._grew(grown, self._said_split(grown, leaf) + tie, int(tree.names[leaf]))

    def grow(self, below: int = 0) -> Change:
        """To the end, from every unlocked leaf at or below a node."""
        state, tree = self.state, self.tree
        leaves = below + np.flatnonzero((tree.is_leaf & ~state.locked_in(tree))[tree.subtree(below)])
        grown = grow(state.training, tree, leaves)
        if len(grown) == len(tree):
            return Change("Nothing here can grow: every leaf has a reason to stop.", made=False)
        return self._grew(grown, f"Grew to {counted(grown.leaf_count, 'leaf', 'leaves')}.", int(tree.names[below]))

    def split(self, node: int, choice: Candidate | Split) -> Change:
        """Make this split, whatever the stop rules say, in place of any that is there."""
        tree = self.tree
        candidate = choice if isinstance(choice, Candidate) else self.state.search(node).own(choice)
        grown = with_split(tree, node, candidate)
        replaced = frozenset(tree.names[tree.subtree(node)][1:].tolist())
        return self._grew(grown, self._said_split(grown, node), int(tree.names[node]), replaced)

    def replay(self) -> Change:
        former = self.state.former
        if former is None:
            return Change("There is no cleared tree to replay.", made=False)
        tree = replay(former, self.state.training)
        kept, all_splits = len(tree) - tree.leaf_count, len(former) - former.leaf_count
        return self._grew(tree, f"Replayed {kept:,} of {counted(all_splits, 'split')} on the new training rows.", 0)

    def toggle_lock(self, node: int) -> Change:
        state, name = self.state, int(self.tree.names[node])
        locked = "Locked: automatic growing and pruning leave this node alone."
        return self._commit(
            replace(state, locks=state.locks ^ {name}), "Unlocked." if name in state.locks else locked, name
        )

    # Pruning

    def _cut(self, cuts: Ints, name: int | None, earlier: Ints | None = None, message: str = "") -> Change:
        """`cuts` are nodes of the grown tree. They follow the cuts made so far, or the `earlier` ones."""
        state = self.state
        after = replace(
            state,
            sketch=None,
            last_grown=state.grown,
            cuts=np.concatenate([state.cuts if earlier is None else earlier, cuts]),
        )
        if after.locks:
            after = replace(after, locks=frozenset(after.tree.names[after.locked_in(after.tree)].tolist()))
        leaves = f"{state.tree.leaf_count:,} to {counted(after.tree.leaf_count, 'leaf', 'leaves')}"
        return self._commit(after, f"{message or 'Pruned'} from {leaves}.", name)

    def cut(self, node: int) -> Change:
        """Make a node a leaf."""
        tree = self.tree
        if tree.is_leaf[node]:
            return Change("That is a leaf already.", made=False)
        return self._cut(self.state.in_grown[[node]], int(tree.names[node]), message=f"Cut at {_where(tree, node)},")

    def prune_step(self) -> Change:
        """The pruning method's next cut; for cost-complexity, all that have the same alpha."""
        state, cuts = self.state, self.state.planned_cuts
        if not len(cuts):
            return Change(f"Pruning is finished: {state.plan.description}.", made=False)
        if (links := state.plan.links) is None:
            return self.cut(int(cuts[0]))
        first = int(np.flatnonzero(links.cuts == state.in_grown[cuts[0]])[0])
        level = links.cuts[: links.cut_count[np.searchsorted(links.cut_count, first, side="right")]]
        return self._cut(state.in_grown[cuts][np.isin(state.in_grown[cuts], level)], int(self.tree.names[cuts[0]]))

    def prune(self, below: int = 0) -> Change:
        """All the pruning method's cuts at or below a node."""
        state = self.state
        cuts = state.planned_cuts if below == 0 else state.cuts_within(below)
        if not len(cuts):
            return Change(f"Nothing here is worth cutting by {state.plan.description}.", made=False)
        return self._cut(state.in_grown[cuts], int(self.tree.names[below]))

    def take_from_sequence(self, place: int) -> Change:
        """One tree of the cost-complexity sequence, larger or smaller than the present one."""
        links = self.state.plan.links
        if links is None:
            raise HedgerowError("Only cost-complexity pruning has a sequence of trees.")
        return self._cut(links.cuts[: links.cut_count[place]], 0, np.arange(0), "Went")

    # Judging

    def take_settings(self, learner: str, **changes: Any) -> Change:
        """Adopt a point of a curve: change the settings, and make that learner's model anew by them."""
        state = replace(self.state, settings=self.state.settings.changed(changes))
        said = listed([f"{label(name)} {_shown(value)}" for name, value in changes.items()])
        if learner == "knn":
            return self._commit(state, f"Set {said}.")
        if learner != "tree":
            ensemble = fit_ensemble(state.train, state.settings)
            return self._commit(replace(state, ensemble=ensemble), f"Set {said}, and made the ensemble anew.")
        state = replace(state, last_grown=grow(state.training), cuts=np.arange(0), locks=frozenset(), sketch=None)
        state = replace(state, cuts=state.planned_cuts) if "alpha" in changes else state
        leaves = counted(state.tree.leaf_count, "leaf", "leaves")
        return self._commit(state, f"Set {said}, and made the tree anew: {leaves}.", 0)

    @property
    def looks(self) -> int:
        """How often the test error of this file has been revealed."""
        return self.test_looks[self.state.data.source.name]

    def reveal_test(self, refit: bool = False) -> Tested:
        tested = on_test_rows(self.state, refit)
        self.test_looks[self.state.data.source.name] += 1
        return tested

    def on_columns(self, columns: tuple[int, ...], command: Callable[["Workspace"], Change]) -> Change:
        """Grow or prune the tree of `state.narrowed(columns)`, in a step of this history."""
        narrow = Workspace.of(self.state.narrowed(columns))
        if not (change := command(narrow)).made:
            return change
        sketch = Sketch(tuple(sorted(columns)), narrow.state.last_grown, narrow.state.cuts)
        return self._commit(replace(self.state, settings=narrow.state.settings, sketch=sketch), change.message)

    # Ensembles

    def add_trees(self, count: int | None = None) -> Change:
        """So many more, or as many as the settings ask for."""
        state, settings = self.state, self.state.settings
        state.data.dataset.require_features()
        before = state.ensemble or Ensemble(state.train.schema, settings.ensemble.method, settings.seed)
        key = (state.data.parts, settings)
        table = state.memo.get("sorted", key, lambda: Sorted(member_training(state.train, settings)))
        after = extended(before, table, settings.ensemble.n_estimators - len(before) if count is None else count)
        if len(after) == len(before):
            why = after.finished or f"n-estimators is {settings.ensemble.n_estimators:,}"
            return Change(f"No tree was added: {why}.", made=False)
        ending = f" It stops: {after.finished}." * bool(after.finished)
        return self._commit(replace(state, ensemble=after), f"Now {describe_ensemble(after)} vote.{ending}")

    def clear_ensemble(self) -> Change:
        return self._commit(replace(self.state, ensemble=None), "Cleared the ensemble.")

    def take_tree(self, tree: Tree, message: str) -> Change:
        """Carry on with a tree that was made elsewhere from the training rows."""
        return self._grew(tree, message, 0, self.state.locks)


def _where(tree: Tree, node: int) -> str:
    return "the root" if node == 0 else branch_words(tree, node, 3)


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return "; ".join(value) or "none"
    return "on" if value is True else "off" if value is False else "unset" if value is None else str(value)
