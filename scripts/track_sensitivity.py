#!/usr/bin/env python3
"""Measures the track search: the share of faint tones that it finds, and its false tracks in noise.

Each case is a recording of 300 s at 48 kHz that goes through `starsift split` and `run`. Prints Markdown
tables, which docs/sensitivity.md explains. Needs NumPy.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RATE, SECONDS, CENTRE = 48000, 300, 1420e6
START = "2026-03-01T00:00:00+00:00"
TONES_A_LEVEL, PEER_TONES_A_LEVEL = 16, 6
SURE_ODDS = 0.01  # in a whole recording


@dataclass(frozen=True)
class Case:
    name: str
    levels: range  # dB-Hz
    drifts: tuple[float, float] = (0, 4)  # Hz/s, either way
    wander_hz: float = 0  # from end to end, and back within two minutes
    coherences: tuple[float, ...] = (2.5,)
    peer_levels: range = range(0)

    @property
    def max_drift(self) -> float:
        return 32 if self.drifts[1] > 4 else self.drifts[1]


CASES = {
    "steady": Case(
        "steady, to ±4 Hz/s", range(-8, -1), coherences=(1.2, 2.5, 5), peer_levels=range(-4, 12, 2)
    ),
    "slow": Case("steady, to ±0.1 Hz/s", range(-8, -1), (0, 0.1), peer_levels=range(-5, 3)),
    "fast": Case("steady, ±29 to 31 Hz/s", range(-8, -1), (29, 31)),
    "wander": Case("wanders 1 Hz a minute", range(-5, 2), wander_hz=1, coherences=(0.6, 1.2, 2.5)),
    "stagger": Case("wanders 5 Hz a minute", range(-1, 6), wander_hz=5, coherences=(0.6, 1.2, 2.5)),
}


@dataclass(frozen=True)
class Tone:
    level: int
    hz: float  # in the middle of the time
    drift: float
    phase: float


@dataclass(frozen=True)
class Hit:
    hz: float  # in the middle of the time
    drift: float
    strength: float


def draw_tones(case: Case, levels: range, each: int, rng: np.random.Generator) -> list[Tone]:
    """They are evenly spaced at the start."""
    shuffled = rng.permutation(np.repeat(levels, each))
    drifts = rng.choice([-1, 1], len(shuffled)) * rng.uniform(*case.drifts, len(shuffled))
    reach = 0.46 * RATE - case.drifts[1] * SECONDS
    starts = np.linspace(-reach, reach, len(shuffled)) + rng.uniform(-20, 20, len(shuffled))
    return [
        Tone(int(level), hz + drift * SECONDS / 2, drift, rng.random())
        for level, hz, drift in zip(shuffled, starts, drifts)
    ]


def phasors(turns: NDArray[np.float64]) -> NDArray[np.complex64]:
    return np.exp(2j * np.pi * (turns % 1)).astype(np.complex64)


def record(tones: list[Tone], wander_hz: float, rng: np.random.Generator, path: Path) -> None:
    """A second's samples are a square, so that a tone is the product of a row, a column and its chirp."""
    rows, columns = np.arange(200) / 200, np.arange(RATE // 200) / RATE
    time = np.arange(SECONDS + 1) - SECONDS / 2
    noise = rng.standard_normal((SECONDS, 200, 2 * RATE // 200), dtype=np.float32) * np.float32(0.5**0.5)
    samples = noise.view(np.complex64)
    for tone in tones:
        wander = wander_hz * 30 / np.pi * np.sin(2 * np.pi * (time / 120 + tone.phase))
        turns = (tone.hz + tone.drift * time / 2) * time + wander
        hz = np.diff(turns) - tone.drift / 2
        chirp = phasors(tone.drift / 2 * (rows[:, None] + columns) ** 2) * np.float32(
            (10 ** (tone.level / 10) / RATE) ** 0.5
        )
        down, across = phasors(turns[:-1, None] + hz[:, None] * rows), phasors(hz[:, None] * columns)
        for second in range(SECONDS):
            samples[second] += chirp * down[second, :, None] * across[second]
    np.rint(20 * noise).astype(np.int8).tofile(path)


def cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def search(program: str, recording: Path, max_drift: float, coherence: float) -> list[Hit]:
    """A hit's strength is minus the log of its odds in the whole recording."""
    with tempfile.TemporaryDirectory(dir=recording.parent) as folder:
        flags = [
            f"--rate={RATE}",
            f"--frequency={CENTRE}",
            f"--start={START}",
            "--keep-dc",
            "--preset=tracks",
        ]
        flags += [f"--max-drift={max_drift}", f"--coherence={coherence}", "--set=track_odds=3"]
        for words in (["split", str(recording), *flags], ["run", folder, "--backend=cpu"]):
            subprocess.run([program, *words, "-o", folder], check=True, capture_output=True)
        results = [str(path) for path in Path(folder).glob("*.sah")]
        listing = subprocess.run(
            [program, "inspect", *results, "--format=json"], check=True, capture_output=True
        )
    hits = []
    for track in json.loads(listing.stdout):
        when = datetime.fromisoformat(track["time_utc"].replace("Z", "+00:00")) - datetime.fromisoformat(
            START
        )
        drift = track["chirp_rate_hz_per_s"]
        hz = track["detection_freq_hz"] - CENTRE + drift * (SECONDS / 2 - when.total_seconds())
        hits.append(Hit(hz, drift, track["significance"] - math.log(len(results))))
    return hits


def write_filterbank(recording: Path, averaged: int, path: Path) -> None:
    """SIGPROC's format, with bins of 2.9 Hz that descend, as Breakthrough Listen's do."""
    bins, spectra = 16384, RATE * SECONDS // 16384 // averaged
    samples = (
        np.fromfile(recording, np.int8)[: 2 * spectra * averaged * bins].astype(np.float32).view(np.complex64)
    )
    powers = abs(np.fft.fftshift(np.fft.fft(samples.reshape(spectra, averaged, bins)), axes=2)) ** 2
    step = RATE / bins
    numbers = {"fch1": (CENTRE + RATE / 2 - step) / 1e6, "foff": -step / 1e6, "tsamp": averaged / step}
    numbers |= {"tstart": 61100, "src_raj": 0, "src_dej": 0}
    wholes = {"telescope_id": 6, "machine_id": 0, "data_type": 1, "nchans": bins, "nbits": 32, "nifs": 1}

    def word(text: str) -> bytes:
        return struct.pack("<i", len(text)) + text.encode()

    header = word("HEADER_START") + word("source_name") + word("tones")
    header += b"".join(word(name) + struct.pack("<d", value) for name, value in numbers.items())
    header += b"".join(word(name) + struct.pack("<i", value) for name, value in wholes.items())
    path.write_bytes(header + word("HEADER_END") + powers.sum(axis=1)[:, ::-1].astype("<f4").tobytes())


def search_with_peer(program: str, recording: Path, max_drift: float, averaged: int) -> list[Hit]:
    with tempfile.TemporaryDirectory(dir=recording.parent) as folder:
        write_filterbank(recording, averaged, Path(folder, "tones.fil"))
        flags = ["--max_drift", str(max_drift), "--min_drift", "0", "--snr", "5", "--n_coarse_chan", "1"]
        subprocess.run(
            [program, "tones.fil", *flags, "--blank_dc", "n"], cwd=folder, check=True, capture_output=True
        )
        lines = Path(folder, "tones.dat").read_text().splitlines()
    rows = [[float(cell) for cell in line.split()] for line in lines if not line.startswith("#")]
    return [Hit(row[3] * 1e6 - CENTRE + row[1] * SECONDS / 2, row[1], row[2]) for row in rows]


def outcomes(tones: list[Tone], hits: list[Hit], leeway_hz: float) -> list[tuple[int, bool]]:
    def is_of(hit: Hit, tone: Tone) -> bool:
        return abs(hit.hz - tone.hz) < leeway_hz and abs(hit.drift - tone.drift) < leeway_hz / 40

    return [(tone.level, any(is_of(hit, tone) for hit in hits)) for tone in tones]


def print_row(case: Case, search_name: str, found: list[tuple[int, bool]], seconds: float) -> None:
    levels = sorted({level for level, _ in found})
    shares = [float(np.mean([hit for level, hit in found if level == each])) for each in levels]
    half = f"{levels[-1] + (levels[1] - levels[0]) * (0.5 - sum(shares)):+.1f}"  # by the area under the curve
    if shares[0] > 0.5 or shares[-1] < 0.5:
        half = f"under {levels[0]:+d}" if shares[0] > 0.5 else f"over {levels[-1]:+d}"
    curve = ", ".join(f"{level:+d}: {share:.0%}" for level, share in zip(levels, shares))
    print(f"| {case.name} | {search_name} | {curve} | {half} | {seconds:.1f} |", flush=True)


def sure(hits: list[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.strength > -math.log(SURE_ODDS)]


def measure_case(case: Case, arguments: argparse.Namespace, rng: np.random.Generator, folder: Path) -> None:
    tones = draw_tones(case, case.levels, TONES_A_LEVEL, rng)
    record(tones, case.wander_hz, rng, folder / "tones.ci8")
    for coherence in case.coherences:
        before = cpu_seconds()
        hits = search(arguments.starsift, folder / "tones.ci8", case.max_drift, coherence)
        found = outcomes(tones, sure(hits), 2 + 8 * case.wander_hz)
        print_row(case, f"`--coherence {coherence}`", found, cpu_seconds() - before)


def measure_peer(case: Case, arguments: argparse.Namespace, rng: np.random.Generator, folder: Path) -> None:
    """turboSETI keeps only the best hit within some 3 kHz at ±4 Hz/s, so such tones are few and alike."""
    noise, recordings = folder / "noise.ci8", {}
    record([], 0, rng, noise)
    together = 2 if case.max_drift > 1 else len(case.peer_levels)
    for first in range(0, len(case.peer_levels), together):
        path, levels = folder / f"{first}.ci8", case.peer_levels[first : first + together]
        recordings[path] = draw_tones(case, levels, PEER_TONES_A_LEVEL, rng)
        record(recordings[path], 0, rng, path)
    for name, averaged in (
        ("starsift", 0),
        ("turboSETI, 2.9 Hz by 18 s", 54),
        ("turboSETI, 2.9 Hz by 0.34 s", 1),
    ):
        false = search_with_peer(arguments.turboseti, noise, case.max_drift, averaged) if averaged else []
        bar = max((hit.strength for hit in false), default=0)
        found, before = [], cpu_seconds()
        for path, tones in recordings.items():
            if averaged:
                hits = search_with_peer(arguments.turboseti, path, case.max_drift, averaged)
                found += outcomes(
                    tones, [hit for hit in hits if hit.strength > bar], 12 + case.max_drift * averaged / 3
                )
            else:
                found += outcomes(tones, sure(search(arguments.starsift, path, case.max_drift, 2.5)), 2)
        print_row(case, name, found, (cpu_seconds() - before) / len(recordings))


def measure_noise(arguments: argparse.Namespace, rng: np.random.Generator, folder: Path) -> None:
    hits = []
    for _ in range(arguments.noise):
        record([], 0, rng, folder / "noise.ci8")
        hits += search(arguments.starsift, folder / "noise.ci8", 4, 2.5)
    print(f"\n| odds in one recording | expected in {arguments.noise} | found |\n|---|---|---|")
    for odds in (3, 1, 0.3, 0.1, 0.01):
        found = sum(hit.strength > -math.log(odds) for hit in hits)
        print(f"| {odds} | {odds * arguments.noise:.3g} | {found} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--starsift", default="starsift", help="the program")
    parser.add_argument("--turboseti", help="the program turboSETI, to compare the two instead")
    parser.add_argument("--cases", nargs="*", default=list(CASES), choices=CASES, help="which tones")
    parser.add_argument("--noise", type=int, default=20, help="recordings of pure noise")
    parser.add_argument("--seed", type=int, default=1, help="which tones and which noise")
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    print("| tones | search | found, by dB-Hz | half found | CPU s |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="starsift-sensitivity-") as folder:
        try:
            for name in arguments.cases:
                measure = measure_peer if arguments.turboseti else measure_case
                if CASES[name].peer_levels or not arguments.turboseti:
                    measure(CASES[name], arguments, rng, Path(folder))
            if arguments.noise:
                measure_noise(arguments, rng, Path(folder))
        except subprocess.CalledProcessError as trouble:
            raise SystemExit(f"track_sensitivity.py: {trouble}\n{trouble.stderr.decode()}") from trouble


if __name__ == "__main__":
    main()
