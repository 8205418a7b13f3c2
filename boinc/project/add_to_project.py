#!/usr/bin/env python3
"""Adds starsift to a BOINC project, or a new release to a project that has it. Safe to repeat."""

from __future__ import annotations

import argparse
import hashlib
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import textwrap
from dataclasses import dataclass
from pathlib import Path
from string import Template
from xml.etree import ElementTree

KIT = Path(__file__).resolve().parent
PROGRAMS = ("starsift", "starsift-validator", "starsift-assimilator")
SCRIPTS = {
    "starsift-validate": "starsift-validate",
    "starsift-assimilate": "starsift-assimilate",
    "submit.py": "starsift-submit",
}
BOINC_TOOLS = ("xadd", "update_versions", "script_validator", "script_assimilator", "stage_file_native")
PLATFORMS = {b"\x3e\x00": "x86_64-pc-linux-gnu", b"\xb7\x00": "aarch64-unknown-linux-gnu"}  # by ELF machine
LARGEST_COPIED_LIBRARY = 16 << 20  # a renamed library is copied for every task, which cuFFT is too big for
APP = "<app>\n    <name>starsift</name>\n    <user_friendly_name>starsift</user_friendly_name>\n</app>"


class TroubleError(Exception):
    """Ends the script with one line."""


@dataclass
class Package:
    """An archive from `make boinc-package`."""

    version: str
    api_version: str
    plan_class: str
    platform: str
    program: str
    files: dict[str, bytes]  # the program and its libraries

    def glibc(self) -> int:
        """The oldest that will do, numbered as BOINC does."""
        needs = (re.findall(rb"\0GLIBC_2\.(\d+)", data) for data in self.files.values())
        return 200 + max((int(minor) for minors in needs for minor in minors), default=0)


def read_package(path: Path) -> Package:
    try:
        with tarfile.open(path) as archive:
            streams = ((Path(member.name).name, archive.extractfile(member)) for member in archive)
            files = {name: stream.read() for name, stream in streams if stream}
        info = ElementTree.fromstring(files["app_info.xml"])
        names = [name.text or "" for name in info.iterfind("app_version/file_ref/file_name")]
        program = info.findtext("app_version/file_ref[main_program]/file_name", "")
        major, minor = divmod(int(info.findtext("app_version/version_num", "")), 100)
        return Package(
            version=f"{major}.{minor:02}",
            api_version=info.findtext("app_version/api_version", ""),
            plan_class="starsift_cpu" if info.find("app_version/coproc") is None else "starsift_cuda",
            platform=PLATFORMS[files[program][18:20]],
            program=program,
            files={name: files[name] for name in names},
        )
    except (tarfile.TarError, EOFError, ElementTree.ParseError, KeyError, ValueError):
        raise TroubleError(f"{path}: this is not a whole archive from `make boinc-package`") from None


