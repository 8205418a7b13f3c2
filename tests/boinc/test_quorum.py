"""Two real clients reach a quorum through the real validator and assimilator, and a forger does not."""

import gzip
import itertools
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path


def stored_upload(task):
    """Names and packs it as a server's upload handler finds it."""
    path = Path(f"{task.name}_r4711_0")
    path.write_bytes(gzip.compress(task.upload))
    return path


def with_a_weaker_spike(result):
    return re.sub(
        rb"(<spike>\s*<peak_power>)([^<]+)",
        lambda old: old[1] + b"%.14g" % (float(old[2]) * 0.98),
        result,
        count=1,
    )


def test_two_clients_agree_and_a_forged_third_result_is_refused(
    build, project, new_client, cpu_package, small
):
    honest = project.add_workunit("scan", small.path, replicas=2)
    clients = [new_client(name) for name in ("first", "second")]
    for client in clients:
        client.open_account()
        client.install(cpu_package)
        client.start()
    clients[0].wait_for_reports(*honest)
    assert sorted((task.account, task.exit_status) for task in honest) == [("first", 0), ("second", 0)]
    (forged,) = project.add_workunit("scan", small.path)
    forged.upload = with_a_weaker_spike(honest[0].upload)

    Path("download/1a").mkdir(parents=True)
    shutil.copy(small.path, "download/1a/scan.wu")

    def verdict(*paths):
        command = [build / "starsift-validator", "--workunits", "download", *paths]
        return subprocess.run(command, check=False).returncode

    first, second, third = uploads = [stored_upload(task) for task in (*honest, forged)]
    assert [verdict(upload) for upload in uploads] == [0, 0, 1]
    assert [pair for pair in itertools.permutations(uploads, 2) if verdict(*pair) == 0] == [
        (first, second),
        (second, first),
    ]
    assert verdict(third, third) == 0, "two forgers would be a quorum, but for the audit"

    subprocess.run(
        [build / "starsift-assimilator", "--database", "signals.sqlite", "scan", first], check=True
    )
    with closing(sqlite3.connect("signals.sqlite")) as database:
        stored = database.execute("SELECT peak_power FROM signals ORDER BY position").fetchall()
    assert stored == [
        (float(power),) for power in re.findall(rb"<peak_power>([^<]+)", small.result) if float(power)
    ]
