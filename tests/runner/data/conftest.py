import itertools

import pytest

from runner.data.sources import File


@pytest.fixture
def read(tmp_path):
    """The dataset in a file with this content, whose target is y."""
    numbers = itertools.count()

    def read(content, name=None, **options):
        path = tmp_path / (name or f"table{next(numbers)}.csv")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return File(path=str(path), **{"target": "y", **options}).load(0)

    return read


@pytest.fixture
def read_column(read):
    """The dataset whose column x holds these cells, beside a constant column and a target that ignores both."""

    def read_column(cells, separator=",", **options):
        rows = [separator.join([f'"{cell}"', "k", "aab"[row % 3]]) for row, cell in enumerate(cells)]
        return read("\n".join([separator.join(["x", "other", "y"]), *rows]) + "\n", **options)

    return read_column
