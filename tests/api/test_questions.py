"""Every question in the registry, through HTTP."""

import io

import numpy as np
import pytest

from app.api.intake import estimates
from app.jobs.planning import job_questions
from samplewise.form_fields import fits_query
from samplewise.report.files import FILES

CELLS = "/v1/estimates/cell-bound"
UPLOAD = "/v1/jobs/learning-curve/upload"


def pilot(rows):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=rows)
    return (rng.normal(size=(rows, 12)) + 0.4 * labels[:, None]).round(3), labels


def npz(X, y):
    np.savez(file := io.BytesIO(), X=X, y=y)
    return {"file": ("pilot.npz", file.getvalue())}


@pytest.mark.parametrize("name", estimates())
def test_an_estimate_gives_the_library_s_answer_by_post_and_by_get(service, name):
    estimate, path = estimates()[name], f"/v1/estimates/{name}"
    expected = estimate.answer(estimate.parameters(**estimate.example)).model_dump(mode="json")
    assert service.http.post(path, json=estimate.example).json() == expected
    assert fits_query(estimate.parameters)
    assert service.http.get(path, params=estimate.example).json() == expected


@pytest.mark.parametrize("name", job_questions())
def test_a_job_s_example_runs_and_has_every_file(service, name):
    job = service.finish(service.submit(name, **job_questions()[name].example))
    assert next(iter(job["result"])) == "summary"
    assert not job["parameters"].keys() & {"X", "y"}
    assert service.run(name, **job["parameters"]) == job["result"]
    for filename, file in FILES.items():
        reply = service.http.get(f"/v1/jobs/{job['id']}/{filename}")
        assert (reply.status_code, reply.headers["Content-Type"].partition(";")[0]) == (200, file.media_type)


def test_the_number_of_workers_and_the_way_in_change_nothing(service, keyed_service):
    X, y = pilot(4000)
    inline = service.run("learning-curve", X=X.tolist(), y=y.tolist(), sizes=[50, 500], prevalence={"0": 0.8})
    form = {"sizes": [50, 500], "prevalence": ["0=0.8"], "group": ""}
    job = keyed_service.http.post("/v1/jobs/learning-curve/upload", files=npz(X, y), data=form).json()
    uploaded = keyed_service.result(job)
    assert [point["size"] for point in uploaded["curve"]] == [50, 500]
    assert (uploaded["curve"], uploaded["forecast"]) == (inline["curve"], inline["forecast"])


def test_a_curve_in_a_file_is_the_same_curve(service):
    table = estimates()["curve-forecast"].file.example
    path, file = "/v1/estimates/curve-forecast", {"file": ("curve.csv", table)}
    sizes, errors = np.loadtxt(table.splitlines()[1:], delimiter=",", unpack=True)
    pasted = {"sizes": sizes.tolist(), "errors": errors.tolist(), "target_error": 0.1}
    uploaded = service.http.post(f"{path}/upload", files=file, data={"target_error": 0.1}).json()
    assert uploaded["target"] == service.http.post(path, json=pasted).json()["target"]
    chart = service.http.post(f"{path}/upload/chart.svg", files=file, data={"target_error": 0.1})
    assert chart.content == service.http.post(f"{path}/chart.svg", json=pasted).content
    assert b"<svg" in chart.content


@pytest.mark.parametrize("name", estimates())
def test_an_estimate_has_chart_routes_if_it_has_a_chart(service, name):
    estimate = estimates()[name]
    parameters = estimate.parameters(**estimate.example)
    has_chart = estimate.present and estimate.present(parameters, estimate.answer(parameters)).chart
    reply = service.http.post(f"/v1/estimates/{name}/chart.svg", json=estimate.example)
    assert (reply.status_code, b"<svg" in reply.content) == ((200, True) if has_chart else (404, False))


@pytest.mark.parametrize("content_type", ["application/x-www-form-urlencoded", "application/json; charset=utf-8"])
@pytest.mark.parametrize("padding", [0, 2**19])
def test_json_of_any_size_is_read_under_the_type_that_curl_gives_it(service, content_type, padding):
    body = " " * padding + '{"cells": 4, "n_per_class": 9}'
    reply = service.http.post(CELLS, content=body, headers={"Content-Type": content_type})
    assert reply.json() == service.http.get(f"{CELLS}?cells=4&n_per_class=9").raise_for_status().json()


@pytest.mark.parametrize(
    ("method", "path", "sent", "status", "code", "field"),
    [
        ("POST", CELLS, {"json": {"cels": 4, "n_per_class": 9}}, 422, "unknown_field", "cels"),
        ("POST", CELLS, {"json": {"cells": 0, "n_per_class": 9}}, 422, "invalid_field", "cells"),
        ("POST", CELLS, {"json": {"cells": 4}}, 422, "missing_field", "n_per_class"),
        (
            "POST",
            CELLS,
            {"content": '{"cells":4,"n_per_class":9,"bayes_error":NaN}'},
            422,
            "invalid_field",
            "bayes_error",
        ),
        ("POST", CELLS, {"content": "cells=4"}, 422, "invalid_json", None),
        ("POST", CELLS, {"content": b'{"\xff": 1}'}, 422, "invalid_json", None),
        ("GET", f"{CELLS}?cells=4&n_per_class=9&cell=1", {}, 422, "unknown_field", "cell"),
        ("GET", f"{CELLS}?cells=4&cells=5&n_per_class=9", {}, 422, "repeated_field", "cells"),
        ("POST", "/v1/estimates/curve-forecast", {"json": {"at": [1] * 9999}}, 422, "too_long", "at"),
        ("POST", "/v1/jobs/learning-curve", {"files": {"file": ("a", "b")}}, 415, "unsupported_media_type", None),
        ("POST", UPLOAD, {"json": {}}, 415, "unsupported_media_type", None),
        ("POST", UPLOAD, {"files": {"file": (None, "data.csv")}}, 422, "missing_field", "file"),
        (
            "POST",
            UPLOAD,
            {"content": "x", "headers": {"Content-Type": "multipart/form-data"}},
            422,
            "invalid_form",
            None,
        ),
        ("POST", f"{UPLOAD}?label=a", {"files": {"file": ("a", "b")}}, 422, "unexpected_query", None),
        ("GET", "/v1/jobs?limit=0", {}, 422, "invalid_field", "limit"),
        ("GET", "/v1/jobs?status=done", {}, 422, "invalid_field", "status"),
        ("GET", "/v1/jobs?kind=cell-bound", {}, 422, "invalid_field", "kind"),
        ("GET", "/v1/datasets?cursor=1", {}, 422, "invalid_field", "cursor"),
        ("POST", CELLS, {"content": ""}, 422, "invalid_json", None),
        ("POST", CELLS, {"content": " " * 2**19 + '{"cels": 4}'}, 422, "unknown_field", "cels"),
        ("GET", "/v1/jobs?limt=1", {}, 422, "unknown_field", "limt"),
        ("GET", "/v1/jobs/unknown", {}, 404, "job_not_found", None),
        ("GET", "/v1/estimates/unknown", {}, 404, "not_found", None),
        ("PUT", CELLS, {}, 405, "method_not_allowed", None),
    ],
)
def test_bad_input_gets_a_problem_document(service, method, path, sent, status, code, field):
    reply = service.http.request(method, path, **sent)
    problem = reply.json()
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert reply.status_code == problem["status"] == status
    assert (problem["code"], problem.get("field")) == (code, field)
