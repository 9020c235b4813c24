"""Options that name columns mean the same in this process, on a service and to a caller's estimator."""

import numpy as np

import samplewise


def test_an_empty_list_of_text_columns_reaches_a_service(service, frame):
    words = np.random.default_rng(0).choice(["the", "bill", "came", "late", "again", "this", "month"], (len(frame), 8))
    frame["note"] = [" ".join(row) for row in words]
    asked = {"label": "churn", "learner": "linear", "sizes": [20, 40, 80]}
    with samplewise.Client(service.url) as client:
        assert client.plan(frame, **asked).data.text_columns == ["note"]
        plan = client.plan(frame, **asked, text=[], keep=[])
    assert (plan.data.text_columns, plan.data.columns_used) == ([], ["tenure", "spend", "region"])
    assert plan.curve == samplewise.plan(frame, **asked, text=[]).curve
