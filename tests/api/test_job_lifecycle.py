"""Submit, wait, cancel, delete and list, embedded and on Redis."""

from concurrent.futures import ThreadPoolExecutor

from samplewise.questions.base import LABELLED_ROWS
from tests.support.deployment import right_draws
from tests.support.service import eventually


def upload(api, path="/v1/jobs/learning-curve/upload", content=LABELLED_ROWS.example, headers=None, **fields):
    return api.http.post(path, files={"file": ("pilot.csv", content)}, data=fields, headers=headers)


def dataset_folders(api):
    return {folder.name for folder in (api.data_dir / "datasets").iterdir()}


def test_a_job_shows_each_state_and_uses_every_worker(deployment, gate):
    api = deployment.api
    reply = api.http.post("/v1/jobs/drill", json={"shards": 2, "gate": str(gate)}, headers={"Prefer": "wait=0.1"})
    job = reply.json()
    assert (reply.status_code, reply.headers["Location"]) == (202, f"/v1/jobs/{job['id']}")
    assert "Retry-After" in reply.headers
    assert job["parameters"]["seed"] == 0
    gate.reached(2)
    assert len(set(gate.attempts())) == 2
    eventually(lambda: api.job(job)["progress"] == 0.5)
    assert api.job(job)["status"] == "running"
    waiting = api.submit("drill")
    assert (api.job(waiting)["status"], api.job(waiting)["seconds_left"]) == ("queued", None)
    eventually(lambda: api.job(job)["seconds_left"])
    assert api.http.get("/v1/jobs?status=running").json()["jobs"][0]["seconds_left"] >= 2
    assert "samplewise_queue_depth 1.0" in api.http.get("/metrics").text
    assert api.http.get(f"/v1/jobs/{job['id']}/report.html").status_code == 409

    gate.open()
    done = api.http.get(reply.headers["Location"], headers={"Prefer": "respond-async, wait=100"})
    assert "Retry-After" not in done.headers
    assert (done.json()["progress"], done.json()["result"]["draws"]) == (1, right_draws(0, 2))
    assert done.json()["seconds_left"] is None
    eventually(lambda: 'samplewise_job_seconds_count{kind="drill",status="succeeded"}' in api.http.get("/metrics").text)
    ended = eventually(lambda: [e for e in (deployment.workers or api).events("job ended") if e["job_id"] == job["id"]])
    assert ended[0]["request_id"] == reply.headers["X-Request-ID"]


def test_cancel_stops_the_work_and_keeps_the_workers(deployment, gate):
    api = deployment.api
    job = api.submit("drill", shards=50, gate=str(gate))
    worker = gate.reached(2)
    assert api.http.post(f"/v1/jobs/{job['id']}/cancel").json()["status"] == "canceled"
    done = api.finish(api.submit("drill"))
    assert len(gate.attempts()) == 2
    assert worker.is_running()
    assert api.http.post(f"/v1/jobs/{done['id']}/cancel").json() == done


def test_small_jobs_pass_a_huge_one(deployment):
    api = deployment.api
    huge = api.submit("drill", shards=20_000, seconds=0.02, estimate=0.02)
    eventually(lambda: api.job(huge)["status"] == "running")
    for seed in range(3):
        assert api.run("drill", seed=seed, estimate=0.001)["draws"] == right_draws(seed)
    assert api.job(huge)["status"] == "running"
    assert api.http.delete(f"/v1/jobs/{huge['id']}").status_code == 204
    assert api.http.get(f"/v1/jobs/{huge['id']}").json()["code"] == "job_not_found"


def test_concurrent_retries_make_one_job_and_one_data_set(deployment):
    api, key = deployment.api, {"Idempotency-Key": "upload-1"}
    before = dataset_folders(api)
    with ThreadPoolExecutor(8) as threads:
        jobs = list(threads.map(lambda _: upload(api, headers=key).json(), range(8)))
    assert len({job["id"] for job in jobs}) == 1
    assert dataset_folders(api) - before == {jobs[0]["parameters"]["dataset_id"]}
    assert api.result(jobs[0])["rows"] == 40
    for changed in (
        upload(api, headers=key, label="label"),
        upload(api, headers=key, content=LABELLED_ROWS.example + "1,2,a\n"),
    ):
        assert (changed.status_code, changed.json()["code"]) == (422, "idempotency_key_reused")


def test_an_idempotency_key_compares_json_by_meaning(deployment):
    def send(body):
        return deployment.api.http.post("/v1/jobs/drill", content=body, headers={"Idempotency-Key": "json-1"}).json()

    assert send('{"seed": 1, "shards": 2}')["id"] == send('{"shards":2,"seed":1}')["id"]
    assert send('{"seed": 2, "shards": 2}')["code"] == "idempotency_key_reused"


def test_a_data_set_is_deleted_only_when_no_job_needs_it(deployment, gate):
    api = deployment.api
    created = upload(api, "/v1/datasets")
    dataset, path = created.json(), created.headers["Location"]
    assert (created.status_code, dataset["rows"], api.http.get(path).json()) == (201, 40, dataset)
    job = api.submit("learning-curve", dataset_id=dataset["id"], gate=str(gate))
    assert api.http.delete(path).json()["code"] == "dataset_in_use"
    gate.open()
    assert api.result(job)["rows"] == 40
    assert api.http.delete(path).status_code == 204
    assert dataset["id"] not in dataset_folders(api)
    assert api.http.get(path).status_code == 404
    assert api.http.post("/v1/jobs/learning-curve", json={"dataset_id": dataset["id"]}).status_code == 404


def test_deleting_a_job_leaves_no_trace_of_its_upload(deployment):
    api = deployment.api
    content = LABELLED_ROWS.example.replace("label", "rare-column-name")
    job = api.finish(upload(api, content=content, label="rare-column-name").json())
    api.http.delete(f"/v1/jobs/{job['id']}")
    files = [file for file in api.data_dir.rglob("*") if file.is_file()]
    assert not [file for file in files if b"rare-column-name" in file.read_bytes()]
    assert "rare-column-name" not in deployment.logs()


def test_a_refused_upload_leaves_nothing(deployment):
    api = deployment.api
    before = dataset_folders(api), api.http.get("/v1/jobs?limit=1").json()["jobs"][:1]
    refusals = [
        upload(api, label="colour"),
        upload(api, lable="label"),
        upload(api, content=""),
        upload(api, dataset_id="a"),
    ]
    assert [reply.status_code for reply in refusals] == [422] * 4
    assert "Did you mean `label`?" in refusals[1].json()["detail"]
    assert dataset_folders(api) == before[0]
    assert [job["id"] for job in api.http.get("/v1/jobs?limit=1").json()["jobs"]] == [job["id"] for job in before[1]]
    assert not list((api.data_dir / "incoming").iterdir())
