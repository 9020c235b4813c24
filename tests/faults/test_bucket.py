"""Machines that share only Redis and an S3 bucket: every process here has a data directory of its own."""

import json
import shutil
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from tests.support.deployment import right_draws
from tests.support.s3 import SECRET_KEY
from tests.support.service import TABLE, Redis, Service, Workers, eventually

PREFIX = "team/samplewise"


@pytest.fixture(scope="module")
def site(s3_server, redis_installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bucket")
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(folder)).start().ready()
        settings = {"drill": True, "redis_url": redis.url, **s3_server.settings(PREFIX)}
        apis = [Service(folder / f"api-{n}", workers=0, **settings) for n in range(2)]
        workers = [Workers(folder / f"worker-{n}", **settings) for n in range(2)]
        for program in [stack.enter_context(program).start() for program in apis + workers]:
            program.ready()
        yield SimpleNamespace(folder=folder, redis=redis, api=apis[0], other_api=apis[1])


def copies(site, dataset_id):
    return list(site.folder.glob(f"*/data/copies/datasets/{dataset_id}"))


def test_any_machine_reads_a_data_set_and_deleting_clears_them_all(site, s3_server, gate):
    id = site.api.upload("/v1/datasets")["id"]
    assert site.other_api.http.get(f"/v1/datasets/{id}").json()["rows"] == 40
    jobs = [site.other_api.submit("learning-curve", dataset_id=id, gate=str(gate)) for _ in range(2)]
    gate.reached(2)
    assert len(copies(site, id)) == 4
    for copy in copies(site, id):  # Even in mid-shard, a copy is only a copy.
        shutil.rmtree(copy.parents[1])
    gate.open()
    assert [site.api.result(job)["rows"] for job in jobs] == [40, 40]

    assert s3_server.keys(f"{PREFIX}/datasets/{id}")
    assert site.api.http.delete(f"/v1/datasets/{id}").status_code == 204
    assert not s3_server.keys(f"{PREFIX}/datasets/{id}")
    eventually(lambda: not copies(site, id))


def test_fits_that_one_machine_kept_serve_another(s3_server, redis_server, tmp_path):
    settings = {"redis_url": redis_server.url, **s3_server.settings("fits")}
    with Service(tmp_path / "api", workers=0, **settings).start() as api:
        id, results = api.ready().upload("/v1/datasets")["id"], []
        for name in ("first", "second"):
            with Workers(tmp_path / name, **settings).start() as worker:
                worker.ready()
                results.append(api.result(job := api.submit("learning-curve", dataset_id=id, metric="auc")))
                worker.stop()
        record = json.loads(redis_server.client.get(f"samplewise:job:{job['id']}"))
        assert (results[0], record["shards"], len(record["kept_work"])) == (results[1], 1, 3)
        assert api.http.delete(f"/v1/datasets/{id}").status_code == 204
        assert not s3_server.keys(f"fits/datasets/{id}")


def test_large_outputs_cross_machines_and_are_then_removed(site, s3_server, gate):
    job = site.api.submit("drill", shards=3, output_bytes=20 * 2**20, gate=str(gate))
    gate.reached(2)
    gate.open()
    assert site.other_api.result(job)["draws"] == right_draws(0, 3)
    assert len(gate.attempts()) == 3  # The merge found every output, and computed none again.
    eventually(lambda: not s3_server.keys(f"{PREFIX}/partials/"))


@contextmanager
def killed(server):
    server.kill_all()
    try:
        yield
    finally:
        server.start().ready()


@contextmanager
def frozen(server):
    server.process.suspend()
    try:
        yield
    finally:
        server.process.resume()


@pytest.mark.parametrize("outage", [frozen, killed])
def test_an_outage_in_mid_job_loses_nothing(site, s3_server, gate, outage):
    api = site.api.ready()
    eventually(lambda: api.readiness().get("workers") == 2)
    running = api.submit("drill", seed=1, shards=5, gate=str(gate))
    gate.reached(2)
    waiting = api.upload()
    with outage(s3_server):
        gate.open()  # The outputs now have nowhere to go.
        refusal = api.http.post("/v1/datasets", files={"file": ("pilot.csv", TABLE)})
        assert (refusal.status_code, refusal.json()["code"]) == (503, "storage_unavailable")
        assert "S3" in api.readiness()["detail"]
        eventually(lambda: "samplewise_workers 0.0" in api.http.get("/metrics").text)
        assert api.job(running)["status"] == "running"
    assert api.result(running)["draws"] == right_draws(1, 5)
    assert api.result(waiting)["rows"] == 40


def test_workers_with_a_wrong_key_or_prefix_take_no_work_and_say_why(site, s3_server, tmp_path):
    shared = {"drill": True, "redis_url": site.redis.url}
    with (
        Workers(tmp_path / "key", **shared, **s3_server.settings(PREFIX, "a-wrong-secret")).start() as wrong_key,
        Workers(tmp_path / "prefix", **shared, **s3_server.settings()).start() as wrong_prefix,
    ):
        assert "SignatureDoesNotMatch" in wrong_key.wait_for("this worker takes no work")["cause"]
        assert "SAMPLEWISE_STORAGE_URL" in wrong_prefix.wait_for("this worker takes no work")["cause"]
        eventually(lambda: len((state := site.api.readiness()).get("warnings", [])) == 2 == state["workers"])
        assert [site.api.result(job)["rows"] for job in [site.api.upload() for _ in range(6)]] == [40] * 6
    logs = "".join(log.read_text() for folder in (site.folder, tmp_path) for log in folder.glob("*/*.log"))
    assert SECRET_KEY not in logs
    assert "a-wrong-secret" not in logs
