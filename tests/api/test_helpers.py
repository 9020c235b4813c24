import sys
import time

import pytest

from app.api.helpers import Helpers
from app.errors import LimitExceeded, SamplewiseError
from app.settings import Settings


@pytest.mark.skipif(sys.platform != "linux", reason="memory is capped on Linux only")
def test_a_call_is_capped_in_memory_and_time_and_its_error_quotes_nothing(tmp_path):
    helpers = Helpers(Settings(data_dir=tmp_path, read_seconds=1, memory_bytes=2**32))
    try:
        with pytest.raises(LimitExceeded, match="more memory"):
            helpers.call(bytes, 2**32)
        with pytest.raises(SamplewiseError) as failure:
            helpers.call(float, "private cell value")
        assert (failure.value.code, "private" in failure.value.detail) == ("internal_error", False)
        with pytest.raises(LimitExceeded, match="read_seconds"):
            helpers.call(time.sleep, 600)
    finally:
        helpers.stop()
