"""However a file was saved, it gives what the clean file gives."""

import gzip
import os
import re
import subprocess
from pathlib import Path

import pytest


def outside_payload(change):
    def apply(data):
        head, tag, payload = data.partition(b"<data ")
        return change(head) + tag + payload

    return apply


def strip_lines(data):
    return re.sub(rb" +\n", b"\n", data)


def crlf(data):
    return data.replace(b"\n", b"\r\n")


def encoded(encoding, mark=""):
    return lambda data: (mark + data.decode()).encode(encoding)


def quote_attributes(data):
    return re.sub(rb'length=(\d+) (encoding=)"(.*?)"', rb"""\2'\3'  length = "\1" """, data)


def comment_numbers(data):
    return re.sub(rb">([-\d.]+)</", rb">\n  <!-- was 7 --> \1\n</", data)


VARIANTS = {
    "crlf": crlf,
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "crlf twice": lambda data: crlf(crlf(data)),
    "utf-8 mark": encoded("utf-8-sig"),
    "utf-16 le": encoded("utf-16-le", "\ufeff"),
    "utf-16 be": encoded("utf-16-be", "\ufeff"),
    "utf-16 unmarked": encoded("utf-16-le"),
    "gzip": gzip.compress,
    "gzip in two parts": lambda data: gzip.compress(data[:999]) + gzip.compress(data[999:]),
    "declaration": lambda data: b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE x>\n' + data,
    "mail around it": lambda data: b"From: <someone@example.org>\n\n" + data + b"\n-- \nregards\n",
    "comments": outside_payload(lambda head: head.replace(b">\n", b"> <!-- <spike> <data> -->\n")),
    "comments in numbers": outside_payload(comment_numbers),
    "stray text": outside_payload(lambda head: head.replace(b"thresh>\n", b"thresh> # 1 < 2 & so on\n")),
    "unclosed stray tag": lambda data: data.replace(b"<pulse_max>", b"<br><pulse_max>"),
    "blank lines": lambda data: data.replace(b"\n", b"\n\n"),
    "indented with tabs": outside_payload(lambda head: re.sub(rb"\n *", b"\n\t\t", head)),
    "header on one line": outside_payload(lambda head: re.sub(rb"\n *", b"", head)),
    "all on one line": lambda data: data.replace(b"\n", b""),
    "quoted attributes": quote_attributes,
    "no length": lambda data: re.sub(rb"length=\d+ ", b"", data),
    "no final newline": lambda data: data.rstrip(b"\n"),
    "trailing spaces stripped": strip_lines,
    "trailing spaces added": lambda data: data.replace(b"\n", b" \t\n"),
    "indented closing tag": lambda data: data.replace(b"</data>", b"    </data>"),
    "stripped, with blank lines": lambda data: strip_lines(data).replace(b"\n", b"\n\n"),
    "all at once": lambda data: gzip.compress(
        crlf(strip_lines(quote_attributes(data))).decode().encode("utf-16")
    ),
}


def search(starsift, path, **keywords):
    starsift("run", path, "-o", "found.sah", "--backend", "cpu", "--threads", 1, text=False, **keywords)
    return Path("found.sah").read_bytes()


