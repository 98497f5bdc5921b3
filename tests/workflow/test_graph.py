"""The rules own the graph: what Snakemake lists, queues and hands to each job."""

import re

import pytest
import yaml

from reelsift.measures import basic
from reelsift.measures.measure import Measure, each_clip
from reelsift.stages import score
from tests.support.runs import REPOSITORY, call, config_file, read, summary
from tests.workflow.test_docs import blocks

RUN_WIDE = {"dedup", "assign", "select", "export", "report", "compare"}


def listed(dry_run):
    return sorted(
        rule for rule in re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", dry_run.said, re.M) if rule != "all"
    )


def test_one_more_video_queues_jobs_for_its_own_pack_and_the_whole_run_only(project):
    project.add(**{f"more{seed}": seed for seed in range(4, 11)})
    project.settings = {"packs": {"cpu_videos": 1, "gpu_videos": 1}, "measures": ["subtitles"]}
    assert project.run(pages=True).rules.count("cut") == 10
    project.add(new=11)
    jobs = project.run(pages=True)
    own = ["download", "ffprobe", "split", "score", "review", "sound", "caption", "cut"]
    assert [job.stage for job in jobs if job.stage not in RUN_WIDE] == own
    assert all("-new-" in job.video for job in jobs if job.stage in own) and len(project.manifest()) == 22
    # No job of one pack has a file of another, or of the whole run, among its inputs.
    for rule, inputs in re.findall(r"rule (\w+):\n +input: (.*)", jobs.said):
        assert rule in (*RUN_WIDE, "all") or all("-new-" in path for path in inputs.split(", ")), rule


def test_a_dry_run_lists_what_the_real_run_then_does(project):
    def compare(**changes):
        dry_run = project.run("--dry-run", pages=True, **changes)
        return listed(dry_run), sorted(project.run(pages=True, **changes).rules), dry_run.said

    dry, real, said = compare()
    assert set(real) - set(dry) == {"caption", "cut"} and "a dry run cannot list the jobs that it may add" in said
    assert compare()[:2] == ([], [])
    next(project.out.glob("export/folder/*/*.mp4")).unlink()
    assert compare()[:2] == (["assign", "export"], ["assign", "export"])
    dry, real, _ = compare(score={"min_score": 1}, review={"min_score": 80})
    assert dry == real and "review" not in real
    next(project.out.glob("work/score/*/*.traces")).write_bytes(b"")
    dry, real, _ = compare()
    assert dry == real and "split" not in real and "score" in real


def test_stricter_thresholds_queue_no_model_job_and_looser_ones_do(project):
    project.settings = {"export": {"formats": []}, "caption": {"enabled": False}}
    project.run(score={"min_score": 100})
    assert project.run(score={"min_score": 50}).rules == ["review", "dedup", "select"]
    assert project.run(score={"min_score": 70, "bounds": {"contrast": {"min": 1}}}).rules == ["dedup", "select"]
    (project.videos / "a.mp4").unlink()
    assert project.run(score={"min_score": 50}).rules == ["dedup", "select"]
    assert "review" in project.run(score={"min_score": 70, "weights": {"motion": 0}}).rules


def test_the_records_follow_every_setting(project):
    def recorded(section, key):
        resolved = yaml.safe_load((project.out / "resolved_config.yaml").read_text())
        return resolved[section][key], summary(project.out)["provenance"]["configuration"][section][key]

    for fps in 12, 6:
        project.run(pages=True, export={"fps": fps})
        assert recorded("export", "fps") == (fps, fps)
    assert project.run(pages=True, export={"fps": 6}, cluster={"account": "lab"}) == []
    assert recorded("cluster", "account") == ("lab", "lab")


def add_a_measure_that_is_always_on():
    """What a new file in measures/ and its line in basic.py come to."""
    import importlib

    from reelsift.selection import bounds, tables
    from reelsift.workflow import stages

    redness = each_clip(lambda clip: {"redness": float(clip.frames[..., 0].mean())})
    basic.MEASURES.append(Measure(name="redness", stage="score", columns={"redness": float}, run=redness))
    basic.COLUMNS["redness"] = float
    bounds.NUMERIC_COLUMNS.append("redness")
    tables.CLIP_COLUMNS.append("redness")
    declared = score.STAGE
    object.__setattr__(declared, "columns", importlib.reload(score).STAGE.columns)
    score.STAGE = stages.STAGES["score"]


def test_a_new_column_is_measured_in_an_existing_folder_without_a_decode(project):
    project.run()
    jobs = project.run(patch=add_a_measure_that_is_always_on)
    assert "score" in jobs.rules and "split" not in jobs.rules and read(project.out)["redness"].notna().all()


def test_until_a_rule_behind_the_checkpoint_runs_that_rule(project):
    assert "caption" in project.run("--until", "caption").rules and not (project.out / "export").exists()


@pytest.mark.slow
def test_the_documented_module_with_a_rule_of_ones_own(project):
    page = REPOSITORY / "docs/usage.md"
    [snakefile], [settings] = blocks(page, "python"), blocks(page, "yaml")
    own = yaml.safe_load(settings)
    config_file(project.folder / "curation.yaml", ["videos"], "curated", **project.config(**own))
    (project.folder / "Snakefile").write_text(snakefile)
    call("snakemake", "--cores", 2, cwd=project.folder)
    clips, limit = read(project.folder / "curated"), own["score"]["bounds"]["redness"]["max"]
    assert clips["reason"].str.startswith("out of bounds: redness").equals(clips["redness"] > limit)
    assert set(clips["verdict"]) == {"selected", "rejected"}
    assert "Nothing to be done" in call("snakemake", "--cores", 2, cwd=project.folder)


@pytest.mark.slow
def test_use_rule_with_another_input_changes_what_a_job_reads(project):
    config_file(project.folder / "curation.yaml", ["videos"], "curated")
    (project.folder / "Snakefile").write_text("""
import json
from reelsift.cli.bundled import SNAKEFILE
configfile: "curation.yaml"
module curation:
    snakefile: str(SNAKEFILE)
    config: config
use rule * from curation exclude split as curation_*
use rule split from curation as curation_split with:
    input:
        probed="first/{split}/{video}.json",
rule only_the_first_video:
    input:
        curation.upstream("ffprobe/{ffprobe}/{video}.json"),
    output:
        "first/{split}/{video}.json",
    run:
        content = json.load(open(input[0]))
        json.dump(content | {"videos": content["videos"][:1]}, open(output[0], "w"))
""")
    call("snakemake", "--cores", 2, "curated/videos.parquet", cwd=project.folder)
    assert read(project.folder / "curated", "videos")["source"].tolist() == [str(project.videos / "a.mp4")]
