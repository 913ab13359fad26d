"""The trees of a model, as outlines: one, one for each label, or none."""

from typing import TYPE_CHECKING

import numpy as np

from learners.core.loss import TIE, LabelsLoss, Thresholds
from learners.core.predictor import OutlineNode

if TYPE_CHECKING:
    from runner.results.model import Model

# By label, or under None where the target is one column.
Outlines = dict[str | None, list[OutlineNode]]


def outlines_of(model: "Model") -> Outlines:
    if not isinstance(model.loss, LabelsLoss):
        outline = model.predictor.outline(model.schema, model.loss)
        return {None: outline} if outline else {}
    if not model.predictor.is_one_tree:
        return {}
    from runner.results.tree_rules.plain_tree import plain_trees  # brings Numba, which other models may do without

    trees = plain_trees(model.predictor, model.schema, model.loss, "an outline")
    thresholds = np.broadcast_to(np.ravel(model.loss.thresholds), len(trees))
    return {
        label: outline
        for (label, tree), threshold in zip(trees.items(), thresholds, strict=True)
        if (outline := tree.model.outline(tree.schema, Thresholds(thresholds=np.array([np.nan, threshold + TIE]))))
    }
