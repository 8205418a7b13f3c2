"""As much of a BOINC project as a real client needs: a master page, a scheduler, downloads and uploads."""

import gzip
import hashlib
import re
import subprocess
import textwrap
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

APP = "starsift"
RSA_EXPONENT = 65537


def element(tag, *children, **fields):
    """One element a line, as the client wants it. A field that is True becomes an empty element."""
    lines = [f"<{name}/>" if value is True else f"<{name}>{value}</{name}>" for name, value in fields.items()]
    return "\n".join([f"<{tag}>", *lines, *children, f"</{tag}>"])


def texts(tag, text):
    """What stands in each such element. The client's requests are not always well-formed XML."""
    return re.findall(rf"<{tag}>(.*?)</{tag}>", text, re.DOTALL)


def main_program(package):
    return package / ElementTree.parse(package / "app_info.xml").findtext(
        ".//file_ref[main_program]/file_name"
    )


def hex_block(data):
    return "\n".join(textwrap.wrap(data.hex(), 64)) + "\n.\n"


class SigningKey:
    def __init__(self, path):
        self.path = path
        self._openssl("genrsa", "-out", path, "1024")
        modulus = self._openssl("rsa", "-in", path, "-noout", "-modulus").decode().partition("=")[2]
        self.public = "1024\n" + hex_block(bytes.fromhex(modulus) + RSA_EXPONENT.to_bytes(128, "big"))

    def sign(self, digest):
        return hex_block(self._openssl("pkeyutl", "-sign", "-inkey", self.path, given=digest.encode()))

    @staticmethod
    def _openssl(*words, given=b""):
        return subprocess.run(["openssl", *words], input=given, capture_output=True, check=True).stdout


@dataclass
class Task:
    """One replica of a workunit, and what became of it."""

    name: str
    workunit: str
    account: str = ""  # of the client that it was sent to
    upload: bytes = None
    exit_status: int = None  # None until it is reported
    stderr: str = ""


