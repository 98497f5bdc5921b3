"""From a source video and a clip's frame numbers to a checked file."""
