#!/usr/bin/env python3
"""Measures the spike search: the share of drifting tones that it recovers, and its false alarms in noise.

Prints two Markdown tables. docs/sensitivity.md explains the method.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import statistics
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]

SAMPLE_RATE = 9765.625  # of `starsift synth`
# A tone's power over the noise in one bin of the longest FFT.
STRENGTHS = (8, 12, 16, 24, 32, 48, 64, 96, 128)
DRIFTS = ((0, 3), (3, 30), (30, 60), (60, 100))  # Hz/s, either way
FINE_DRIFT_LIMIT = 30  # beyond it, the longest FFT that is tried is a quarter as long
DEPTHS = (1, 2)
THRESHOLDS = (16, 18, 20, 22, 24)
MOST_TONE_POWER = 0.05  # of all the tones in a workunit, over the noise
SPIKES_ONLY = ("--set=autocorr_fftlen=0", "--set=pulse_fft_max=0", "--set=triplet_thresh=1e6")


@dataclass(frozen=True)
class Tone:
    strength: int
    drifts: tuple[int, int]
    drift: float
    hz: float


@dataclass(frozen=True)
class Bench:
    program: str
    folder: Path
    samples: int

    @property
    def longest_fft(self) -> int:
        return min(self.samples // 8, 1 << 17)

    def starsift(self, *words: object, given: bytes | None = None) -> bytes:
        return subprocess.run(
            [self.program, *map(str, words)], input=given, stdout=subprocess.PIPE, check=True
        ).stdout

    def inspect(self, path: Path) -> list[Record]:
        records: list[Record] = json.loads(self.starsift("inspect", path, "--format=json"))
        return records

    def spikes_of(self, name: str) -> list[Record]:
        """One result at a time, since a strong tone gives thousands."""
        signals = self.inspect(self.folder / "results" / f"{name}.sah")
        if any(signal["overflow"] for signal in signals):
            raise SystemExit(f"{name} overflowed, which would falsify the figures")
        return [signal for signal in signals if signal["kind"] == "spike" and not signal["best"]]

    def synth(self, name: str, bits: int, seed: int, *more: str) -> None:
        path = self.folder / "workunits" / f"{name}.wu"
        shape = (f"--samples={self.samples}", f"--bits={bits}", "--angle-range=0", *SPIKES_ONLY)
        self.starsift("synth", "-o", path, f"--name={name}", f"--seed={seed}", *shape, *more)


def draw_tones(trials: int, chance: random.Random) -> list[Tone]:
    tones = [
        Tone(
            strength,
            drifts,
            chance.choice((-1, 1)) * chance.uniform(*drifts),
            chance.uniform(-0.5, 0.5) * SAMPLE_RATE,
        )
        for strength in STRENGTHS
        for drifts in DRIFTS
        for _ in range(trials)
    ]
    chance.shuffle(tones)
    return tones


def has_room(company: list[Tone], tone: Tone, longest_fft: int) -> bool:
    """A spectrum keeps only its strongest spike, so tones in one workunit need drift rates well apart."""
    length = longest_fft if abs(tone.drift) <= FINE_DRIFT_LIMIT else longest_fft // 4
    apart = 3 * (SAMPLE_RATE / length) ** 2
    power = (tone.strength + sum(other.strength for other in company)) / longest_fft
    return power <= MOST_TONE_POWER and all(abs(other.drift - tone.drift) >= apart for other in company)


def make_tone_workunits(bench: Bench, bits: int, trials: int, chance: random.Random) -> dict[str, list[Tone]]:
    companies: list[list[Tone]] = []
    for tone in draw_tones(trials, chance):
        company = next((each for each in companies if has_room(each, tone, bench.longest_fft)), None)
        if company is None:
            companies.append([tone])
        else:
            company.append(tone)

    workunits = {f"tones-{bits}.{number}": company for number, company in enumerate(companies)}
    for name, company in workunits.items():
        # To each tone, the others are a little more noise.
        unit = 1 / (bench.longest_fft - sum(tone.strength for tone in company))
        flags = [f"--tone=freq={t.hz},drift={t.drift},power={t.strength * unit}" for t in company]
        bench.synth(name, bits, chance.getrandbits(31), *flags)
    return workunits


def make_noise_workunits(bench: Bench, count: int, chance: random.Random) -> None:
    low_threshold = f"--set=spike_thresh={THRESHOLDS[0]}"
    for bits in DEPTHS:
        for number in range(count):
            bench.synth(f"noise-{bits}.{number}", bits, chance.getrandbits(31), low_threshold)

    # Each pipeful gives one workunit of each of 7 subbands, at 2 bits.
    pipe = ("-", "--format=ci8", "--rate=56250", "--frequency=1420M", "-o", bench.folder / "workunits")
    lengths = f"--set=analysis_fft_lengths={2 * bench.longest_fft - 8}"
    drift = f"--max-drift={FINE_DRIFT_LIMIT}"
    for number in range(math.ceil(count / 7)):
        noise = chance.randbytes(2 * math.ceil((bench.samples + 4500) * 5.625))
        bench.starsift(
            "split", *pipe, f"--name=split.{number}", lengths, drift, low_threshold, *SPIKES_ONLY, given=noise
        )


def is_of(spike: Record, tone: Tone, header: Record) -> bool:
    """Within a bin and a half of the tone at that moment, and drifting within two bins a spectrum of it."""
    bin_hz = SAMPLE_RATE / spike["fft_len"]
    seconds = (spike["time_jd"] - header["start_jd"]) * 86400
    drift_error = spike["chirp_rate_hz_per_s"] - tone.drift
    hz_error = math.remainder(
        spike["freq_hz"] - header["base_hz"] - tone.hz + drift_error * seconds, SAMPLE_RATE
    )
    return bool(abs(hz_error) <= 1.5 * bin_hz and abs(drift_error) <= 2 * bin_hz**2)


def expected_spikes(header: Record, threshold: int) -> float:
    """In Gaussian noise, one of L bins passes T times their mean with a chance of (1 - T/L)^(L-1)."""
    return float(
        sum(
            pairs * header["samples"] / length * (length - 1) * (1 - threshold / length) ** (length - 1)
            for length, pairs in zip(header["fft_lengths"], header["pairs_by_length"])
            if length > threshold
        )
    )


def print_table(rows: list[list[str]]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print(f"| {' | '.join(row)} |")
    print()


def print_recovery(bench: Bench, tones: dict[int, dict[str, list[Tone]]], headers: dict[str, Record]) -> None:
    rows = [["bits", "drift, Hz/s", *map(str, STRENGTHS)]]
    for bits, workunits in tones.items():
        found: dict[tuple[tuple[int, int], int], list[bool]] = defaultdict(list)
        for name, company in workunits.items():
            spikes = bench.spikes_of(name)
            for tone in company:
                found[tone.drifts, tone.strength].append(any(is_of(s, tone, headers[name]) for s in spikes))
        for drifts in DRIFTS:
            shares = [f"{statistics.mean(found[drifts, strength]):.0%}" for strength in STRENGTHS]
            rows.append([str(bits), f"±{drifts[0]} to {drifts[1]}", *shares])
    print_table(rows)


def print_false_alarms(bench: Bench, headers: dict[str, Record]) -> None:
    rows = [["noise", "workunits", "", *map(str, THRESHOLDS)]]
    for prefix, label in {
        **{f"noise-{bits}.": f"{bits}-bit" for bits in DEPTHS},
        "split.": "through `split`",
    }.items():
        names = [name for name in headers if name.startswith(prefix)]
        spikes = {name: bench.spikes_of(name) for name in names}
        measured, expected = [], []
        for threshold in THRESHOLDS:
            counts = [sum(spike["peak_power"] > threshold for spike in spikes[name]) for name in names]
            measured.append(f"{sum(counts)} ± {statistics.stdev(counts) * math.sqrt(len(counts)):.0f}")
            expected.append(f"{sum(expected_spikes(headers[name], threshold) for name in names):.1f}")
        rows += [[label, str(len(names)), "measured", *measured], ["", "", "theory", *expected]]
    print_table(rows)


def measure(bench: Bench, arguments: argparse.Namespace) -> None:
    chance = random.Random(arguments.seed)
    (bench.folder / "workunits").mkdir()
    tones = {bits: make_tone_workunits(bench, bits, arguments.trials, chance) for bits in DEPTHS}
    make_noise_workunits(bench, max(arguments.noise, 2), chance)
    backend = f"--backend={arguments.backend}"
    bench.starsift(
        "run", bench.folder / "workunits", "-o", bench.folder / "results", backend, "--max-signals=100000"
    )

    headers = {header["workunit"]: header for header in bench.inspect(bench.folder / "workunits")}
    print(f"Share of {arguments.trials} tones recovered, by strength in an FFT of {bench.longest_fft}:\n")
    print_recovery(bench, tones, headers)
    print("Spikes in pure noise, by threshold:\n")
    print_false_alarms(bench, headers)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--starsift", default="starsift", help="the program")
    parser.add_argument("--backend", default="auto", choices=("auto", "cuda", "cpu"), help="where to search")
    parser.add_argument(
        "--samples", type=int, default=1 << 17, help="in a workunit; 1048576 is the full size"
    )
    parser.add_argument("--trials", type=int, default=50, help="tones of each strength, drift and depth")
    parser.add_argument("--noise", type=int, default=56, help="workunits of each kind of pure noise")
    parser.add_argument("--seed", type=int, default=1, help="which tones and which noise")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="starsift-sensitivity-") as folder:
        try:
            measure(Bench(arguments.starsift, Path(folder), arguments.samples), arguments)
        except (OSError, subprocess.CalledProcessError) as trouble:
            raise SystemExit(f"sensitivity.py: {trouble}") from trouble


if __name__ == "__main__":
    main()
