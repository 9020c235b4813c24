"""Save a small data directory from this release: `python -m tests.saved.make`. Never replace a published release's."""

import json
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from app.jobs.planning import job_questions
from app.jobs.store.sqlite import SqliteStore
from samplewise import __version__
from samplewise.questions.base import LABELLED_ROWS
from tests.support.service import Service

THREE_CENTURIES = 1e10


def save(folder):
    with Service(folder, retention_seconds=THREE_CENTURIES).start() as service:
        service.ready()
        dataset = service.http.post("/v1/datasets", files={"file": ("pilot.csv", LABELLED_ROWS.example)}).json()
        ended = [service.finish(service.submit(name, **kind.example)) for name, kind in job_questions().items()]
        ended.append(service.finish(service.submit("learning-curve", dataset_id=dataset["id"], target_error=0.1)))
        path = service.http.post("/v1/studies", json={"target_error": 0.1}).headers["Location"]
        service.finish(service.upload(f"{path}/batches", LABELLED_ROWS.example))
        study = service.http.get(path).json()
        service.stop()
    with Service(folder, workers=0, retention_seconds=THREE_CENTURIES).start() as service:
        queued = service.ready().submit("learning-curve", **ended[-1]["parameters"])
        service.stop()
    store = SqliteStore(folder / "data")
    store.scrub()  # Old leases name the machine too.
    store.close()
    replies = {"dataset": dataset, "succeeded": ended, "queued": queued, "studies": [study]}
    (folder / "data" / "replies.json").write_text(json.dumps(replies))


def anonymous(member):
    is_left_out = member.isfifo() or member.name == "data/broker"  # Messages name the machine, and are sent again.
    return None if is_left_out else member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        save(Path(scratch))
        with tarfile.open(Path(__file__).with_name(f"{__version__}.tar.xz"), "w:xz") as archive:
            archive.add(Path(scratch, "data"), "data", filter=anonymous)
