#!/usr/bin/env python3
"""Times `starsift candidates`: time_candidates.py STARSIFT FOLDER DETECTIONS [EACH] [STRONG]

It fills FOLDER with results of EACH detections (default 30), as a survey of 256 subbands at a time would
leave them: tracks, spikes and triplets, of which the share STRONG (default 0.01) stand clear of the noise.
"""

import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

SUBBANDS, RATE, SECONDS, START_JD = 256, 9765.625, 107.374, 2458849.5
MOST_AFRESH = 100_000  # detections; making them is slow, so the rest are copies on later days
SITE = "<latitude>38.43</latitude><longitude>-79.84</longitude><elevation>807</elevation>"


def signal(number: int, centre: float, start: float, place: tuple[float, float], strong: bool) -> str:
    kind = ("track", "spike", "triplet")[number % 3]
    hz, power = centre + random.uniform(-4800, 4800), random.expovariate(1) + 40 * strong
    fields = {
        "peak_power": power + {"track": 2, "spike": 24, "triplet": 9.1}[kind], "mean_power": 1,
        "time": start + (SECONDS / 2 if kind == "track" else random.uniform(7, 100)) / 86400,
        "ra": place[0], "decl": place[1], "q_pix": 0, "freq": hz, "detection_freq": hz, "barycentric_freq": 0,
        "fft_len": {"track": 24000, "spike": 131072, "triplet": 256}[kind],
        "chirp_rate": random.uniform(-4, 4) * (1 if kind == "track" else 7),
        "rfi_checked": 0, "rfi_found": 0, "reserved": 0,
    }  # fmt: skip
    if kind == "track":
        fields |= {"duration": SECONDS, "width": 0, "significance": power - 2}
    if kind == "triplet":
        fields["period"] = random.uniform(0.1, 3)
    lines = "".join(f"  <{name}>{value:.14g}</{name}>\n" for name, value in fields.items())
    return f"<{kind}>\n{lines}</{kind}>\n"


def fill(starsift: str, folder: Path, count: int, each: int, strong: float) -> None:
    synth = [starsift, "synth", "-o", "-", "--tracks", "--angle-range", "0", "--bits", "1"]
    made = subprocess.run(synth, capture_output=True, check=True).stdout.decode(errors="replace")
    header = made[made.index("<workunit_header>") : made.index("</workunit_header>")]
    header = header.replace("<receiver_cfg>", f"<receiver_cfg>{SITE}")
    folder.mkdir(parents=True)
    made_afresh = min(count, MOST_AFRESH // each + 1)
    for index in range(made_afresh):
        window, subband = divmod(index, SUBBANDS)
        centre, start = 1420e6 + RATE * subband, START_JD + window * SECONDS / 86400
        place = (window // 3 * 0.37 % 24, 18.0)
        text = header
        for tag, value in {
            "name": index,
            "center": centre,
            "base": centre,
            "time_recorded_jd": start,
        }.items():
            text = re.sub(f"<{tag}>[^<]*", f"<{tag}>{value}", text, count=1)
        text = re.sub("<ra>[^<]*", f"<ra>{place[0]}", text)
        body = "".join(signal(i, centre, start, place, random.random() < strong) for i in range(each))
        ending = "<setiathome_version>8.00</setiathome_version>\n</result>\n"
        (folder / f"{index}.sah").write_text(f"<result>\n{text}</workunit_header>\n{body}{ending}")
    for index in range(made_afresh, count):
        day, original = divmod(index, made_afresh)
        text = (folder / f"{original}.sah").read_text()
        (folder / f"{index}.sah").write_text(
            text.replace(f">{START_JD // 1:.0f}.", f">{START_JD // 1 + day:.0f}.")
        )


def main(starsift: str, folder: str, detections: str, each: str = "30", strong: str = "0.01") -> None:
    random.seed(1)
    if not Path(folder).exists():
        fill(starsift, Path(folder), int(float(detections)) // int(each), int(each), float(strong))
    started = time.monotonic()
    with subprocess.Popen(
        [starsift, "candidates", folder, "--format", "csv"], stdout=subprocess.DEVNULL
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{time.monotonic() - started:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss >> 10} MiB")
    sys.exit(status != 0)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5, 6):
        sys.exit(__doc__)
    main(*sys.argv[1:])
