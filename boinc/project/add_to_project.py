#!/usr/bin/env python3
"""Adds starsift to a BOINC project, or a new release to a project that has it. Safe to repeat."""

from __future__ import annotations

import argparse
import hashlib
import re
import shlex
import subprocess
import textwrap
from collections.abc import Callable
from pathlib import Path
from string import Template
from xml.etree import ElementTree

from package import NEEDS, Package, PlanClass, digest, read_package
from starsift_project import Project, TroubleError, read_xml, run_script, save

KIT = Path(__file__).resolve().parent
PICTURES = KIT.parent / "graphics/pictures"
PROGRAMS = ("starsift", "starsift-validator", "starsift-assimilator")
SCRIPTS = {
    "starsift-validate": "starsift-validate",
    "assimilate.py": "starsift-assimilate",
    "submit.py": "starsift-submit",
    "tidy.py": "starsift-tidy",
    "starsift_project.py": "starsift_project.py",
}
BOINC_TOOLS = ("xadd", "update_versions", "script_validator", "script_assimilator", "create_work")
APP = "<app>\n    <name>starsift</name>\n    <user_friendly_name>starsift</user_friendly_name>\n</app>"
FIRST_WITH_TRACKS = 101  # two hosts with an older version would agree that there are none


def edit(path: Path, pattern: str, change: Callable[[str], str]) -> bool:
    """Changes the first match outside comments. It works on the text, so that the admin's layout stays."""
    text = path.read_text(errors="surrogateescape")
    visible = re.sub(r"<!--.*?-->", lambda comment: "-" * len(comment[0]), text, flags=re.DOTALL)
    found = re.search(pattern, visible, re.DOTALL)
    if found:
        changed = text[: found.start()] + change(text[found.start() : found.end()]) + text[found.end() :]
        save(path, changed.encode(errors="surrogateescape"))
    return bool(found)


def append_inside(path: Path, parent: str, child: str) -> None:
    def before(end: str) -> str:
        return textwrap.indent(child, end.partition("<")[0] + "    ") + "\n" + end

    edit(path, rf"<{parent}\s*/>", lambda _: f"<{parent}>\n</{parent}>")
    if not edit(path, rf"[ \t]*</{parent}>", before):
        raise TroubleError(f"{path}: there is no <{parent}> to add to")


def element(tag: str, **children: str) -> ElementTree.Element:
    parent = ElementTree.Element(tag)
    for name, text in children.items():
        ElementTree.SubElement(parent, name).text = text
    return parent


def as_text(tree: ElementTree.Element) -> str:
    """BOINC's parsers do not take <this />."""
    ElementTree.indent(tree, "    ")
    return ElementTree.tostring(tree, "unicode").strip().replace(" />", "/>")


def check_project(folder: Path, programs: Path) -> None:
    for needed in ("config.xml", "project.xml", *(f"bin/{tool}" for tool in BOINC_TOOLS)):
        if not (folder / needed).exists():
            raise TroubleError(f"{folder}: there is no {needed}; name a folder that make_project made")
    for program in PROGRAMS:
        if not (programs / program).exists():
            raise TroubleError(f"{programs}: there is no {program}; run ./quickstart, or give --programs")
    others = [path for path in folder.glob("apps/*/*/*__*") if path.parts[-3] != "starsift"]
    if others and not (folder / "plan_class_spec.xml").exists():
        raise TroubleError(
            f"{others[0]} uses a built-in plan class, and a plan_class_spec.xml switches those off; "
            "describe it in one first"
        )
    Project(folder).ask_boinc("SELECT 1")  # the scripts will need to


def add_programs(project: Project, programs: Path) -> None:
    for name in PROGRAMS:
        save(project.bin / name, (programs / name).read_bytes(), 0o755)
    for source, name in reversed(SCRIPTS.items()):
        save(project.bin / name, (KIT / source).read_bytes(), 0o755)


def add_settings(project: Project) -> None:
    """What the admin may have edited since the last time is left alone."""
    values = {"workunits": project.downloads, "database": project.folder / "starsift.sqlite"}
    for name in ("starsift.conf", "templates/starsift_in", "templates/starsift_out"):
        text = Template((KIT / Path(name).name).read_text())
        if not (project.folder / name).exists():
            save(
                project.folder / name,
                text.substitute({key: shlex.quote(str(path)) for key, path in values.items()}).encode(),
            )
    if read_xml(project.folder / "project.xml").find("app[name='starsift']") is None:
        append_inside(project.folder / "project.xml", "boinc", APP)


def add_daemons_and_tasks(project: Project) -> None:
    config = project.folder / "config.xml"
    for group in read_xml(KIT / "config.xml"):
        if project.config_xml.find(group.tag) is None:
            append_inside(config, "boinc", f"<{group.tag}>\n</{group.tag}>")
        present = [command.text or "" for command in project.config_xml.iterfind(f"{group.tag}/*/cmd")]
        for entry in group:
            program = entry.findtext("cmd", "").split()[0]
            pattern = program if group.tag == "tasks" else rf"{program}\b.*-app starsift(\s|$)"
            if not any(re.search(pattern, command) for command in present):
                append_inside(config, group.tag, as_text(entry))


