"""Candidate splits and their working."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.tree.candidates import Candidate, NodeSearch
from engine.tree.explaining import question
from engine.tree.working import TERMS, working
from engine.wording import brief, fixed
from tui.text.classes import amount, level_bar
from tui.text.lines import MUTED, NOTE, PLAIN, STRONG, Line, span, table, wrapped
from tui.text.outline import TreeText

_MOST_BRANCHES = 200
_SHORT_NAMES = {"gain-ratio": "ratio", "gini": "Gini", "marshall": "Marsh."}


def candidate_words(candidate: Candidate, most: int = 3) -> str:
    return question(candidate.stump.schema.features[candidate.split.column], candidate.split, most)


def p_words(p_value: float) -> str:
    return "<0.0001" if p_value < 0.0001 else f"{p_value:.4f}"


def extra_columns(search: NodeSearch, candidates: Sequence[Candidate], compare: bool) -> dict[str, list[str]]:
    """The other criteria's scores if asked for, and p-values with them or when a significance test is on."""
    scores = [search.other_scores(each) for each in candidates] if compare else []
    columns = {_SHORT_NAMES.get(name, name): [fixed(each[name]) for each in scores] for name in (scores[0] if scores else ())}
    if compare or search.training.settings.significance is not None:
        columns["p"] = [p_words(search.p_value(each)) for each in candidates]
    return columns


def candidates_table(
    candidates: Sequence[Candidate], extra: Mapping[str, Sequence[str]], width: int = 10_000, bar: int = 12
) -> list[Line]:
    """`extra` holds more columns by their titles. Without any, there is the impurity that remains."""
    terms, top = TERMS[candidates[0].criterion], max(each.gain for each in candidates) or 1.0
    extra = extra or {terms.remaining: [fixed(each.remaining) for each in candidates]}
    rows = [
        [
            span(candidate_words(each), PLAIN if each.allowed else MUTED),
            span(fixed(each.gain), STRONG),
            level_bar(each.gain / top, bar) if bar else [],
            *(span(column[place], MUTED) for column in extra.values()),
            span("min-leaf" if not each.allowed else "tie" if each.tied else "", NOTE),
        ]
        for place, each in enumerate(candidates)
    ]
    return table(["split", f">{terms.score}", " " * bar, *(f">{title}" for title in extra), ""], rows, width)


def working_lines(candidate: Candidate, width: int) -> list[Line]:
    stump, text = candidate.stump, TreeText(candidate.stump)
    regression, terms = stump.schema.is_regression, TERMS[candidate.criterion]
    rows = [
        [
            text.answer(node, 6),
            text.bar(node, 8) if width >= 60 and not regression else [],
            text.prediction(node) if regression else text.counts(node, width >= 48, 4),
            span(amount(float(stump.weight[node]))),
            span(fixed(float(candidate.impurities[node]))),
        ]
        for node in range(1, min(len(stump), _MOST_BRANCHES + 1))
    ]
    size = "rows" if np.array_equal(stump.weight, stump.nodes.rows) else "weight"
    lines = table(["branch", "", ">mean" if regression else "classes", f">{size}", f">{terms.impurity}"], rows, width)
    if len(stump) > _MOST_BRANCHES + 1:
        lines.append(span(f"and {brief(len(stump) - 1 - _MOST_BRANCHES)} more branches", MUTED))
    *steps, result = working(candidate)
    return [*lines, *(line for step in steps for line in wrapped(step, width, PLAIN, "    ")), *wrapped(result, width, STRONG, "    ")]
