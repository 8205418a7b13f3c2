"""Fixtures for tests of `starsift run`."""

import json
from pathlib import Path

import pytest

CUDA_WAYS = {"default": ["--backend", "cuda"], "portable": ["--backend", "cuda", "--portable"]}


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    """The flags that choose each back end in turn."""
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return ["--backend", request.param]


@pytest.fixture(params=CUDA_WAYS)
def cuda(request, gpu):
    """The flags that choose each of the CUDA screen's paths in turn."""
    return CUDA_WAYS[request.param]


@pytest.fixture
def synth(starsift):
    """Makes a workunit that is small and quick to search, unless the flags say otherwise."""

    def make(name, *flags):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        starsift("synth", "-o", path, "--samples", 1 << 15, "--drift-limit", 2, *flags)
        return path

    return make


@pytest.fixture
def search(starsift):
    """Searches one workunit and gives the bytes of its result."""
    return lambda workunit, *flags: starsift("run", workunit, "-o", "-", *flags, text=False).stdout


@pytest.fixture
def signals_of(starsift):
    """The rows of a result, given as bytes."""
    return lambda result: json.loads(
        starsift("inspect", "-", "--format", "json", input=result, text=False).stdout
    )
