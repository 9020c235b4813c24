import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from threadpoolctl import threadpool_limits
from typer.testing import CliRunner

from app.cli.main import cli, main
from samplewise import __version__
from samplewise.questions.data_parameters import DataParameters
from samplewise.questions.registry import TITLES, question
from tests.support.service import COMMAND, KEYS, environment, eventually, free_port

LONG_JOB = ["gaussian-classifier", "--means=[[0],[1]]", "--covariances=[[[1]],[[1]]]", "--n-per-class=10"]
LONG_JOB += ["--repeats=1000000"]
CELLS = ["cell-sample-size", "--cells=10", "--max-excess-error=0.1"]


@pytest.fixture
def samplewise(monkeypatch, capfd):
    """Runs the command in this process, which saves its start-up."""
    monkeypatch.setattr(os, "environ", environment())
    handler = signal.getsignal(signal.SIGTERM)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["samplewise", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        output = capfd.readouterr()
        assert stop.value.code == code, output.err
        assert not (output.out if code else output.err)
        return output.err if code else output.out

    with threadpool_limits(1):  # NumPy is loaded already, so the command cannot set this itself
        yield run
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def pilot(tmp_path):
    rng = np.random.default_rng(0)
    labels = ["[bold]ok", "=bad"]
    rows = [f"{rng.normal(2 * (i % 2)):.4f};{rng.normal():.4f};{labels[i % 2]}\n" for i in range(300)]
    path = tmp_path / "pilot.csv"
    path.write_text("width;height;outcome\n" + "".join(rows) + "9;9;wipe\x1b[2J\n")
    return path


def test_help_lists_every_question_without_loading_one():
    script = "import sys; from app.cli.main import cli; cli(['--help'], standalone_mode=False); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert {"plan", "serve", "worker", *TITLES} <= words
    assert not words & {"numpy", "pydantic", "rich", "httpx", "fastapi", "celery"}


def test_version():
    assert CliRunner().invoke(cli, ["--version"]).output == f"samplewise {__version__}\n"


@pytest.mark.parametrize("name", [name for name in TITLES if not issubclass(question(name).parameters, DataParameters)])
def test_every_example_gets_the_same_answer_here_and_from_a_service(name, samplewise, service):
    example = question(name).example
    options = [f"--{field.replace('_', '-')}={json.dumps(value).strip(chr(34))}" for field, value in example.items()]
    here = json.loads(samplewise(name, *options, "--json"))
    assert here == json.loads(samplewise(name, *options, "--json", "--url", service.url))
    assert here["summary"].split()[0] == samplewise(name, *options).split()[0]


def test_a_plan_here_equals_the_services(samplewise, service, pilot):
    options = ["--target-error=15%", "--at=500,900", "--k=5", "--separator=;", "--prevalence=[bold]ok=0.9", "--json"]
    form = {"target_error": 0.15, "at": [500, 900], "k": 5, "prevalence": "[bold]ok=0.9"}
    reply = service.http.post(
        "/v1/jobs/learning-curve/upload", data=form, files={"file": (pilot.name, pilot.read_bytes())}
    )
    expected = service.result(reply.json())
    assert json.loads(samplewise("plan", pilot, *options)) == expected
    assert json.loads(samplewise("plan", pilot, *options, "--url", service.url)) == expected


def test_a_plan_is_printed_with_labels_as_text_and_written_to_files(samplewise, pilot, tmp_path):
    output = samplewise("plan", pilot, "--report", tmp_path / "plan.html", "--report", tmp_path / "plan.CSV")
    assert "[bold]ok" in output
    assert "wipe" in output
    assert "\x1b" not in output
    assert "pilot.csv" in (tmp_path / "plan.html").read_text()
    assert "'=bad" in (tmp_path / "plan.CSV").read_text()


def test_points_from_a_file_equal_points_from_options(samplewise, tmp_path):
    (tmp_path / "curve.csv").write_text("size,accuracy\n100,0.5\n200,0.625\n400,0.75\n800,0.8125\n")
    from_file = json.loads(samplewise("curve-forecast", tmp_path / "curve.csv", "--json"))
    typed = samplewise("curve-forecast", "--sizes=100,200,400,800", "--scores=.5,.625,.75,.8125", "--json")
    assert from_file["forecast"] == json.loads(typed)["forecast"]
    assert any("accuracy" in finding["message"] for finding in from_file["findings"])


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--target-error=5"], "--target-error"),
        (["--taget-error=0.1"], "--target-error"),
        (["--label=result"], "--label"),
        (["--label-cost=1"], "--error-cost"),
        (["--report=plan.pdf"], "--report"),
        (["--report=missing/plan.html"], "--report"),
    ],
)
def test_bad_input_names_its_option(arguments, named, samplewise, pilot):
    assert named in samplewise("plan", pilot, *arguments, code=2)


