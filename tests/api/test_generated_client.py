"""A client made by openapi-python-client runs jobs and gets typed results."""

import io
import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
DIGITS = EXAMPLES / "digits.csv"


@pytest.fixture(scope="module")
def generated(service, tmp_path_factory):
    """Imports from the generated package. Any part of the spec that the generator skips is a failure."""
    folder = tmp_path_factory.mktemp("client")
    (folder / "openapi.json").write_bytes(service.http.get("/openapi.json").content)
    unformatted = json.loads((EXAMPLES / "client-config.json").read_text()) | {"post_hooks": []}
    (folder / "config.json").write_text(json.dumps(unformatted))
    options = ["--path=openapi.json", "--config=config.json", "--meta=none", "--output-path=typed", "--fail-on-warning"]
    done = subprocess.run(
        [sys.executable, "-m", "openapi_python_client", "generate", *options],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield lambda name: import_module(f"typed.{name}")


@pytest.fixture
def client(generated, service):
    with generated("client").Client(service.url, raise_on_unexpected_status=True) as client:
        yield client


def test_a_pilot_is_uploaded_and_its_plan_is_typed(generated, client, service):
    models, File = generated("models"), generated("types").File
    body = models.LearningCurveUpload(
        File(io.BytesIO(DIGITS.read_bytes()), "digits.csv"), target_error=0.02, at=[3000, 5000]
    )
    job = generated("api.jobs.upload_learning_curve").sync(client=client, body=body)
    job = generated("api.jobs.get_job").sync(job.id, client=client, prefer="wait=120")

    assert isinstance(job, models.LearningCurveJob)
    assert isinstance(job.result, models.LearningCurveResult)
    assert [point.size for point in job.result.forecast] == [3000, 5000]
    assert job.result.data.rows == 1797
    assert job.result.to_dict() == service.job({"id": job.id})["result"]
    assert generated("api.jobs.get_job_chart_png").sync(job.id, client=client).payload.read(4) == b"\x89PNG"
    assert "<article" in generated("api.jobs.get_job_report_html").sync(job.id, client=client)


def test_a_simulation_comes_back_as_its_own_type(generated, client):
    models = generated("models")
    body = models.GaussianEstimationErrorParameters(dimensions=[3], n_per_class=[3])
    job = generated("api.jobs.submit_gaussian_estimation_error").sync(client=client, body=body)
    job = generated("api.jobs.get_job").sync(job.id, client=client, prefer="wait=120")
    assert isinstance(job, models.GaussianEstimationErrorJob)
    assert job.result.points[0].estimation_error_per_class == 1


def test_an_estimate_and_a_refusal_are_typed(generated, client):
    models, ask = generated("models"), generated("api.estimates.cell_sample_size").sync
    answer = ask(client=client, body=models.CellSampleSizeParameters(cells=10, max_excess_error=0.1))
    assert answer.n_total == 2 * answer.n_per_class
    problem = ask(client=client, body=models.CellSampleSizeParameters(cells=-1, max_excess_error=0.1))
    assert isinstance(problem, models.Problem)
    assert problem.field == "cells"
