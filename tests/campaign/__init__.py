"""Long runs on real processes. See `python -m tests.campaign --help`."""
