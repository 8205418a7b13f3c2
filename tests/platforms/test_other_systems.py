"""Another system's starsift does what this one's does, to the byte."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

from unit_programs import EMULATOR, ON_WINDOWS

CHECKPOINT = Path("state")
SAVING = ["--backend", "cpu", "--threads", "1", "--checkpoint", "state", "--checkpoint-every", "0"]


def test_synth_makes_the_same_workunit(foreign, synth_flags, small):
    assert foreign("synth", "-o", "-", *synth_flags).stdout == small[0]


def test_a_search_gives_the_same_bytes(foreign, small):
    workunit, result = small
    assert all(
        f"<{kind}>".encode() in result for kind in ("spike", "autocorr", "gaussian", "pulse", "triplet")
    )
    assert foreign("run", "-", "-o", "-", "--backend", "cpu", "--threads", 3, input=workunit).stdout == result


def test_a_search_for_tracks_gives_the_same_bytes(foreign, solve):
    flags = (
        "--only-tracks --samples 131072 --coherence 0.2 --drift-limit 4 --tone freq=900,drift=2,power=0.002"
    )
    workunit, result = solve(*flags.split())
    assert b"<track>" in result
    assert foreign("run", "-", "-o", "-", "--backend", "cpu", input=workunit).stdout == result


def test_the_other_commands_say_the_same(foreign, starsift, small):
    for name, contents in zip(("a.wu", "a.sah"), small):
        Path(name).write_bytes(contents)
    for words in ("inspect a.wu", "inspect a.sah", "compare a.sah a.sah", "audit a.wu a.sah --seed 1"):
        assert foreign(*words.split()).stdout.decode() == starsift(*words.split()).stdout


def test_paths_in_any_alphabet(foreign, tiny):
    inputs, outputs = Path("Мои данные"), Path("résultats 結果", "🛰 1")
    inputs.mkdir()
    (inputs / "ταυ Ceti.wu").write_bytes(tiny[0])
    slash = "\\" if ON_WINDOWS else "/"
    words = ["run", f".{slash}{inputs}{slash}", "-o", slash.join(outputs.parts), "--backend", "cpu"]
    foreign(*words)
    assert {path.name: path.read_bytes() for path in outputs.iterdir()} == {"ταυ Ceti.sah": tiny[1]}
    assert "Ὦ.wu: cannot open" in foreign("inspect", "Ὦ.wu", status=2).stderr.decode()


def test_a_result_replaces_a_file_but_never_its_workunit(foreign, tiny):
    Path("a.wu").write_bytes(tiny[0])
    Path("a.sah").write_text("old")
    foreign("run", "a.wu", "-o", "a.sah", "--backend", "cpu")
    os.link("a.wu", "twin.sah")
    foreign("run", "a.wu", "-o", "twin.sah", status=2)
    assert sorted(os.listdir()) == ["a.sah", "a.wu", "twin.sah"]
    assert (Path("twin.sah").read_bytes(), Path("a.sah").read_bytes()) == tiny


def interrupt_after_a_checkpoint(command):
    """Gives the percentage that is saved."""
    before = CHECKPOINT.read_bytes() if CHECKPOINT.exists() else None
    with subprocess.Popen(
        [*command, "run", "long.wu", *SAVING],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        while process.poll() is None and (not CHECKPOINT.exists() or CHECKPOINT.read_bytes() == before):
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
        log = process.stderr.read()
    assert process.returncode == 2, log
    assert ("Resuming" in log) == bool(before)
    return float(re.search(r"interrupted; ([\d.]+)% is saved", log)[1])


def test_ctrl_c_saves_a_checkpoint_that_moves_both_ways(build, starsift, foreign_command, lengthy):
    Path("long.wu").write_bytes(lengthy[0])
    here = interrupt_after_a_checkpoint([build / "starsift"])
    assert interrupt_after_a_checkpoint(foreign_command) > here
    assert "Resuming" in starsift("run", "long.wu", *SAVING).stderr
    assert Path("long.sah").read_bytes() == lengthy[1]


def test_the_package_holds_all_that_it_needs(package, tiny):
    folder, manifest = package("cpu")
    assert manifest["platform"] == ("windows_x86_64" if ON_WINDOWS else "aarch64-unknown-linux-gnu")
    assert folder.name.endswith(manifest["platform"])
    carried = [] if ON_WINDOWS else ["libboinc.so.7", "libboinc_api.so.7", "libz.so.1"]
    assert manifest["libraries"] == carried
    assert {path.stem for path in (folder / "licences").iterdir()} >= {*carried, "starsift"}
    Path("work_unit.sah").write_bytes(tiny[0])
    subprocess.run([*EMULATOR, folder / manifest["program"]], check=True)
    assert Path("result.sah").read_bytes() == tiny[1]
