from contextlib import ExitStack

import pytest
from promises.released import opened


@pytest.fixture
def enter(tmp_path):
    """Open a stored project until the test ends. Returns its server."""
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(opened(name, tmp_path))
