"""Processes die, and every accepted job still ends with the undisturbed result."""

import signal

import psutil
import pytest

from tests.support.deployment import right_draws
from tests.support.service import eventually, is_running


def held_job(deployment, gate):
    """A job whose first two shards are in the two workers' hands."""
    job = deployment.api.submit("drill", seed=7, shards=5, gate=str(gate))
    return job, gate.reached(2)


def assert_recovers(deployment, gate, job):
    gate.open()
    assert deployment.api.result(job)["draws"] == right_draws(7, 5)


def test_a_killed_worker_is_replaced_and_only_its_shard_is_run_again(deployment, gate):
    job, worker = held_job(deployment, gate)
    worker.kill()
    gate.reached(3)
    assert_recovers(deployment, gate, job)
    assert len(gate.attempts()) == 6
    assert "samplewise_job_retries_total 0.0" not in deployment.api.http.get("/metrics").text


def test_a_killed_pool_takes_its_workers_along_and_its_leases_pass_on(deployment, gate):
    job, worker = held_job(deployment, gate)
    deployment.pool().kill()
    eventually(lambda: not is_running(worker))
    deployment.start()
    assert_recovers(deployment, gate, job)


def test_a_killed_api_leaves_no_process_of_its_own(deployment, gate):
    job, _ = held_job(deployment, gate)
    family = deployment.api.process.children(recursive=True)
    deployment.api.stop(signal.SIGKILL)
    eventually(lambda: not any(map(is_running, family)))
    deployment.start()
    assert_recovers(deployment, gate, job)


def test_jobs_results_and_data_sets_outlive_the_killing_of_everything(deployment, gate):
    api = deployment.api
    done = api.finish(api.submit("learning-curve", X=[[row**2 % 31, row % 5] for row in range(20)], y=[0, 1] * 10))
    job, _ = held_job(deployment, gate)
    queued = api.submit("drill", seed=3)
    deployment.kill_everything()
    deployment.start()
    assert_recovers(deployment, gate, job)
    assert api.result(queued)["draws"] == right_draws(3)
    assert api.job(done) == done
    assert api.run("learning-curve", dataset_id=done["parameters"]["dataset_id"]) == done["result"]


def test_a_clean_restart_costs_no_try(deployment, gate):
    job = deployment.api.submit("drill", gate=str(gate))
    for attempt in (1, 2):
        gate.reached(attempt).kill()
    gate.reached(3)  # The last try.
    deployment.stop_workers_cleanly()
    deployment.start()
    gate.reached(4)
    gate.open()
    assert deployment.api.result(job)["draws"] == right_draws()


@pytest.mark.parametrize(
    ("fault", "code", "tries"),
    [
        ("crash", "job_crashed", 3),
        ("hang", "job_timed_out", 3),
        ("memory", "out_of_memory", 1),
        ("raise", "internal_error", 1),
    ],
)
def test_a_poisonous_job_fails_clearly_and_harms_no_other(deployment, gate, fault, code, tries):
    api = deployment.api
    gate.open()
    poison = api.submit("drill", fault=fault, gate=str(gate), estimate=0 if fault == "hang" else 5)
    others = [api.submit("drill", seed=seed, shards=3) for seed in range(4)]
    failed = api.finish(poison)
    assert (failed["status"], failed["error"]["code"], len(gate.attempts())) == ("failed", code, tries)
    assert [api.result(job)["draws"] for job in others] == [right_draws(seed, 3) for seed in range(4)]
    assert "private cell value" not in f"{failed}{deployment.logs()}"


def test_cancelling_frees_a_worker_that_never_asks(deployment, gate):
    gate.open()
    job = deployment.api.submit("drill", fault="hang", gate=str(gate))
    worker = gate.reached()
    deployment.api.http.post(f"/v1/jobs/{job['id']}/cancel")
    assert not psutil.wait_procs([worker], timeout=60)[1]
    assert deployment.api.job(job)["status"] == "canceled"


def test_a_spoiled_shard_output_is_computed_again(deployment, gate):
    job = deployment.api.submit("drill", seed=7, shards=5, gate=str(gate))
    slow = gate.reached(2)
    slow.suspend()
    gate.open()
    folder = deployment.api.data_dir / "partials"
    outputs = eventually(lambda: len(files := list(folder.glob(f"{job['id']}.*/?.arrays"))) == 4 and files)
    outputs[0].write_bytes(b"")
    outputs[1].write_bytes(outputs[1].read_bytes()[:100].ljust(outputs[1].stat().st_size, b"\0"))
    outputs[2].unlink()
    slow.resume()
    assert_recovers(deployment, gate, job)
    eventually(lambda: not list(folder.glob(f"{job['id']}.*")))
