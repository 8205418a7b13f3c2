"""add_to_project.py: what it makes of a project and its packages."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from project_stand_in import ARM, LINUX, URL, WINDOWS, Project, package
from result_edits import saved


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


def texts(path, route):
    return [element.text for element in ElementTree.parse(path).iterfind(route)]


def plan_classes(project):
    classes = ElementTree.parse(project / "plan_class_spec.xml").getroot()
    return {each.findtext("name"): {field.tag: field.text for field in each} for each in classes}


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_adding_keeps_what_is_there_and_can_be_repeated(project):
    project.add(package())
    config = project / "config.xml"
    assert "The admin's note" in config.read_text()
    assert config.stat().st_mode & 0o777 == 0o640
    assert [command.split()[2] for command in texts(config, "daemons/*/cmd")] == [
        "other",
        "starsift",
        "starsift",
    ]
    assert texts(config, "tasks/task/cmd") == ["starsift-tidy"]
    for who in ("user", "host"):
        assert texts(config, f"config/one_result_per_{who}_per_wu") == ["1"]

    (project / "starsift.conf").write_text("# edited\n")
    replace_in(config, "<one_result_per_user_per_wu>1", "<one_result_per_user_per_wu>0")
    before = project.contents()
    assert "stays" not in project.add(package()).stdout
    assert "stays" in project.add(package(glibc=17)).stdout
    assert project.contents() == before


def test_every_platforms_packages_lie_side_by_side(project):
    cuda = package("cuda", architectures=["sm_75", "compute_75"])
    project.add(
        cuda,
        package(glibc=17),
        package("opencl"),
        package(platform=ARM, glibc=36),
        package(platform=WINDOWS),
        package("opencl", WINDOWS),
    )
    classes = plan_classes(project)
    vendors = {"ati": "amd", "intel_gpu": "intel", "nvidia": "nvidia"}
    assert {
        name: (each.get("min_libc_version"), each.get("gpu_type"), "opencl" in each)
        for name, each in classes.items()
    } == {
        "starsift_cuda": ("234", "nvidia", False),
        "starsift_cpu": ("217", None, False),
        "starsift_cpu_arm64": ("236", None, False),
        "starsift_cpu_windows": (None, None, False),
        **{f"starsift_opencl_{name}": ("234", kind, True) for name, kind in vendors.items()},
        **{f"starsift_opencl_{name}_windows": (None, kind, True) for name, kind in vendors.items()},
    }
    assert " />" not in (project / "plan_class_spec.xml").read_text()

    folders, downloads = list(project.folder.glob("apps/starsift/1.01/*")), {}
    assert sorted(folder.name.split("__")[1] for folder in folders) == sorted(classes)
    for folder in folders:
        named = texts(folder / "version.xml", "file/physical_name")
        assert {*named, "version.xml"} == {path.name for path in folder.iterdir()}
        (program,) = texts(folder / "version.xml", "file[main_program]/physical_name")
        assert program.endswith(".exe") == folder.name.startswith(WINDOWS)
        for name in named:
            assert downloads.setdefault(name, (folder / name).read_bytes()) == (folder / name).read_bytes()


@pytest.mark.parametrize(
    ("architectures", "expected"),
    [
        (["sm_89"], {"starsift_cuda": ["809", "899", "12000"]}),
        (["sm_75", "sm_80", "sm_90", "compute_90"], {"starsift_cuda": ["705", None, "12040"]}),
        (
            ["sm_120", "sm_75", "sm_90a"],
            {
                "starsift_cuda": ["705", "799", "12000"],
                "starsift_cuda_sm90": ["900", "900", "12000"],
                "starsift_cuda_sm120": ["1200", "1299", "12000"],
            },
        ),
    ],
)
def test_a_cuda_package_goes_only_to_the_cards_that_it_was_built_for(project, architectures, expected):
    project.add(package("cuda", architectures=architectures))
    tags = "min_nvidia_compcap", "max_nvidia_compcap", "min_cuda_version"
    assert {name: [*map(each.get, tags)] for name, each in plan_classes(project).items()} == expected


def test_a_new_release_changes_what_a_class_needs_and_not_its_tuning(project):
    project.add(package("cuda", version="1.0.0", architectures=["compute_75"]))
    assert project.boinc("SELECT min_version FROM app") == [(0,)]
    replace_in(
        project / "plan_class_spec.xml",
        "<ngpus>1</ngpus>",
        "<ngpus>0.5</ngpus><min_driver_version>58000</min_driver_version>",
    )
    project.add(package("cuda", glibc=17, architectures=["sm_89"]))
    (cuda,) = plan_classes(project).values()
    assert [*map(cuda.get, ("ngpus", "min_nvidia_compcap", "min_libc_version", "min_driver_version"))] == [
        "0.5",
        "809",
        "217",
        None,
    ]
    assert project.boinc("SELECT min_version FROM app") == [(101,)]


def test_the_published_program_loads_its_own_libraries_beside_an_older_releases(project):
    def build(output, code, *flags):
        subprocess.run(["cc", "-xc", "-", "-o", output, "-L.", *flags], input=code.encode(), check=True)
        return Path(output).read_bytes()

    def library(name, code, *flags):
        return build(name, code, "-shared", "-fPIC", f"-Wl,-soname,{name}", *flags)

    inner = library("libinner.so.7", "int inner(void) { return 42; }")
    outer = library(
        "libouter.so.7", "int inner(void); int outer(void) { return inner(); }", "-l:libinner.so.7"
    )
    program = build(
        "main", "int outer(void); int main(void) { return outer(); }", "-l:libouter.so.7", "-Wl,-rpath-link,."
    )
    project.add(package(files={"main": program, "libouter.so.7": outer, "libinner.so.7": inner}))

    library("libinner.so.7", "int inner(void) { return 1; }")
    shutil.copytree(project / f"apps/starsift/1.01/{LINUX}__starsift_cpu", ".", dirs_exist_ok=True)
    (published,) = texts("version.xml", "file[main_program]/physical_name")
    environment = {**os.environ, "LD_LIBRARY_PATH": "."}
    assert [subprocess.call(f"./{name}", env=environment) for name in ("main", published)] == [1, 42]


def test_the_icon_and_slides_are_offered_to_clients(project):
    project.add(package())
    listing = ElementTree.fromstring(f"<all>{(project / 'project_files.xml').read_text()}</all>")
    names = {ref.findtext("open_name"): ref.findtext("file_name") for ref in listing.iter("file_ref")}
    assert {"stat_icon", "slideshow_starsift_00", "slideshow_starsift_01"} <= names.keys()
    for name in names.values():
        (info,) = listing.iterfind(f"file_info[name='{name}']")
        assert info.findtext("url") == f"{URL}/{name}"
        assert (
            info.findtext("md5_cksum") == hashlib.md5((project / "download" / name).read_bytes()).hexdigest()
        )


def test_a_refusal_changes_nothing(project, tmp_path):
    before = project.contents()
    assert (
        "notes.txt"
        in project.add(package(), tmp_path / saved("not an archive", "notes.txt"), status=2).stderr
    )
    (project / "apps/other/1.0/x86_64-pc-linux-gnu__mt").mkdir(parents=True)
    assert "built-in plan class" in project.add(package(), status=2).stderr
    assert project.contents() == before
