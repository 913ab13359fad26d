"""A target of several yes-or-no columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from learners.core.errors import BestkError
from learners.core.target import Label, Labels
from runner.data import limits
from runner.data.arrow import matches
from runner.data.checks.copies import change_together
from runner.data.phrases import listing, quote
from runner.data.raw_table import RawTable
from runner.data.roles.target import TargetColumn, typed_labels
from runner.data.types.categories import Categories
from runner.data.types.levels import Levels, loosely

# Each word for yes, with the word for no that goes with it. For any other, data.positive says which is yes.
WORDS = {"yes": "no", "y": "n", "true": "false", "t": "f", "1": "0"}
NO_OF_YES = WORDS | {"+": "-", "x": "", "✓": "", "✔": ""}


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelColumns(TargetColumn):
    """Each set of labels that occurs is one of `classes`, so that the checks of one target serve several."""

    labels: Labels
    sets: Flags  # (classes, labels)
    ticked: list[str]  # the columns in which an empty cell means no

    @cached_property
    def y(self) -> NDArray[Any]:
        return self.sets[self.values.astype(np.intp)]

    def described(self, positive: str | None) -> Labels:
        return self.labels

    def class_sizes(self, rows: Flags | slice) -> Ints:
        """The rows with each label, then those without it."""
        flags = self.y[rows]
        with_label = flags.sum(axis=0)
        return np.append(with_label, len(flags) - with_label)

    def may_be_copied_by(self, values: Floats) -> list[Floats]:
        """The sets, and each label by itself."""
        return [*super().may_be_copied_by(values), *self.y[:, change_together(values, self.y)].T.astype(np.float64)]


@dataclass(frozen=True, eq=False)
class _YesOrNo:
    values: Floats  # 1, 0, or NaN where the row has no answer
    spelling: tuple[Label, Label]
    is_ticked: bool  # it is filled for yes alone


def read_labels(raw: RawTable, names: Sequence[str], positive: str | None) -> LabelColumns:
    """A row that lacks one of its labels counts as having none, since no loss could score it as a whole."""
    limits.check_limit("labels", len(names), limits.MAX_CLASSES, "Name fewer in data.target.")
    columns = [_yes_or_no(raw, name, positive) for name in names]
    values = np.column_stack([column.values for column in columns])
    is_labelled = ~np.isnan(values).any(axis=1)
    flags = values[is_labelled] == 1
    is_constant = flags.all(axis=0) | ~flags.any(axis=0)
    if is_constant.all():
        found = "Every row has the same labels" if len(flags) else "No row has an answer in every column of data.target"
        raise BestkError(f"{found}, so there is nothing to learn. Name other columns in data.target.")
    ticked = [name for name, column in zip(names, columns, strict=True) if column.is_ticked]
    constant = [quote(name) for name in np.compress(is_constant, names)]
    labels = Labels(tuple(names), tuple(column.spelling for column in columns))
    packed = np.ascontiguousarray(np.packbits(flags, axis=1))
    _, examples, codes = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    set_of_row = np.full(raw.n_rows, np.nan)
    set_of_row[is_labelled] = codes
    return LabelColumns(
        labels.name,
        set_of_row,
        [labels.answer(own) for own in flags[examples]],
        labels=labels,
        sets=flags[examples],
        ticked=ticked,
        note=f"An empty cell means no in {listing(map(quote, ticked))}, where only yes is written." if ticked else None,
        warning=f"Every row has the same answer for {listing(constant)}, so no other is learnt." if constant else None,
    )


def _yes_or_no(raw: RawTable, name: str, positive: str | None) -> _YesOrNo:
    written = Levels.of(raw.columns[name])
    is_gap = written.is_missing_word
    if np.sum(~is_gap) <= 1:  # a dash is no, unless the column has another way to say that
        is_gap = is_gap & ~matches(written.texts, "-")
    levels = written.without(is_gap)
    is_yes = _mean_yes(name, levels, positive)
    by_use = np.argsort(-levels.counts, kind="stable")
    no, yes = ([levels.names[code] for code in by_use if is_yes[code] == wanted] for wanted in (False, True))
    no = no or [_in_case_of(yes[0], NO_OF_YES.get(_word(yes[0]), ""))]
    yes = yes or [_in_case_of(no[0], next((word for word, own in NO_OF_YES.items() if own == _word(no[0])), "1"))]
    values = levels.spread(is_yes.astype(np.float64), np.nan)
    if is_ticked := bool(is_yes.all() and (written.codes < 0).any()):
        values[written.codes < 0] = 0
    spelt_no, spelt_yes = typed_labels(raw, name, [no[0], yes[0]]) if no[0] else (no[0], yes[0])
    return _YesOrNo(values, (spelt_no, spelt_yes), is_ticked)


def _mean_yes(name: str, levels: Levels, positive: str | None) -> Flags:
    """For each level."""
    if not len(levels):
        raise BestkError(f"data.target: column '{name}' is empty in every row. Leave it out, or fill it in.")
    if len(levels) <= limits.MAX_CLASSES:
        words = list(map(_word, levels.names))
        if positive is not None:
            typed = Categories((positive,), ignores_case=True)
            is_named = np.array([typed.code(text) == 0 for text in levels.names])
            if is_named.any() and len(set(words)) <= 2:
                return is_named
        # Words may be mixed, but signs may not: -1 beside 0 is a third answer, and x beside a tick is no.
        yeses, noes = set(words) & NO_OF_YES.keys(), set(words) - NO_OF_YES.keys()
        is_pair = len(yeses) <= 1 and len(noes) <= 1 and noes <= {*NO_OF_YES.values(), "-1"}
        if is_pair or set(words) <= {*WORDS, *WORDS.values()}:
            return np.isin(words, list(NO_OF_YES))
    held = listing((quote(text) for text in levels.texts[:3].to_pylist()), most=3, total=len(levels))
    cure = "Name the one that means yes in data.positive." if len(levels) <= 2 else "Predict it in a run of its own."
    raise BestkError(f"Each of several targets must be a yes-or-no column, but '{name}' holds {held}. {cure}")


def meaning_of(text: str) -> float:
    """1 or 0 for the plain words, which mean the same in any table. Otherwise NaN."""
    return 1 if (word := _word(text)) in WORDS else 0 if word in WORDS.values() else np.nan


def _word(text: str) -> str:
    """+1, 1.0 and 1,00 are all 1."""
    whole, _, fraction = text.replace(",", ".").partition(".")
    return whole.removeprefix("+") if whole[-1:].isdecimal() and not fraction.strip("0") else loosely(text)


def _in_case_of(example: str, word: str) -> str:
    return word.upper() if example.isupper() else word.title() if example.istitle() else word
