"""The reports, in a real browser."""

import shutil

import pytest
import yaml

from reelsift.config.experiments import merged
from reelsift.config.load import validate
from reelsift.selection.review import ANSWER_TYPES, apply_review
from reelsift.selection.rules import apply_rules
from reelsift.storage.layout import COMPARISON, PAGES
from reelsift.workflow.latest import latest_run
from reelsift.workflow.snapshot import write_snapshot
from tests.reports.made import MARKUP, NAME

pytestmark = pytest.mark.slow


def test_every_page_opens_elsewhere_and_keeps_markup_as_text(run, page, tmp_path):
    run.decide(run.having("review")[0], True)
    run.again(experiments={"strict": {"score": {"min_score": 80}}})
    run.add_texts(MARKUP)
    run.publish()
    shutil.copytree(run.out / "reports", tmp_path / "copy/reports")
    shutil.copy(run.out / "report.html", tmp_path / "copy")
    shutil.rmtree(run.out)

    page.goto((tmp_path / "copy/report.html").as_uri())
    for place, path in enumerate([*PAGES.values(), COMPARISON[0]]):
        page.locator("nav a").nth(place).click()
        page.wait_for_url(f"**/copy/{path}")
        assert page.locator("#injected").count() == 0
        titles = page.locator("[title]").evaluate_all("all => all.map(one => one.title).join()")
        assert any(text in page.text_content("main") + titles for text in (MARKUP, NAME)) or "probe" in path, path


def test_the_funnel_agrees_with_the_tables_and_a_thumbnail_steps(run, page):
    run.publish()
    page.goto((run.out / "report.html").as_uri())
    clips = run.clips()
    rows = [[cell.strip() for cell in row.split("\t")] for row in page.locator("#funnel tr").all_inner_texts()[1:]]
    assert [row[2:4] for row in rows[:2]] == [["4", ""], ["3", ""]]
    steps = clips.index.notna(), clips["review_reason"].notna(), clips["verdict"].isin(["selected", "duplicate"])
    counts = [int(which.sum()) for which in (*steps, clips["verdict"] == "selected")]
    assert [int(row[3]) for row in rows[2:]] == counts == sorted(set(counts), reverse=True)

    thumb, seen = page.locator(".thumb").first, set()
    for x in range(6):
        thumb.hover(position={"x": (x + 0.5) * thumb.bounding_box()["width"] / 6, "y": 9})
        seen.add(thumb.screenshot())
    assert len(seen) == 6


def test_the_sliders_agree_with_the_rules_and_give_the_yaml_that_does_the_same(run, page):
    base = {"caps": {"candidates": 15}, "score": {"bounds": {"sharpness": {"min": 20}}}}
    run.again(**base)
    run.publish()
    clips = run.clips()
    answers = clips.loc[clips["review_reason"].notna(), list(ANSWER_TYPES)]
    measured = clips.drop(columns=list(ANSWER_TYPES)).assign(frames_key=clips.index).reset_index()
    page.goto((run.out / PAGES["score"]).as_uri())

    def counts():
        settings = validate(merged(run.config(**base), yaml.safe_load(page.inner_text("#yaml")) or {}))
        ruled = apply_rules(measured, settings)
        reviewed = apply_review(ruled, answers, settings)
        expected = [(table["verdict"] == "selected").sum() for table in (ruled, reviewed)]
        expected.append(reviewed["reason"].str.startswith("no answer").sum())
        assert [int(page.text_content(name)) for name in ("#ruled", "#kept", "#unasked")] == expected
        return tuple(expected)

    start = counts()
    page.get_by_label("score.min_score slider").click(position={"x": 700, "y": 2})
    assert counts() < start and "min_score" in page.inner_text("#yaml")
    # Values that clips have exactly, where < and <= part ways.
    typical = clips[clips["verdict"] == "selected"].select_dtypes("number").quantile(0.5, interpolation="lower")
    changes = {
        "score.min_score": 0, "score.reject.dark": typical["brightness"], "score.reject.blown_out": typical["brightness"],
        "score.reject.static": typical["frame_difference"], "score.bounds.motion_lk.max": typical["motion_lk"],
        "score.bounds.sharpness.min": typical["sharpness"], "review.min_score": 88, "review.min_confidence": 0.5,
        "score.bounds.final_score.min": typical["final_score"],
    }  # fmt: skip
    for key, value in changes.items():
        page.click("#reset")
        page.get_by_label(key, exact=True).fill(str(value))
        assert counts() != start, key


def test_a_run_without_clips_and_a_snapshot_have_their_pages(run, page):
    folder = write_snapshot(latest_run(run.out)[0], 1)
    run.again(videos={"height": {"min": 4000}}, experiments={"same": {}})
    run.publish()
    for path in [folder / "report.html", *(run.out / name for name in (*PAGES.values(), COMPARISON[0]))]:
        page.goto(path.as_uri())
        assert page.inner_text("h1") and "NaN" not in page.inner_text("main")
