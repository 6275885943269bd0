import pytest

from app.dashboard.words import number, percent


@pytest.mark.parametrize(
    ("value", "places", "text"),
    [(-0.2, 0, "0"), (-0.04, 1, "0.0"), (-0.0001, None, "0"), (-0.6, 0, "−1"), (1234, None, "1,234"), (None, 0, "–")],
)
def test_a_number_that_rounds_to_zero_has_no_minus_sign(value, places, text):
    assert number(value, places) == text


def test_nor_has_a_percentage():
    assert percent(-0.0001, 1) == "0.0%"
