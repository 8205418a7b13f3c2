"""The packages under Debian's BOINC client, attached to the stand-in project."""

import re
import resource
import shutil
import time

import pytest
from progress_log import resumed_at
from stand_in_project import element, main_program
from waiting import wait_for


@pytest.fixture
def lengthy(make_workunit, solve):
    """It takes this machine long enough for a client, which acts once a second, to interrupt it."""
    drift_limit = 40
    while True:
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        solved = solve(make_workunit(drift_limit, "--tone", "freq=1000,drift=3", "--set", "max_signals=500"))
        took = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        if took > 3.5:
            return solved
        drift_limit = round(drift_limit * 5 / took)


def test_a_downloaded_application_survives_suspend_quit_and_restart(
    project, new_client, cpu_package, lengthy
):
    project.publish(cpu_package)
    (task,) = project.add_workunit("scan", lengthy.path)
    client = new_client("volunteer")
    client.start()
    client.attach()

    client.wait_for((client.folder / "slots/0/starsift.checkpoint").exists, "a checkpoint")
    client.tell(task, "suspend")
    client.wait_for(lambda: client.view(task)["active_task_state"] != "EXECUTING", "the suspension")
    client.quit()
    client.start()
    assert client.view(task)["suspended via GUI"] == "yes"
    client.tell(task, "resume")
    client.wait_for_reports(task)

    assert task.exit_status == 0
    assert task.upload == lengthy.result
    assert 0 < resumed_at(task.stderr) < 100
    assert re.search(r"device: .*angle range: .*spikes: \d+", task.stderr, re.DOTALL)
    assert project.downloaded == set(project.files) - {"scan"}, "the workunit comes gzipped"


def test_a_package_installed_by_hand(project, new_client, cpu_package, small):
    (task,) = project.add_workunit("scan", small.path)
    client = new_client("volunteer")
    client.open_account()
    client.install(cpu_package)
    client.start()
    client.wait_for_reports(task)

    assert (task.exit_status, task.upload) == (0, small.result)
    assert project.downloaded == {"scan.gz"}
    assert "Found app_info.xml" in client.log()
    assert "Found app_config.xml" in client.log()
    assert not re.search(
        "unknown|unrecognized|unexpected|missing", client.log().partition("Found app_info")[2], re.IGNORECASE
    )


def test_each_task_keeps_to_its_gpu(project, new_client, cpu_package, mock_application, endless):
    """The client is told of three GPUs. The application has only the first two."""
    tasks = [project.add_workunit(f"scan{number}", endless)[0] for number in range(3)]
    client = new_client("volunteer", options=element("coproc", type="NVIDIA", count=3, device_nums="0 1 2"))
    client.open_account()
    client.install(cpu_package)
    shutil.copy(mock_application, main_program(client.project_folder))
    info = client.project_folder / "app_info.xml"
    on_gpu = "<avg_ncpus>0.1</avg_ncpus><plan_class>gpu</plan_class>" + element(
        "coproc", type="NVIDIA", count=1
    )
    info.write_text(info.read_text().replace("<avg_ncpus>1</avg_ncpus>", on_gpu))
    (client.project_folder / "app_config.xml").unlink()
    client.start()

    def logs():
        return "".join(path.read_text() for path in client.folder.glob("slots/*/stderr.txt"))

    client.wait_for(
        lambda: logs().count("angle range") == 2 and "postponed" in client.log(), "all three to start"
    )
    assert sorted(re.findall("mock GPU (.) is opened", logs())) == ["0", "1"]
    assert "postponed for 600 seconds: cannot use GPU 2: there is no such mock GPU" in client.log()
    views = [client.view(task) for task in tasks]
    assert [view["state"] for view in views] == ["downloaded"] * 3, "none has failed"

    client.process.kill()  # and left unreaped, as a crashed client may be
    killed = time.monotonic()
    wait_for(lambda: logs().count("saved a checkpoint") == 2, "the tasks to notice")
    assert time.monotonic() - killed < 2
