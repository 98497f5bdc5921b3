"""caption: words about the clips that dedup left, and the measures that need those or their sound."""

from reelsift.jobs.workbench import take_measures as caption

__all__ = ["caption"]
