"""Errors whose message is written for the user."""

ERROR_PREFIX = "reelsift error: "


class ReelsiftError(Exception):
    """Stops a command or a job. The message names the cause and, where there is one, the mend."""


class BadVideo(Exception):
    """One video cannot be used. It becomes a row, and the run goes on."""

    def __init__(self, reason: str, *, retry: bool = False) -> None:
        super().__init__(reason)
        self.retry = retry  # The surroundings were at fault, so the next run tries again.
