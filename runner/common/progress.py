"""How long work reports on itself, without knowing who is watching."""


class Progress:
    """Says nothing. The terminal has a subclass that does. Called from one thread."""

    def note(self, text: str) -> None:
        """Something to know before waiting."""

    def start(self, label: str, total: int) -> None:
        """A stage of `total` steps begins."""

    def result(self, learner: str, loss: str, error: float) -> None:
        """One of several learners has been scored."""

    def advance(self, steps: int = 1) -> None:
        """Steps of the current stage are done."""
