"""recaption: captions of their own for the exported files that show much less than their clip."""

from reelsift.jobs.workbench import take_measures as recaption

__all__ = ["recaption"]
