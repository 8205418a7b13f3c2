"""Fixtures for tests of `starsift refine` and `starsift report`."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

ALL_KINDS = [
    *("--tone", "freq=1234.5,drift=0.5", "--beam", "default", "--pulses", "default"),
    *("--triplet", "default", "--repeat", "default"),
]


@pytest.fixture(scope="session")
def searched(starsift, tmp_path_factory):
    """Makes a small workunit with these flags, searches it, and gives its path and the result's."""

    def make(*flags, limit=100000):
        workunit = tmp_path_factory.mktemp("searched") / "sky.wu"
        starsift("synth", "-o", workunit, "--samples", 1 << 16, "--drift-limit", 2, *flags)
        starsift("run", workunit, "-o", workunit.parent, "--max-signals", limit, "--backend", "cpu")
        return workunit, workunit.with_suffix(".sah")

    return make


@pytest.fixture(scope="session")
def all_kinds(searched):
    return searched(*ALL_KINDS)


@pytest.fixture(scope="session")
def crowded(searched):
    """Noise searched with thresholds so low that every kind is reported hundreds of times."""
    lowered = {
        "spike_thresh": 8,
        "autocorr_thresh": 4.5,
        "gauss_null_chi_sq_thresh": 1.3,
        "gauss_peak_power_thresh": 2.2,
        "pulse_thresh": 6.5,
        "triplet_thresh": 4,
    }
    settings = [word for name, value in lowered.items() for word in ("--set", f"{name}={value}")]
    return searched("--bits", 8, "--drift-limit", 20, *settings)


@pytest.fixture(scope="session")
def recording(starsift, tmp_path_factory):
    """Folders of workunits and results. One tone drifts from one subband into the next; one is steady."""
    folder = tmp_path_factory.mktemp("recording")
    rate = 20000
    time = np.arange(10 * rate) / rate
    noise = np.random.default_rng(1).normal(size=(len(time), 2)) @ [1, 1j]
    tones = 0.12 * np.exp(2j * np.pi * (4980 * time + 2 * time**2)) + 0.12 * np.exp(-2j * np.pi * 3210 * time)
    (noise + tones).astype("<c8").tofile(folder / "dish.cf32")
    flags = ["--rate", rate, "--frequency", "100M", "--start", "2026-03-01T22:15:00Z", "--samples", 1 << 15]
    starsift(
        "split", folder / "dish.cf32", *flags, "--preset", "quick", "--max-drift", 6, "-o", folder / "units"
    )
    starsift("run", folder / "units", "-o", folder / "results", "--max-signals", 1000, "--backend", "cpu")
    return folder / "units", folder / "results"


@pytest.fixture(scope="session")
def cadence(starsift, tmp_path_factory):
    """Scans A, B, A, with no pointing. The tone at -1000 Hz is in A alone, and that at +2000 in all.

    Only the first scan's result lists them, as if they were below the threshold in the others. In B another
    tone crosses the line of the first.
    """
    folder = tmp_path_factory.mktemp("cadence")
    rate, random = 8000, np.random.default_rng(2)
    for scan, target in enumerate("ABA"):
        time = 20 * scan + np.arange(16 * rate) / rate
        tones = [(2000, 0.5, 0.03), (-1000, -0.7, 0.03) if target == "A" else (-1140, 4.3, 0.05)]
        samples = random.normal(size=(len(time), 2)) @ [1, 1j]
        for hz, drift, size in tones:
            samples += 1.5 * size * np.exp(2j * np.pi * (hz + drift * time / 2) * time)
        samples.astype("<c8").tofile(folder / f"scan{scan}.cf32")
        flags = ["--rate", rate, "--frequency", "100M", "--start", f"2026-03-01T22:15:{20 * scan:02}Z"]
        flags += ["--target", target, "--preset", "tracks", "--max-drift", 1, "--coherence", 1]
        starsift("split", folder / f"scan{scan}.cf32", *flags, "-o", folder / "workunits")
    starsift("run", folder / "workunits", "-o", folder / "results", "--backend", "cpu")
    for result in (folder / "results").glob("scan[12]*"):
        result.write_text(re.sub("<track>.*</track>", "", result.read_text(), flags=re.DOTALL))
    return folder


@pytest.fixture(scope="session")
def stated(starsift):
    """A result's reported signals, as `inspect` gives them."""

    def read(result):
        rows = json.loads(starsift("inspect", result, "--format", "json").stdout)
        return [row for row in rows if not row["best"]]

    return read


@pytest.fixture
def page_data(starsift):
    """Writes page.html and gives its data, with each detection as a dictionary."""

    def read(*words, status=0):
        starsift("report", *words, "-o", "page.html", status=status)
        text = Path("page.html").read_text(encoding="utf-8")
        data = json.loads(re.search(r'id="data">(.*?)</script>', text, re.DOTALL)[1])
        data["detections"] = [dict(zip(data["detections"][0], row)) for row in data["detections"][1:]]
        return data

    return read
