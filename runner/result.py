"""What `bestk.run` returns."""

import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runner.common.text import printable
from runner.report.curve import curve_columns
from runner.report.drawing import tree_views
from runner.report.rules import rules_text
from runner.report.trees import Outlines, outlines_of
from runner.report.verdict import verdict
from runner.report.wording import run_title
from runner.results.record import Record
from runner.results.thinning import thinned
from runner.study.fields import RealError

if TYPE_CHECKING:
    import pandas as pd

    from runner.results.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One finished run. `folder` is None where nothing was recorded."""

    record: Record
    model: "Model"
    folder: Path | None

    @property
    def curve(self) -> "pd.DataFrame":
        """A row for each k, simplest first, with NaN where it could not be fitted."""
        import pandas as pd

        columns = curve_columns(self.record)
        return pd.DataFrame(self.record["curve"], columns=columns).astype(dict.fromkeys(columns[1:], float))

    @property
    def k(self) -> float:
        return self.record["chosen"]["k"]

    @property
    def real_error(self) -> RealError | None:
        return copy.copy(self.record["real_error"])

    @property
    def verdict(self) -> list[str]:
        return verdict(self.record)

    @property
    def rules(self) -> str | None:
        """The text of rules.txt; None where the model is not a tree."""
        return rules_text(self.record, self._outlines) or None

    def to_dict(self) -> dict[str, Any]:
        """The content of result.json."""
        return dict(copy.deepcopy(thinned(self.record)))

    def __repr__(self) -> str:
        warnings = [f"Warning: {warning}" for warning in self.record["warnings"]]
        saved = [f"Saved in {self.folder}"] if self.folder else []
        lines = [f"Result of {run_title(self.record)}", *self.verdict, *warnings, *saved]
        return "\n  ".join(map(printable, lines))

    def _repr_html_(self) -> str:
        # Jinja is for results that someone looks at.
        from runner.report.page import notebook_html

        return notebook_html(self.record, tree_views(self._outlines, self.model.schema))

    @cached_property
    def _outlines(self) -> Outlines:
        return outlines_of(self.model)
