"""What has to hold for any input. The examples are seeded, so every run tries the same."""

from itertools import pairwise

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from reelsift.config.export import exact_rate
from reelsift.config.load import validate
from reelsift.config.settings import Clips
from reelsift.dedup.groups import KEPT
from reelsift.selection.rules import apply_rules
from reelsift.selection.spreadsheets import timecode
from reelsift.sources.tables.times import seconds
from reelsift.video.lengths import frames_in
from reelsift.video.spans import clip_spans
from tests.dedup.test_groups import by_cosine, unit

COSINE = 0.95
seeded = settings(derandomize=True, database=None, deadline=None)
rates = st.sampled_from([8, 12, 23.976, 24, 25, 29.97, 50, 59.94, 120])
seeds = st.integers(0, 2**16)


def times_of(frames, fps, jitter=0.0, seed=0):
    steps = (1 + jitter * np.random.default_rng(seed).uniform(-1, 1, frames)) / float(exact_rate(fps))
    return np.concatenate([[0], steps.cumsum()])


@seeded
@given(st.integers(1, 6000), st.integers(0, 50), rates, st.sampled_from([0, 0.6]), seeds, st.lists(st.floats(0.5, 20), min_size=3, max_size=3))  # fmt: skip
def test_clips_lie_in_order_within_their_shot_and_their_lengths(frames, start, fps, jitter, seed, lengths):
    low, target, high = sorted(lengths)
    times = times_of(start + frames, fps, jitter, seed)
    spans = clip_spans((start, start + frames), times, Clips(min_seconds=low, target_seconds=target, max_seconds=high))
    edges = [start, *(edge for span in spans for edge in span), start + frames]
    assert edges == sorted(edges)
    assert all(low - 0.002 <= times[b] - times[a] <= high + 0.002 for a, b in spans)


@seeded
@given(st.integers(1, 20_000), rates, st.sampled_from([0, 0.6]), seeds)
def test_the_default_lengths_waste_no_frame_of_a_long_enough_shot(frames, fps, jitter, seed):
    times = times_of(frames, fps, jitter, seed)
    kept = sum(end - start for start, end in clip_spans((0, frames), times, Clips()))
    assert kept == frames or times[-1] < 2


@seeded
@given(st.integers(1, 6000), rates, rates, st.integers(2, 200))
def test_fitted_clips_give_the_frames_that_the_export_needs(frames, fps, export_fps, count):
    times = times_of(frames, fps)
    spans = clip_spans((0, frames), times, Clips(frames=count, fps=export_fps))
    assert all(frames_in(times[b] - times[a], export_fps) >= count for a, b in spans)
    assert all(left[1] == right[0] for left, right in pairwise(spans))
    assert spans or frames_in(times[-1], export_fps) <= count


@seeded
@given(st.floats(0, 172_800))
def test_a_time_code_reads_back_to_the_millisecond(value):
    assert abs(seconds(timecode(pd.Series([value]))[0]) - value) <= 0.000501


def random_clips(seed):
    random = np.random.default_rng(seed)
    typical = {"brightness": 90, "sharpness": 200, "frame_difference": 1, "contrast": 30, "duration_s": 6, "shake": 3}
    measures = {name: value * random.lognormal(0, 1, 40) for name, value in typical.items()}
    return pd.DataFrame({**measures, "video_id": random.integers(0, 4, 40), "start_s": np.arange(40.0)})


@seeded
@given(seeds, st.floats(0, 100), st.floats(0, 100))
def test_a_stricter_threshold_keeps_a_subset_and_every_rejection_has_a_reason(seed, one, other):
    loose, strict = (
        apply_rules(random_clips(seed), validate({"score": {"min_score": s}})) for s in sorted([one, other])
    )
    assert not ((strict["verdict"] == "selected") & (loose["verdict"] != "selected")).any()
    assert ((strict["verdict"] == "selected") == (strict["reason"] == "")).all()
    assert strict["rule_score"].between(0, 100).all()


@seeded
@given(seeds, st.integers(1, 3))
def test_a_videos_verdicts_do_not_depend_on_the_others(seed, cap):
    clips, config = random_clips(seed), validate({"caps": {"candidates": cap}})
    alone = pd.concat(apply_rules(own, config) for _, own in clips.groupby("video_id")).sort_index()
    pd.testing.assert_frame_equal(alone, apply_rules(clips, config))


@seeded
@given(seeds, st.integers(1, 300), st.integers(2, 6))
def test_no_two_kept_clips_match_and_every_removed_one_matches_a_better_kept_one(seed, count, width):
    vectors = unit(np.random.default_rng(seed).normal(size=(count, width)))
    original, _ = by_cosine(vectors, COSINE)
    cosines, kept = vectors.astype(float) @ vectors.astype(float).T, np.flatnonzero(original == KEPT)
    removed = np.flatnonzero(original != KEPT)
    assert (np.triu(cosines[np.ix_(kept, kept)], 1) < COSINE + 0.002).all()
    assert np.isin(original[removed], kept).all() and (original[removed] < removed).all()
    assert (cosines[removed, original[removed]] > COSINE - 0.002).all()
