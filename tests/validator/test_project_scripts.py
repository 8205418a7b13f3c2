"""The scripts that the kit puts in a project: to submit, validate, assimilate and tidy."""

import gzip
import json
import os
import shutil
from pathlib import Path

import pytest
from project_stand_in import URL, Project, package
from result_edits import forged, saved


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    project.add(package())
    return project


@pytest.fixture
def submit(project, sky, tmp_path):
    """Submits the folder "in", with copies of the workunit under more names."""
    Path("in").mkdir()

    def run(*names, options=(), status=0):
        for name in names:
            shutil.copy(sky.workunit, f"in/{name}.wu")
        return project.run("bin/starsift-submit", tmp_path / "in", *options, status=status)

    return run


def options_of(project, name):
    return json.loads(project.boinc("SELECT options FROM workunit WHERE name = ?", name)[0][0])


def staged(project, pattern="*.wu*"):
    return sorted(project.folder.glob(f"download/*/{pattern}"))


def finish(project, name, result):
    """What BOINC does once a job has its quorum."""
    ((number,),) = project.boinc("SELECT id FROM workunit WHERE name = ?", name)
    project.run("bin/starsift-assimilate", str(number), Path(saved(result, f"{name}_0_r1_0")).resolve())
    project.boinc("UPDATE workunit SET file_delete_state = 2 WHERE id = ?", number)
    for path in staged(project, f"{name}.wu*"):
        path.unlink()


def test_submitting_a_folder(project, submit, starsift, sky):
    starsift("synth", "-o", "in/wide.wu.gz", "--samples", 65536)
    starsift("synth", "-o", "in/crowded.wu", "--samples", 32768, "--set", "max_signals=5000")
    saved(sky.workunit.read_bytes()[:-999], "in/cut.wu")
    saved(sky.result, "in/result.wu")
    first = submit("sky", "a;reboot", options=["--priority", "5"], status=2)
    assert first.stdout == "2 submitted, 0 there already, 4 refused\n"
    assert all(word in first.stderr for word in ("rename it", "max_nbytes", "cut.wu", "result.wu"))

    # BOINC's own dir_hier_path gave these folders.
    assert [f"{path.parent.name}/{path.name}" for path in staged(project, "*.wu")] == [
        "3b8/wide.wu",
        "d3/sky.wu",
    ]
    plain, packed = staged(project, "wide.wu*")
    assert (
        plain.read_bytes()
        == gzip.decompress(packed.read_bytes())
        == gzip.decompress(Path("in/wide.wu.gz").read_bytes())
    )
    small, wide = options_of(project, "sky"), options_of(project, "wide")
    (plan,) = json.loads(starsift("inspect", "--format", "json", "in/wide.wu.gz").stdout)
    assert (wide["priority"], wide["min_quorum"], wide["delay_bound"]) == ("5", "2", "1209600")
    assert int(wide["rsc_fpops_est"]) == pytest.approx(plan["operations"], rel=0.005)
    assert int(wide["rsc_memory_bound"]) > int(small["rsc_memory_bound"])


def test_a_search_for_tracks_alone_has_a_cost(project, submit, starsift):
    for name, limit in (("slow", 4), ("fast", 40)):
        starsift("synth", "-o", f"in/{name}.wu", "--samples", 65536, "--only-tracks", "--drift-limit", limit)
    submit()
    assert (
        0
        < int(options_of(project, "slow")["rsc_fpops_est"])
        < int(options_of(project, "fast")["rsc_fpops_est"])
    )


def test_the_longest_name_depends_on_the_projects_address(submit):
    longest = "x" * (165 - len(URL))
    done = submit(longest, f"{longest}y", "z" * 190, status=2)
    assert done.stdout == "1 submitted, 0 there already, 2 refused\n"
    assert done.stderr.count(f"at most {len(longest)} characters") == 2


def test_options_overrule_the_template(project, submit):
    submit("sky", options=["--delay_bound", "3600", "-min_quorum", "3"])
    settings = "delay_bound", "min_quorum", "target_nresults", "max_total_results"
    assert [*map(options_of(project, "sky").get, settings)] == ["3600", "3", "3", "10"]


@pytest.mark.parametrize("options", ["--delay_bound 2days", "--wu_name x", "--no_such_flag 1"])
def test_a_bad_option_leaves_nothing_behind(project, submit, options):
    submit("sky", options=options.split(), status=2)
    assert (staged(project), project.boinc("SELECT * FROM workunit")) == ([], [])


def test_submitting_again_touches_nothing_even_after_boinc_forgets(project, submit, starsift, sky):
    submit("live", "done", "purged")
    for name in ("done", "purged"):
        finish(project, name, sky.result)
    project.boinc("DELETE FROM workunit WHERE name = 'purged'")
    before = {path: path.stat().st_mtime_ns for path in staged(project)}
    project.set_tool("starsift", "echo a known workunit was inspected again >&2; exit 2")
    assert submit().stdout == "0 submitted, 3 there already, 0 refused\n"

    for name in ("live", "purged"):
        starsift("synth", "-o", f"in/{name}.wu", "--samples", 32768, "--seed", 9)
    again = submit("DONE", status=2)
    assert again.stdout == "0 submitted, 1 there already, 3 refused\n"
    assert again.stderr.count("another workunit of that name") == 2
    assert {path: path.stat().st_mtime_ns for path in staged(project)} == before


def test_a_long_folder_shows_its_progress(project, submit, sky):
    for number in range(201):
        os.symlink(sky.workunit, f"in/{number}.wu")
    project.boinc("INSERT INTO workunit (name) SELECT value FROM json_each(?)", json.dumps([*range(200)]))
    done = submit()
    assert (done.stderr, done.stdout) == (
        "100 of 201\n200 of 201\n",
        "1 submitted, 200 there already, 0 refused\n",
    )


def test_validating_audits_and_blames_no_volunteer_for_the_server(project, submit, sky, tmp_path):
    submit("job")
    good = tmp_path / saved(sky.result, "job_0_r1_0")
    forgery = tmp_path / saved(forged(sky.result, "spike", "peak_power", lambda p: p * 0.98), "job_1_r2_0")
    project.run("bin/starsift-validate", good)
    project.run("bin/starsift-validate", forgery, status=1)
    for lost in ("bin/starsift-validator", "starsift.conf"):
        (project / lost).unlink()
        project.run("bin/starsift-validate", good, status=3)


def test_assimilating_keeps_the_files_and_says_who_found_it(project, submit, sky):
    submit("job")
    project.boinc("UPDATE workunit SET canonical_resultid = 71")
    project.boinc("INSERT INTO user VALUES (5, 'first'), (6, ?)", "Zoë'); --")
    results = "(70, 1, 'job_0', 9, 19, 2), (71, 1, 'job_1', 5, 15, 1), (72, 1, 'job_2', 6, 16, 1)"
    project.boinc(f"INSERT INTO result VALUES {results}, (73, 1, 'job_3', 7, 17, 0)")
    finish(project, "job", sky.result)
    project.run("bin/starsift-assimilate", "--error", "8", "lost", "18", "0")
    assert project.stored("SELECT name FROM failures") == [("lost",)]
    assert (
        gzip.decompress((project / "starsift.sqlite.kept/job.wu.gz").read_bytes())
        == sky.workunit.read_bytes()
    )
    finders = "SELECT name, result_name, is_canonical, user_name, host_id FROM finders, workunits"
    quorum = [("job", "job_1", 1, "first", 15), ("job", "job_2", 0, "Zoë'); --", 16)]
    assert project.stored(finders) == quorum

    project.boinc("UPDATE result SET validate_state = 1 WHERE id = 73")
    project.run("bin/starsift-tidy")
    assert project.stored(finders) == [*quorum, ("job", "job_3", 0, None, 17)]


def test_tidying_deletes_only_downloads_that_a_finished_job_left(project, submit, sky):
    submit("live", "done")
    left = staged(project, "done.wu*")
    finish(project, "done", sky.result)
    for path in (*left, project / "download/foreign.wu"):
        path.write_text("left behind")
    project.run("bin/starsift-assimilate", "--error", "8", "live", "1", "0")
    assert "0 stray" in project.run("bin/starsift-tidy").stdout
    for path in project.contents("download"):
        os.utime(path, (0, 0))
    expected = project.contents("download").keys() - left
    assert "2 stray" in project.run("bin/starsift-tidy").stdout
    assert project.contents("download").keys() == expected


def test_tidying_keeps_the_workunits_that_hold_a_candidate(project, submit, starsift):
    small = "--samples", 65536, "--only-tracks", "--drift-limit", 4
    starsift("synth", "-o", "in/tone.wu", *small, "--name", "tone", "--tone", "freq=1000,drift=2,power=0.01")
    starsift("synth", "-o", "in/noise.wu", *small, "--name", "noise", "--seed", 2)
    saved(Path("in/noise.wu").read_bytes().replace(b">1420000000<", b">1500000000<"), "in/noise.wu")
    submit()
    for name in ("tone", "noise"):
        finish(project, name, starsift("run", f"in/{name}.wu", "-o", "-", "--backend", "cpu").stdout)
    kept = project / "starsift.sqlite.kept"

    project.run("bin/starsift-tidy")
    assert len([*kept.glob("*.wu.gz")]) == 2
    assert "deleted 1 kept" in project.run("bin/starsift-tidy", "--keep-days", "0").stdout
    assert sorted(path.name for path in kept.iterdir()) == ["noise.sah.gz", "tone.sah.gz", "tone.wu.gz"]
    assert "candidate" in starsift("candidates", project / "starsift.sqlite", "--format", "csv").stdout
    starsift("report", project / "starsift.sqlite", "-o", "page.html")

    project.set_tool("starsift", "exit 2")
    project.run("bin/starsift-tidy", "--keep-days", "0", status=2)
    assert (kept / "tone.wu.gz").exists()
