"""Where records are kept: SQLite in the data directory, or Redis."""

from app.jobs.store.base import Record, Store
from app.settings import Settings

__all__ = ["Record", "Store", "open_store"]


def open_store(settings: Settings) -> Store:
    if settings.redis_url:
        from app.jobs.store.redis import RedisStore

        return RedisStore(settings.redis_url.get_secret_value())
    from app.jobs.store.sqlite import SqliteStore

    return SqliteStore(settings.data_dir)
