"""Every CUDA path of reelsift, checked against the CPU and timed. Nothing is downloaded."""
