"""Rows count once. The oracle is the frame that the batches were cut from."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import random_array

from samplewise import SamplewiseError


def fine(rows, seed=0):
    random = np.random.default_rng(seed)
    y = random.random(rows) < 0.4
    frame = pd.DataFrame({"a": random.normal(y), "b": 1e4 + 50 * random.normal(y), "c": random.random(rows) / 100})
    frame.loc[random.random(rows) < 0.05, "a"] = np.nan
    kinds = {"site": random.choice(["North", "South", "East"], rows), "worn": random.random(rows) < 0.5}
    return frame.assign(**kinds, y=np.where(y, "bad", "good"))


def coarse(rows, seed=0, columns=5):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.binomial(2, 0.3, (rows, columns))).add_prefix("q")
    return frame.assign(y=(random.random(rows) < 0.2 + 0.3 * frame.q0).astype(int))


def refusal(study, *batch, **options):
    with pytest.raises(SamplewiseError) as caught:
        study.add(*batch, **options)
    return caught.value


@pytest.mark.parametrize("form", ["csv", "xlsx", "json", "parquet"])
def test_the_export_again_in_any_format_and_order_is_the_one_table(start, form):
    rows, whole, study = fine(300), start(), start()
    study.add(rows[:100])
    assert study.add(rows[50:200].sample(frac=1, random_state=0).iloc[:, ::-1], form).new_rows == 100
    assert study.add(rows.rename(columns=str.upper)).new_rows == 100
    assert study.add(rows[::3], form) is None
    whole.add(rows)
    assert study.sample().reading.class_counts == rows.y.value_counts().to_dict()
    found, wanted = (np.sort(one.dataset.table().values, axis=0) for one in (study, whole))
    np.testing.assert_allclose(found, wanted, atol=1e-9)


@pytest.mark.parametrize(
    "respell",
    [
        lambda rows: rows.astype({"a": "float32", "b": "float32", "c": "float32"}),
        lambda rows: rows.round(4),
        lambda rows: rows.assign(**{name: rows[name].map("{:.6g}".format) for name in "abc"}),
        lambda rows: rows.assign(worn=rows.worn.astype(int), site=rows.site.str.lower(), y=rows.y.str.upper()),
    ],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_other_precision_and_spelling_make_no_new_row(start, respell, is_first):
    rows, study = fine(300), start()
    study.add(respell(rows[:200]) if is_first else rows[:200])
    assert study.add(rows if is_first else respell(rows)).new_rows == 100
    assert study.dataset.table().profile.distinct[3:].tolist() == [3, 2, 2]


@pytest.mark.parametrize("seed", range(4))
def test_rows_that_repeat_by_chance_all_count_and_the_export_again_does_not(start, seed):
    rows, study = coarse(1_500, seed), start()
    study.add(rows[:250])
    assert study.add(rows[250:750]).rows == 750
    assert study.add(rows[250:750]) is None
    assert study.add(rows[:1_000].sample(frac=1, random_state=seed)).rows == 1_000
    assert study.add(rows[5:1_200].sample(frac=1, random_state=seed)).rows == pytest.approx(1_200, abs=5)


def test_a_tally_that_could_be_either_is_asked_about(start):
    outcomes = set()
    for seed in range(8):
        rows = coarse(700, seed, columns=2)
        for batch, holds in (rows[200:], "new"), (rows.sample(frac=1, random_state=0), "all"), (rows, "in order"):
            study = start()
            study.add(rows[:200])
            try:
                assert study.add(batch).rows == 700
            except SamplewiseError as error:
                outcomes.add((error.code, holds))
                assert study.add(batch, holds=holds).rows == 700
    assert outcomes <= {("overlap_unclear", "new"), ("overlap_unclear", "all")}


def test_ids_tell_coarse_rows_apart_but_row_numbers_do_not(start):
    rows = coarse(400, columns=2)
    named, by_id, by_number = rows.assign(part_id=[f"P{n:04}" for n in range(400)]), start(), start()
    by_id.add(named[:150])
    assert by_id.add(named[148:].sample(frac=1, random_state=0)).rows == 400
    by_number.add(rows[:250].assign(row=range(250)))
    assert by_number.add(rows[250:].assign(row=range(150))).rows == 400


@pytest.mark.parametrize("ids", [{}, {"part_id": [f"P{n:04}" for n in range(100)]}])
def test_a_known_row_takes_a_corrected_cell(start, ids):
    rows, study = fine(100).assign(**ids), start()
    study.add(rows)
    rows.loc[3, "b"] = 10_001.5
    assert study.add(rows).rows == 100
    assert 10_001.5 in study.dataset.table().values[:, 1]


@pytest.mark.parametrize("rows", [fine(300), coarse(300)], ids=["fine", "coarse"])
def test_a_changed_label_is_refused_by_its_row(start, rows):
    study, changed = start(), rows.copy()
    study.add(rows[:200])
    changed.loc[40, "y"] = next(label for label in rows.y if label != rows.y[40])
    error = refusal(study, changed)
    assert (error.code, error.row, error.column) == ("label_changed", 42, "y")
    assert refusal(study, changed[:220].sample(frac=1, random_state=0)).code == "label_changed"


def test_other_faults_are_named(start):
    rows, study = fine(120), start()
    study.add(rows[:100])
    renamed = refusal(study, rows.rename(columns={"site": "place"}))
    assert (renamed.code, renamed.column, renamed.candidates) == ("missing_column", "site", ["place"])
    for column, rewritten in ("site", rows.site.replace("North", "Nord")), ("a", rows.a * 2.54), ("c", np.nan):
        error = refusal(study, rows.assign(**{column: rewritten}))
        assert (error.code, error.column) == ("column_changed", column)
    assert refusal(study, rows[100:].assign(b="broken")).column == "b"
    assert "'bad' and 'good'" in refusal(study, rows[100:].assign(y=[3, 4] * 10)).detail


def test_a_row_counts_once_it_has_a_label(start):
    rows, study = fine(200), start()
    study.add(rows.assign(y=rows.y.where(rows.index < 100)))
    assert study.add(rows.assign(y=rows.y.where(rows.index < 150))).rows == 150
    assert study.add(rows[150:151]).rows == 151


def test_a_code_for_missing_values_holds_in_a_batch_too_small_to_show_it(start):
    rows, study = fine(203).fillna(-9999), start()
    rows.loc[201, "a"] = -9999
    study.add(rows[:200])
    study.add(rows[200:])
    assert np.nanmin(study.dataset.table().values[:, 0]) > -10
    assert study.add(rows) is None


def test_the_first_batch_fixes_what_was_guessed(start):
    rows, study = fine(600), start(label=None, metric="auc")
    rows["copy"] = np.where(rows.index < 100, rows.y, "good")
    study.add(rows[:100][["copy", "a", "b", "y"]])
    study.add(rows[100:].assign(y=np.where(rows.index[100:] % 9, "bad", "good")))
    assert study.sample().feature_columns == ("a", "b")
    assert study.state.parameters().positive_class == "bad"


def test_an_id_that_comes_to_repeat_becomes_the_group(start):
    patients, study = fine(100).assign(patient_id=[f"P{n:03}" for n in range(100)]), start()
    assert study.add(patients).groups is None
    visits = pd.concat([patients.assign(b=patients.b + visit, c=patients.c * (1 + visit)) for visit in (1, 2)])
    assert study.add(visits).groups == 100


def test_sparse_rows_are_joined(start):
    X, study = random_array((120, 5_000), density=0.002, rng=0, format="csr"), start()

    def first(rows):
        part = X[:rows]
        arrays = {"data": part.data, "indices": part.indices, "indptr": part.indptr, "shape": part.shape}
        return lambda path: np.savez(path, format="csr", y=np.arange(rows) % 2, **arrays)

    study.add(first(80), "npz")
    assert study.add(first(120), "npz").rows == 120
    assert (study.dataset.table().sparse != X).nnz == 0


@pytest.mark.parametrize("spelling", ["patient_id", "PATIENT_ID", "-1"])
def test_an_id_that_the_caller_left_out_never_becomes_the_group(start, spelling):
    patients, study = fine(100).assign(patient_id=[f"P{n:03}" for n in range(100)]), start(leave_out=[spelling])
    study.add(patients)
    study.add(pd.concat([patients.assign(b=patients.b + visit, c=patients.c * (1 + visit)) for visit in (1, 2)]))
    assert study.sample().reading.group is None


def test_a_long_vector_that_is_left_out_stays_out(start):
    rows = fine(60).assign(embedding=np.random.default_rng(1).normal(size=(60, 1_100)).tolist())
    study = start(leave_out=["embedding"])
    study.add(rows[:40], "parquet")
    assert study.add(rows, "parquet").new_rows == 20
    assert study.sample().feature_columns == ("a", "b", "c", "site", "worn")
