#!/usr/bin/env python3
"""Submits every NAME.wu and NAME.wu.gz of a folder as the job NAME. Safe to repeat. Run it in the project."""

from __future__ import annotations

import argparse
import fcntl
import gzip
import hashlib
import json
import math
import os
import re
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from starsift_project import Project, TroubleError, output_of, run_script, save

MIB = 1 << 20
SIGNAL_BYTES = 3000  # with the longest profile
TRACK_BYTES = 800
OPERATIONS_A_TRACK = 25  # of the other searches take as long as summing one track
JOBS_AT_ONCE = 100
# BOINC hands a job's name to a shell unquoted.
SAFE_NAME = re.compile(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9._-]*")
# create_work prints the download's address and size into 256 bytes. BOINC's other limits are all wider.
LONGEST_NAME_AND_URL = 165
RENAME = "rename it, or split again with --name"
# Only a header that our own programs wrote, with a checksum, comes back in a result word for word.
SEALED_HEADER = "SELECT iif(samples_crc32 IS NULL, '', header) FROM workunits WHERE name = ? ORDER BY id DESC"
OUR_OPTIONS = ("appname", "wu_name", "wu_id", "stdin")
COUNTS = (
    "delay_bound",
    "min_quorum",
    "target_nresults",
    "max_error_results",
    "max_success_results",
    "max_total_results",
)

Bounds = tuple[str, ...]  # as options of create_work


def job_name(path: Path) -> str:
    return re.sub(r"\.wu(\.gz)?$", "", path.name)


def contents_of(path: Path, most: int = -1) -> bytes:
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    with gzip.open(path) if packed else path.open("rb") as file:
        return file.read(most)


def header_of(contents: bytes) -> bytes:
    """Without its white space, which a result may change."""
    return b"".join(contents.partition(b"</workunit_header>")[0].partition(b"<workunit_header>")[2].split())


def prepare_options(words: list[str]) -> tuple[list[str], str]:
    """The options for create_work, and an input template that leaves them alone: it would overrule them."""
    named = {word.lstrip("-"): value for word, value in zip(words, [*words[1:], ""]) if word.startswith("-")}
    for name, value in named.items():
        if name in OUR_OPTIONS:
            raise TroubleError(f"--{name} is set for each job, and cannot be given")
        if name in COUNTS and not re.fullmatch(r"[1-9]\d{0,8}", value):
            raise TroubleError(f"--{name} takes a whole number from 1 up, not {value!r}")
    if "min_quorum" in named and "target_nresults" not in named:
        named["target_nresults"] = named["min_quorum"]
        words = [*words, "--target_nresults", named["min_quorum"]]
    template = Path(named.get("wu_template", "templates/starsift_in")).read_text()
    for name in map(re.escape, named):
        template = re.sub(rf"<{name}>[^<]*</{name}>", "", template)
    return words, template


