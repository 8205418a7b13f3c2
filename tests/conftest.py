"""Fixtures for the end-to-end tests."""

import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from folders import BUILD, SHARED, SOURCE

pytest_plugins = ["tally", "unit_programs"]

# A shell's background job ignores SIGINT, and so would every program that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

CHROMIUM_FLAGS = [
    "--headless=new",
    "--no-sandbox",  # which root and containers cannot have
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture(scope="session")
def source():
    """The top of the source tree."""
    return SOURCE


@pytest.fixture(scope="session")
def build():
    """The folder of the built programs."""
    if not (BUILD / "starsift").exists():
        pytest.fail(f"{BUILD}/starsift is not built: run ./quickstart, or set STARSIFT_BUILD")
    return BUILD


@pytest.fixture(scope="session")
def starsift(build):
    """starsift("run", path, status=0, ...) runs the command and checks its exit status, unless that is None.

    Other keywords go to subprocess.run. The output is captured, as text unless text=False.
    """

    def run(*words, status=0, **keywords):
        keywords = {"text": True, "timeout": 600, **keywords}
        done = subprocess.run(
            [build / "starsift", *map(str, words)], capture_output=True, check=False, **keywords
        )
        assert status is None or done.returncode == status, f"exit status {done.returncode}: {done.stderr}"
        return done

    return run


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    """Every test starts in its own empty folder, which is also its tmp_path."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference workunits and recordings beside the checkout."""
    if not (SHARED / "workunits").is_dir():
        pytest.skip("there is no ../shared")
    return SHARED


@pytest.fixture(scope="session")
def gpu(starsift):
    """Skips the test unless the CUDA screen is built and there is a card for it."""
    if "cuda" not in starsift("--version").stdout:
        pytest.skip("built without CUDA")
    if not Path("/dev/nvidiactl").exists():
        pytest.skip("there is no NVIDIA GPU")


@pytest.fixture(scope="session")
def chromium():
    """A headless Chromium, driven by Selenium, that can reach no network."""
    webdriver = pytest.importorskip("selenium.webdriver", reason="python3-selenium is not installed")
    if not shutil.which("chromedriver"):
        pytest.skip("chromium-driver is not installed")
    options = webdriver.ChromeOptions()
    for flag in CHROMIUM_FLAGS:
        options.add_argument(flag)
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver
