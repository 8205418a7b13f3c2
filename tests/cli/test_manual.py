"""The help, the manual page and the completion."""

import re
import subprocess

import pytest


@pytest.fixture(scope="module")
def helps(starsift):
    """Each command's --help."""
    listing = starsift("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    names = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    assert "run" in names
    return {name: starsift(name, "--help").stdout for name in names}


def flags_in(text):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)


def test_every_command_has_an_example_that_uses_its_own_flags(helps):
    for name, text in helps.items():
        examples = re.findall(rf"starsift {name}\b([^|>\n]*)", text.split("Example:\n")[1])
        assert examples, name
        assert set(re.findall(r" (--[\w-]+)", " ".join(examples))) <= set(flags_in(text))


@pytest.mark.parametrize("program", ["starsift-validator", "starsift-assimilator", "starsift-boinc"])
def test_the_other_programs_have_an_example_too(build, program):
    if not (build / program).exists():
        pytest.skip(f"{program} is not built")
    usage, example = subprocess.check_output([build / program, "--help"], text=True).split("Example:\n")
    assert program in example and set(re.findall(r"--[\w-]+", example)) <= set(flags_in(usage))


def test_devices_are_listed_with_the_flags_that_choose_them(starsift):
    lines = starsift("devices").stdout.splitlines()
    assert {line.split()[1] for line in lines} == {"cuda", "opencl", "cpu"}
    assert all(re.match(r"--backend \w+ +(--device \d+ +|none: )\S", line) for line in lines)
    assert re.match(r"--backend cpu +--device 0 +CPU \(\d+ thread", lines[-1])


def test_version_names_the_back_ends(starsift):
    assert re.fullmatch(
        r"starsift \d+\.\d+\.\d+\nback ends: cpu(, cuda)?(, opencl)?\n", starsift("--version").stdout
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [([], "a command is needed"), (["walk"], "no command 'walk'"), (["run", "--fast"], "no option --fast")],
)
def test_a_wrong_command_line_is_trouble(starsift, words, cause):
    done = starsift(*words, status=2)
    assert cause in done.stderr and "--help" in done.stderr and not done.stdout


def test_the_manual_page_has_every_flag(build, helps):
    page = (build / "starsift.1").read_text().replace("\\-", "-")
    for name, text in helps.items():
        section = page.split(f".SS starsift {name} ")[1].split(".SS")[0]
        assert all(flag in section for flag in flags_in(text) if flag != "--help")


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("ru", ["run"]),
        ("run --check", ["--checkpoint", "--checkpoint-every"]),
        ("run --backend c", ["cuda", "cpu"]),
        ("run --backend = a", ["auto"]),
        ("run ru", []),
    ],
)
def test_completion(build, line, offers):
    script = """source "$0"; COMP_WORDS=(starsift "$@"); COMP_CWORD=$#
        _starsift starsift "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    command = ["bash", "-c", script, build / "cli/manual/starsift", *line.split()]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == offers
