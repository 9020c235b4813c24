"""The decisions about a file that a caller can override."""

from pydantic import BaseModel, ConfigDict, Field


class FileOptions(BaseModel):
    """How bytes become a table. Whatever is left out is worked out from the file."""

    model_config = ConfigDict(extra="forbid")

    separator: str | None = Field(None, description="The character between cells.")


class ColumnOptions(BaseModel):
    """How a table becomes a labelled sample."""

    model_config = ConfigDict(extra="forbid")

    label: str | None = Field(None, description="The label column, by name or position.")
    group: str | None = Field(None, description="The column that ties rows to a patient, lot or session.")
