import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from stand_in_project import main_program

ON_EVERY_HOST = {"libc.so.6", "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"}
IN_EVERY_PACKAGE = {"libboinc_api.so.7", "libboinc.so.7", "libz.so.1"}


def check_contents(package):
    """Returns its manifest."""
    manifest = json.loads((package / "manifest.json").read_text())
    libraries = set(manifest["libraries"])
    assert (
        package.name
        == f"starsift-boinc-{manifest['version']}-{manifest['backends'][-1]}-{manifest['platform']}"
    )
    info = ElementTree.parse(package / "app_info.xml")
    named = {name.text for name in info.iterfind("file_info/name")}
    assert named == libraries | {manifest["program"]}
    for version in info.iterfind("app_version"):
        assert named == {name.text for name in version.iterfind("file_ref/file_name")}
    others = {"app_info.xml", "app_config.xml", "manifest.json", "README.md", "licences", "stat_icon"}
    others |= {f"slideshow_starsift_0{number}" for number in range(3)}
    assert {path.name for path in package.iterdir()} == named | others
    assert ElementTree.parse(package / "app_config.xml").findtext("app/name") == info.findtext("app/name")
    listing = subprocess.check_output(["ldd", main_program(package)], text=True)
    found = dict(re.findall(r"(\S+) => (\S+)", listing))
    assert {name for name, path in found.items() if Path(path).parent != package} <= ON_EVERY_HOST
    assert {path.stem for path in (package / "licences").iterdir()} == libraries | {"starsift"}
    assert b"fftwf_" not in main_program(package).read_bytes()
    return manifest


def makers(package):
    """Whose cards each of its versions is for. None stands for the CPU."""
    versions = ElementTree.parse(package / "app_info.xml").iterfind("app_version")
    return [version.findtext("coproc/type") for version in versions]


def test_the_cpu_package_runs_on_its_own_libraries(cpu_package, small):
    assert set(check_contents(cpu_package)["libraries"]) == IN_EVERY_PACKAGE
    assert makers(cpu_package) == [None]
    shutil.copy(small.path, "work_unit.sah")
    subprocess.run([main_program(cpu_package), "-device", "0"], env={}, check=True)
    assert Path("result.sah").read_bytes() == small.result


def test_the_opencl_package_serves_every_maker_and_the_cpu(build, new_slot, small):
    if not (build / "boinc/starsift-boinc-opencl").exists():
        pytest.skip("built without OpenCL")
    settings = [f"PACKAGE_FOLDER={Path.cwd()}", "PACKAGE_FLAGS=--unpacked"]
    subprocess.run(["make", "-sC", build, "boinc-package-opencl", *settings], check=True)
    (package,) = Path.cwd().iterdir()
    assert set(check_contents(package)["libraries"]) == IN_EVERY_PACKAGE
    assert makers(package) == ["ATI", "intel_gpu", "NVIDIA", None]
    assert new_slot(small.path).start(main_program(package)).delivery() == small.result


def test_the_cuda_package_has_cufft_and_says_what_it_was_built_for(build, cuda_package, new_slot, small):
    manifest = check_contents(cuda_package)
    assert any(name.startswith("libcufft.so.") for name in manifest["libraries"])
    assert makers(cuda_package) == ["NVIDIA", None]
    (generations,) = re.findall(r"^CUDA_GENCODE =.*", (build / "Makefile").read_text(), re.MULTILINE)
    assert manifest["cuda"]["architectures"] == re.findall(r",code=(\w+)", generations)
    slot = new_slot(small.path)
    assert "cannot use GPU 99" in slot.start(main_program(cuda_package), gpu_device_num=99).postponement()[1]
    assert slot.start(main_program(cuda_package)).delivery() == small.result
