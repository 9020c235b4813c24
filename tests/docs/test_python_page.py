"""The ```python blocks of a page run in order, against a real service."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(service, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)

    def run(page):
        """The page's text, and what its examples print."""
        text = (ROOT / page).read_text()
        script = "".join(re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
        exec(script.replace("http://localhost:8000", service.url), {"__name__": "__main__"})
        return text, capsys.readouterr().out

    return run


def test_the_examples_run(run, tmp_path):
    text, printed = run("docs/python.md")
    assert re.search(r"# (unknown_field .*)", text)[1] in printed
    assert "<svg" in (tmp_path / "plan.html").read_text()


def test_the_readme_quotes_its_own_example(run, tmp_path):
    """But for the figures, which move a little from one processor to another."""
    text, printed = run("README.md")
    quoted = " ".join(re.findall(r"^> (.*)", text, re.MULTILINE))
    assert re.sub(r"\d[\d,.]*", "#", quoted) == re.sub(r"\d[\d,.]*", "#", printed.strip())
    assert "<svg" in (tmp_path / "digits.svg").read_text()
