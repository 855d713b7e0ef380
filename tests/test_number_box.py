"""Numbers as people type them."""

import pytest

from cnviz.errors import CnvizError
from cnviz.ui.number_box import read


@pytest.mark.parametrize(
    ("text", "value"), [(".45", 0.45), ("0,3", 0.3), ("0,125", 0.125), (" −2,5 ", -2.5), ("1e-3", 0.001), ("7", 7)]
)
def test_a_typed_number_is_read(text, value):
    assert read(text, "cost", -10, 10) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1,000", "could be 1000 or 1;"), ("", "not a number"), ("1,2,3", "not a"), ("nan", "between"), ("11", "between")],
)
def test_a_doubtful_number_is_refused(text, cause):
    with pytest.raises(CnvizError, match=cause):
        read(text, "cost", -10, 10)
