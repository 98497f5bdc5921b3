"""Reports and experiments over made-up runs, whose clips have one real video's frames and random measures."""

import shutil
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.common import NO_MODELS, reelsift_run, table
from benchmarks.dedup_scale import made_up
from benchmarks.orchestration import linked
from reelsift.config.load import MAIN, validate, with_absolute_paths
from reelsift.models.journal_names import embed_journal, review_journal
from reelsift.models.vectors import as_column
from reelsift.reports.ablations.metrics import NAMES, accuracy
from reelsift.selection.decisions.sample import draw_sample
from reelsift.stages import dedup, download, ffprobe, score, split
from reelsift.storage.journal import JournalWriter
from reelsift.storage.layout import COMPARISON, PAGES
from reelsift.storage.tables import read_table, side_file_note, write_frame, write_table
from reelsift.workflow.latest import latest_run
from reelsift.workflow.plan import Plan
from reelsift.workflow.planning import draft_plan
from reelsift.workflow.start import start_run
from tests.reports.browser import chromium_page

SEED = "mdn_tears_of_steel_battle.webm"
SPREADS = {"brightness": 0.5, "contrast": 0.5, "sharpness": 1.2, "frame_difference": 1.2, "motion_lk": 1, "shake": 1}
TRIALS = 1000


