"""Workunits that `synth` makes, against what the stock SETI@home 8.00 program found in them.

workunits.tsv has each one's flags, and the SHA-256 of the file that the stock program was given. NAME.csv
has its figures, with its own digits: a row for each signal and best, in the result's order. That program
was svn 4035 as packaged by Raspbian, built for x86-64 with GCC 12 and FFTW. It works in single precision,
so its powers and fits are good to a part in 10,000.
"""

import csv
import hashlib
import re
from pathlib import Path

import pytest
from agreement import assert_agrees

HERE = Path(__file__).parent


def rows_of(name, **dialect):
    return list(csv.DictReader((HERE / name).read_text().splitlines(), **dialect))


def stock_signals(name):
    rows = rows_of(f"{name}.csv")
    return [(row.pop("kind"), {field: float(text) for field, text in row.items() if text}) for row in rows]


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
@pytest.mark.parametrize(
    "recipe", rows_of("workunits.tsv", delimiter="\t"), ids=lambda recipe: recipe["name"]
)
def test_the_stock_programs_signals_are_found(request, starsift, recipe, backend):
    if backend == "cuda":
        request.getfixturevalue("gpu")
    workunit = Path(f"{recipe['name']}.wu")
    starsift("synth", "-o", workunit, *recipe["flags"].split())
    without_checksum = re.sub(rb" *<samples_crc32>\d+</samples_crc32>\n", b"", workunit.read_bytes(), count=1)
    assert hashlib.sha256(without_checksum).hexdigest() == recipe["sha256"], (
        "synth now makes another workunit"
    )
    result = starsift("run", workunit, "-o", "-", "--backend", backend, text=False).stdout
    assert_agrees(result, stock_signals(recipe["name"]))
