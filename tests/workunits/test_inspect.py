import csv
import io
import json
import re
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest


def rows_of(starsift, *words):
    return list(csv.DictReader(io.StringIO(starsift("inspect", *words, "--format", "csv").stdout)))


def objects_of(starsift, *words, **keywords):
    return json.loads(starsift("inspect", *words, "--format", "json", **keywords).stdout)


def test_json_has_every_number_of_every_signal(starsift, clean):
    Path("a.sah").write_bytes(clean["result"])
    stated = re.findall(
        r"(?s)<(best_|)(spike|autocorr|gaussian|pulse|triplet)>(.*?)</\1\2>", Path("a.sah").read_text()
    )
    listed = objects_of(starsift, "a.sah")
    assert [(signal["best"], signal["kind"]) for signal in listed] == [(bool(b), k) for b, k, _ in stated]
    for signal, (_, _, body) in zip(listed, stated):
        numbers = {
            re.sub("_(jd|hours|deg|hz|hz_per_s|s)$", "", name): value for name, value in signal.items()
        }
        for name, value in re.findall(r"<(\w+)>([^<]+)<", body):
            assert numbers.get(name, 0) == float(value)
        assert signal["pot"] == [int(point) for point in re.findall(r"\d+", body.partition('csv">')[2])]
        utc = datetime(2020, 1, 1, tzinfo=timezone.utc) + timedelta(days=signal["time_jd"] - 2458849.5)
        shown = datetime.fromisoformat(signal["time_utc"].replace("Z", "+00:00"))
        assert abs(shown - utc) < timedelta(milliseconds=1)


def test_many_results_make_one_table_in_every_format(starsift, clean):
    Path("out").mkdir()
    for name in "ab":
        Path(f"out/{name}.sah").write_bytes(clean["result"])
    objects, rows = objects_of(starsift, "out"), rows_of(starsift, "out/a.sah", "out/b.sah")
    assert {row["file"] for row in rows} == {"out/a.sah", "out/b.sah"}
    assert [float(row["freq_hz"]) for row in rows] == [signal["freq_hz"] for signal in objects]
    assert list(rows[0]) == list(objects[0])
    lines = starsift("inspect", "out").stdout.splitlines()
    assert len(lines) == 1 + len(rows)
    assert f"{objects[-1]['detection_freq_hz']:.3f}" in lines[-1]
    assert lines[-1].endswith("out/b.sah")


def test_it_goes_on_past_files_that_do_not_belong(starsift, clean):
    Path("a.sah").write_bytes(clean["result"])
    Path("a.wu").write_bytes(clean["workunit"])
    done = starsift("inspect", "absent", "a.sah", "a.wu", "--format", "json", status=2)
    assert json.loads(done.stdout) == objects_of(starsift, "a.sah")
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == ["absent", "a.wu"]


def test_a_name_stays_text(starsift, clean):
    for kind in clean:
        Path("sly").write_bytes(clean[kind].replace(b"synthetic-1", '=1+"é",\x1b[2J<b>\\</b>'.encode()))
        assert objects_of(starsift, "sly")[0]["workunit"] == '=1+"é",?[2J<b>\\</b>'
        assert rows_of(starsift, "sly")[0]["workunit"] == '\'=1+"é",?[2J<b>\\</b>'
        assert '=1+"é",?[2J' in starsift("inspect", "sly").stdout


def test_a_workunits_plan_adds_up(starsift):
    starsift("synth", "-o", "a.wu", "--samples", 65536, "--drift-limit", 20, "--fine-drift-limit", 5)
    [plan] = objects_of(starsift, "a.wu")
    assert plan["duration_s"] == 65536 / 9765.625
    assert plan["fft_lengths"] == [8 << i for i in range(11)]
    assert plan["pairs"] == sum(plan["pairs_by_length"])
    assert plan["operations"] == sum(value for name, value in plan.items() if name.startswith("operations_"))
    assert 4 < plan["fastest_drift_hz_per_s"][-1] <= 5.2
    assert 19 < max(plan["fastest_drift_hz_per_s"]) <= 20.2
    assert rows_of(starsift, "a.wu")[0]["pairs"] == str(plan["pairs"])
    assert re.search(f"(?m)^pairs +{plan['pairs']}$", starsift("inspect", "a.wu").stdout)


@pytest.mark.parametrize("folder", ["quick", "short", "full"])
def test_every_reference_file_is_read(starsift, shared, folder):
    folder = shared / "workunits" / folder
    workunits = sorted(folder.glob("*.wu"))
    assert len(objects_of(starsift, *workunits)) == len(workunits) > 0
    signals = objects_of(starsift, folder)
    for path in folder.glob("*.sah"):
        text = path.read_text()
        listed = [signal for signal in signals if signal["file"] == str(path)]
        assert len(listed) == text.count("<peak_power>") - text.count("<fft_len>0<")
        assert listed[0]["overflow"] == ("</result>" not in text)
