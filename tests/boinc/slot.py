"""Plays the client's part in one slot, through the same files and shared memory, but with no delays."""

import mmap
import os
import re
import shutil
import subprocess
from pathlib import Path

from stand_in_project import element
from waiting import wait_for

# The shared memory is a row of mailboxes. The first byte of each says whether it is full.
MAILBOX_BYTES, MAILBOXES = 1024, 8
ORDERS, STATUS = 0 * MAILBOX_BYTES, 5 * MAILBOX_BYTES


class Slot:
    def __init__(self, folder, workunit):
        self.folder, self.project = folder / "slot", folder / "project"
        self.folder.mkdir(parents=True)
        self.project.mkdir()
        shutil.copy(workunit, self.project / "input")
        (self.folder / "work_unit.sah").write_text("<soft_link>../project/input</soft_link>\n")
        (self.folder / "result.sah").write_text("<soft_link>../project/output</soft_link>\n")
        self.result = self.project / "output"
        self.checkpoint = self.folder / "starsift.checkpoint"
        self.process = None
        with open(self.folder / "boinc_mmap_file", "w+b") as file:
            file.truncate(MAILBOX_BYTES * MAILBOXES)
            self.memory = mmap.mmap(file.fileno(), 0)

    def prepare(self, **assignment):
        """The keywords go into init_data.xml."""
        fields = {"client_pid": os.getpid(), "shm_key": -1, "checkpoint_period": 1, "fraction_done_end": 1}
        fields |= {"ncpus": 1, "gpu_device_num": -1, **assignment}
        (self.folder / "init_data.xml").write_text(element("app_init_data", **fields) + "\n")
        (self.folder / "boinc_temporary_exit").unlink(missing_ok=True)
        self.memory[:] = bytes(len(self.memory))

    def start(self, *command, env=None, **assignment):
        self.prepare(**assignment)
        with open(self.folder / "stderr.txt", "w") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, stderr=log, env={**os.environ, **(env or {})}
            )
        return self

    def wait(self):
        return self.process.wait(120)

    def wait_for_log(self, text):
        wait_for(lambda: text in self.log(), repr(text))

    def order(self, word):
        """Returns once the application has picked the order up, or has ended."""
        message = f"<{word}/>\0".encode()
        self.memory[ORDERS + 1 : ORDERS + 1 + len(message)] = message
        self.memory[ORDERS] = 1
        wait_for(lambda: not self.memory[ORDERS] or self.process.poll() is not None, f"'{word}' to be read")

    def status(self):
        """The numbers of the latest status message, or None if there is no new one."""
        if not self.memory[STATUS]:
            return None
        text = self.memory[STATUS + 1 : STATUS + MAILBOX_BYTES].partition(b"\0")[0].decode()
        self.memory[STATUS] = 0
        return {tag: float(number) for tag, number in re.findall(r"<(\w+)>([^<]+)</", text)}

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def log(self):
        return (self.folder / "stderr.txt").read_text()

    def finished(self):
        return (self.folder / "boinc_finish_called").exists()

    def postponement(self):
        """The seconds and the reason of a temporary exit, once the process has ended with one."""
        assert self.wait() == 0, self.log()
        assert not self.finished()
        assert not self.result.exists()
        seconds, reason = (self.folder / "boinc_temporary_exit").read_text().splitlines()
        return int(seconds), reason

    def delivery(self):
        """The result, once the process has finished the task."""
        assert self.wait() == 0, self.log()
        assert self.finished(), self.log()
        return self.result.read_bytes()

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        self.memory.close()
