"""The fields of a job that works on a data set."""

from typing import Self

from pydantic import Field, model_validator

from app.kinds.base import Parameters
from app.tables.options import ColumnOptions


class DataParameters(ColumnOptions, Parameters):
    """Inline rows become a stored data set when the job is submitted, so workers only ever see `dataset_id`."""

    dataset_id: str | None = Field(None, description="A data set from `POST /v1/datasets`.")
    X: list[list[float]] | None = Field(None, description="Inline rows of features, instead of `dataset_id`.")
    y: list[int | str | bool | float] | None = Field(None, description="The label of each inline row.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        inline = self.X is not None
        if inline != (self.y is not None) or inline == (self.dataset_id is not None):
            raise ValueError("Give either `dataset_id`, or both `X` and `y`.")
        return self
