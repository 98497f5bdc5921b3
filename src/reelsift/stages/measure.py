"""measure: the optional measures of the stored frames, for the clips that the rules let through."""

from reelsift.jobs.workbench import take_measures as measure

__all__ = ["measure"]
