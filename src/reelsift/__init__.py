"""Turns raw video into clean, de-duplicated training clips."""
