"""caption: words about the clips that dedup left, and the measures that need those or their sound."""

import pandas as pd

from reelsift.content import captions
from reelsift.planning.plan import Pack, Plan
from reelsift.stages import candidates
from reelsift.stages.measuring import Step, not_in_journal
from reelsift.stages.workbench import Workbench
from reelsift.stages.workbench import take_measures as caption

__all__ = ["caption", "caption_rows"]


def caption_rows(plan: Plan, experiment: str, pack: Pack, rows: pd.DataFrame, threads: int) -> pd.DataFrame:
    """`caption` and `caption_short` for any rows with stored frames; null where the model gave none.

    The rows need `frames_key`, `frames_file`, `frames_offset` and `still_sizes`, and may have `camera_motion` and
    `camera_direction`. The answers go to the journal of `pack`'s GPU pack. The experiment must have captions on.
    """
    settings = plan.variants[experiment]
    name, packs = next((name, packs) for name, packs in plan.gpu_packs.items() if packs[0].gpu_pack == pack.gpu_pack)
    measure = captions.caption(settings)
    keys = measure.subject(rows)
    if len(left := not_in_journal(plan, packs, measure, rows.assign(key=keys))):
        with Workbench(plan, plan.job("caption", experiment, name), threads) as bench:
            bench.take(Step(measure, settings, rows, left))
    answers = candidates.answers_to(plan, packs, measure)
    return answers.reindex(keys).set_axis(rows.index)[list(measure.columns)].astype("str")
