import gzip
import re
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from result_edits import KINDS, saved, signals, with_signals


def query(sql):
    with closing(sqlite3.connect("db")) as connection, connection:
        connection.row_factory = sqlite3.Row
        return connection.execute(sql).fetchall()


def count(table):
    return query(f"SELECT count(*) FROM {table}")[0][0]


def test_every_number_is_stored(assimilator, sky):
    assimilator("--database", "db", "job", saved(gzip.compress(sky.result.encode())))
    (workunit,) = query("SELECT * FROM workunits")
    assert (workunit["name"], workunit["header_name"], workunit["overflow"]) == ("job", "sky", 0)
    assert workunit["duration"] * workunit["sample_rate"] == pytest.approx(32768)

    rows, blocks = query("SELECT * FROM signals ORDER BY position"), signals(sky.result)
    assert len(rows) == len(blocks)
    for row, block in zip(rows, blocks):
        assert block.startswith(f"<{'best_' * row['is_best']}{row['kind']}>")
        stated = {name: float(value) for name, value in re.findall(r"<(\w+)>([^<]+)</\1>", block)}
        columns = row.keys()[4:-1]
        assert [row[name] for name in columns] == [stated.get(name) for name in columns]
        assert not any(stated[name] for name in stated.keys() - columns)
        profile = "".join(re.findall(r"<pot .*?>(.*)</pot>", block, re.DOTALL))
        assert list(row["pot"] or b"") == [int(level) for level in re.findall(r"\d+", profile)]
    assert {row["kind"] for row in rows} == set(KINDS)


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
    big = saved(with_signals(sky.result, signals(sky.result, "gaussian")[:1] * 40_000), "big.sah")
    process = subprocess.Popen([build / "starsift-assimilator", "--database", "db", "big", big])
    # The log grows before the commit, once the rows no longer fit in SQLite's cache.
    while process.poll() is None and not any(log.stat().st_size for log in Path().glob("db-wal")):
        time.sleep(0.001)
    process.kill()
    process.wait()
    assert (count("workunits"), count("signals")) in ((1, before), (2, before + 40_000))
    assimilator("--database", "db", "big", big)
    assert (count("workunits"), count("signals")) == (2, before + 40_000)
    assert query("PRAGMA integrity_check")[0][0] == "ok"


def test_what_is_not_our_database_is_left_alone(assimilator, sky):
    def refusal():
        before = Path("db").read_bytes()
        message = assimilator("--database", "db", "new", saved(sky.result), status=2).stderr
        assert Path("db").read_bytes() == before
        Path("db").unlink()
        return message

    assimilator("--database", "db", saved(sky.result))
    query("PRAGMA user_version = 2")
    assert "version 2" in refusal()
    query("CREATE TABLE recipes (name)")
    assert "another program's" in refusal()
    saved("some notes\n" * 100, "db")
    assert "not a database" in refusal()


def test_trouble_stores_nothing(assimilator, sky):
    assert "cut.sah" in assimilator("--database", "db", saved(sky.result[:-500], "cut.sah"), status=2).stderr
    assert "--database" in assimilator(saved(sky.result), status=2, env={}).stderr
    assert "nowhere/db" in assimilator("--database", "nowhere/db", "result.sah", status=2).stderr
    assert not Path("db").exists()
