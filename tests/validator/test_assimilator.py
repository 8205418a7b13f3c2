import gzip
import random
import re
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from result_edits import KINDS, saved, search_small_workunit, signals, track, with_signals, with_tracks


def query(sql):
    with closing(sqlite3.connect("db")) as connection, connection:
        connection.row_factory = sqlite3.Row
        return connection.execute(sql).fetchall()


def count(table):
    return query(f"SELECT count(*) FROM {table}")[0][0]


def test_every_number_is_stored(assimilator, sky):
    result = with_tracks(sky.result, track())
    assimilator("--database", "db", "job", saved(gzip.compress(result.encode())))
    (workunit,) = query("SELECT * FROM workunits")
    assert (workunit["name"], workunit["header_name"], workunit["overflow"]) == ("job", "sky", 0)
    assert workunit["duration"] * workunit["sample_rate"] == pytest.approx(32768)

    rows, blocks = query("SELECT * FROM signals ORDER BY position"), signals(result)
    assert len(rows) == len(blocks)
    for row, block in zip(rows, blocks):
        assert block.startswith(f"<{'best_' * row['is_best']}{row['kind']}>")
        stated = {name: float(value) for name, value in re.findall(r"<(\w+)>([^<]+)</\1>", block)}
        columns = {name.removeprefix("track_"): row[name] for name in row.keys()[4:] if name != "pot"}
        assert columns == {name: stated.get(name) for name in columns}
        assert not any(stated[name] for name in stated.keys() - columns)
        profile = "".join(re.findall(r"<pot .*?>(.*)</pot>", block, re.DOTALL))
        assert list(row["pot"] or b"") == [int(level) for level in re.findall(r"\d+", profile)]
    assert {row["kind"] for row in rows} == {*KINDS, "track"}


def test_an_overflow_says_how_far_it_got(assimilator, starsift, tmp_path):
    overflow = search_small_workunit(starsift, tmp_path / "loud.wu", max_signals=75)
    assimilator("--database", "db", saved(overflow))
    last_rate = float(re.findall(r"<chirp_rate>([^<]+)", overflow)[-1])
    assert last_rate < 0
    assert tuple(query("SELECT overflow, overflow_drift FROM workunits")[0]) == (1, -last_rate)


def test_what_is_known_of_the_observation_is_stored_and_nothing_else(assimilator, starsift):
    saved(random.Random(1).randbytes(80_000), "dish.cu8")
    told = "--target Vega --ra 18.6 --dec 38.8 --site 38.4,-79.8,807 --notch 100.001M:100.002M"
    for name, flags in (("told", told.split()), ("untold", [])):
        usual = "--rate", "10k", "--frequency", "100M", "--preset", "tracks", "--keep-dc"
        starsift("split", "dish.cu8", *usual, *flags, "-o", name)
        starsift("run", max(Path(name).glob("*.wu")), "-o", f"{name}.sah", "--backend", "cpu")
        assimilator("--database", "db", name, f"{name}.sah")
    columns = "recording, target, pointing_ra, pointing_decl, latitude, longitude, altitude, beam"
    assert [*map(tuple, query(f"SELECT {columns} FROM workunits ORDER BY id"))] == [
        ("dish.cu8", "Vega", 18.6, 38.8, 38.4, -79.8, 807, None),
        ("dish.cu8", *[None] * 7),
    ]
    ((workunit, low, high),) = query("SELECT * FROM notches")
    assert (workunit, low, high) == (1, pytest.approx(100.001e6, abs=50), pytest.approx(100.002e6, abs=50))


def test_the_files_are_kept_and_a_name_never_leads_out_of_their_folder(assimilator, starsift, sky):
    def store(name, result=sky.result, folder=sky.folder, status=0):
        return assimilator(
            "--database", "db", "--workunits", folder, name, saved(result), status=status
        ).stderr

    store("sky")
    assert gzip.decompress(Path("db.kept/sky.sah.gz").read_bytes()).decode() == sky.result
    assert gzip.decompress(Path("db.kept/sky.wu.gz").read_bytes()) == sky.workunit.read_bytes()
    starsift("audit", "db.kept/sky.wu.gz", "db.kept/sky.sah.gz")

    store("sky", re.sub("(?<=<center>)1", "2", sky.result))
    assert "result alone" in store("../outside")
    assert "unmounted" in store("later", folder="unmounted", status=2)
    assert [row[0] for row in query("SELECT kept_as FROM workunits ORDER BY id")] == ["sky", "_2", "_3"]
    assert {path.name for path in Path("db.kept").iterdir()} == {
        *("sky.sah.gz", "sky.wu.gz", "_2.sah.gz", "_2.wu.gz", "_3.sah.gz")
    }


def test_a_result_that_cannot_be_kept_is_not_stored(assimilator, sky):
    saved("in the way", "db.kept")
    assert "db.kept" in assimilator("--database", "db", saved(sky.result), status=2).stderr
    assert (count("workunits"), count("signals")) == (0, 0)


