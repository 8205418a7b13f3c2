"""The two files that tell a BOINC client about a package installed by hand."""

from dataclasses import dataclass

# Each GPU back end's plan classes, with the client's name for the maker whose cards each one takes.
PLAN_CLASSES = {
    "cuda": {"cuda": "NVIDIA"},
    "opencl": {"opencl_ati": "ATI", "opencl_intel_gpu": "intel_gpu", "opencl_nvidia": "NVIDIA"},
}


@dataclass
class Contents:
    app: str
    version: str
    api_version: str
    backends: list[str]
    program: str
    libraries: list[str]

    def plan_classes(self) -> dict[str, str]:
        return {name: maker for kind in self.backends for name, maker in PLAN_CLASSES.get(kind, {}).items()}


# The client reads some elements only when each is on a line of its own.
def element(name: str, *lines: str) -> list[str]:
    return [f"<{name}>", *(f"    {line}" for line in lines), f"</{name}>"]


def document(name: str, *lines: str) -> str:
    return "\n".join(element(name, *lines)) + "\n"


def app_version(contents: Contents, *processors: str) -> list[str]:
    major, minor, *_ = contents.version.split(".")
    return element(
        "app_version",
        f"<app_name>{contents.app}</app_name>",
        f"<version_num>{100 * int(major) + int(minor)}</version_num>",
        f"<api_version>{contents.api_version}</api_version>",
        *processors,
        f"<file_ref><file_name>{contents.program}</file_name><main_program/></file_ref>",
        *(f"<file_ref><file_name>{name}</file_name></file_ref>" for name in contents.libraries),
    )


def app_info(contents: Contents) -> str:
    lines = [f"<app><name>{contents.app}</name></app>"]
    lines += [f"<file_info><name>{name}</name></file_info>" for name in contents.libraries]
    lines += [f"<file_info><name>{contents.program}</name><executable/></file_info>"]
    for name, maker in contents.plan_classes().items():
        lines += app_version(
            contents,
            f"<plan_class>{name}</plan_class>",
            "<avg_ncpus>0.5</avg_ncpus>",
            f"<coproc><type>{maker}</type><count>1</count></coproc>",
        )
    return document("app_info", *lines, *app_version(contents, "<avg_ncpus>1</avg_ncpus>"))


def app_config(contents: Contents) -> str:
    app = [f"<name>{contents.app}</name>", "<fraction_done_exact/>"]
    if "cuda" in contents.backends:
        app += element(
            "gpu_versions",
            "<!-- Two tasks share a card, so that it works on while one starts or finishes. -->",
            "<gpu_usage>0.5</gpu_usage>",
            "<cpu_usage>0.5</cpu_usage>",
        )
    elif "opencl" in contents.backends:
        app += element("gpu_versions", "<gpu_usage>1</gpu_usage>", "<cpu_usage>0.5</cpu_usage>")
    on_cpu = element(
        "app_version",
        f"<app_name>{contents.app}</app_name>",
        "<!-- Threads for each task on the CPU. -->",
        "<avg_ncpus>1</avg_ncpus>",
    )
    return document("app_config", *element("app", *app), *on_cpu)