def made_up_run(footage: Path, work: Path, clips: int, **config) -> Plan:
    """As far as the model stages, whose answers are in the journals. A tenth of the clips are copies."""
    reelsift_run([footage / SEED], work / "seed", NO_MODELS)
    seed = latest_run(work / "seed")[0]
    stages = download.STAGE, ffprobe.STAGE, split.STAGE, score.STAGE
    old = {stage.name: seed.output(seed.jobs(stage)[0]) for stage in stages}
    scan, measured = read_table(old["split"]), read_table(old["score"])
    videos = -(-clips // len(measured))
    sources = linked([footage / SEED], work / "videos", videos)
    config = {"sources": [str(sources)], "out": str(work / "out"), "packs": {"cpu_videos": videos}, **config}
    draft = draft_plan(with_absolute_paths(validate(config)), on_cluster=False)
    start_run(draft, to_redo=[])
    plan, [pack] = draft.plan, draft.new_packs
    new = {stage.name: plan.output(plan.jobs(stage)[0]) for stage in stages}
    for stage, ending in ("download", ".json"), ("ffprobe", ".json"), ("split", ".frames"):
        new[stage].parent.mkdir(parents=True)
        shutil.copyfile(old[stage].with_suffix(ending), new[stage].with_suffix(ending))

    ids = pd.Series([video.video_id for video in pack.videos])
    scans = scan.drop_columns(["video_id", "source", "clips"]).take(np.zeros(videos, int))
    scans = scans.append_column("video_id", pa.array(ids)).append_column("source", [[v.source for v in pack.videos]])
    write_table(new["split"], scans)

    random, (prints, vectors, _) = np.random.default_rng(0), made_up(min(clips, 100_000), 0, work)
    rows = measured.take(np.arange(clips) % len(measured)).to_pandas()
    rows["video_id"] = ids.repeat(len(measured)).to_numpy()[:clips]
    rows["clip_id"] = rows["video_id"] + rows["clip_id"].str.slice(-14)
    rows["frames_key"] = rows.index.astype("str")
    for column in ("dhash", "trace_offset", "trace_steps"):
        rows[column] = np.resize(prints[column].to_numpy(), clips)
    for column, spread in SPREADS.items():
        rows[column] *= random.lognormal(0, spread, clips)
    new["score"].parent.mkdir(parents=True)
    traces = shutil.move(work / "traces", new["score"].with_suffix(".traces"))
    scored = pa.Table.from_pandas(rows, measured.schema, preserve_index=False)
    write_table(new["score"], scored.replace_schema_metadata(side_file_note(traces.stat().st_size)))

    marks = random.normal(85, 15, clips).clip(0, 100).round()
    answers = {"review_accepted": marks >= 70, "review_confidence": random.beta(8, 1, clips), "review_score": marks}
    journals = {
        review_journal(plan.settings): {**answers, "review_reason": ["a made-up answer"] * clips},
        embed_journal(plan.settings): {"vector": as_column(np.resize(vectors, (clips, vectors.shape[1])))},
    }
    for model, columns in journals.items():
        with JournalWriter(plan.layout.journals / model / pack.gpu_pack) as journal:
            journal.append(rows["frames_key"].tolist(), 0, model=["made up"] * clips, **columns)
    return plan


def million_clips(footage: Path, work: Path, clips: int = 1_000_000) -> str:
    plan = made_up_run(footage, work, clips, dedup={"enabled": False})

    def until(rule: str):
        return reelsift_run([work / "videos"], plan.layout.out, ["dedup.enabled=false"], "--", "--until", rule)

    # De-duplication has its own benchmark: here every tenth clip that goes on is declared a copy of the next.
    until("dedup")
    ids = read_table(plan.output(plan.jobs(score.STAGE)[0]), ["clip_id"])["clip_id"].to_pandas()
    pairs = clips // 10
    copies = {"clip_id": ids[::10].to_numpy()[:pairs], "duplicate_of": ids[1::10].to_numpy()[:pairs]}
    copies = pd.DataFrame(copies).assign(verdict="duplicate", reason="same footage as a better clip")
    copies = copies.assign(selection=plan.fingerprints[MAIN]["dedup"], with_people=True)
    write_frame(plan.output(plan.jobs(dedup.STAGE)[0]), copies)
    until("select")
    report, _ = until("report"), until("compare")

    rows = []
    with chromium_page() as page:
        for path in (plan.layout.out / name for name in (*PAGES.values(), COMPARISON[0])):
            started = time.perf_counter()
            page.goto(path.as_uri())
            page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
            rows.append([path.name, path.stat().st_size / 1e6, f"{time.perf_counter() - started:.2f}"])
    rows.append(["all", sum(size for _, size, _ in rows), ""])
    figures = table(["page", "MB", "seconds to open"], [[name, f"{size:.1f}", opened] for name, size, opened in rows])
    return f"{figures}\nWriting them took {report.wall_s:.0f} s and {report.peak_mb / 1024:.1f} GB of memory.\n"


def sweep(footage: Path, work: Path, clips: int = 10_000) -> str:
    rows = []
    for label, settings in ("default", []), ("no models", NO_MODELS):
        (folder := work / str(len(rows))).mkdir()
        plan = made_up_run(footage, folder, clips)

        def stored(plan: Plan = plan) -> dict:
            folders = (plan.layout.work / name for name in ("split", "score", "journals"))
            return {path: path.stat().st_mtime_ns for folder in folders for path in folder.rglob("*.*")}

        reelsift_run([folder / "videos"], plan.layout.out, settings)
        before, grid = stored(), f"experiments.sweep.grid={{score.min_score: {list(range(41, 81, 2))}}}"
        usage = reelsift_run([folder / "videos"], plan.layout.out, [*settings, grid])
        assert len(pd.read_csv(plan.layout.out / "comparison.csv")) == 21
        rows.append([label, f"{usage.wall_s:.1f}", f"{usage.cpu_s:.1f}", len(stored().items() ^ before.items())])
    return table(["settings", "wall, s", "CPU, s", "files of frames, measures or answers written"], rows)


def intervals(footage: Path, work: Path) -> str:
    """How often the 95% intervals hold the true figure, in populations whose labels are known by construction."""
    random, rows = np.random.default_rng(0), []
    verdicts = np.repeat(["selected", "rejected", "review", "duplicate"], [6000, 3000, 300, 700])
    clips = pd.DataFrame({"clip_id": range(len(verdicts)), "machine_verdict": verdicts})
    is_kept = np.isin(verdicts, ["selected", "duplicate"])
    for name, kept_good, dropped_good in ("fair", 0.85, 0.25), ("very good", 0.98, 0.03):
        is_good = random.random(len(clips)) < np.where(is_kept, kept_good, dropped_good)
        truth = accuracy(pd.DataFrame({"is_good": is_good, "stratum": "", "weight": 1}), is_kept)
        for count in 100, 400:
            hits = dict.fromkeys(NAMES, 0)
            for _ in range(TRIALS):
                sample = draw_sample(clips, random)
                drawn = np.array(list(sample.strata)[:count])
                strata = pd.Series(verdicts[drawn])
                weights = strata.map(sample.sizes) / strata.map(strata.value_counts())
                labels = pd.DataFrame({"is_good": is_good[drawn], "stratum": strata, "weight": weights})
                for metric, estimate in accuracy(labels, is_kept[drawn]).items():
                    hits[metric] += estimate.low <= truth[metric].value <= estimate.high
            rows.append([name, count, *(f"{hit / TRIALS:.0%}" for hit in hits.values())])
    return table(["filter", "labels", *NAMES], rows)