def test_a_database_of_release_1_0_0_migrates_whole(assimilator, source, sky):
    def schema():
        return [tuple(row) for row in query("SELECT name, sql FROM sqlite_master ORDER BY name")]

    assimilator("--database", "db", "--upgrade")
    new_schema = schema()
    saved(gzip.decompress((source / "tests/validator/schema-1.sqlite.gz").read_bytes()), "db")
    before = {table: query(f"SELECT * FROM {table}") for table in ("workunits", "signals", "failures")}
    assert [len(rows) for rows in before.values()] == [2, 369 + 5 + 75, 1]
    columns = ", ".join([*before["workunits"][0].keys(), *before["signals"][0].keys()])
    unqualified = f"SELECT {columns} FROM signals JOIN workunits ON id = workunit_id ORDER BY id, position"
    joined = query(unqualified)

    assimilator("--database", "db", "new", saved(sky.result))
    assert (query("PRAGMA user_version")[0][0], schema()) == (2, new_schema)
    for table, rows in before.items():
        assert [row[: len(rows[0])] for row in query(f"SELECT * FROM {table}")[: len(rows)]] == [
            *map(tuple, rows)
        ]
    assert query(unqualified)[: len(joined)] == joined
    drifts = [row[0] for row in query("SELECT overflow_drift FROM workunits ORDER BY id")]
    assert drifts == [None, pytest.approx(0.94644, abs=1e-5), None]


def test_searches_by_frequency_and_sky_use_an_index(assimilator, sky):
    assimilator("--database", "db", saved(sky.result))
    for condition in ("freq BETWEEN 1 AND 2", "decl BETWEEN 1 AND 2 AND ra BETWEEN 1 AND 2"):
        assert (
            "USING INDEX" in query(f"EXPLAIN QUERY PLAN SELECT * FROM signals WHERE {condition}")[0]["detail"]
        )


def test_repeating_changes_nothing_and_names_stay_text(assimilator, sky):
    name = "x'); DROP TABLE signals; --"
    for _ in range(2):
        assimilator(name, saved(sky.result), env={"STARSIFT_DATABASE": "db"})
        assimilator("--database", "db", "--error", 8, "hopeless", 17, 0)
    assert [row["name"] for row in query("SELECT name FROM workunits")] == [name]
    assert count("signals") == len(signals(sky.result))
    assert [tuple(row) for row in query("SELECT name, error_mask FROM failures")] == [("hopeless", 8)]


def test_many_at_once_from_no_database(build, sky):
    result = saved(sky.result)
    commands = [
        [build / "starsift-assimilator", "--database", "db", f"job{i % 8}", result] for i in range(24)
    ]
    assert [process.wait() for process in list(map(subprocess.Popen, commands))] == [0] * 24
    assert (count("workunits"), count("signals")) == (8, 8 * len(signals(sky.result)))


def test_a_kill_in_the_middle_leaves_nothing_of_that_result(assimilator, build, sky):
    assimilator("--database", "db", "before", saved(sky.result))
    before = count("signals")
    big = saved(with_signals(sky.result, signals(sky.result, "gaussian")[:1] * 15_000), "big.sah")
    process = subprocess.Popen([build / "starsift-assimilator", "--database", "db", "big", big])
    # The log grows before the commit, once the rows no longer fit in SQLite's cache.
    while process.poll() is None and not any(log.stat().st_size for log in Path().glob("db-wal")):
        time.sleep(0.001)
    process.kill()
    process.wait()
    assert (count("workunits"), count("signals")) in ((1, before), (2, before + 15_000))
    assimilator("--database", "db", "big", big)
    assert (count("workunits"), count("signals")) == (2, before + 15_000)
    assert query("PRAGMA integrity_check")[0][0] == "ok"


def test_what_is_not_our_database_is_left_alone(assimilator, sky):
    def refusal():
        before = Path("db").read_bytes()
        message = assimilator("--database", "db", "new", saved(sky.result), status=2).stderr
        assert Path("db").read_bytes() == before
        Path("db").unlink()
        return message

    assimilator("--database", "db", saved(sky.result))
    query("PRAGMA user_version = 3")
    assert "version 3" in refusal()
    query("CREATE TABLE recipes (name)")
    assert "another program's" in refusal()
    saved("some notes\n" * 100, "db")
    assert "not a database" in refusal()


def test_trouble_stores_nothing(assimilator, sky):
    assert "cut.sah" in assimilator("--database", "db", saved(sky.result[:-500], "cut.sah"), status=2).stderr
    assert "--database" in assimilator(saved(sky.result), status=2, env={}).stderr
    assert "nowhere/db" in assimilator("--database", "nowhere/db", "result.sah", status=2).stderr
    assert not Path("db").exists()
