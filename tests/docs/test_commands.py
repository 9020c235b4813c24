"""Every ```sh block of the manual is run against a real service.

A page's blocks share one shell, so a later one may use an earlier one's variables. Commands that install, build, start
a server or run a benchmark are left out. Requests must succeed, except under a heading about errors.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.service import COMMAND, environment

ROOT = Path(__file__).parents[2]
LEFT_OUT = re.compile(
    r"\b(make|docker|git|pipx?|uvx?|apt-get|cd|pytest|redis-server|samplewise (serve|worker))\b(?![-/.=])"
    r"|\b(benchmarks|scripts|tests)[/.]"
)
QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|(?<!\S)#.*""")
ABOUT_ERRORS = re.compile(r"\b(errors|problems|refusals)\b", re.IGNORECASE)

# Notes each reply's status beside the command's own output, whatever options the manual gives curl.
PRELUDE = """
set -e -o pipefail
curl() {
    local trace="$NOTES/trace.$BASHPID"
    command curl --silent --verbose "$@" 2> "$trace" || return
    grep -a '^< HTTP/' "$trace" | tail -n 1 | cut -d ' ' -f 3 | sed "s/^/$BLOCK /" >> "$NOTES/statuses"
}
"""


def commands(block):
    """A command runs on over a backslash, a pipe or an open quote."""
    command = ""
    for line in block.splitlines(keepends=True):
        command += line
        bare = QUOTED_OR_COMMENT.sub("_", command)
        if not re.search(r"""['"]|[\\|&]\n\Z""", bare.replace(" &\n", "\n")):
            if not LEFT_OUT.search(bare):
                yield command
            command = ""
    assert not command, f"unfinished command: {command}"


def blocks(text):
    """Each block that has something to run, by its line number, with the heading above it."""
    heading, found = "", {}
    for match in re.finditer(r"^#+ ([^\n]*)|^ *```(\w*)\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL):
        heading = match[1] or heading
        if match[2] == "sh" and QUOTED_OR_COMMENT.sub("", script := "".join(commands(match[3]))).strip():
            found[text.count("\n", 0, match.start()) + 1] = heading, script
    return found


def run_page(text, service, folder):
    """What went wrong, if anything."""
    page = blocks(text)
    work = folder / "work"
    shutil.copytree(ROOT / "examples", work / "examples")
    (work / ".venv").symlink_to(Path(COMMAND).parents[1])
    (folder / "statuses").touch()
    script = PRELUDE + "".join(f"BLOCK={line}\necho line $BLOCK >&2\n{code}" for line, (_, code) in page.items())
    address = service.url.removeprefix("http://")
    script = re.sub(r"(localhost|127\.0\.0\.1):8000", address, script)
    hosts = re.findall(r"(?:://|\b(?=localhost))([\w.:@-]+)", script)
    assert set(hosts) <= {address}, "a block that is run may only ask localhost:8000"
    variables = environment() | {
        "PATH": f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}",
        "NOTES": str(folder),
    }
    done = subprocess.run(
        ["bash", "-c", script], cwd=work, env=variables, capture_output=True, text=True, errors="replace"
    )
    faults = [f"exit code {done.returncode}: {done.stderr[-2000:]}"] if done.returncode else []
    for line, status in map(str.split, (folder / "statuses").read_text().splitlines()):
        if status[0] not in ("24" if ABOUT_ERRORS.search(page[int(line)][0]) else "2"):
            faults.append(f"line {line}: status {status}")
    if re.search(r'"status": ?"failed"', done.stdout):
        faults.append("a job failed")
    return faults


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if blocks(page.read_text())]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_commands_run(page, service, tmp_path):
    assert run_page(page.read_text(), service, tmp_path) == []


def test_the_readme_has_a_request_to_run():
    assert any("curl" in script for _, script in blocks((ROOT / "README.md").read_text()).values())


def test_a_wrong_request_in_a_page_is_caught(service, tmp_path):
    request = "```sh\nmake serve\ncurl 'localhost:8000/v1/estimates/cell-bound?cels=3'\n```\n"
    page = f"# Asking\n{request}# Errors\n{request}"
    assert run_page(page, service, tmp_path) == ["line 2: status 422"]
