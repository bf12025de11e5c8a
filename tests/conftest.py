import os

import pytest

from wordlab.kernels.native import instruction_sets


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps the tests, and the programs that they start, out of the user's cache."""
    os.environ["WORDLAB_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(params=instruction_sets())
def instruction_set(request, monkeypatch):
    """Runs a test once on each build of the kernels that this processor supports."""
    monkeypatch.setenv("WORDLAB_ISA", request.param)
    return request.param
