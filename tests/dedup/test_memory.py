import numpy as np
import pandas as pd

from reelsift.dedup import neighbours
from reelsift.dedup.groups import KEPT, Matcher, find_duplicates
from reelsift.dedup.memory import ComparisonMemory
from tests.dedup.test_groups import unit


def test_a_later_experiment_searches_less_and_finds_the_same(monkeypatch):
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=(900, 4)))  # So dense that many clips have more neighbours than a search sees.
    memory, queries, search = ComparisonMemory(), [], neighbours._search
    monkeypatch.setattr(neighbours, "_search", lambda asked, *rest: queries.append(len(asked)) or search(asked, *rest))

    def share_searched(chosen):
        own, everyone = vectors[chosen], np.arange(len(chosen))

        def confirm(pairs):
            return np.vecdot(own[pairs[:, 0]], own[pairs[:, 1]]) >= 0.95

        matcher = Matcher([(own.__getitem__, 0.95)], confirm, everyone, 0)
        expected = find_duplicates(matcher, everyone)
        queries.clear()
        assert (find_duplicates(memory.around(matcher, pd.Series(chosen).astype(str)), everyone) == expected).all()
        assert (expected != KEPT).sum() > 100
        return max(queries) / len(chosen)

    assert share_searched(np.arange(850)) == 1
    assert share_searched(random.permutation(np.arange(20, 850))) < 0.4
    assert share_searched(np.arange(200, 700)) < 0.7
    assert share_searched(np.arange(50, 900)) == 1  # It has clips that no search has seen.
