"""Writes GUPPI RAW, VDIF and DADA files."""

import struct
from pathlib import Path

import numpy as np

RATE = 9375  # one subband for each channel
MJD, SECOND = 61100, 80100  # 2026-03-01T22:15:00Z
TIMES = 4096  # in a GUPPI block


def voltages(channels=2, pols=2, count=11 * TIMES):
    """Small odd numbers, which every depth can hold, by channel, time, polarisation and part."""
    return np.random.default_rng(3).choice([-3, -1, 1, 3], (channels, count, pols, 2), p=[0.1, 0.4, 0.4, 0.1])


def pack(codes, bits, highest_first):
    shifts = np.arange(0, 8, bits)[:: -1 if highest_first else 1]
    return ((codes.reshape(-1, len(shifts)) & (2**bits - 1)) << shifts).sum(axis=1).astype("u1").tobytes()


def guppi_blocks(values, overlap=0, padding=512, **changes):
    channels, count, pols, _ = values.shape
    cards = {
        "BACKEND": "GUPPI",
        "TELESCOP": "GBT",
        "SRC_NAME": "HIP 1",
        "RA_STR": "17:45:40.0",
        "DEC_STR": "-00:30:00",
        "BMAJ": 0.15,
        "OBSFREQ": 1420,
        "OBSBW": channels * RATE / 1e6,
        "OBSNCHAN": channels,
        "NPOL": pols**2,
        "NBITS": 8,
        "TBIN": f"{1 / RATE:.9e}",
        "OVERLAP": overlap,
        "DIRECTIO": "1" if padding else None,
        "PKTSIZE": 128,
        "STT_IMJD": MJD,
        "STT_SMJD": SECOND,
        **changes,
    }
    bits = cards["NBITS"]
    for first in range(0, count - TIMES + 1, TIMES - overlap):
        block = values[:, first : first + TIMES]
        if cards.get("PKTFMT") == "SIMPLE":
            block = block.transpose(1, 0, 2, 3)
        data = (
            block.astype("<i2").tobytes()
            if bits == 16
            else pack((3 - block) // 2 if bits == 2 else block, bits, True)
        )
        own = {"BLOCSIZE": len(data), "PKTIDX": first * len(data) // TIMES // 128, **cards}
        lines = [
            f"{k:8}= {repr(v) if isinstance(v, str) else v:>20}" for k, v in own.items() if v is not None
        ]
        header = "".join(line.ljust(80) for line in [*lines, "END"]).encode()
        yield header + bytes(-len(header) % 512 + padding - 512 if padding else 0) + data


def write(name, parts):
    Path(name).write_bytes(b"".join(parts))
    return name


def vdif_frames(values, bits=8, samples=625, threads=(0, 1), rate_field=None):
    """Each polarisation is a thread. The epoch is 2000, so five leap seconds have passed."""
    channels, count, _, parts = values.shape
    start = (MJD - 51544) * 86400 + SECOND + 5
    for index in range(count // samples):
        for pol in np.random.default_rng(index).permutation(len(threads)):
            frame = values[:, index * samples : (index + 1) * samples, pol].transpose(1, 0, 2)
            data = pack({8: frame + 128, 4: frame + 8, 2: (frame + 3) // 2}[bits], bits, False)
            second, number = divmod(index, RATE // samples)
            words = (
                start + second,
                number,
                (channels.bit_length() - 1) << 24 | (len(data) + 32) // 8,
                (parts - 1) << 31 | (bits - 1) << 26 | threads[pol] << 16,
                1 << 24 | rate_field if rate_field else 0,
            )
            yield struct.pack("<5I12x", *words) + data


def dada_part(values, first=0, count=None, **changes):
    _, _, pols, parts = values.shape
    data = values[0, first:][:count].astype("i1").tobytes()
    fields = {
        "HDR_SIZE": 4096,
        "SOURCE": "B1937+21",
        "RA": "19:39:38.56",
        "DEC": "+21:34:59.1",
        "TELESCOPE": "Parkes",
        "FREQ": 1420,
        "BW": RATE * parts / 2e6,
        "TSAMP": f"{1e6 / RATE:.5f}",
        "NBIT": 8,
        "NDIM": parts,
        "NPOL": pols,
        "UTC_START": "2026-03-01-22:15:00",
        "OBS_OFFSET": first * pols * parts,
        "FILE_SIZE": len(data),
        **changes,
    }
    text = "".join(f"{key:12} {value}  # a comment\n" for key, value in fields.items() if value is not None)
    return text.encode().ljust(4096, b"\0") + data
