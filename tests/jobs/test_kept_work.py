"""Another metric or cost on a measured data set: the same answer as a fresh job's, without a fit."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import samplewise
from samplewise.learners.boosting import Boosting
from samplewise.learners.linear import Linear
from samplewise.packing import pack, unpack
from tests.support.service import API_KEYS, Service

RANDOM = np.random.default_rng(0)
IS_BAD = RANDOM.random(300) < 0.3
PILOT = pd.DataFrame(RANDOM.normal(size=(300, 3)) + IS_BAD[:, None], columns=["width", "mass", "heat"]).assign(
    label=np.where(IS_BAD, "bad", "ok")
)
GOALS = [
    {"metric": "auc", "target_score": 0.9},
    {"metric": "recall", "positive_class": "bad", "at_specificity": 0.8, "prevalence": {"bad": 0.1}},
    {"positive_class": "bad", "miss_cost": 9, "false_alarm_cost": 1, "label_cost": 1, "predictions": 5_000},
]


def figures(plan):
    return plan.model_dump(include={"summary", "learners", "curve", "forecast"})


@pytest.mark.parametrize("goal", GOALS)
def test_python_scores_again_without_a_fit(goal, monkeypatch):
    fresh, first = samplewise.plan(PILOT, **goal), samplewise.plan(PILOT)
    for learner in (Linear, Boosting):
        monkeypatch.setattr(learner, "run", lambda *_: pytest.fail("it fitted again"))
    assert figures(first.replan(**goal)) == figures(fresh)


def test_another_metric_drops_the_target_and_keeps_your_estimators_fits():
    model = LogisticRegression()
    fresh = samplewise.plan(PILOT, learner=model, metric="auc")
    first = samplewise.plan(PILOT, learner=model, target_error=0.1)
    model.set_params(C=-1)  # A fit would now fail.
    assert figures(first.replan(metric="auc").replan(budget=None)) == figures(fresh)


def test_a_pickled_plan_holds_no_rows():
    copy = pickle.loads(pickle.dumps(samplewise.plan(PILOT, learner="linear")))
    with pytest.raises(samplewise.SamplewiseError, match="holds no rows"):
        copy.replan(metric="auc")


def test_a_client_scores_again(service):
    with samplewise.Client(service.url, api_key="secret-key") as client:
        again = client.plan(PILOT, target_error=0.1).replan(**GOALS[0])
    assert figures(again) == figures(samplewise.plan(PILOT, **GOALS[0]))


def test_kept_fits_count_towards_the_quota_and_never_pass_it(tmp_path):
    with Service(tmp_path, workers=1, api_keys=API_KEYS, key_bytes=150_000).start() as service:
        dataset, folder = stored(service.ready())
        for seed in range(3):
            service.run("learning-curve", dataset_id=dataset, learner="linear", seed=seed)
        sizes = [file.stat().st_size for file in folder.glob("*.work")]
        assert len(sizes) == 1 and 150_000 / 2 < sizes[0] < 150_000
        refusal = service.http.post("/v1/datasets", files={"file": ("big.csv", wider(PILOT))})
        assert refusal.json()["code"] == "storage_quota"


def wider(pilot):
    """Stored, it would fit the quota beside the pilot alone."""
    noise = pd.DataFrame(RANDOM.random((len(pilot), 25)).round(2)).add_prefix("noise")
    return pd.concat([noise, pilot], axis=1).to_csv(index=False)


def stored(service):
    dataset = service.upload("/v1/datasets", PILOT.to_csv(index=False))["id"]
    return dataset, service.data_dir / "datasets" / dataset


def test_a_service_reads_the_kept_fits(service):
    """They are swapped for the opposite probabilities, which a fit would never give."""
    dataset, folder = stored(service)
    service.run("learning-curve", dataset_id=dataset, learner="linear")
    (file,) = folder.glob("*.work")
    area = service.run("learning-curve", dataset_id=dataset, learner="linear", metric="auc")["curve"][-1]["score"]
    file.write_bytes(pack({name: said[:, ::-1] for name, said in unpack(file.read_bytes()).items()}))
    swapped = service.run("learning-curve", dataset_id=dataset, learner="linear", metric="auc")["curve"][-1]["score"]
    assert area > 0.8 and swapped == pytest.approx(1 - area, abs=1e-4)


@pytest.mark.parametrize(
    "other", [{"seed": 1}, {"leave_out": ["mass"]}, {"sizes": [50]}, {"scale": "none"}, {"learner": "knn", "k": 5}]
)
def test_other_settings_get_their_own_fits(service, other):
    (measured, _), (fresh, _) = stored(service), stored(service)
    service.run("learning-curve", dataset_id=measured, metric="auc")
    first, second = (service.run("learning-curve", dataset_id=id, metric="auc", **other) for id in (measured, fresh))
    assert first == second


def test_spoilt_fits_are_made_again_and_all_go_with_the_data_set(service):
    dataset, folder = stored(service)
    first = service.run("learning-curve", dataset_id=dataset)
    spoilt, lost = folder.glob("*.work")
    spoilt.write_bytes(spoilt.read_bytes()[:-8] + bytes(8))
    lost.unlink()
    assert service.run("learning-curve", dataset_id=dataset) == first
    assert unpack(spoilt.read_bytes()) and lost.exists()
    assert service.http.delete(f"/v1/datasets/{dataset}").is_success and not folder.exists()
