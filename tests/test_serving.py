"""Starting and stopping, as an operator does."""

import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.service import COMMAND, Service, Workers, environment, eventually, is_running

DIGITS = Path(__file__).parents[1] / "examples" / "digits.csv"


def refusal(tmp_path, *arguments, **settings):
    run = subprocess.run(
        [COMMAND, "serve", *arguments],
        env=environment(**settings),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert run.returncode == 2
    assert "Traceback" not in run.stderr
    return run.stderr


def test_an_address_that_others_can_reach_needs_keys(tmp_path):
    # 127.1 is not a spelling that the service knows as loopback, yet it would open nothing if the check failed.
    assert "SAMPLEWISE_API_KEYS" in refusal(tmp_path, "--host", "127.1", "--port", "0")


def test_a_taken_port_and_a_bad_setting_are_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in refusal(tmp_path, port=taken.getsockname()[1])
    assert "SAMPLEWISE_QUEUE_JOBS" in refusal(tmp_path, queue_jobs="many")


def test_it_starts_beside_another_app_py_and_ctrl_c_leaves_nothing(tmp_path, gate):
    for name in ("app", "worker"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    with Service(tmp_path, drill=True, cwd=tmp_path).start() as service, ThreadPoolExecutor(1) as thread:
        service.ready()
        done = service.finish(service.submit("drill"))
        assert service.http.get(f"/v1/jobs/{done['id']}/report.html").is_success
        held = thread.submit(
            service.http.post, "/v1/jobs/drill", json={"gate": str(gate)}, headers={"Prefer": "wait=600"}
        )
        gate.reached()
        family = service.process.children(recursive=True)
        service.signal_group(signal.SIGINT)
        assert service.process.wait(60) == 0
        assert held.result().json()["status"] == "running"
    assert not any(map(is_running, family))
    assert all(line.startswith("{") and '"level":"info"' in line for line in service.log.read_text().splitlines())
    assert service.data_dir.stat().st_mode & 0o077 == 0


def test_redis_with_two_workers_gives_the_embedded_answer(service, redis_server, tmp_path):
    def ask(api):
        form = {"files": {"file": ("digits.csv", DIGITS.read_bytes())}, "data": {"target_error": 0.01}}
        return api.result(api.http.post("/v1/jobs/learning-curve/upload", **form).json())

    workers = Workers(tmp_path, workers=2, redis_url=redis_server.url)
    workers.arguments += ["--alive-file", tmp_path / "alive"]
    with workers.start(), Service(tmp_path, workers=0, redis_url=redis_server.url).start() as api:
        eventually((tmp_path / "alive").exists)
        assert api.ready().http.get("/readyz").json()["workers"] == 2
        assert ask(api) == ask(service)
