"""What the models were asked for a run's results, whichever run asked."""

from typing import Any

import pandas as pd

from reelsift.jobs import candidates
from reelsift.measures.registry import STAGES, measures_of
from reelsift.planning import fingerprints
from reelsift.planning.plan import Plan
from reelsift.selection.measured import key_column
from reelsift.storage.journal import COSTS


def add_model_use(summary: dict[str, Any], plan: Plan, experiment: str, clips: pd.DataFrame) -> None:
    """Adds calls, time and tokens to each stage of summary.json and to each measure, and the models' digests."""
    settings, keys = plan.variants[experiment], clips["frames_key"]
    embedded = clips["verdict"].isin(["selected", "duplicate"]) & settings.embed.enabled
    models = summary["provenance"]["models"]

    def use(name: str, journal: str, used: pd.Series) -> dict[str, float]:
        answers = candidates.answers(plan, journal, plan.packs, [*COSTS, "model"])
        answers = answers[answers.index.isin(used)]
        models[name] = sorted(set(answers["model"]) - {""})
        tokens = {column: int(answers[column].sum()) for column in COSTS[1:]}
        return {"model_calls": len(answers), "model_s": round(float(answers["seconds"].sum()), 2), **tokens}

    summary["stages"]["review"] |= use("review", fingerprints.reviewer(settings), keys[clips["review_reason"].notna()])
    summary["stages"]["embed"] |= use("embed", fingerprints.embedder(settings), keys[embedded])
    for stage in STAGES:
        own = {m.name: use(m.name, m.journal, clips[key_column(m)]) for m in measures_of(settings, stage)}
        totals = {key: round(sum(m[key] for m in own.values()), 2) for key in ("model_calls", "model_s", *COSTS[1:])}
        summary["stages"][stage] |= {**totals, "measures": own}
