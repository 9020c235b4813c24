"""The time left, as a job's reply gives it."""

import time

import pytest

from app.api.envelope import ListedJob


def seconds_left(status, progress, elapsed):
    times = {"created_at": 0, "started_at": time.time() - elapsed, "finished_at": None, "expires_at": None}
    others = {"id": "a", "kind": "drill", "version": "0"} | dict.fromkeys(["name", "study_id", "error", "summary"])
    return ListedJob(status=status, progress=progress, **times, **others).seconds_left


@pytest.mark.parametrize(("progress", "elapsed", "left"), [(0.25, 600, 1800), (0.5, 400, 400), (0.98, 4900, 100)])
def test_the_rest_takes_as_long_as_the_pace_so_far_says(progress, elapsed, left):
    assert seconds_left("running", progress, elapsed) == pytest.approx(left, rel=0.02)


@pytest.mark.parametrize(
    ("status", "progress", "elapsed"),
    [
        pytest.param("running", 0, 600, id="nothing done"),
        pytest.param("running", 0.01, 600, id="too little done"),
        pytest.param("running", 0.5, 0, id="just started"),
        pytest.param("running", 0.5, -60, id="the worker's clock is ahead"),
        pytest.param("running", 0.99, 600, id="merging"),
        ("canceled", 0.5, 600),
        ("failed", 0.5, 600),
    ],
)
def test_no_time_is_given_where_it_cannot_be_known(status, progress, elapsed):
    assert seconds_left(status, progress, elapsed) is None