class Submission:
    def __init__(self, project: Project, options: list[str]) -> None:
        self.project = project
        self.options, self.template = prepare_options(options)
        limit = re.search(r"<max_nbytes>\s*([\d.e+]+)\s*<", Path("templates/starsift_out").read_text())
        if not limit:
            raise TroubleError("templates/starsift_out has no max_nbytes")
        self.result_limit = float(limit[1])
        self.longest_name = LONGEST_NAME_AND_URL - len(project.config("download_url"))
        self.submitted = self.present = self.refused = 0
        self.staged: list[str] = []

    def download_path(self, name: str) -> Path:
        """BOINC spreads the files over folders by a hash of their names."""
        file, fanout = f"{name}.wu", int(self.project.config("uldl_dir_fanout", "0"))
        inner = f"{int(hashlib.md5(file.encode()).hexdigest()[1:8], 16) % fanout:x}" if fanout else ""
        return self.project.downloads / inner / file

    def boinc_names(self, names: list[str]) -> dict[str, str]:
        """Those that BOINC has, by their lower case, since its database ignores case."""
        safe = [name for name in names if SAFE_NAME.fullmatch(name)] or [""]
        rows = self.project.ask_boinc(
            f"SELECT name FROM workunit WHERE name IN ({','.join(['%s'] * len(safe))})", safe
        )
        return {name.lower(): name for (name,) in rows}

    def is_present(self, path: Path, taken: dict[str, str]) -> bool:
        """Refuses a name that cannot be used. Our own database remembers the jobs that BOINC has purged."""
        name = job_name(path)
        if not SAFE_NAME.fullmatch(name):
            raise TroubleError(
                f"{RENAME}: BOINC takes only letters, digits and ._- from a letter or digit on"
            )
        stored = self.project.database.execute(SEALED_HEADER, [name]).fetchone()
        if not stored and name.lower() not in taken:
            if len(name) > self.longest_name:
                raise TroubleError(f"{RENAME}: this project takes at most {self.longest_name} characters")
            return False
        if taken.get(name.lower(), name) != name:
            raise TroubleError(f"{RENAME}: BOINC takes it for the job {taken[name.lower()]}")
        known = stored[0].encode() if stored else b""
        with suppress(FileNotFoundError):
            known = contents_of(self.download_path(name), MIB)
        if known and header_of(known) != header_of(contents_of(path, MIB)):
            raise TroubleError(f"{RENAME}: the project has another workunit of that name")
        return True

    def bounds_of(self, plan: dict[str, int], contents: bytes) -> Bounds:
        """Passing a bound ends the task, so each is far above what a search needs. Like jobs get the same."""
        result_bytes = contents.find(b"</workunit_header>") + (plan["max_signals"] + 5) * SIGNAL_BYTES
        result_bytes += (plan["track_most"] or 0) * TRACK_BYTES
        if result_bytes > self.result_limit:
            raise TroubleError(
                f"its result may take {result_bytes} bytes; raise max_nbytes in templates/starsift_out"
            )
        exact = plan["operations"] + OPERATIONS_A_TRACK * (plan["tracks_summed"] or 0)
        operations = float(f"{exact:.3g}")
        bounds = {
            "rsc_fpops_est": operations,
            # BOINC turns this into time by a GPU's peak speed, and starting takes as long for a small job.
            "rsc_fpops_bound": max(1000 * operations, 1e16),
            "rsc_memory_bound": MIB * math.ceil(384 + (128 * plan["samples"] + 8 * plan["pairs"]) / MIB),
            "rsc_disk_bound": MIB * math.ceil(64 + (len(contents) + 4 * result_bytes) / MIB),
        }
        return tuple(word for bound, value in bounds.items() for word in (f"--{bound}", f"{value:.0f}"))

    def stage(self, path: Path) -> Bounds:
        """Checks the workunit, and puts it where clients fetch it."""
        plans = json.loads(output_of("bin/starsift", "inspect", "--format", "json", "--", path))
        if not plans or "operations" not in plans[0]:
            raise TroubleError("this is a result, not a workunit")
        contents = contents_of(path)
        bounds = self.bounds_of(plans[0], contents)
        download = self.download_path(job_name(path))
        if download.exists() and download.read_bytes() != contents:
            raise TroubleError(f"{RENAME}: {download} is another file, and may not change")
        with suppress(FileExistsError):
            download.parent.mkdir()
            # The web server must get in, whatever our umask is.
            download.parent.chmod(download.parent.stat().st_mode | 0o771)
        self.staged.append(job_name(path))
        # Samples are noise, in which a search for repeats is slow and finds nothing.
        packer = zlib.compressobj(wbits=31, strategy=zlib.Z_HUFFMAN_ONLY)
        save(download, contents)
        save(Path(f"{download}.gz"), packer.compress(contents) + packer.flush())
        return bounds

    def create_jobs(self, bounds: Bounds, names: list[str]) -> None:
        with tempfile.NamedTemporaryFile("w") as template:
            template.write(self.template)
            template.flush()
            lines = "".join(f"--wu_name {name} {name}.wu\n" for name in names)
            words = "--appname", "starsift", *bounds, *self.options, "--wu_template", template.name, "--stdin"
            output_of("bin/create_work", *words, given=lines)
        self.submitted += len(names)

    def unstage_jobless(self) -> None:
        """BOINC deletes only the files that a job owns."""
        owners = self.boinc_names(self.staged)
        for name in self.staged:
            if name.lower() not in owners:
                for ending in ("", ".gz", ".md5"):
                    Path(f"{self.download_path(name)}{ending}").unlink(missing_ok=True)
        self.staged.clear()

    def refuse(self, path: Path, error: BaseException) -> None:
        self.refused += 1
        print(f"starsift-submit: {path.name!r}: {error}", file=sys.stderr)

    def choose_new(self, paths: list[Path]) -> list[Path]:
        taken, new = self.boinc_names([job_name(path) for path in paths]), []
        for path in paths:
            try:
                if self.is_present(path, taken):
                    self.present += 1
                else:
                    taken[job_name(path).lower()] = job_name(path)
                    new.append(path)
            except (TroubleError, OSError, EOFError, zlib.error) as error:
                self.refuse(path, error)
        return new

    def submit(self, paths: list[Path]) -> None:
        new = self.choose_new(paths)
        jobs: dict[Bounds, list[str]] = {}
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for path, staging in [(path, pool.submit(self.stage, path)) for path in new]:
                try:
                    jobs.setdefault(staging.result(), []).append(job_name(path))
                except (TroubleError, OSError) as error:
                    self.refuse(path, error)
        for bounds, names in jobs.items():
            self.create_jobs(bounds, names)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "options",
        nargs=argparse.REMAINDER,
        help="more for create_work, such as --priority 5 or --min_quorum 3",
    )
    arguments = parser.parse_args()
    paths = sorted([*arguments.folder.glob("*.wu"), *arguments.folder.glob("*.wu.gz")])
    if not Path("templates/starsift_in").exists():
        raise TroubleError("run this in the project's folder, after add_to_project.py")
    if not paths:
        raise TroubleError(f"there is no NAME.wu or NAME.wu.gz in {str(arguments.folder)!r}")

    submission = Submission(Project(Path.cwd()), arguments.options)
    with Path("starsift.conf").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two at once would both find a job new
        for start in range(0, len(paths), JOBS_AT_ONCE):
            if start:
                print(f"{start} of {len(paths)}", end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr)
            try:
                submission.submit(paths[start : start + JOBS_AT_ONCE])
            finally:
                submission.unstage_jobless()
    print(
        f"{submission.submitted} submitted, {submission.present} there already, {submission.refused} refused"
    )
    return 2 if submission.refused else 0


if __name__ == "__main__":
    run_script(main)
