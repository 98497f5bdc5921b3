"""Where people's decisions enter the stages."""

import pandas as pd

from reelsift.planning.plan import Pack, Plan
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.follow import apply_captions, apply_verdicts
from reelsift.storage.tables import read_table

DECIDED_COLUMNS = ["machine_verdict", "machine_reason", "human_verdict"]


def with_decisions(plan: Plan, experiment: str, packs: list[Pack], clips: pd.DataFrame) -> pd.DataFrame:
    """For the clips of these packs, once the rules and the reviewer have had their say."""
    return apply_verdicts(clips, current_decisions(plan, experiment, packs))


def with_edited_captions(plan: Plan, experiment: str, clips: pd.DataFrame) -> pd.DataFrame:
    return apply_captions(clips, current_decisions(plan, experiment, plan.packs))


def current_decisions(plan: Plan, experiment: str, packs: list[Pack]) -> dict[str, list[Decision]]:
    """Those about these packs' videos, by video, without those about a file that has since been replaced."""
    current = {}
    for pack in packs if plan.decisions else ():
        videos = read_table(plan.layout.output(plan.job("split", experiment, pack.name)), ["video_id", "frames"])
        retired = set(pack.retired)
        for video_id, frames in zip(*(column.to_pylist() for column in videos.columns), strict=True):
            if video_id in plan.decisions and video_id not in retired:
                current[video_id] = [d for d in plan.decisions[video_id] if d.video_frames in (None, frames)]
    return current
