import os
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest.register_assert_rewrite("support")
_status = []


def pytest_sessionfinish(exitstatus):
    _status.append(int(exitstatus))


@pytest.hookimpl(trylast=True)
def pytest_unconfigure():
    """The bpy module can crash or hang while Python exits, so leave at once, with the true status."""
    if _status and "bpy" in sys.modules:
        sys.modules["flatwork"].unregister()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(_status[0])
