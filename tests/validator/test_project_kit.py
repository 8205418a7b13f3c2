"""The kit's scripts, in a project whose BOINC tools only write down how they were called."""

import gzip
import io
import json
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
from result_edits import forged, saved

CONFIG = """<boinc>
    <config><download_dir>{download}</download_dir></config>
    <daemons>
        <!-- The admin's note, with </daemons> in it. -->
        <daemon><cmd>script_validator --app other</cmd></daemon>
    </daemons>
</boinc>
"""
TOOLS = {
    "xadd": "grep starsift project.xml",
    "update_versions": "",
    "script_validator": "",
    "script_assimilator": "",
    "stage_file_native": 'cp "$3" download/',
    "create_work": 'if grep -qs -- "$*" jobs; then echo Duplicate entry >&2; exit 1; fi; echo "$*" >>jobs',
}
APP_INFO = """<app_info><app_version>
<version_num>{version}</version_num><api_version>7.20.5</api_version>{coproc}
<file_ref><file_name>main{version}</file_name><main_program/></file_ref>
<file_ref><file_name>libboinc.so.7</file_name></file_ref>
</app_version></app_info>"""
X86_PROGRAM = bytes(18) + b"\x3e\0\0GLIBC_2.34\0GLIBC_2.4\0"


def package(name="cpu.tar.gz", version=100, coproc="", library=b"old"):
    info = APP_INFO.format(version=version, coproc=coproc).encode()
    with tarfile.open(name, "w:gz") as archive:
        for file, data in {
            "app_info.xml": info,
            f"main{version}": X86_PROGRAM,
            "libboinc.so.7": library,
        }.items():
            member = tarfile.TarInfo(f"package/{file}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return name


def run(*command, status=0, **keywords):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **keywords)
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    for inner in ("bin", "download"):
        (folder / inner).mkdir(parents=True)
    (folder / "config.xml").write_text(CONFIG.format(download=folder / "download"))
    (folder / "config.xml").chmod(0o640)
    (folder / "project.xml").write_text("<boinc>\n</boinc>\n")
    for tool, script in TOOLS.items():
        (folder / "bin" / tool).write_text(f"#!/bin/sh\n{script}\n")
        (folder / "bin" / tool).chmod(0o755)
    return folder


@pytest.fixture
def add(source, build, project):
    script = source / "boinc/project/add_to_project.py"
    return lambda *packages, status=0: run(script, "--programs", build, project, *packages, status=status)


def texts(path, route):
    return [element.text for element in ElementTree.parse(path).iterfind(route)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_adding_keeps_what_is_there_and_can_be_repeated(add, project):
    packages = package(), package("cuda.tar.gz", coproc="<coproc/>")
    add(*packages)
    assert "The admin's note" in (project / "config.xml").read_text()
    assert (project / "config.xml").stat().st_mode & 0o777 == 0o640
    assert [command.split()[2] for command in texts(project / "config.xml", ".//cmd")] == [
        "other",
        "starsift",
        "starsift",
    ]
    assert texts(project / "plan_class_spec.xml", "*/name") == ["starsift_cpu", "starsift_cuda"]
    assert texts(project / "plan_class_spec.xml", "*/min_libc_version") == ["234", "234"]
    for plan_class in ("starsift_cpu", "starsift_cuda"):
        folder = project / f"apps/starsift/1.00/x86_64-pc-linux-gnu__{plan_class}"
        named = texts(folder / "version.xml", "file/physical_name")
        assert {*named, "version.xml"} == {path.name for path in folder.iterdir()}

    (project / "starsift.conf").write_text("# edited\n")
    before = contents(project)
    add(*packages)
    assert contents(project) == before


def test_a_changed_library_gets_a_new_name(add, project):
    (project / "download/libboinc.so.7").write_bytes(b"old")
    add(package(version=101, library=b"new"))
    (version,) = project.glob("apps/starsift/1.01/*/version.xml")
    (renamed,) = texts(version, "file[logical_name='libboinc.so.7'][copy_file]/physical_name")
    assert renamed != "libboinc.so.7"
    assert (version.parent / renamed).read_bytes() == b"new"


def test_a_refusal_changes_nothing(add, project):
    before = contents(project)
    assert "notes.txt" in add(package(), saved("not an archive", "notes.txt"), status=2).stderr
    (project / "apps/other/1.0/x86_64-pc-linux-gnu__mt").mkdir(parents=True)
    assert "built-in plan class" in add(package(), status=2).stderr
    assert contents(project) == before


def test_the_daemons_scripts_audit_store_and_blame_no_volunteer_for_the_server(add, project, sky):
    add(package())
    shutil.copy(sky.workunit, project / "download/job.wu")
    validate, good = project / "bin/starsift-validate", saved(sky.result, "job_0_r1_0")
    run(validate, good)
    run(
        validate, saved(forged(sky.result, "spike", "peak_power", lambda p: p * 0.98), "job_1_r2_0"), status=1
    )
    run(project / "bin/starsift-assimilate", "17", good)
    run(project / "bin/starsift-assimilate", "--error", "8", "lost", "18", "0")
    with closing(sqlite3.connect(project / "starsift.sqlite")) as database:
        assert database.execute("SELECT name FROM workunits").fetchall() == [("job",)]
        assert database.execute("SELECT name FROM failures").fetchall() == [("lost",)]

    for lost in ("bin/starsift-validator", "starsift.conf"):
        (project / lost).unlink()
        run(validate, good, status=3)


def test_submitting_a_folder(add, project, starsift, sky, tmp_path):
    add(package())
    Path("in").mkdir()
    starsift("synth", "-o", "in/wide.wu.gz", "--samples", 65536)
    starsift("synth", "-o", "in/crowded.wu", "--samples", 32768, "--set", "max_signals=5000")
    for name in ("sky.wu", "a;reboot.wu"):
        shutil.copy(sky.workunit, f"in/{name}")
    saved(sky.workunit.read_bytes()[:-999], "in/cut.wu")
    saved(sky.result, "in/result.wu")

    command = "bin/starsift-submit", tmp_path / "in", "--priority", "5"
    first = run(*command, cwd=project, status=2)
    assert first.stdout == "2 submitted, 0 there already, 4 refused\n"
    assert all(word in first.stderr for word in ("rename it", "max_nbytes", "cut.wu", "result.wu"))
    assert run(*command, cwd=project, status=2).stdout == "0 submitted, 2 there already, 4 refused\n"
    assert (project / "download/wide.wu").read_bytes() == gzip.decompress(Path("in/wide.wu.gz").read_bytes())

    jobs = [line.split() for line in (project / "jobs").read_text().splitlines()]
    small, wide = (dict(zip(words[::2], words[1::2])) for words in jobs)
    (plan,) = json.loads(starsift("inspect", "--format", "json", "in/wide.wu.gz").stdout)
    assert (wide["--wu_name"], wide["--priority"], int(wide["--rsc_fpops_est"])) == (
        "wide",
        "5",
        plan["operations"],
    )
    assert int(wide["--rsc_memory_bound"]) > int(small["--rsc_memory_bound"])
