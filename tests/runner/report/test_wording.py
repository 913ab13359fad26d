import pytest

from runner.report.wording import describe_frequency, describe_k, describe_range, format_number, list_some


@pytest.mark.parametrize(
    ("share", "words"),
    [(0.056, "about 6 in 100"), (0.0024, "about 2 in 1,000"), (0.00004, "about 4 in 100,000"), (0, "almost no")],
)
def test_a_share_reads_as_a_count(share, words):
    assert describe_frequency(share) == words


def test_a_column_shares_its_decimals_until_a_value_blows_up():
    assert [format_number(value, like=12.3) for value in (0, 5, 1234.5, 3e17)] == ["0.00", "5.00", "1,234.50", "3e+17"]


def test_k_reads_as_a_count_or_as_a_setting():
    assert [describe_k(k, "leaves") for k in (1, 1200.0)] == ["1 leaf", "1,200 leaves"]
    assert describe_k(0.00031623, "C") == "C = 0.0003162"
    assert describe_range(25, 9, "neighbours") == "9 to 25 neighbours"


def test_a_long_list_counts_what_it_leaves_out():
    assert list_some([f"x{index}" for index in range(2000)], 12) == "x0, x1, x2 and 1,997 more"
