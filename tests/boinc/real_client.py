"""Debian's BOINC client in a folder of its own, driven through boinccmd."""

import os
import re
import shutil
import subprocess

from stand_in_project import element
from waiting import wait_for

QUIET = {
    "no_info_fetch": 1,
    "dont_contact_ref_site": 1,
    "suppress_net_info": 1,
    "skip_cpu_benchmarks": 1,
    "report_results_immediately": 1,
    "allow_multiple_clients": 1,
    "no_priority_change": 1,  # at idle priority a task would starve beside other tests
    "dont_use_vbox": 1,
    "max_file_xfers_per_project": 8,
}
EAGER = {
    "run_if_user_active": 1,
    "run_gpu_if_user_active": 1,
    "run_on_batteries": 1,
    "suspend_cpu_usage": 0,
    "disk_interval": 1,
    "disk_min_free_gb": 0.001,
    "disk_max_used_pct": 100,
}
VERSION_CHECK_URLS = ("client_download_url", "client_version_check_url", "network_test_url")


class Client:
    """`options` is more text for cc_config.xml; the keywords are computing preferences."""

    def __init__(self, folder, network, project, options="", **preferences):
        self.folder, self.network, self.url = folder, network, project.url
        self.process = None
        self.project_folder = folder / "projects" / re.sub(r"[:/]", "_", self.url.split("//")[1].strip("/"))
        self.project_folder.mkdir(parents=True)
        settings = {
            "cc_config.xml": element("cc_config", element("options", options, **QUIET)),
            "nvc_config.xml": element(
                "nvc_config", **dict.fromkeys(VERSION_CHECK_URLS, self.url + "nothing")
            ),
            "global_prefs_override.xml": element("global_preferences", **{**EAGER, **preferences}),
            "gui_rpc_auth.cfg": "password",
        }
        for name, text in settings.items():
            (folder / name).write_text(text + "\n")

    def install(self, package):
        """Does what a volunteer does with an unpacked package. The client must not be running."""
        shutil.copytree(package, self.project_folder, dirs_exist_ok=True)

    def start(self, listen=("--gui_rpc_unix_domain",)):
        environment = {
            name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")
        }
        command = self.network.command(shutil.which("boinc"), "--dir", self.folder, *listen)
        starts = self.log().count("Initialization completed")
        with open(self.folder / "client.log", "a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment, cwd=self.folder)
        self.wait_for(lambda: self.log().count("Initialization completed") > starts, "the client to start")

    def attach(self):
        """The account is named after the client's folder. An app_info.xml counts only after a restart."""
        self.boinccmd("--project_attach", self.url, self.folder.name)

    def open_account(self):
        """Attaches before the first start, so that an app_info.xml counts at once."""
        account = element(
            "account", master_url=self.url, authenticator=self.folder.name, project_name="Stand-in"
        )
        (self.folder / f"account_{self.project_folder.name}.xml").write_text(account + "\n")

    def boinccmd(self, *words):
        command = ["boinccmd", "--unix_domain", *words]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True).stdout

    def tell(self, task, operation):
        self.boinccmd("--task", self.url, task.name, operation)

    def view(self, task):
        """What boinccmd shows of a task, by label; empty if the client has no such task."""
        for block in re.split(r"\d+\) -+\n", self.boinccmd("--get_tasks")):
            fields = dict(re.findall(r"^ +(.+?): (.*)$", block, re.MULTILINE))
            if fields.get("name") == task.name:
                return fields
        return {}

    def log(self):
        path = self.folder / "client.log"
        return path.read_text() if path.exists() else ""

    def wait_for(self, condition, what):
        def condition_or_death():
            assert self.process.poll() is None, "the client has ended"
            return condition()

        try:
            return wait_for(condition_or_death, what, step=0.2)
        except AssertionError as failure:
            raise AssertionError(f"{failure}; its log:\n{self.log()}") from None

    def wait_for_reports(self, *tasks):
        self.wait_for(lambda: all(task.exit_status is not None for task in tasks), "the tasks to be reported")

    def quit(self):
        self.boinccmd("--quit")
        self.process.wait(60)

    def close(self):
        """Its tasks notice, and end by themselves."""
        if self.process:
            self.process.kill()
            self.process.wait()
