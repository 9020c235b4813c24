"""A study's record."""

from typing import ClassVar

from app.jobs.datasets import studies_on
from app.jobs.job import study_sizes_of
from app.jobs.store.base import Indexes, Record
from samplewise.studies.study import StudyState


def studies_of(owner: str) -> str:
    return f"studies-of:{owner}"


class StoredStudy(StudyState, Record):
    """An index entry keeps its data set from expiring, so one write frees the old rows and keeps the new."""

    prefix: ClassVar[str] = "study"

    owner: str
    created_at: float
    dataset_id: str | None = None
    """All rows so far."""
    bytes: int = 0
    """Of its fields. Its rows and its rounds' jobs count on their own."""

    def indexes(self) -> Indexes:
        indexes = {studies_of(self.owner): -self.created_at, study_sizes_of(self.owner): self.bytes}
        return indexes | ({studies_on(self.dataset_id): self.created_at} if self.dataset_id else {})