def signals(starsift, data):
    return starsift("inspect", "-", "--format", "csv", input=data, text=False).stdout


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_workunit_gives_the_same_result(starsift, clean, variant):
    saved = VARIANTS[variant](clean["workunit"])
    assert saved != clean["workunit"]
    Path("saved.wu").write_bytes(saved)
    assert search(starsift, "saved.wu") == clean["result"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_result_gives_the_same_signals(starsift, clean, variant):
    expected = signals(starsift, clean["result"])
    assert b",gaussian,false," in expected
    assert signals(starsift, VARIANTS[variant](clean["result"])) == expected


def test_standard_input_and_odd_paths(starsift, clean):
    assert search(starsift, "-", input=gzip.compress(clean["workunit"])) == clean["result"]
    path = Path("mes données/écoute n° 1.txt")
    path.parent.mkdir()
    path.write_bytes(clean["workunit"])
    assert search(starsift, path) == clean["result"]


@pytest.fixture
def german(tmp_path):
    """An environment whose decimal mark is a comma."""
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("the sources of the locales are not installed")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    environment = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    assert subprocess.check_output(["locale", "decimal_point"], env=environment) == b",\n"
    return environment


def test_a_locale_with_decimal_commas_changes_nothing(starsift, clean, german):
    assert search(starsift, "-", input=clean["workunit"], env=german) == clean["result"]
    Path("a.wu").write_bytes(clean["workunit"])
    Path("a.sah").write_bytes(clean["result"])
    Path("a.sigmf-data").write_bytes(bytes(200000))
    Path("a.sigmf-meta").write_text(
        '{"global": {"core:datatype": "ci8", "core:sample_rate": 9765.625},'
        ' "captures": [{"core:sample_start": 0, "core:frequency": 1420405751.77}]}'
    )
    for words in (
        "synth -o - --samples 32768 --drift-limit 0.5 --tone freq=12.5",
        "inspect a.sah --format csv",
        "compare a.sah a.sah",
        "report a.wu a.sah -o -",
        "split a.sigmf-meta --dry-run --ppm 1.5",
    ):
        assert starsift(*words.split(), env=german).stdout == starsift(*words.split()).stdout


def test_a_workunit_from_before_autocorrelations(starsift, clean):
    Path("old.wu").write_bytes(re.sub(rb".*<autocorr_.*\n", b"", clean["workunit"]))
    expected = re.sub(rb"(?s)<best_autocorr>.*</best_autocorr>\n", b"", clean["result"])
    assert search(starsift, "old.wu") == re.sub(rb".*<autocorr_.*\n", b"", expected)


def test_without_a_track_the_stated_start_and_end_serve(starsift, clean):
    Path("bare.wu").write_bytes(re.sub(rb"(?s)<coords>.*</coords>", b"", clean["workunit"]))
    assert signals(starsift, search(starsift, "bare.wu")) == signals(starsift, clean["result"])


def test_a_name_means_one_thing_under_one_parent(starsift, clean):
    decoy = b"<recorder_cfg><name>tape</name><sample_rate>2500000</sample_rate></recorder_cfg>"
    Path("decoy.wu").write_bytes(clean["workunit"].replace(b"<group_info>", b"<group_info>" + decoy))
    result = search(starsift, "decoy.wu")
    assert b"<name>tape</name>" in result
    assert signals(starsift, result) == signals(starsift, clean["result"])


FORGERY = b"<spike>\n<peak_power>99</peak_power>\n</spike>\n"


@pytest.mark.parametrize(
    "smuggled",
    [
        FORGERY,
        FORGERY.upper(),
        FORGERY.replace(b"spike", b"best_spike"),
        FORGERY.replace(b"spike", b"spike-1"),
        b"<note>" + FORGERY + b"</note>",
        b"<name>" + FORGERY + b"</name>",
        b"<!--" + FORGERY + b"-->",
        b"<note><![CDATA[" + FORGERY + b"]]></note>",
        b"<note>&lt;spike&gt;&#10;&#60;/spike&#x3e;</note>",
        b'<note about="' + FORGERY + b'">x</note>',
        b'<note encoding="x-csv">&lt;spike>1,2</note>',
        b"<result></result><setiathome_version>1</setiathome_version>",
        b"<note>\x1b[2J\x00\x9b\xff</note>",
    ],
)
def test_header_text_cannot_become_a_signal(starsift, clean, smuggled):
    Path("sly.wu").write_bytes(
        clean["workunit"].replace(b"<workunit_header>", b"<workunit_header>" + smuggled)
    )
    head, _, body = search(starsift, "sly.wu").partition(b"</workunit_header>")
    assert body == clean["result"].partition(b"</workunit_header>")[2]
    assert not re.search(rb"(?i)<(/?(best_)?spike|/result|setiathome_version)\b|[^\n -~]", head)
