"""Options that name columns mean the same in this process, on a service and to a caller's estimator."""

import numpy as np
from sklearn.svm import SVC

import samplewise
from samplewise.interface.estimator_inputs import EstimatorInputs
from samplewise.interface.memory_data import frame_data
from samplewise.tables.options import ColumnOptions, FileOptions
from samplewise.tables.sampling.build import build_sample


def test_an_empty_list_of_text_columns_reaches_a_service(service, frame):
    words = np.random.default_rng(0).choice(["the", "bill", "came", "late", "again", "this", "month"], (len(frame), 8))
    frame["note"] = [" ".join(row) for row in words]
    asked = {"label": "churn", "learner": "linear", "sizes": [20, 40, 80]}
    with samplewise.Client(service.url) as client:
        assert client.plan(frame, **asked).data.text_columns == ["note"]
        plan = client.plan(frame, **asked, text=[], keep=[])
    assert (plan.data.text_columns, plan.data.columns_used) == ([], ["tenure", "spend", "region"])
    assert plan.curve == samplewise.plan(frame, **asked, text=[]).curve


def test_an_estimator_is_not_given_a_vector_that_is_left_out(frame):
    frame["embedding"] = np.random.default_rng(0).normal(size=(len(frame), 3)).tolist()
    options, data = ColumnOptions(label="churn", leave_out=["embedding"]), frame_data(frame)
    table = data.table(FileOptions(), samplewise.Limits())
    sample = build_sample(table, options, samplewise.Limits())
    assert list(EstimatorInputs(SVC(), data, table, options).inputs(sample)) == ["tenure", "spend", "region"]
