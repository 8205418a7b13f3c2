"""Bad input gets exit status 2, one line that names the cause, and no result."""

import os
import re
from pathlib import Path

import pytest

DAMAGE = {
    "empty": (lambda text: "", "empty"),
    "cut in the header": (lambda text: text[:1500], "cut short"),
    "cut in the samples": (lambda text: text[:-5000], "cut short"),
    "prose": (lambda text: "Dear volunteer,\nthis is a letter.\n", "no <workunit_header>"),
    "no rate": (lambda text: re.sub(r"<sample_rate>[^<]*", "<sample_rate>0", text), "sample_rate"),
    "endless plan": (
        lambda text: re.sub(r"<chirp_resolution>[^<]*", "<chirp_resolution>1e-9", text),
        "limit",
    ),
}


@pytest.fixture
def refusal(starsift):
    """Runs what must be refused and leave every file as it was. Gives the message."""

    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def run(*words):
        before = files()
        done = starsift("run", *words, status=2)
        assert files() == before
        assert done.stderr.count("\n") == 1 and not done.stdout
        return done.stderr

    return run


def test_a_missing_workunit(refusal):
    assert re.search("absent.wu.*No such file", refusal("absent.wu"))


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_workunit_spares_an_earlier_result(refusal, synth, damage):
    change, cause = DAMAGE[damage]
    workunit = synth("bad.wu")
    workunit.write_text(change(workunit.read_text()))
    Path("bad.sah").write_text("precious")
    assert re.search(f"bad.wu.*{cause}", refusal(workunit))


def test_an_input_is_never_overwritten(refusal, synth):
    workunit = synth("a.wu")
    Path("soft").symlink_to(workunit)
    os.link(workunit, "hard")
    for output in ("a.wu", "./a.wu", workunit.resolve(), "soft", "hard"):
        assert "would overwrite this input" in refusal(workunit, "-o", output)
    assert "would overwrite this input" in refusal(workunit, synth("a.sah"))


def test_two_workunits_never_share_a_result(refusal, synth):
    assert "both one/a.wu and two/a.wu" in refusal(synth("one/a.wu"), synth("two/a.wu"))
    assert "both one/a.wu and one/a.wu.gz" in refusal(synth("one/a.wu.gz").parent)
    assert "give a folder" in refusal("one/a.wu", synth("b.wu"), "-o", "all.sah")
    assert "give a folder" in refusal("one/a.wu", "b.wu", "-o", "-")


def test_a_checkpoint_replaces_no_other_file(refusal, synth):
    workunit = synth("a.wu")
    Path("notes").write_text("precious")
    assert "workunit too" in refusal(workunit, "--checkpoint", workunit)
    assert "result too" in refusal(workunit, "--checkpoint", "./a.sah")
    assert "another file" in refusal(workunit, "--checkpoint", "notes")
    assert "one workunit" in refusal(workunit, synth("b.wu"), "--checkpoint", "state")


def test_a_place_that_cannot_be_written_is_refused_before_the_search(refusal, synth):
    workunit = synth("a.wu")
    assert "absent/a.sah: cannot write" in refusal(workunit, "-o", "absent/a.sah")
    assert "absent/state: cannot write" in refusal(workunit, "--checkpoint", "absent/state")
    assert "cannot make this folder" in refusal(workunit, "-o", "a.wu/out/")


def test_a_folder_without_workunits(refusal):
    assert "holds no .wu" in refusal(".")


@pytest.mark.parametrize("devices", ["first", "0,", "-1", "0;1", "1000"])
def test_a_senseless_list_of_devices(refusal, synth, devices):
    assert "--device takes" in refusal(synth("a.wu"), "--device", devices)


def test_an_unknown_instruction_set(refusal, synth):
    assert "z80" in refusal(synth("a.wu"), "--backend", "cpu", "--cpu-level", "z80")


def test_a_card_that_is_not_there(gpu, refusal, synth):
    assert "no GPU 999" in refusal(synth("a.wu"), "--device", 999)


def test_without_a_gpu_asking_for_one_is_an_error_and_auto_takes_the_cpu(
    refusal, starsift, synth, monkeypatch
):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("OCL_ICD_VENDORS", os.getcwd())
    for backend in ("cuda", "opencl"):
        assert "no usable GPU" in refusal(synth("a.wu"), "--backend", backend)
    assert re.match("Searching on CPU.*no GPU", starsift("run", "a.wu").stderr)
