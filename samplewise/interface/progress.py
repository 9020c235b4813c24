"""A bar with the share done and the time left, in a terminal or a notebook."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from samplewise.running import ShowProgress

if TYPE_CHECKING:
    from rich.progress import Progress, Task

QUIET_SECONDS = 0.5
"""Work that ends sooner shows nothing."""
REDRAW_SECONDS = 0.25


@contextmanager
def progress_bar(wanted: bool | ShowProgress = True) -> Iterator[ShowProgress]:
    """Pulses until the first share is shown, and leaves nothing behind. Silent in a pipe or a log."""
    if callable(wanted):
        yield wanted
        return
    in_notebook = _in_notebook()
    if not wanted or not (in_notebook or (sys.stderr and sys.stderr.isatty())):
        yield lambda _: None
        return
    bar, ended = _bar(), threading.Event()
    task = bar.add_task("", total=None)

    def draw() -> None:
        if not ended.wait(QUIET_SECONDS):
            (_draw_in_notebook if in_notebook else _draw_in_terminal)(bar, ended)

    drawing = threading.Thread(target=draw, daemon=True)
    drawing.start()
    try:
        yield lambda share: bar.update(task, total=1, completed=share)
    finally:
        ended.set()
        drawing.join()


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("Working"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("left")
    console = Console(stderr=True, force_jupyter=False)
    return Progress(*columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False)


def _draw_in_terminal(bar: "Progress", ended: threading.Event) -> None:
    with bar:
        ended.wait()


def _draw_in_notebook(bar: "Progress", ended: threading.Event) -> None:
    """rich's own drawing would need ipywidgets."""
    from IPython.display import display

    shown: Any = display(_as_output(bar.tasks[0]), raw=True, display_id=True)
    while not ended.wait(REDRAW_SECONDS):
        shown.update(_as_output(bar.tasks[0]), raw=True)
    shown.update({"text/html": "", "text/plain": ""}, raw=True)


def _as_output(task: "Task") -> dict[str, str]:
    value, text = (f' value="{task.completed:.3f}"', f"{task.completed:.0%}") if task.total else ("", "")
    if task.time_remaining:
        text += f", {timedelta(seconds=task.time_remaining)} left"
    return {"text/html": f"Working <progress{value}></progress> {text}", "text/plain": f"Working {text}"}
