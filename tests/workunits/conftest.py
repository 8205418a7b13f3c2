"""One small workunit and its result, as clean files."""

import pytest


@pytest.fixture(scope="session")
def clean(starsift, tmp_path_factory):
    """The bytes of each, under "workunit" and "result"."""
    folder = tmp_path_factory.mktemp("clean")
    signals = ["--tone", "default", "--beam", "default", "--triplet", "default"]
    starsift("synth", "-o", folder / "a.wu", "--samples", 32768, "--drift-limit", 0, *signals)
    starsift("run", folder / "a.wu", "-o", folder / "a.sah", "--backend", "cpu", "--threads", 1)
    return {"workunit": (folder / "a.wu").read_bytes(), "result": (folder / "a.sah").read_bytes()}
