"""A vector's name stands for all its entries."""

import numpy as np
import pytest

from samplewise.errors import InvalidInput
from samplewise.limits import Limits
from samplewise.tables.options import ColumnOptions
from samplewise.tables.sampling.build import build_sample
from tests.tables.sampling.frames import blobs, saved

PARTS = blobs().assign(code=np.random.default_rng(0).integers(4, size=(160, 3)).tolist())
ENTRIES = ("code[0]", "code[1]", "code[2]")


@pytest.fixture(params=[saved(PARTS), PARTS.to_parquet()], ids=["csv", "parquet"])
def sample(request, desk):
    return lambda **options: build_sample(desk.table(request.param), ColumnOptions(**options), Limits())


def test_a_vector_is_left_out_whole_or_by_its_entries(sample):
    assert sample(keep=["code"]).feature_columns == (*"abc", *ENTRIES)
    assert sample(leave_out=["code"]).feature_columns == sample(leave_out=["Code"]).feature_columns == (*"abc",)
    assert sample(leave_out=["code[0]"]).feature_columns == (*"abc", *ENTRIES[1:])


def test_each_entry_may_hold_categories(sample):
    assert sample(categories=["code"]).width == 3 + 3 * 4


@pytest.mark.parametrize("option", ["label", "group"])
def test_an_option_for_one_column_asks_for_an_entry(sample, option):
    with pytest.raises(InvalidInput, match=r"is a vector.*code\[0\]") as caught:
        sample(**{option: "code"})
    assert caught.value.field == option


def test_a_column_of_that_very_name_comes_first(desk):
    table = desk.table(saved(blobs().rename(columns={"b": "a[0]", "c": "a[1]"})))
    assert (table.find_all(["a"], "keep"), table.short_names([1, 2])) == ([0], ["a[0]", "a[1]"])
