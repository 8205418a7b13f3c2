"""Results that are written by hand, so that a test can put any signal anywhere without a search."""

import csv
import re
from html import escape
from pathlib import Path

import pytest

START_JD = 2460631.5 + 2 / 24  # 2024-11-17, 02:00 UTC
BASE_HZ, SUBBAND_HZ, RATE, SAMPLES = 1420e6, 8000, 10000, 1 << 20
SECONDS = SAMPLES / RATE

USUAL = {"peak_power": 30, "mean_power": 1, "chirp_rate": 0, "fft_len": 1 << 17}
OF_KIND = {
    "track": {"peak_power": 4, "fft_len": 24000, "duration": SECONDS, "width": 0, "significance": 50},
    "pulse": {"peak_power": 3, "fft_len": 32, "snr": 40, "thresh": 10, "len_prof": 32},
    "triplet": {"fft_len": 32},
    "autocorr": {"peak_power": 60},
}


def elements(fields, prefix=""):
    return "".join(f"<{prefix}{name}>{value}</{prefix}{name}>" for name, value in fields.items())


class Writer:
    """Times are seconds from START_JD, and frequencies Hz from BASE_HZ. Subband 0 begins there."""

    def __init__(self, header):
        self.template = header

    def cut_from(self, name, subband, start, options):
        low = BASE_HZ + subband * SUBBAND_HZ
        fields = {
            "recording": f"{name}.raw", "datatype": "ci8", "sample_rate": 48000, "capture_start": 0,
            "capture_hz": BASE_HZ, "first_sample": 0, "sample_count": 1, "tuned_hz": BASE_HZ,
            "scale": 1, "subband": subband, "low_hz": low, "high_hz": low + SUBBAND_HZ,
            "target": escape(options.get("target", "")), "polarisation": options.get("polarisation", ""),
            "pointing": "J2000" if "place" in options else "unknown", "beam_degrees": options.get("beam", 0),
        }  # fmt: skip
        if "site" in options:
            fields["site"] = elements(dict(zip(["latitude", "longitude", "metres"], options["site"])), "cut_")
        if "notch" in options:
            fields["notch"] = elements(dict(zip(["low_hz", "high_hz"], options["notch"])), "cut_edge_")
        if "subbands" in options:
            whole = {"start_julian_date": START_JD + start / 86400, "seconds": SECONDS, "low_hz": BASE_HZ}
            whole |= {"high_hz": BASE_HZ + options["subbands"] * SUBBAND_HZ, "windows": 1}
            fields["scan"] = elements(whole | {"workunits": options["subbands"]}, "cut_whole_")
        if options.get("undated"):
            fields["date"] = "unknown"
        return f"<cut_from>{elements(fields, 'cut_')}</cut_from>"

    def header(self, name, subband, start, options):
        centre, jd = BASE_HZ + (subband + 0.5) * SUBBAND_HZ, START_JD + start / 86400
        ra, dec = options.get("place", (0, 0))
        points = [elements({"time": jd + at / 86400, "ra": ra, "dec": dec}) for at in (0, SECONDS)]
        values = {"name": f"{name}.{subband}", "center": centre, "base": centre, "sample_rate": RATE}
        values |= {
            "time_recorded_jd": jd,
            "coords": "".join(f"<coordinate_t>{p}</coordinate_t>" for p in points),
        }
        text = self.template
        for tag, value in values.items():
            text = re.sub(f"<{tag}>.*?</{tag}>", f"<{tag}>{value}</{tag}>", text, count=1, flags=re.DOTALL)
        tracks = elements(
            {"coherence": 2.5, "drift_limit": 4, "odds": 1, "most": 256, "samples": 0}, "track_"
        )
        return f"{text}<track_cfg>{tracks}</track_cfg>{self.cut_from(name, subband, start, options)}"

    def __call__(self, name, signals=(), subband=0, start=0, **options):
        """A signal has `hz`, and perhaps a `kind` (else a track), `at` (else the middle) and fields."""
        ra, dec = options.get("place", (0, 0))
        body = ""
        for signal in map(dict, signals):
            kind, hz = signal.pop("kind", "track"), BASE_HZ + signal.pop("hz")
            where = {"time": START_JD + signal.pop("at", start + SECONDS / 2) / 86400, "ra": ra, "decl": dec}
            fields = USUAL | OF_KIND.get(kind, {}) | where | {"freq": hz, "detection_freq": hz} | signal
            body += f"<{kind}>{elements(fields)}</{kind}>\n"
        if not options.get("overflow"):
            body += options.get("more", "") + "<setiathome_version>8.00</setiathome_version>"
        path = Path("results", f"{name}.{subband}.sah")
        path.parent.mkdir(exist_ok=True)
        header = self.header(name, subband, start, options)
        path.write_text(f"<result>{header}</workunit_header>\n{body}</result>\n", encoding="utf-8")
        return path


@pytest.fixture(scope="session")
def write(starsift):
    made = starsift("synth", "-o", "-", "--angle-range", 0, "--drift-limit", 1, "--bits", 1, text=False)
    return Writer(re.search(b"(<workunit_header>.*)</workunit_header>", made.stdout, re.DOTALL)[1].decode())


@pytest.fixture
def rows(starsift):
    """The rows of `starsift candidates`, with `hz` from BASE_HZ added."""

    def read(*words, status=0):
        done = starsift("candidates", *(words or ["results"]), "--format", "csv", status=status)
        table = csv.DictReader(done.stdout.splitlines())
        return [row | {"hz": float(row["detection_freq_hz"]) - BASE_HZ} for row in table]

    return read
