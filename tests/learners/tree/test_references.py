"""Against the course's credit table, rpart and Weka's J48."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from learners.core.contract import Family
from learners.core.sample import Sample
from learners.core.schema import Column
from learners.core.table import make_table
from learners.core.target import Classes
from learners.tree import nesting
from learners.tree.growing.state import Rules
from learners.tree.learner import C45, ID3, Tree
from learners.tree.leaves import node_outputs, training_risk
from learners.tree.path import NestedTrees
from learners.tree.structure import leaves_of
from learners.tree.training import Training
from tests.tables import default_loss, table_from_csv

MADE_UP = Path(__file__).with_name("references")
ANSWERS = json.loads((MADE_UP / "answers.json").read_text())

CREDIT_COLUMNS = [
    Column("income", ("high", "medium", "low")),
    Column("property", ("large", "small")),
    Column("unpaid credit", ("no", "yes")),
]
CREDIT_ROWS = np.array(
    [list(row) for row in ("0000", "0011", "0000", "0111", "1000", "1011", "1101", "1111", "2102", "2112")], int
)


def fit(learner, table):
    sample, loss = Sample.whole(table), default_loss(table)
    path = learner.fit(sample, loss, None, np.random.default_rng(0))
    return path, path.sum_losses(sample, loss, np.zeros(table.n_rows, np.intp), 1)[0]


def credit_tree(criterion, columns=(0, 1, 2)):
    chosen = [CREDIT_COLUMNS[index] for index in columns]
    table = make_table(CREDIT_ROWS[:, list(columns)], CREDIT_ROWS[:, 3], chosen, Classes("class", ("C1", "C2", "C3")))
    path, _ = fit(ID3(criterion=criterion, family=Family("depth")), table)
    return path.at(len(path.grid) - 1)


@pytest.mark.parametrize(("column", "bits"), [(0, 0.761), (1, 0.5145), (2, 0.439)])
def test_the_credit_tables_gains(column, bits):
    assert credit_tree("entropy", [column]).gain[0] / 10 / math.log(2) == pytest.approx(bits, abs=5e-4)


@pytest.mark.parametrize(("criterion", "root"), [("gain_ratio", "property"), ("entropy", "income"), ("c45", "income")])
def test_the_credit_tables_root(criterion, root):
    assert CREDIT_COLUMNS[credit_tree(criterion).column[0]].name == root


def test_gain_ratio_draws_the_courses_tree():
    tree = credit_tree("gain_ratio")
    assert tree.n_leaves == 5
    assert [CREDIT_COLUMNS[column].name for column in tree.column if column >= 0] == [
        "property",
        "unpaid credit",
        "income",
    ]


@pytest.mark.parametrize(
    "name", ["vehicle", "spam", "german-credit", "segment", "sonar", "diabetes-progression", "cpu"]
)
def test_the_pruning_sequence_is_that_of_rparts_tree(shared_data, name):
    reference = json.loads((shared_data / "reference/rpart_cptable.json").read_text())["datasets"][name]
    table = table_from_csv(shared_data / f"clean/{name}.csv")
    path, errors = fit(Tree(criterion="gini"), table)
    tie_free = reference["unchanged_under_reversal_and_5_shuffles_up_to_leaves"]
    if name == "segment":
        # At a node of 89 rows two columns gain exactly the same. Rounding makes rpart take the later one.
        tie_free = 29
    expected = [
        (member["leaves"], member["errors"]) for member in reference["exact_path"] if member["leaves"] <= tie_free
    ]
    np.testing.assert_allclose(np.column_stack([path.grid.k, errors])[: len(expected)], expected, rtol=1e-9)


@pytest.mark.parametrize(
    "name",
    ["weather-nominal", "contact-lenses", "zoo", "german-credit", "sonar", "vehicle", "segment", "digits", "spam"],
)
def test_c45_grows_j48s_tree_on_complete_data(shared_data, name):
    reference = json.loads((shared_data / "reference/weka_j48.json").read_text())["j48"][name]["default"]
    table = table_from_csv(shared_data / f"clean/{name}.csv")
    path, errors = fit(C45(family=Family(values=(0.25,))), table)
    assert as_j48_counts(path.at(0), table) == (reference["root_attribute"], reference["leaves"], reference["size"])
    assert errors[0] == reference["training_errors"]


def as_j48_counts(tree, table):
    """(root, leaves, size). J48 also counts a leaf for each level that no row brings to a node."""
    splits = [(table.schema.columns[column], n) for column, n in zip(tree.column, tree.n_children, strict=True) if n]
    empty_branches = sum(len(column.levels) - n for column, n in splits if column.is_nominal)
    return splits[0][0].name, tree.n_leaves + empty_branches, len(tree.column) + empty_branches


@pytest.mark.parametrize("name", ["two_classes", "four_classes"])
def test_c45_grows_j48s_tree_on_a_made_up_table(name):
    answer, table = ANSWERS[f"j48 {name}"], table_from_csv(MADE_UP / f"{name}.csv")
    tree = fit(C45(family=Family(values=(0.25,))), table)[0].at(0)
    assert as_j48_counts(tree, table) == (answer["root"], answer["leaves"], answer["size"])
    outputs = tree.predict(table.x)
    # J48 gives a tied leaf to the class that its file names first.
    theirs = outputs[np.arange(table.n_rows), [table.schema.target.labels.index(c) for c in answer["predictions"]]]
    np.testing.assert_allclose(theirs, outputs.max(axis=1), atol=1e-6)


@pytest.mark.parametrize("name", ["two_classes", "four_classes", "amount"])
def test_the_leaves_and_the_pruning_are_rparts_on_a_made_up_table(name):
    answer, table = ANSWERS[f"rpart {name}"], table_from_csv(MADE_UP / f"{name}.csv")
    sample, loss = Sample.whole(table), default_loss(table)
    grown = Training.of(sample).grow(sample.counts, Rules(max_depth=answer["depth"]))
    outputs = node_outputs(grown, loss)
    nested = nesting.by_alpha(grown, training_risk(grown, outputs, loss), sample.size)
    path = NestedTrees.cut(nested, outputs, nesting.alpha_grid(nested))
    assert path.grid.k.tolist() == answer["leaves"]
    np.testing.assert_allclose(path.sum_losses(sample, loss, np.zeros(table.n_rows, np.intp), 1)[0], answer["errors"])
    ours = leaves_of(path.at(len(path.grid) - 1).branches, table.x)
    assert len(set(zip(ours, answer["leaf_of_row"], strict=True))) == answer["leaves"][-1]
