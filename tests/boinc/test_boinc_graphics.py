"""The live page that the manager's "Show graphics" opens."""

import json
import random
import re
import subprocess

import pytest
from slot import MAILBOX_BYTES
from waiting import wait_for

GRAPHICS_REPLY = 3 * MAILBOX_BYTES
MARKUP = "</script><!--<img src=x onerror=\"document.title='taken'\"> & \\ é"


def offered_url(slot):
    wait_for(lambda: slot.memory[GRAPHICS_REPLY], "the page's address")
    message = slot.memory[GRAPHICS_REPLY + 1 : GRAPHICS_REPLY + MAILBOX_BYTES].partition(b"\0")[0].decode()
    return re.search("<web_graphics_url>(.*)</web_graphics_url>", message)[1]


def part(slot, name):
    return json.loads(re.fullmatch(r"receive\((.*)\);\s*", (slot.folder / f"live-{name}.js").read_text())[1])


def texts(chromium, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
    return chromium.execute_script(script, selector)


def test_the_page_follows_the_search_and_then_the_next_task(
    application, chromium, make_workunit, endless, new_slot, tmp_path
):
    tone = "--tone", "freq=1234.5,drift=0,power=0.05"
    workunit = make_workunit(10_000, *tone, "--name", MARKUP, "--set", "max_signals=100000")
    slot = new_slot(workunit, tmp_path / "Zoë's <100%> #1")
    slot.start("sh", "-c", 'umask 077; exec "$0"', application)
    url = offered_url(slot)
    wait_for((slot.folder / "live-spike.js").exists, "the best spike to be drawn")
    slot.order("suspend")
    chromium.get(url)
    wait_for(
        lambda: texts(chromium, "#band .searching") and texts(chromium, ".spike image"), "figures", step=0.2
    )

    assert all(path.stat().st_mode & 0o004 for path in slot.folder.glob("live*"))
    assert texts(chromium, "#name") == [MARKUP]
    assert (texts(chromium, "img"), len(texts(chromium, "#sky circle.beam"))) == ([], 1)
    assert re.match(
        r"[\d.]+% done, trying a drift of [-+\N{MINUS SIGN}][\d.]+ Hz/s", texts(chromium, "#status")[0]
    )
    assert part(slot, "spike")["freq"] == pytest.approx(1420e6 + 1234.5, abs=3)
    assert "Spike at 1420.00123" in texts(chromium, "article.spike h3")[0]
    assert "under 1 in a billion" in texts(chromium, "article.spike .odds")[0]
    assert chromium.get_log("browser") == []

    slot.order("quit")
    slot.wait()
    for path in (*slot.folder.glob("live*"), slot.checkpoint):
        path.unlink()
    wait_for(lambda: "has ended" in texts(chromium, "#status")[0], "the page to notice", step=0.3)
    (slot.project / "input").write_bytes(endless.read_bytes())
    offered_url(slot.start(application))
    slot.order("suspend")
    wait_for(lambda: texts(chromium, "#name") == [part(slot, "workunit")["name"]], "the next task", step=0.3)
    chromium.get("about:blank")
    chromium.get_log("browser")  # of the missing files


def test_what_a_recording_did_not_say_is_not_shown(application, starsift, new_slot, tmp_path):
    (tmp_path / "dish.cu8").write_bytes(random.Random(1).randbytes(80_000))
    starsift(
        "split",
        "dish.cu8",
        "--rate",
        10_000,
        "--frequency",
        "100M",
        "--samples",
        1 << 15,
        "--preset",
        "quick",
        "-o",
        "units",
    )
    slot = new_slot(min(tmp_path.glob("units/*.wu"))).start(application)
    wait_for((slot.folder / "live.html").exists, "the page")
    workunit = part(slot, "workunit")
    assert (workunit["start"], workunit.get("ra"), workunit["target"]) == ("", None, "")


def test_a_page_that_cannot_be_written_costs_no_task(application, new_slot, small):
    slot = new_slot(small.path)
    (slot.folder / "live.html").mkdir()
    slot.start(application)
    wait_for(slot.result.exists, "the result")
    assert slot.result.read_bytes() == small.result


def test_there_is_no_page_without_a_client(application, small, tmp_path):
    (tmp_path / "work_unit.sah").symlink_to(small.path)
    subprocess.run([application], capture_output=True, check=True)
    assert sorted(path.name for path in tmp_path.glob("*") if path.name.startswith(("live", "result"))) == [
        "result.sah"
    ]
