import numpy as np
import pytest

from reelsift.dedup import neighbours
from reelsift.dedup.groups import KEPT, Matcher, find_duplicates


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def by_cosine(vectors, least, references=0):
    compared = []

    def confirm(pairs):
        compared.append(len(pairs))
        return np.vecdot(vectors[pairs[:, 0]], vectors[pairs[:, 1]]) >= least

    everyone = np.arange(len(vectors))
    return find_duplicates(Matcher([(vectors.__getitem__, least)], confirm, everyone, references), everyone), sum(
        compared
    )


def on_a_circle(degrees):
    return np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], axis=1).astype(np.float32)


def test_a_chain_removes_no_clip_that_matches_nothing_kept():
    original, _ = by_cosine(on_a_circle([0, 10, 20, 30]), np.cos(np.radians(11)))
    assert original.tolist() == [KEPT, 0, KEPT, 2]


def test_in_a_dense_cloud_every_removed_clip_matches_a_better_kept_one():
    vectors = unit(np.random.default_rng(0).normal(size=(3000, 3)))
    original, _ = by_cosine(vectors, 0.97)
    removed = np.flatnonzero(original != KEPT)
    assert len(removed) > 2500
    assert (original[original[removed]] == KEPT).all() and (original[removed] < removed).all()
    assert (np.vecdot(vectors[removed], vectors[original[removed]]) >= 0.97).all()


def test_reference_clips_always_stay():
    assert by_cosine(on_a_circle([0, 1, 2]), 0.99, references=2)[0].tolist() == [KEPT, KEPT, 0]


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_crowd_of_equals_leaves_one_after_a_linear_number_of_comparisons(noise):
    vectors = unit(1 + noise * np.random.default_rng(0).normal(size=(30_000, 32)))
    original, compared = by_cosine(vectors, 0.9)
    assert original[0] == KEPT and (original[1:] == 0).all()
    assert compared < 10 * len(vectors)


def test_searching_by_cells_finds_what_an_exact_search_finds(monkeypatch):
    rng = np.random.default_rng(0)
    distinct = unit(rng.normal(size=(200, 64))[rng.integers(200, size=7000)] + rng.normal(size=(7000, 64)))
    vectors = np.vstack([distinct, unit(distinct[:1000] + 0.04 * rng.normal(size=(1000, 64)))])
    exact, _ = by_cosine(vectors, 0.9)
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 100)
    approximate, _ = by_cosine(vectors, 0.9)
    assert (exact != KEPT).sum() > 950
    assert (approximate == exact)[exact != KEPT].mean() >= 0.99