def save(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Daemons may be reading or running the file meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.new")
    temporary.touch(0o600)
    temporary.write_bytes(data)
    temporary.chmod(path.stat().st_mode if path.exists() else mode)
    if path.exists() and path.stat().st_gid != temporary.stat().st_gid:
        shutil.chown(temporary, group=path.stat().st_gid)  # the web server reads config.xml by its group
    temporary.replace(path)


def from_kit(name: str, **values: object) -> str:
    return Template((KIT / name).read_text()).substitute(values)


def read_xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise TroubleError(f"{path}: {error}") from None


def append_inside(path: Path, parent: str, child: str) -> None:
    """Edits the text, so that the admin's comments and layout stay."""
    text = path.read_text(errors="surrogateescape")
    text = re.sub(rf"<{parent}\s*/>", f"<{parent}>\n</{parent}>", text)
    visible = re.sub(r"<!--.*?-->", lambda comment: "-" * len(comment[0]), text, flags=re.DOTALL)
    end = re.search(rf"([ \t]*)</{parent}>", visible)
    if not end:
        raise TroubleError(f"{path}: there is no <{parent}> to add to")
    addition = textwrap.indent(child, end[1] + "    ") + "\n"
    save(path, (text[: end.start()] + addition + text[end.start() :]).encode(errors="surrogateescape"))


def children_as_text(xml: str) -> list[tuple[ElementTree.Element, str]]:
    root = ElementTree.fromstring(xml)
    return [
        (child, textwrap.dedent("    " + ElementTree.tostring(child, "unicode")).strip()) for child in root
    ]


def check_project(project: Path, programs: Path) -> None:
    for needed in ("config.xml", "project.xml", *(f"bin/{tool}" for tool in BOINC_TOOLS)):
        if not (project / needed).exists():
            raise TroubleError(f"{project}: there is no {needed}; name a folder that make_project made")
    for program in PROGRAMS:
        if not (programs / program).exists():
            raise TroubleError(f"{programs}: there is no {program}; run ./quickstart, or give --programs")
    others = [path for path in project.glob("apps/*/*/*__*") if path.parts[-3] != "starsift"]
    if others and not (project / "plan_class_spec.xml").exists():
        raise TroubleError(
            f"{others[0]} uses a built-in plan class, and a plan_class_spec.xml switches those off; "
            "describe it in one first"
        )


def add_programs(project: Path, programs: Path) -> None:
    for name in PROGRAMS:
        save(project / "bin" / name, (programs / name).read_bytes(), 0o755)
    for source, name in SCRIPTS.items():
        save(project / "bin" / name, (KIT / source).read_bytes(), 0o755)


def add_settings(project: Path, downloads: Path) -> None:
    """What the admin may have edited since the last time is left alone."""
    database = project / "starsift.sqlite"
    texts = {
        "starsift.conf": from_kit(
            "starsift.conf", workunits=shlex.quote(str(downloads)), database=shlex.quote(str(database))
        ),
        "templates/starsift_in": from_kit("starsift_in"),
        "templates/starsift_out": from_kit("starsift_out"),
    }
    for name, text in texts.items():
        if not (project / name).exists():
            save(project / name, text.encode())
    if read_xml(project / "project.xml").find("app[name='starsift']") is None:
        append_inside(project / "project.xml", "boinc", APP)


def add_daemons(config: Path) -> None:
    present = [command.text or "" for command in read_xml(config).iterfind("daemons/daemon/cmd")]
    for daemon, text in children_as_text(from_kit("daemons.xml")):
        program = daemon.findtext("cmd", "").split()[0]
        if not any(re.search(rf"{program}\b.*-app starsift(\s|$)", command) for command in present):
            append_inside(config, "daemons", text)


def add_plan_class(specification: Path, package: Package) -> None:
    if not specification.exists():
        save(specification, b"<plan_classes>\n</plan_classes>\n")
    present = read_xml(specification).find(f"plan_class[name='{package.plan_class}']")
    if present is None:
        for plan_class, text in children_as_text(from_kit("plan_class_spec.xml", glibc=package.glibc())):
            if plan_class.findtext("name") == package.plan_class:
                append_inside(specification, "plan_classes", text)
    elif int(present.findtext("min_libc_version", "0")) < package.glibc():
        print(f"Raise min_libc_version of {package.plan_class} to {package.glibc()} in {specification}.")


def add_library(folder: Path, downloads: Path, name: str, data: bytes) -> str:
    """Returns its entry for version.xml. A published name can never hold other bytes."""
    fields = {"physical_name": name}
    published = downloads / name
    if published.exists() and len(data) > LARGEST_COPIED_LIBRARY:
        data = published.read_bytes()
    elif published.exists() and published.read_bytes() != data:
        unique = f"{name}_{hashlib.sha256(data).hexdigest()[:12]}"
        fields = {"physical_name": unique, "logical_name": name, "copy_file": "1"}
    save(folder / fields["physical_name"], data)
    lines = "".join(f"\n        <{tag}>{value}</{tag}>" for tag, value in fields.items())
    return f"\n    <file>{lines}\n    </file>"


def add_version(project: Path, downloads: Path, package: Package) -> None:
    folder = project / "apps/starsift" / package.version / f"{package.platform}__{package.plan_class}"
    program = f"{package.program}_{package.platform}"
    if (folder / "version.xml").exists():
        if (
            not (folder / program).exists()
            or (folder / program).read_bytes() != package.files[package.program]
        ):
            print(f"{folder} stays as it was published: BOINC takes another build only as a new version.")
        return
    save(folder / program, package.files[package.program], 0o755)
    libraries = {name: data for name, data in package.files.items() if name != package.program}
    entries = "".join(add_library(folder, downloads, name, data) for name, data in libraries.items())
    text = from_kit("version.xml", program=program, libraries=entries, api_version=package.api_version)
    save(folder / "version.xml", text.encode())


def add_starsift(project: Path, programs: Path, archives: list[Path]) -> None:
    check_project(project, programs)
    packages = [read_package(path) for path in archives]
    downloads = project / read_xml(project / "config.xml").findtext("config/download_dir", "download").strip()
    add_programs(project, programs)
    add_settings(project, downloads)
    add_daemons(project / "config.xml")
    for package in packages:
        add_plan_class(project / "plan_class_spec.xml", package)
        add_version(project, downloads, package)
    registered = subprocess.run(["bin/xadd"], cwd=project, capture_output=True, text=True, check=False)
    if registered.returncode != 0 or "starsift" not in registered.stdout:
        raise TroubleError(
            f"bin/xadd did not register the application: {registered.stdout}{registered.stderr}"
        )
    print(f"starsift is in {project}. There, run bin/update_versions, then bin/stop and bin/start.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="the folder that holds config.xml")
    parser.add_argument("packages", type=Path, nargs="+", help="archives from `make boinc-package`")
    parser.add_argument(
        "--programs",
        type=Path,
        default=KIT.parents[1] / "build",
        help="where starsift was built (%(default)s)",
    )
    arguments = parser.parse_args()
    try:
        add_starsift(arguments.project.resolve(), arguments.programs, arguments.packages)
    except (TroubleError, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
