"""What the kit's scripts share: a project's settings, its files and its two databases."""

from __future__ import annotations

import os
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

INSTALLED_IN = Path(__file__).absolute().parents[1]
VALID = 1  # BOINC's validate_state
FILES_DELETED = 2  # and its file_delete_state
PATIENCE_SECONDS = 60
FINDERS = f"""
    SELECT result.id, result.name, result.id = canonical_resultid, userid, user.name, hostid, workunit.name
    FROM workunit JOIN app ON app.id = workunit.appid JOIN result ON workunitid = workunit.id
    LEFT JOIN user ON user.id = userid WHERE app.name = 'starsift' AND validate_state = {VALID}"""


class TroubleError(Exception):
    """Ends a script, or its work on one file, with one line."""


def run_script(main: Callable[[], int]) -> None:
    try:
        sys.exit(main())
    except (TroubleError, OSError, sqlite3.Error) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def output_of(*command: str | Path, given: str = "") -> str:
    done = subprocess.run(command, input=given, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise TroubleError(" ".join(done.stderr.split()) or f"{command[0]} failed")
    return done.stdout


def read_xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise TroubleError(f"{path}: {error}") from None


def save(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Daemons may be reading or running the file meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.new")
    try:
        temporary.touch(0o600)
        temporary.write_bytes(data)
        temporary.chmod(path.stat().st_mode if path.exists() else mode)
        if path.exists() and path.stat().st_gid != temporary.stat().st_gid:
            os.chown(temporary, -1, path.stat().st_gid)  # the web server reads config.xml by its group
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


class Project:
    """By default, the one in whose bin/ this file lies."""

    def __init__(self, folder: Path = INSTALLED_IN) -> None:
        self.folder = folder
        self.bin = folder / "bin"
        self.config_xml = read_xml(folder / "config.xml")
        self.downloads = folder / self.config("download_dir", "download")

    def config(self, name: str, default: str = "") -> str:
        return self.config_xml.findtext(f"config/{name}", default).strip()

    def setting(self, name: str) -> str:
        """starsift.conf is a shell script. What it does not set is empty."""
        return output_of("sh", "-c", f'{name}=; . "$0" && printf %s "${name}"', self.folder / "starsift.conf")

    @cached_property
    def database_path(self) -> Path:
        path = Path(self.setting("database"))
        if not path.is_absolute():
            raise TroubleError("starsift.conf must give `database` a path that begins with a slash")
        return path

    @cached_property
    def database(self) -> sqlite3.Connection:
        """Ours, made or migrated if need be."""
        output_of(self.bin / "starsift-assimilator", "--database", self.database_path, "--upgrade")
        return sqlite3.connect(self.database_path, PATIENCE_SECONDS)

    def ask_boinc(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """The rows of an answer from BOINC's own database."""
        try:
            import MySQLdb  # here, so that its absence gets one line
        except ImportError:
            raise TroubleError(f"{sys.executable} needs MySQLdb: apt install python3-mysqldb") from None
        host, _, port = self.config("db_host").partition(":")
        try:
            connection = MySQLdb.connect(
                host=host or "localhost",
                port=int(port or 0),
                user=self.config("db_user"),
                password=self.config("db_passwd"),
                database=self.config("db_name"),
                autocommit=True,
            )
            cursor = connection.cursor()
            cursor.execute(sql, values)
            rows = list(cursor.fetchall())
            connection.close()
        except MySQLdb.Error as error:
            raise TroubleError(f"BOINC's database: {error}") from None
        return rows

    def record_finders(self, workunit_id: int | None = None) -> None:
        """Copies who sent the valid results, of one of BOINC's workunits or all, before db_purge forgets."""
        if workunit_id is None:
            rows = self.ask_boinc(FINDERS)
        else:
            rows = self.ask_boinc(f"{FINDERS} AND workunit.id = %s", [workunit_id])
        insert = (
            "INSERT OR IGNORE INTO finders "
            "SELECT id, ?, ?, ?, ?, ?, ? FROM workunits WHERE name = ? ORDER BY id DESC LIMIT 1"
        )
        for start in range(0, len(rows), 1000):  # the assimilator waits during each transaction
            with self.database:
                self.database.executemany(insert, rows[start : start + 1000])
