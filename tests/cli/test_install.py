"""What `make install` puts in place does the main job, away from the checkout."""

import os
import subprocess
from pathlib import Path


def test_install_and_uninstall(build, tmp_path):
    def make(target):
        command = ["make", "-sC", build, target, f"DESTDIR={tmp_path}/root", "prefix=/opt"]
        subprocess.run(command, check=True, env={**os.environ, "MAKEFLAGS": ""})

    make("install")
    prefix = Path("root/opt")
    for name in ("man/man1/starsift.1", "bash-completion/completions/starsift", "doc/starsift/docs/run.md"):
        assert (prefix / "share" / name).stat().st_size > 0
    for words in (
        "synth -o a.wu --samples 32768 --drift-limit 1 --tone default",
        "run a.wu",
        "report a.wu a.sah -o a.html",
    ):
        subprocess.run([prefix / "bin/starsift", *words.split()], check=True)
    assert "<spike>" in Path("a.sah").read_text() and Path("a.html").exists()

    make("uninstall")
    assert [path for path in prefix.rglob("*") if path.is_file()] == []