def test_a_missing_file_is_named(samplewise):
    assert "nowhere.csv" in samplewise("plan", "nowhere.csv", code=2)


def test_a_report_never_overwrites_the_pilot(samplewise, pilot):
    before = pilot.read_bytes()
    assert "overwrite" in samplewise("plan", pilot, "--report", pilot, code=2)
    assert pilot.read_bytes() == before


def test_the_limits_hold_without_a_service(samplewise, pilot):
    os.environ["SAMPLEWISE_LIMITS__ROWS"] = "100"
    assert "limit" in samplewise("plan", pilot, code=2)


def test_the_services_refusal_names_its_option_too(samplewise, service, pilot):
    assert "--label" in samplewise("plan", pilot, "--label=result", "--url", service.url, code=2)


def test_a_service_that_is_down_is_a_failure_and_not_bad_input(samplewise):
    assert "No answer from" in samplewise(*CELLS, "--url", f"127.0.0.1:{free_port()}", code=1)


def test_the_key_comes_from_the_environment(samplewise, keyed_service):
    assert "SAMPLEWISE_API_KEY" in samplewise(*CELLS, "--url", keyed_service.url, code=1)
    os.environ.update(SAMPLEWISE_URL=keyed_service.url, SAMPLEWISE_API_KEY=KEYS["bob"])
    assert "per class" in samplewise(*CELLS)


def test_a_terminal_shows_progress_and_an_interrupt_is_clean():
    screen, terminal = pty.openpty()
    variables = environment() | {"TERM": "xterm"}
    with subprocess.Popen([COMMAND, *LONG_JOB], stdout=subprocess.PIPE, stderr=terminal, env=variables) as process:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        with suppress(OSError):  # Linux ends a terminal's output with an error.
            while more := os.read(screen, 4096):
                shown += more
        os.close(screen)
        assert (process.wait(), process.stdout.read()) == (130, b"")
    assert b"Traceback" not in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l"), "the cursor is left hidden"


def test_an_interrupt_cancels_the_job_on_the_service(service):
    def running():
        jobs = service.http.get("/v1/jobs").json()["jobs"]
        return next((job for job in jobs if job["status"] == "running" and job["progress"] > 0), None)

    with subprocess.Popen(
        [COMMAND, *LONG_JOB, "--url", service.url], stderr=subprocess.PIPE, env=environment()
    ) as process:
        job = eventually(running)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")
    assert service.job(job)["status"] == "canceled"


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_study_is_followed_from_the_command(samplewise, pilot, tmp_path, service, is_remote):
    where, first = ["--url", service.url] * is_remote, tmp_path / "first.csv"
    first.write_bytes(b"".join(pilot.read_bytes().splitlines(keepends=True)[:101]))
    study = samplewise(
        "study", "start", tmp_path / "parts", "--k=3", "--target-error=5%", "--budget=900", *where
    ).strip()
    assert "no rows yet" in samplewise("study", "show", study, *where)
    samplewise("study", "change", study, "--metric=recall", *where)
    assert "--positive-class" in samplewise("study", "add", study, first, *where, code=2)
    samplewise("study", "change", study, "--metric=", *where)
    samplewise("study", "add", study, first, *where)
    assert "as forecast" in samplewise("study", "add", study, pilot, "--report", tmp_path / "study.html", *where)
    changed = json.loads(samplewise("study", "change", study, "--target-score=60%", "--budget=", "--json", *where))
    assert (changed["parameters"]["budget"], changed["advice"]["reason"]) == (None, "target_met")
    assert [one["rows"] for one in changed["rounds"]] == [100, 301]
    assert "--target-error" in samplewise("study", "change", study, "--target-error=95%", *where, code=2)
    samplewise("study", "delete", study, *where)
