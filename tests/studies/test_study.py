"""A study from Python, in a folder and on a service."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import samplewise
from samplewise.planning.blocks import LossInterval
from samplewise.studies.rounds import as_forecast

RANDOM = np.random.default_rng(0)
Y = RANDOM.integers(2, size=900)
X = RANDOM.normal(size=(900, 8)) + 0.8 * Y[:, None]
FIELDS = {"name": "Pilot", "learner": "knn", "target_error": 0.17}


def test_a_folder_and_a_service_tell_the_same_story(service, tmp_path):
    with samplewise.Client(service.url) as client:
        here, there = samplewise.Study.start(tmp_path / "study", **FIELDS), client.start_study(**FIELDS)
        for study in here, there:
            study.add(X[:100], Y[:100]).add(X[:300], Y[:300]).change(target_score=0.86)
        local, remote = samplewise.Study(tmp_path / "study").view(), client.study(there.id).view()
        assert (local.summary, local.advice, local.result.target) == (
            remote.summary,
            remote.advice,
            remote.result.target,
        )
        assert local.rounds[1].expected == remote.rounds[1].expected
        assert local.result.curve == samplewise.plan(X[:300], Y[:300], learner="knn").curve
        assert client.studies()[there.id] == "Pilot"
        assert "as forecast" in there.report(tmp_path / "study.html").read_text()
        for study in here, there:
            study.delete()
            with pytest.raises(samplewise.SamplewiseError, match=r"[Nn]o study"):
                study.view()
    assert not (tmp_path / "study").exists()


def test_a_forecast_that_missed_is_said_to(tmp_path):
    study = samplewise.Study.start(tmp_path, **FIELDS).add(X[:300], Y[:300])
    study.add(X[300:], np.where(np.arange(600) % 3, Y[300:], 1 - Y[300:]))
    assert study.rounds[1].as_forecast is False
    assert "the forecast missed: that is worse" in study.summary
    assert {"forecast_missed", "batch_differs"} <= {found.code for found in study.result.findings}


def test_a_measurement_just_outside_the_range_is_put_down_to_its_noise():
    expected = LossInterval(error=0.20, low=0.18, high=0.23)
    agrees = [as_forecast(LossInterval(error=at, low=at - 0.04, high=at + 0.01), expected) for at in (0.249, 0.251)]
    assert agrees == [True, False]


def test_later_looks_must_be_surer_to_stop(tmp_path):
    once = samplewise.Study.start(tmp_path / "once", learner="knn").add(X[:300], Y[:300])
    twice = samplewise.Study.start(tmp_path / "twice", learner="knn").add(X[:150], Y[:150]).add(X[:300], Y[:300])
    met_with_92_percent = samplewise.plan(X[:300], Y[:300], learner="knn", confidence=0.84).present.high
    actions = [study.change(target_error=met_with_92_percent).advice.action for study in (once, twice)]
    assert actions == ["stop", "continue"]
    assert twice.result.target.outcome != "already_met"


def test_the_advice_stays_within_the_budget(tmp_path):
    study = samplewise.Study.start(tmp_path, **FIELDS, budget=110).add(X[:100], Y[:100])
    assert (study.advice.action, study.advice.next_batch) == ("continue", 10)
    assert study.add(X[:110], Y[:110]).advice.reason == "budget_spent"
    assert "f the budget can grow, collect" in study.result.summary


def test_batches_take_turns_and_an_interrupted_one_leaves_nothing(tmp_path):
    study = samplewise.Study.start(tmp_path, **FIELDS)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda at: samplewise.Study(tmp_path).add(X[at : at + 50], Y[at : at + 50]), (0, 50, 100)))

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study.add(X, Y, progress=interrupt)
    assert [one.rows for one in study.rounds] == [50, 100, 150]
    assert len(list(tmp_path.glob("rows-*"))) == 1
    with pytest.raises(samplewise.SamplewiseError, match="new or empty folder"):
        samplewise.Study.start(tmp_path)


def test_a_new_plan_equals_a_new_call(service, tmp_path):
    with samplewise.Client(service.url, api_key="secret-key") as client:
        plans = [asker.plan(X[:200], Y[:200], target_error=0.2, at=500) for asker in (samplewise, client)]
    wanted = samplewise.plan(X[:200], Y[:200], target_score=0.9, budget=800)
    for plan in plans:
        again = plan.replan(target_score=0.9, at=None).replan(budget=np.int64(800))
        assert (again.summary, again.target, again.forecast) == (wanted.summary, wanted.target, wanted.forecast)
        assert "800" in again.report(tmp_path / "plan.html").read_text()
        assert b"secret-key" not in pickle.dumps(plan)
    assert pickle.loads(pickle.dumps(plans[0])).replan() == plans[0]
