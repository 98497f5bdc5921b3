"""What a run will do, settled before its first job."""
