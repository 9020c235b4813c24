import ssl

import pytest
from kombu.exceptions import ContentDisallowed

from app.jobs.broker import QUEUE, WAKE_UP, Broker
from app.jobs.pipe import Pipe
from app.settings import Settings


def test_a_full_pipe_drops_whole_messages_and_never_blocks(tmp_path):
    pipe = Pipe(tmp_path / "pipe")
    for number in range(1000):
        pipe.write(b"%d" % number)
    received = list(iter(lambda: pipe.read(0), None))
    assert 0 < len(received) < 1000
    assert received == [b"%d" % number for number in range(len(received))]


def test_a_wake_up_is_json_and_a_pickle_is_never_opened(tmp_path, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")  # Another program's.
    broker = Broker(Settings(data_dir=tmp_path))
    with broker.celery.connection() as connection:
        messages = []
        consumer = broker.celery.amqp.TaskConsumer(connection, on_message=messages.append)
        broker.wake(1)
        connection.Producer().publish([], routing_key=QUEUE, serializer="pickle")
        with consumer:
            while len(messages) < 2:
                connection.drain_events(timeout=10)
    assert (messages[0].headers["task"], messages[0].decode()[0]) == (WAKE_UP, [])
    with pytest.raises(ContentDisallowed):
        messages[1].decode()


def test_the_broker_checks_redis_s_certificate():
    connection = Broker(Settings(redis_url="rediss://127.0.0.1:1")).celery.connection()
    assert connection.ssl["ssl_cert_reqs"] == ssl.CERT_REQUIRED
