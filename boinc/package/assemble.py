#!/usr/bin/env python3
"""Packs starsift-boinc with all that a BOINC client needs to run it, for `make boinc-package`.

It never runs the program, which may be another platform's. CC, OBJDUMP and STRIP name that platform's tools,
and BOINC_APP_NAME the project's name for the application.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from descriptions import Contents, app_config, app_info

SOURCE = Path(__file__).resolve().parents[2]

# A host that runs the client has these, and ours might need a newer glibc than it has.
ON_EVERY_HOST = re.compile(
    r"(lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so|ld-linux).*|(kernel32|msvcrt|ucrtbase|advapi32|user32|psapi|"
    r"shell32|ws2_32|api-ms-win-.*)\.dll",
    re.IGNORECASE,
)


def tool(variable: str, *words: object) -> str:
    command = [*shlex.split(os.environ[variable]), *map(str, words)]
    english = {**os.environ, "LC_ALL": "C"}
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, env=english).stdout


def linked_names(path: Path) -> list[str]:
    return re.findall(r"^\s*(?:NEEDED|DLL Name:)\s+(\S+)$", tool("OBJDUMP", "-p", path), re.MULTILINE)


@dataclass
class Linker:
    """Finds libraries where the link did: in the folders that its flags name, then in the compiler's own."""

    flags: list[str]

    def find(self, name: str) -> Path:
        places = [Path(flag[2:], name) for flag in self.flags if flag.startswith("-L")]
        places.append(Path(tool("CC", f"-print-file-name={name}").strip()))
        for place in places:
            if place.exists():
                return place.resolve()
        sys.exit(f"assemble: cannot find {name}, which the package must carry")

    def needed_by(self, *paths: Path) -> dict[str, Path]:
        needed: dict[str, Path] = {}
        for name in (name for path in paths for name in linked_names(path)):
            if not ON_EVERY_HOST.fullmatch(name):
                needed[name] = self.find(name)
        return needed and needed | self.needed_by(*needed.values())


def stem_of(library: Path) -> str:
    return re.split(r"[._]", library.name)[0].removeprefix("lib")


def licence_of(library: Path) -> Optional[Path]:
    """From the library's Debian package, installed or only unpacked, or else from its own prefix."""
    places = []
    if shutil.which("dpkg"):
        query = ["dpkg", "-S", f"*/{library.parent.name}/{library.name}"]  # under /lib or /usr/lib
        owner = subprocess.run(query, capture_output=True, text=True, check=False).stdout
        places.append(Path("/usr/share/doc", re.split("[:,]", owner)[0], "copyright"))
    stem = stem_of(library)
    for prefix in list(library.parents)[1:-1]:
        for pattern in (f"usr/share/doc/{stem}lib*/copyright", f"usr/share/doc/lib{stem}[0-9]*/copyright"):
            places += sorted(prefix.glob(pattern))
        places += [
            *prefix.glob(f"dist-info/*{stem}*/licenses/*"),
            prefix / "EULA.txt",
            prefix / f"{stem}.licence",
        ]
    return next((place for place in places if place.is_file()), None)


def copy_licences(libraries: dict[str, Path], folder: Path) -> None:
    folder.mkdir()
    shutil.copyfile(SOURCE / "LICENSE", folder / "starsift.txt")
    for name, path in libraries.items():
        if licence := licence_of(path):
            shutil.copyfile(licence, folder / f"{name}.txt")
        else:
            wanted = path.parents[1] / f"{stem_of(path)}.licence"
            print(f"assemble: warning: found no licence for {name}; put it at {wanted}", file=sys.stderr)


def cuda_facts(flags: str) -> dict[str, object]:
    (version,) = re.findall(r"release (\d+\.\d+)", tool("NVCC", "--version"))
    codes = re.findall(r"(?:sm|compute)_\w+", " ".join(re.findall(r"\bcode=\S+", flags)))
    return {"version": version, "architectures": list(dict.fromkeys(codes))}


def api_version(flags: list[str]) -> str:
    macros = tool("CC", *flags, "-E", "-dM", "-include", "boinc/version.h", "-xc", os.devnull)
    return str(re.findall(r'BOINC_VERSION_STRING "([^"]+)"', macros)[0])


def fill(folder: Path, request: argparse.Namespace) -> None:
    linker = Linker(shlex.split(request.link_flags))
    libraries = {path.name: path.resolve() for path in request.loads}
    libraries |= linker.needed_by(request.program, *request.loads)
    program = folder.name + request.program.suffix
    tool("STRIP", "-o", folder / program, request.program)
    for name, path in libraries.items():
        shutil.copyfile(path, folder / name)
    copy_licences(libraries | {name: linker.find(name) for name in request.inside}, folder / "licences")
    shutil.copyfile(SOURCE / "docs/volunteer.md", folder / "README.md")
    for picture in (SOURCE / "boinc/graphics/pictures").glob("*.png"):
        shutil.copyfile(picture, folder / picture.stem.replace("starsift", request.app))

    backends = list(dict.fromkeys(["cpu", request.kind]))
    api = api_version(shlex.split(request.compile_flags))
    contents = Contents(request.app, request.version, api, backends, program, sorted(libraries))
    (folder / "app_info.xml").write_text(app_info(contents))
    (folder / "app_config.xml").write_text(app_config(contents))
    manifest = {"platform": request.platform, **vars(contents)}
    if request.kind == "cuda":
        manifest["cuda"] = cuda_facts(request.cuda_flags)
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def pack(folder: Path, platform: str) -> Path:
    if platform.startswith("windows"):
        return Path(shutil.make_archive(str(folder), "zip", folder.parent, folder.name))
    archive = folder.with_name(folder.name + ".tar.gz")
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:  # most of cuFFT is compressed already
        tar.add(folder, folder.name, filter=anonymous)
    return archive


def parse_request() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--kind", required=True, choices=["cpu", "opencl", "cuda"])
    parser.add_argument("--version", required=True)
    parser.add_argument("--platform", required=True, help="BOINC's name for it")
    parser.add_argument("--into", required=True, type=Path, help="the folder that gets the package")
    parser.add_argument("--unpacked", action="store_true", help="leave a folder instead of an archive")
    parser.add_argument(
        "--inside", nargs="*", default=[], help="static libraries whose licences must go along"
    )
    parser.add_argument("--loads", nargs="*", default=[], type=Path, help="libraries that it loads by itself")
    for step in ("compile", "link", "cuda"):
        parser.add_argument(f"--{step}-flags", default="", help="as the program was built")
    request = parser.parse_args()
    request.app = os.environ.get("BOINC_APP_NAME", "starsift")
    if not re.fullmatch(r"[A-Za-z0-9_.-]+", request.app):
        parser.error("BOINC_APP_NAME may hold only letters, digits and _.-")
    return request


def main() -> None:
    request = parse_request()
    request.into.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=request.into) as scratch:
        folder = Path(scratch, f"starsift-boinc-{request.version}-{request.kind}-{request.platform}")
        folder.mkdir()
        fill(folder, request)
        made = folder if request.unpacked else pack(folder, request.platform)
        target = request.into.resolve() / made.name
        if request.unpacked and target.is_dir():
            shutil.rmtree(target)
        print("made", made.replace(target))


if __name__ == "__main__":
    main()
