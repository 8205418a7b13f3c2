"""Holds a result against the stock program's, far more strictly than a server does.

It shares no code with `starsift compare`. The signals must be the same ones in the same order, and each
number must be within a hundredth of the validator's tolerance.
"""

import gzip
import re

import pytest

SIGNAL = re.compile(r"<((?:best_)?(?:spike|autocorr|gaussian|pulse|triplet))>(.*?)</\1>", re.DOTALL)
ABSOLUTE = {"time": 0.01 / 86400, "freq": 1e-4, "detection_freq": 1e-4, "chirp_rate": 1e-4}
ABSOLUTE |= {"ra": 6.6e-6, "decl": 1e-4, "fft_len": 0, "len_prof": 0, "pot": 1}
RELATIVE = [
    "peak_power",
    "mean_power",
    "period",
    "delay",
    "sigma",
    "chisqr",
    "null_chisqr",
    "max_power",
    "snr",
    "thresh",
]


def signals_in(result):
    """Each is its kind and its numbers. The result is bytes, perhaps gzip."""
    text = (gzip.decompress(result) if result.startswith(b"\x1f\x8b") else result).decode("latin-1")
    signals = []
    for kind, body in SIGNAL.findall(text):
        numbers = {name: float(value) for name, value in re.findall(r"<(\w+)>([^<]+)</\1>", body)}
        profile = "".join(re.findall(r"<pot [^>]*>([^<]*)", body))
        signals.append((kind, {**numbers, "pot": [*map(int, re.findall(r"\d+", profile))]}))
    return signals


def assert_agrees(result, stock_signals):
    ours = signals_in(result)
    assert stock_signals
    assert [kind for kind, _ in ours] == [kind for kind, _ in stock_signals]
    for position, ((kind, numbers), (_, stock)) in enumerate(zip(ours, stock_signals), 1):
        for name in stock.keys() & {*ABSOLUTE, *RELATIVE}:
            tolerance = {"abs": ABSOLUTE[name]} if name in ABSOLUTE else {"rel": 1e-4}
            assert numbers[name] == pytest.approx(stock[name], **tolerance), f"{name} of {kind} {position}"
