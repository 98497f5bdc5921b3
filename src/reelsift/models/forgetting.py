"""`reelsift ask-again`: taking unreadable answers and refusals out of the journals."""

import pyarrow as pa
import pyarrow.compute as pc

from reelsift.storage.journal import drop_rows
from reelsift.storage.layout import Layout


def forget_unreadable(layout: Layout) -> int:
    """Returns how many there were. The next run finds the journals shorter than its receipts say, and asks again."""
    return sum(drop_rows(path, _is_unreadable) for path in layout.journals.glob("*/*/[!.]*.arrows"))


def _is_unreadable(answers: pa.RecordBatch) -> pa.Array:
    if "review_score" in answers.schema.names:  # Release 0.1.0 marked unreadable reviews in no other way.
        return pc.is_null(answers["review_score"])
    if "unreadable" in answers.schema.names:
        return pc.is_valid(answers["unreadable"])
    return pa.repeat(False, len(answers))
