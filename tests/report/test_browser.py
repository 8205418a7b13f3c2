"""The report page as Chromium shows it."""

import shutil
from pathlib import Path

import pytest

CSS = "css selector"
MARKUP = "</title></script><!--<img src=x onerror=\"document.title='taken'\"> & @DATA@ \\ é"


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, width=1280):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.get(Path(path).resolve().as_uri())
        self.settle()

    def settle(self):
        """Charts are drawn in the frame after they get their size."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def each(self, selector, expression="node.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((node) => {expression})"
        return self.driver.execute_script(script, selector)

    def click(self, selector):
        element = self.driver.find_element(CSS, selector)
        self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'center', inline: 'center'})", element
        )
        element.click()
        self.settle()


@pytest.fixture
def show(starsift, chromium):
    """Writes a page and opens it. It must log no error, as a blocked request or a broken figure would."""

    def write_and_open(*operands, width=1280):
        starsift("report", *operands, "-o", "page.html")
        browser = Browser(chromium)
        browser.open("page.html", width)
        return browser

    yield write_and_open
    assert chromium.get_log("browser") == []


@pytest.mark.parametrize("width", [1280, 360])
def test_everything_is_drawn_and_fits(show, all_kinds, stated, width):
    page = show(*all_kinds, width=width)
    assert page.each("html", "node.scrollWidth <= node.clientWidth") == [True]
    assert "clear of the noise" in page.each("#verdict")[0]
    assert "2020-01-01" in page.each("#facts")[0]
    assert len(page.each("tbody tr")) == len(stated(all_kinds[1]))
    for kind in ["spike", "autocorr", "gaussian", "pulse", "triplet"]:
        assert page.each(f"#drift .mark.{kind}")
        page.click(f"tbody tr:has(.{kind})")
        assert len(page.each(f"article:focus.{kind} .chart")) == 2
        assert len(page.each("article:focus .ring")) == {"triplet": 3, "gaussian": 0, "autocorr": 2}.get(
            kind, 1
        )
        assert len(page.each("article:focus .fit")) == (kind == "gaussian")
    assert set(page.each(".chart", "node.querySelectorAll('.axis').length")) == {2}
    assert all("Noise alone" in text and "estimate" in text for text in page.each("#cards .odds"))
    assert not any(word in page.each("main")[0] for word in ["NaN", "undefined", "Infinity"])

    decode = """const images = [...document.querySelectorAll('image')].map((node) => node.href.baseVal);
        Promise.allSettled(images.map((src) => Object.assign(new Image(), {src}).decode()))
            .then((all) => arguments[0](all.map((one) => one.status)))"""
    assert set(page.driver.execute_async_script(decode)) == {"fulfilled"}


def test_the_table_sorts_merges_and_leads_to_the_evidence(show, all_kinds):
    page = show(*all_kinds)
    page.click("th:nth-child(6) button")
    rising = [float(text) for text in page.each("td:nth-child(6)")]
    assert rising == sorted(rising)
    page.click("th:nth-child(6) button")
    assert [float(text) for text in page.each("td:nth-child(6)")] == rising[::-1]

    number, kind = page.each("tbody tr:last-child td")[:2]
    page.click("tbody tr:last-child")
    assert page.each("article:focus h3")[0].startswith(f"{number}. {kind}")

    page.click("#merge")
    assert sum(map(int, page.each("td:nth-child(8)"))) == len(rising) > len(page.each("tbody tr"))


def test_a_mark_leads_to_the_evidence(show, searched):
    page = show(*searched("--tone", "freq=-2000,drift=0.4", limit=1))
    page.click("#drift .mark")
    assert page.each("article:focus h3")[0].startswith("1. Spike at 1419.998")


def test_markup_in_a_name_stays_text(show, searched):
    workunit, result = searched("--name", MARKUP, "--tone", "default")
    page = show(workunit, result)
    assert page.each("#name") == [MARKUP]
    assert page.driver.title.startswith(MARKUP)
    assert (len(page.each("script")), page.each("img")) == (2, [])

    folder = shutil.copytree(workunit.parent, "<img src=x>")
    page = show(folder)
    assert page.each("#name") == ["<img src=x>"]
    assert MARKUP in page.each(".where")[0]
    assert (len(page.each("script")), page.each("img")) == (2, [])


def test_an_overview_lists_sources_and_not_detections(show, recording):
    page = show(*recording, width=360)
    assert page.each("#name") == ["dish.cf32"]
    assert page.each("html", "node.scrollWidth <= node.clientWidth") == [True]
    drifts = page.each("tbody tr:not(.noise):has(.spike) td:nth-child(4)")
    assert sorted(round(float(text.replace("\N{MINUS SIGN}", "-")), 1) for text in drifts) == [0, 4]
    assert "other workunits" in page.each(".where")[0]


def test_a_crowd_is_listed_a_part_at_a_time(show, crowded):
    page = show(*crowded, "--figures", 2)
    assert len(page.each("tbody tr")) == 250
    page.click("#more-rows")
    assert len(page.each("tbody tr")) == 500
    page.click("tbody tr:last-child")
    assert "--figures" in page.each("article:focus")[0]


def test_a_cadence_is_stacked_and_nothing_unknown_is_shown_as_a_fact(show, cadence):
    page = show(cadence, width=360)
    assert page.each("html", "node.scrollWidth <= node.clientWidth") == [True]
    assert page.each("#short-list .badge") == ["Candidate", "Interference"]
    assert len(page.each("#band .path")) == 2
    page.click("#short-list li:first-child button")
    assert [text[:7] for text in page.each("article:focus .over")] == ["A · on ", "B · off", "A · on "]
    assert "0h" not in page.each("#facts")[0]


def test_an_overflow_is_shaded_and_the_drift_is_what_it_reached(show, searched):
    page = show(*searched("--tone", "freq=-2000,power=0.1", limit=5))
    assert "±0 Hz/s" in page.each("#facts")[0]
    assert "filled up in 1 workunit" in page.each("#unsearched")[0]
    assert page.each("#band .gap", "node.getBBox().width > 500") == [True]
