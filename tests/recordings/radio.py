"""Makes recordings, and reads workunits back without the project's own reader."""

import json
import re
import struct
from pathlib import Path

import numpy as np

RATE = 48000  # gives subbands 8000 Hz apart, with edges at +-4000 Hz
TUNING = 1420e6
RAW = ("--rate", RATE, "--frequency", TUNING)
START = "2026-03-01T22:15:00Z"
START_JD = 2461101.5 - 105 / 1440


def noise(seconds, rate=RATE, seed=1):
    """Of power 1."""
    return np.random.default_rng(seed).normal(size=2 * int(seconds * rate)).view(complex) / 2**0.5


def tone(like, hz, power, drift=0.0, rate=RATE):
    t = np.arange(len(like)) / rate
    return power**0.5 * np.exp(2j * np.pi * (hz + drift * t / 2) * t)


def small_integers(seconds=4.5):
    """I and Q in turn, as numbers that every format holds exactly."""
    return np.round(20 * noise(seconds).view(float))


def write_raw(samples, name="sky.cf32"):
    samples.astype(np.complex64).tofile(name)
    return name


def metadata(datatype="cf32_le", captures=None, **more):
    first = {"sample_start": 0, "frequency": TUNING, "datetime": START}

    def core(fields):
        return {f"core:{key}": value for key, value in fields.items() if value is not None}

    return {
        "global": core({"datatype": datatype, "sample_rate": RATE, "version": "1.2.0", **more}),
        "captures": [core({**first, **c} if i == 0 else c) for i, c in enumerate(captures or [{}])],
        "annotations": [],
    }


def write_sigmf(data, datatype="cf32_le", captures=None, **more):
    Path(more.get("dataset", "sky.sigmf-data")).write_bytes(data)
    Path("sky.sigmf-meta").write_text(json.dumps(metadata(datatype, captures, **more), indent=2))
    return "sky.sigmf-meta"


def chunk(name, body, size=None):
    return name + struct.pack("<I", len(body) if size is None else size) + body + bytes(len(body) % 2)


def fmt(bits=16, tag=1, tracks=2, extra=b""):
    block = tracks * bits // 8
    return chunk(b"fmt ", struct.pack("<HHIIHH", tag, tracks, RATE, RATE * block, block, bits) + extra)


def write_wav(*chunks, name="sky_1420MHz.wav", kind=b"RIFF"):
    Path(name).write_bytes(chunk(kind, b"WAVE" + b"".join(chunks), size=0))
    return name


class Workunit:
    def __init__(self, path):
        self.path = path
        self.text = path.read_text()
        self.payload = re.search(r"<data length.*?>(.*)</data>", self.text, re.DOTALL)[1]
        self.rate, self.count = self["sample_rate"], int(self["nsamples"])
        self.low, self.high = self["cut_low_hz"], self["cut_high_hz"]
        self.start = (self["time_recorded_jd"] - START_JD) * 86400

    def __getitem__(self, tag):
        return float(re.search(f"<{tag}>(.*?)</{tag}>", self.text)[1])

    def samples(self):
        sixes = np.frombuffer(self.payload.replace("\n", "").encode(), np.uint8).reshape(-1, 4) - 32
        triples = (sixes.astype("<u4") @ (64 ** np.arange(4))).astype("<u4").view(np.uint8).reshape(-1, 4)
        bits = int(self["wu_bits_per_sample"]) // 2
        words = triples[:, :3].ravel()[: self.count * bits // 4].view(">u2")
        codes = (words[:, None] >> np.arange(0, 16, bits)).ravel() & (2**bits - 1)
        if bits == 8:
            return codes.astype(np.int8).astype(float).view(complex)
        levels = {1: [-1, 1], 2: [-3.335875, -1, 1, 3.335875], 4: np.arange(16) - 7.5}[bits]
        parts = np.array(levels)[codes]
        return parts[1::2] + 1j * parts[::2]

    def spectrum(self, drift=0.0, tapered=False):
        """The frequencies at the start of all bins but 0, and their powers in units of the noise."""
        samples, t = self.samples(), np.arange(self.count) / self.rate
        if drift:
            samples *= np.exp(1j * np.pi * drift * t**2)  # a workunit's samples are conjugated
        if tapered:
            real = int(self["track_samples"]) or self.count
            samples = samples[:real] * np.blackman(real) ** 2
        power = abs(np.fft.ifft(samples, self.count)) ** 2
        lowest = self["base"] - self.rate / (2 * self["ifft_len"])
        hz = lowest + (self["base"] + self.rate * np.arange(self.count) / self.count - lowest) % self.rate
        return hz[1:], power[1:] / np.median(power) * np.log(2)

    def strongest(self, drift=0.0):
        hz, power = self.spectrum(drift)
        return hz[power.argmax()], power.max()


def workunits_in(folder):
    return [Workunit(path) for path in sorted(Path(folder).glob("*.wu"))]


def payloads(workunits):
    return [w.payload for w in workunits]


def lines_in(workunits, threshold=25):
    """The strongest frequency of each workunit that has one above the noise, from the tuning."""
    return [hz - TUNING for hz, power in (w.strongest() for w in workunits) if power > threshold]
