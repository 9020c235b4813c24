"""Keys share the API's threads, subprocesses and disk."""

import asyncio
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from app.api.fair_queue import FairQueue
from app.api.spool import Spools
from app.settings import Settings
from app.storage.disk import Disk
from samplewise.errors import QuotaExceeded, Unavailable
from samplewise.questions.registry import question
from tests.support.service import API_KEYS, KEYS, eventually

BOB = {"Authorization": f"Bearer {KEYS['bob']}"}
DIGITS = Path(__file__).parents[2] / "examples" / "digits.csv"


def test_a_key_whose_line_is_full_neither_delays_nor_shuts_out_another():
    async def share():
        queue, released = FairQueue("test", threads=3, most_waiting=10), threading.Event()
        anns = [asyncio.create_task(queue.run("ann", released.wait, 60)) for _ in range(10)]
        await asyncio.sleep(0)
        with pytest.raises(Unavailable, match="`key_waiting` is 10"):
            await queue.run("ann", str, 1)
        assert await queue.run("bob", str, 2) == "2"
        assert not any(call.done() for call in anns)
        released.set()
        assert await asyncio.gather(*anns) == [True] * 10
        assert await queue.run("ann", str, 3) == "3"

    asyncio.run(share())


def test_forty_uploads_at_once_all_succeed_and_so_do_another_key_s_upload_and_chart(keyed_service):
    http, file = keyed_service.http, {"file": ("digits.csv", DIGITS.read_bytes())}
    with ThreadPoolExecutor(40) as threads:
        anns = [threads.submit(http.post, "/v1/datasets", files=file) for _ in range(40)]
        bobs = http.post("/v1/datasets", files=file, headers=BOB)
        chart = http.post(
            "/v1/estimates/curve-forecast/chart.svg", json=question("curve-forecast").example, headers=BOB
        )
    assert [reply.result().json().get("rows") for reply in anns] == [1797] * 40
    assert (bobs.status_code, chart.status_code) == (201, 200)
    (newest,) = http.get("/v1/datasets?limit=1", headers=BOB).json()["datasets"]
    assert newest["id"] == bobs.json()["id"]


def test_an_upload_arrives_in_the_data_directory_and_goes_when_its_sender_does(service):
    incoming = service.data_dir / "incoming"

    def broken_off():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n' + b"1,2\n" * 2**20
        eventually(lambda: any(file.stat().st_size > 2**21 for file in incoming.glob("*/*")), 30)
        raise InterruptedError

    with pytest.raises(InterruptedError):
        headers = {"Content-Type": "multipart/form-data; boundary=b"}
        service.http.post("/v1/datasets", content=broken_off(), headers=headers)
    eventually(lambda: not list(incoming.iterdir()))


def test_one_key_s_arriving_bytes_stop_at_its_quota_and_anyone_s_at_the_disk_s_reserve(tmp_path):
    settings = Settings(data_dir=tmp_path, api_keys=API_KEYS, key_bytes=100, limits={"upload_bytes": 80})
    spools = Spools(settings, Disk(settings))
    with spools.open("ann", 0) as second, spools.open("bob", 0) as bobs:
        with spools.open("ann", 0) as first:
            first.hold(80)
            with pytest.raises(QuotaExceeded, match="key_bytes"):
                second.hold(21)
            bobs.hold(80)
        second.hold(80)
        with pytest.raises(Unavailable, match="disk is full"):
            bobs.hold(shutil.disk_usage(tmp_path).total)
