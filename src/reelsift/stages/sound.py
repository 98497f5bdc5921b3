"""sound: the audio and the subtitles of the clips that dedup left."""

from reelsift.stages.workbench import take_measures as sound

__all__ = ["sound"]
