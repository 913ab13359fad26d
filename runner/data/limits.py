"""How large a table may be. Each limit is checked before the memory that it guards is taken."""

from learners.core.errors import BestkError

MAX_CELLS = 400_000_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 100_000
MAX_CLASSES = 1_000
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_LINE_BYTES = 4 * 2**20
# A sheet is held whole, as Python objects.
MAX_SHEET_CELLS = 50_000_000
MAX_WORKBOOK_BYTES = 2 * 2**30


def check_limit(what: str, count: int, limit: int, cure: str = "Take a sample of the rows, or fewer columns.") -> None:
    if count > limit:
        raise BestkError(f"The table has more than {limit:,} {what}, which is the limit. {cure}")


def check_shape(n_rows: int, n_columns: int) -> None:
    check_limit("columns", n_columns, MAX_COLUMNS, "Keep fewer columns.")
    check_limit("rows", n_rows, MAX_ROWS)
    check_limit("cells", n_rows * n_columns, MAX_CELLS)