def keep_quorums_apart(project: Project) -> None:
    """Only once, so that an admin may relax it. The rule for hosts, which make_project omits, is the mark."""
    config, by_user, by_host = (
        project.folder / "config.xml",
        "one_result_per_user_per_wu",
        "one_result_per_host_per_wu",
    )
    if project.config_xml.find(f"config/{by_host}") is not None:
        return
    edit(config, rf"[ \t]*<{by_user}(\s*/>|>[^<]*</{by_user}>)[ \t]*\n?", lambda _: "")
    append_inside(config, "config", f"<{by_user}>1</{by_user}>\n<{by_host}>1</{by_host}>")
    print(f"Set {by_user} in config.xml, for all applications: a quorum now takes two accounts.")


def add_pictures(project: Project) -> None:
    """The icon and slides of the manager's Simple View, unless the project has files of its own."""
    listing = project.folder / "project_files.xml"
    if listing.exists():
        return
    files, references = [], ElementTree.Element("project_files")
    for path in sorted(PICTURES.glob("*.png")):
        data = path.read_bytes()
        name = f"{path.stem}_{digest(data)}.png"
        save(project.downloads / name, data)
        url, md5 = f"{project.config('download_url')}/{name}", hashlib.md5(data).hexdigest()
        files.append(element("file_info", name=name, url=url, md5_cksum=md5, nbytes=str(len(data))))
        references.append(element("file_ref", file_name=name, open_name=path.stem))
    save(listing, "".join(f"{as_text(part)}\n" for part in (*files, references)).encode())


def add_plan_class(specification: Path, plan_class: PlanClass) -> None:
    """One that is there keeps the admin's tuning, and takes the package's needs."""
    if not specification.exists():
        save(specification, b"<plan_classes>\n</plan_classes>\n")
    name = f"<name>{plan_class.name}</name>"
    if read_xml(specification).find(f"plan_class[name='{plan_class.name}']") is None:
        (pattern,) = read_xml(KIT / "plan_class_spec.xml").iterfind(f"plan_class[name='{plan_class.kind}']")
        append_inside(
            specification, "plan_classes", as_text(pattern).replace(f"<name>{plan_class.kind}</name>", name)
        )

    def with_needs(text: str) -> str:
        needs = "".join(f"\n        <{tag}>{value}</{tag}>" for tag, value in plan_class.needs.items())
        return re.sub(rf"\s*<({'|'.join(NEEDS)})>[^<]*</\1>", "", text).replace(name, name + needs)

    edit(specification, rf"<plan_class>(?:(?!</plan_class>).)*{name}.*?</plan_class>", with_needs)


def version_xml(package: Package) -> str:
    version = element("version", api_version=package.api_version)
    version.append(element("file", physical_name=package.program, main_program=""))
    version.extend(element("file", physical_name=name) for name in package.files if name != package.program)
    return as_text(version) + "\n"


def add_version(project: Project, package: Package, plan_class: PlanClass) -> None:
    versions, own = project.folder / "apps/starsift", f"{package.platform}__{plan_class.name}"
    folder = versions / f"{package.version / 100:.2f}" / own
    published = [path.parent for path in versions.glob(f"*/{own}/version.xml")]
    newest = max(published, key=lambda path: float(path.parent.name), default=None)
    if newest and float(newest.parent.name) >= float(folder.parent.name):
        if not (newest / package.program).exists():
            print(f"{newest} stays as it is: BOINC takes another build for it only as a newer version.")
        return
    add_plan_class(project.folder / "plan_class_spec.xml", plan_class)
    for name, data in package.files.items():
        save(folder / name, data, 0o755 if name == package.program else 0o644)
    save(folder / "version.xml", version_xml(package).encode())


def register(project: Project, packages: list[Package]) -> None:
    registered = subprocess.run(["bin/xadd"], cwd=project.folder, capture_output=True, text=True, check=False)
    if registered.returncode != 0 or "starsift" not in registered.stdout:
        raise TroubleError(
            f"bin/xadd did not register the application: {registered.stdout}{registered.stderr}"
        )
    if any(package.version >= FIRST_WITH_TRACKS for package in packages):
        project.ask_boinc(
            "UPDATE app SET min_version = %s WHERE name = 'starsift' AND min_version < %s",
            [FIRST_WITH_TRACKS] * 2,
        )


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
    check_project(arguments.project, arguments.programs)
    packages = [read_package(path) for path in arguments.packages]

    project = Project(arguments.project.resolve())
    add_programs(project, arguments.programs)
    add_settings(project)
    add_daemons_and_tasks(project)
    keep_quorums_apart(project)
    add_pictures(project)
    for package in packages:
        for plan_class in package.plan_classes:
            add_version(project, package, plan_class)
    register(project, packages)
    print(f"starsift is in {project.folder}. There, run bin/update_versions, then bin/stop and bin/start.")
    return 0


if __name__ == "__main__":
    run_script(main)
