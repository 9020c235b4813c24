"""Data sets that several jobs can use."""

import asyncio
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, Field

from app.api.bodies import UploadRoute
from app.api.dependencies import AppResources, Owner, RequestSpool
from app.api.listing import NextCursor, Paging, page_of_datasets
from app.api.parameters import file_form
from app.api.problems import problems
from app.api.routes import DELETION, EXAMPLE_ID, LOCATION, location
from app.jobs.backend import Backend
from app.jobs.datasets import Datasets, StoredDataset, no_such_dataset
from samplewise.questions.base import LABELLED_ROWS
from samplewise.tables.reading import DatasetReading

DatasetForm: Any = file_form("DatasetUpload", LABELLED_ROWS, {})
DatasetId = Annotated[str, Path(description="The `id` in the reply to an upload.", examples=[EXAMPLE_ID])]


class DatasetIdentity(BaseModel):
    id: str = Field(description="A job's `dataset_id`.")
    bytes: int = Field(description="What it counts towards a key's quota.")
    created_at: datetime
    expires_at: datetime | None = Field(
        description="When it is deleted, unless an unfinished job reads it. Null for a study's rows."
    )


class DatasetReply(DatasetReading, DatasetIdentity):
    """A stored table, and how its file was read."""


class ListedDataset(DatasetIdentity):
    filename: str | None = Field(description="The name of the file that it was read from, if there was one.")
    rows: int | None = Field(description="Null if its files have been lost.")


class DatasetPage(BaseModel):
    datasets: list[ListedDataset] = Field(description="The newest first.")
    next_cursor: NextCursor


async def create_dataset(
    request: Request, response: Response, form: DatasetForm, spool: RequestSpool, resources: AppResources
) -> DatasetReply:
    """Store a table for jobs to use, and see how it was read."""
    record = await resources.submissions.add_dataset(spool, form.file)
    response.headers.update(location(request, f"/v1/datasets/{record.id}"))
    return await asyncio.to_thread(_reply, resources.backend.datasets, record)


async def list_datasets(paging: Annotated[Paging, Query()], owner: Owner, resources: AppResources) -> DatasetPage:
    """Your data sets, the newest first, with those that came with a job."""
    return await resources.listings.run(owner, _page, resources.backend, owner, paging)


def get_dataset(dataset_id: DatasetId, owner: Owner, resources: AppResources) -> DatasetReply:
    """How the file was read. The rows themselves are never sent back."""
    datasets = resources.backend.datasets
    return _reply(datasets, datasets.get(dataset_id, owner))


def delete_dataset(dataset_id: DatasetId, owner: Owner, resources: AppResources) -> Response:
    """Remove it from the disk. Refused while an unfinished job reads it."""
    resources.backend.datasets.delete(dataset_id, owner)
    return Response(status_code=204)


def add_routes(router: APIRouter) -> None:
    every, one = "/v1/datasets", "/v1/datasets/{dataset_id}"
    add = partial(router.add_api_route, tags=["Data sets"], response_description="The data set.")
    add(
        every,
        create_dataset,
        methods=["POST"],
        route_class_override=UploadRoute,
        status_code=201,
        responses={201: {"headers": LOCATION}} | problems(413, 415, 422, 429, 503),
    )
    add(every, list_datasets, response_description="A page.", responses=problems(422, 503))
    add(one, get_dataset, responses=problems(404, 422, 503))
    add(one, delete_dataset, responses=problems(404, 409, 422, 503), **DELETION)


def _page(backend: Backend, owner: str, paging: Paging) -> DatasetPage:
    def listed(record: StoredDataset) -> ListedDataset:
        reading = backend.datasets.describe(record.id)
        filename, rows = (reading.filename, reading.rows) if reading else (None, None)
        return ListedDataset(filename=filename, rows=rows, **_identity(backend.datasets, record))

    records, cursor = page_of_datasets(backend, owner, paging)
    return DatasetPage(datasets=[listed(record) for record in records], next_cursor=cursor)


def _reply(datasets: Datasets, record: StoredDataset) -> DatasetReply:
    if not (reading := datasets.describe(record.id)):
        raise no_such_dataset()
    return DatasetReply(**dict(reading), **_identity(datasets, record))


def _identity(datasets: Datasets, record: StoredDataset) -> dict[str, Any]:
    identity = record.model_dump(include=set(DatasetIdentity.model_fields))
    return identity | ({"expires_at": None} if datasets.is_in_study(record.id) else {})
