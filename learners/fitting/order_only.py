"""Losses that judge only the order in which probabilities put the rows, and not how far apart they lie."""

from dataclasses import dataclass

from learners.core.loss import LogLoss, Loss, is_balanced


@dataclass(frozen=True)
class LogLossForRanking(LogLoss):
    """What models are fitted by under AUC, average precision and F1."""


def judges_order_only(loss: Loss) -> bool:
    """Balanced error does too, as it cuts that order where a class becomes likelier than its share."""
    return isinstance(loss, LogLossForRanking) or is_balanced(loss)
