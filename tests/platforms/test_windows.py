"""What only Windows has to show. The BOINC application is linked with doubles/boinc_api.cpp."""

import re
import subprocess
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("windows")

ITS_OWN = {"advapi32.dll", "kernel32.dll", "msvcrt.dll", "user32.dll"}


@pytest.mark.parametrize("name", ["starsift.exe", "starsift-boinc.exe"])
def test_it_needs_no_dll_but_windows_own(cross_build, name):
    listing = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", cross_build / name], text=True)
    assert {"kernel32.dll"} <= set(re.findall(r"dll name: (\S+)", listing.lower())) <= ITS_OWN


def test_it_expands_wildcards_as_the_shell_does_not(foreign, tiny):
    for name in ("a.wu", "ж.wu"):
        Path(name).write_bytes(tiny[0])
    foreign("run", "*.wu", "-o", "out", "--backend", "cpu")
    assert [path.read_bytes() for path in Path("out").iterdir()] == [tiny[1]] * 2


def progress():
    return float(Path("fraction_done").read_text() or 0) if Path("fraction_done").exists() else 0


def test_a_task_quits_when_told_and_goes_on_to_the_same_bytes(package, lengthy):
    folder, manifest = package("opencl")
    command = ["wine", folder / manifest["program"]]
    Path("input").write_bytes(lengthy[0])
    Path("work_unit.sah").write_text("<soft_link>input</soft_link>\n")
    Path("result.sah").write_text("<soft_link>output</soft_link>\n")
    Path("init_data.xml").write_text("<app_init_data><ncpus>1</ncpus></app_init_data>\n")
    with subprocess.Popen(command) as task:
        while task.poll() is None and not progress():
            time.sleep(0.002)
        Path("order").write_text("quit")
    assert task.returncode == 0 and not Path("boinc_finish_called").exists()

    Path("order").unlink()
    subprocess.run(command, check=True)
    assert "resuming at" in Path("stderr.txt").read_text()
    assert Path("boinc_finish_called").read_text().startswith("0\n")
    assert Path("output").read_bytes() == lengthy[1]
