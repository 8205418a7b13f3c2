import shutil

import pytest
from radio import workunits_in


@pytest.fixture
def split(starsift):
    """split(recording, flags...) returns the workunits, left in units/. Its output is split.printed."""

    def run(*words, **keywords):
        shutil.rmtree("units", ignore_errors=True)
        run.printed = starsift("split", *words, "-o", "units", **keywords).stdout
        return workunits_in("units")

    return run


@pytest.fixture
def refusal(starsift):
    """refusal(recording, flags...) returns the one line of complaint, if nothing was made."""

    def run(*words, **keywords):
        message = run.printed = starsift("split", *words, "-o", "refused", status=2, **keywords).stderr
        assert message.count("\n") == 1
        assert not workunits_in("refused")
        return message

    return run
