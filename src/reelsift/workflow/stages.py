"""All the stages, each after those that it follows. A new one is a rule, a script, a module and a line here."""

from reelsift.stages import (
    assign_captions,
    assign_cuts,
    caption,
    compare,
    cut,
    dedup,
    download,
    embed,
    evaluate,
    export,
    fetch,
    ffprobe,
    measure,
    recaption,
    refetch,
    report,
    review,
    score,
    select,
    sound,
    split,
)

_MODULES = (
    fetch, download, ffprobe, split, score, measure, review, embed, dedup, assign_captions, refetch, sound, caption,
    select, assign_cuts, cut, recaption, export, report, evaluate, compare,
)  # fmt: skip
STAGES = {module.STAGE.name: module.STAGE for module in _MODULES}
ASSIGNERS = [stage for stage in STAGES.values() if stage.assigns]
# Their jobs are known before the run begins. The others' are assigned by the checkpoint, or are one for each model.
PLANNED = [s for s in STAGES.values() if s is not fetch.STAGE and not any(s in other.assigns for other in ASSIGNERS)]