class Project:
    """Hands each waiting task to the next client that asks, but never two of a workunit to one account."""

    def __init__(self, folder, network):
        folder.mkdir()
        self.folder = folder
        self.key = None  # until there is something to sign
        self.files = {}  # by name, for download
        self.downloaded = set()
        self.app_version = ""  # with its files, for clients that bring none
        self.version_fields = {}
        self.tasks = {}
        self.lock = threading.Lock()
        self.server = serve(self, network)
        self.url = f"http://127.0.0.1:{self.server.socket.getsockname()[1]}/"

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def publish(self, package):
        """Signs and offers the files that an unpacked package's app_info.xml names."""
        version = ElementTree.parse(package / "app_info.xml").find("app_version")
        self.key = SigningKey(self.folder / "key.pem")
        infos, references = [], []
        for reference in version.iter("file_ref"):
            name = reference.findtext("file_name")
            self.files[name] = (package / name).read_bytes()
            infos.append(self._file_info(name, executable=True, file_signature=self._signature(name)))
            references.append(
                element("file_ref", *(f"<{flag.tag}/>" for flag in reference[1:]), file_name=name)
            )
        self.version_fields = {
            "version_num": version.findtext("version_num"),
            "platform": "x86_64-pc-linux-gnu",
        }
        fields = {"app_name": APP, "api_version": version.findtext("api_version"), **self.version_fields}
        self.app_version = "\n".join([*infos, element("app_version", *references, **fields)])

    def add_workunit(self, name, path, replicas=1):
        """Offers the file, gzipped. Returns its new tasks. Adding a workunit again gives it more replicas."""
        with self.lock:
            self.files[name] = path.read_bytes()
            self.files[f"{name}.gz"] = gzip.compress(self.files[name])
            first = sum(task.workunit == name for task in self.tasks.values())
            tasks = [Task(f"{name}_{number}", name) for number in range(first, first + replicas)]
            self.tasks.update({task.name: task for task in tasks})
        return tasks

    def schedule(self, request):
        with self.lock:
            parts = [
                element("result_ack", name=self._take_report(report)) for report in texts("result", request)
            ]
            account = texts("authenticator", request)[0]
            version = self._own_version(request) or self.version_fields
            for task in self.tasks.values():
                siblings = [other for other in self.tasks.values() if other.workunit == task.workunit]
                if not task.account and all(other.account != account for other in siblings):
                    task.account = account
                    parts.append(self._describe(task, version))
        head = [element("app", name=APP), self.app_version]
        if self.key and "<code_sign_key>" not in request:
            head.append(f"<code_sign_key>\n{self.key.public}</code_sign_key>")
        return element("scheduler_reply", *head, *parts, project_name="Stand-in", request_delay=1)

    def receive(self, request):
        head, is_data, data = request.partition(b"<data>\n")
        if not is_data:
            return element("data_server_reply", status=0, file_size=0)
        self.tasks[texts("name", head.decode())[0].removesuffix("_result")].upload = data
        return element("data_server_reply", status=0)

    def _take_report(self, report):
        task = self.tasks[texts("name", report)[0]]
        task.stderr = "".join(texts("stderr_out", report))
        task.exit_status = int(texts("exit_status", report)[0])
        return task.name

    @staticmethod
    def _own_version(request):
        """The first version in a client's app_info.xml for which it has the hardware."""
        if texts("platform_name", request)[0] != "anonymous":
            return None
        kinds = {"NVIDIA": "coproc_cuda", "ATI": "coproc_ati", "intel_gpu": "coproc_intel_gpu"}
        missing = [f"<type>{kind}</type>" for kind, tag in kinds.items() if f"<{tag}>" not in request]
        own = next(each for each in texts("app_version", request) if not any(map(each.count, missing)))
        return {tag: text for tag in ("version_num", "platform", "plan_class") for text in texts(tag, own)}

    def _digest(self, name):
        return hashlib.md5(self.files[name]).hexdigest()

    def _signature(self, name):
        return "\n" + self.key.sign(self._digest(name))

    def _file_info(self, name, **more):
        size, url = len(self.files[name]), f"{self.url}download/{name}"
        return element("file_info", name=name, url=url, md5_cksum=self._digest(name), nbytes=size, **more)

    def _describe(self, task, version):
        packed, output = f"{task.workunit}.gz", f"{task.name}_result"
        gzipped = {"gzipped_url": f"{self.url}download/{packed}", "gzipped_nbytes": len(self.files[packed])}
        bounds = {
            "rsc_fpops_est": 1e11,
            "rsc_fpops_bound": 1e16,
            "rsc_memory_bound": 2e8,
            "rsc_disk_bound": 1e8,
        }
        reads = element("file_ref", file_name=task.workunit, open_name="work_unit.sah")
        writes = element("file_ref", file_name=output, open_name="result.sah")
        deadline = int(time.time()) + 7 * 86400
        return "\n".join(
            [
                self._file_info(task.workunit, **gzipped),
                element("workunit", reads, name=task.workunit, app_name=APP, **bounds),
                element("file_info", name=output, max_nbytes=1 << 20, upload_url=f"{self.url}upload"),
                element(
                    "result",
                    writes,
                    name=task.name,
                    wu_name=task.workunit,
                    report_deadline=deadline,
                    **version,
                ),
            ]
        )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # or the client waits a second for "100 Continue"

    def handle(self):
        with suppress(ConnectionError):  # tests kill clients
            super().handle()

    def do_GET(self):
        project = self.server.project
        name = self.path.removeprefix("/download/")
        if self.path == "/":
            self.answer(f"<scheduler>{project.url}scheduler</scheduler>\n".encode())
        elif name in project.files:
            project.downloaded.add(name)
            self.answer(project.files[name])
        else:
            self.send_error(404)

    def do_POST(self):
        project = self.server.project
        request = self.rfile.read(int(self.headers["Content-Length"]))
        reply = project.receive(request) if self.path == "/upload" else project.schedule(request.decode())
        self.answer(f"{reply}\n".encode())

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve(project, network):
    server = ThreadingHTTPServer(None, Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = network.socket()
    server.socket.bind(("127.0.0.1", 0))
    server.server_activate()
    server.project = project
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
