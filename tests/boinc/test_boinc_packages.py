import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from stand_in_project import main_program

ON_EVERY_HOST = {"libc.so.6", "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"}


def check_contents(package):
    """Returns the names of the libraries that it carries."""
    info = ElementTree.parse(package / "app_info.xml")
    named = {name.text for name in info.iterfind("file_info/name")}
    assert named == {name.text for name in info.iterfind(".//file_ref/file_name")}
    assert {path.name for path in package.iterdir()} == named | {
        "app_info.xml",
        "app_config.xml",
        "README.md",
        "licences",
    }
    assert ElementTree.parse(package / "app_config.xml").findtext("app/name") == info.findtext("app/name")
    listing = subprocess.run(
        ["ldd", main_program(package)], capture_output=True, text=True, check=True
    ).stdout
    found = dict(re.findall(r"(\S+) => (\S+)", listing))
    assert {name for name, path in found.items() if Path(path).parent != package} <= ON_EVERY_HOST
    libraries = named - {main_program(package).name}
    assert {path.stem for path in (package / "licences").iterdir()} == libraries | {"starsift"}
    return libraries


def test_the_cpu_package_runs_on_its_own_libraries(cpu_package, small):
    assert check_contents(cpu_package) == {"libboinc_api.so.7", "libboinc.so.7", "libz.so.1"}
    shutil.copy(small.path, "work_unit.sah")
    subprocess.run([main_program(cpu_package), "-device", "0"], env={}, check=True)
    assert Path("result.sah").read_bytes() == small.result


def test_the_cuda_package_has_cufft_and_no_fftw(cuda_package, new_slot, small):
    assert check_contents(cuda_package) == {
        "libboinc_api.so.7",
        "libboinc.so.7",
        "libcufft.so.12",
        "libz.so.1",
    }
    assert b"fftwf_" not in main_program(cuda_package).read_bytes()
    slot = new_slot(small.path)
    assert "needs an NVIDIA GPU" in slot.start(main_program(cuda_package)).postponement()[1]
    assert "cannot use GPU 99" in slot.start(main_program(cuda_package), gpu_device_num=99).postponement()[1]
