"""A BOINC project's folder whose tools and database are stand-ins, and packages to add to it."""

import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

from folders import BUILD, SOURCE

STAND_INS = Path(__file__).parent / "stand_ins"
URL = "http://127.0.0.1/sky/download"
CONFIG = f"""<boinc>
    <config>
        <download_dir>{{folder}}/download</download_dir>
        <download_url>{URL}</download_url>
        <uldl_dir_fanout>1024</uldl_dir_fanout>
        <db_name>{{folder}}/boinc.sqlite</db_name>
        <one_result_per_user_per_wu>0</one_result_per_user_per_wu>
    </config>
    <daemons>
        <!-- The admin's note, with </daemons> in it. -->
        <daemon><cmd>script_validator --app other</cmd></daemon>
    </daemons>
</boinc>
"""
TABLES = """
CREATE TABLE app (id, name, min_version);
INSERT INTO app VALUES (1, 'starsift', 0);
CREATE TABLE user (id, name);
CREATE TABLE workunit (id INTEGER PRIMARY KEY, appid DEFAULT 1, name TEXT COLLATE NOCASE UNIQUE,
                       canonical_resultid, file_delete_state DEFAULT 0, options);
CREATE TABLE result (id, workunitid, name, userid, hostid, validate_state);
"""
LINUX, ARM, WINDOWS = "x86_64-pc-linux-gnu", "aarch64-unknown-linux-gnu", "windows_x86_64"


def query(path, sql, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql, values).fetchall()


class Project:
    def __init__(self, folder):
        self.folder = folder
        for inner in ("bin", "download"):
            (folder / inner).mkdir(parents=True)
        (folder / "config.xml").write_text(CONFIG.format(folder=folder))
        (folder / "config.xml").chmod(0o640)
        (folder / "project.xml").write_text("<boinc>\n</boinc>\n")
        for tool in ("update_versions", "script_validator", "script_assimilator"):
            self.set_tool(tool, "")
        self.set_tool("xadd", "grep starsift project.xml")
        shutil.copy(STAND_INS / "create_work", folder / "bin")
        with closing(sqlite3.connect(folder / "boinc.sqlite")) as connection:
            connection.executescript(TABLES)

    def __truediv__(self, name):
        return self.folder / name

    def set_tool(self, name, script):
        (self / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self / "bin" / name).chmod(0o755)

    def run(self, *command, status=0):
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, "PYTHONPATH": STAND_INS, "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stderr
        return done

    def add(self, *packages, status=0):
        script = SOURCE / "boinc/project/add_to_project.py"
        return self.run(script, "--programs", BUILD, self.folder, *packages, status=status)

    def boinc(self, sql, *values):
        return query(self / "boinc.sqlite", sql, *values)

    def stored(self, sql):
        return query(self / "starsift.sqlite", sql)

    def contents(self, inner="."):
        return {path: path.read_bytes() for path in (self / inner).rglob("*") if path.is_file()}


def package(kind="cpu", platform=LINUX, version="1.1.0", files=None, glibc=34, **cuda):
    """The first of the `files` is the program."""
    if not files and platform == WINDOWS:
        files = {"main.exe": kind.encode()}
    elif not files:
        program = f"{kind} {platform} {version}\0libboinc.so.7\0GLIBC_2.{glibc}\0GLIBC_2.4\0"
        files = {"main": program.encode(), "libboinc.so.7": platform.encode()}
    program, *libraries = files
    manifest = {"version": version, "api_version": "7.20.5", "platform": platform, "backends": ["cpu", kind]}
    manifest |= {"program": program, "libraries": libraries, "cuda": {"version": "12.4", **cuda}}
    files = {
        f"package/{name}": data
        for name, data in {**files, "manifest.json": json.dumps(manifest).encode()}.items()
    }
    path = Path(f"{version}-{kind}-{platform}.{'zip' if platform == WINDOWS else 'tar.gz'}").resolve()
    if platform == WINDOWS:
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return path
    with tarfile.open(path, "w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return path
