"""Files on a shared file system: one writer each, renamed into place."""
