"""Python runs this in every process that has this folder on PYTHONPATH. It swaps the questions for the drills."""

from pathlib import Path

import app.kinds
from app.kinds.registry import TITLES

app.kinds.__path__.insert(0, str(Path(__file__).parent))
kept = {"cell-bound": TITLES["cell-bound"], "drill": "Misbehave", "learning-curve": "Count rows"}
TITLES.clear()
TITLES.update(kept)
