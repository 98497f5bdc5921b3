"""What a server's command says about the model that it serves."""

from collections.abc import Iterator
from pathlib import Path

# Flags of vLLM and llama.cpp that say how and where a model runs. Any other word may choose another model.
OPERATIONAL_FLAGS = {
    "--host", "--port", "--served-model-name", "--alias", "-a", "--download-dir", "--log-file",
    "--max-model-len", "--ctx-size", "-c", "--limit-mm-per-prompt", "--gpu-memory-utilization", "--enforce-eager",
    "--tensor-parallel-size", "-tp", "--pipeline-parallel-size", "-pp", "--data-parallel-size", "-dp",
    "--max-num-seqs", "--max-num-batched-tokens", "--threads", "-t", "--threads-batch", "-tb", "--parallel", "-np",
    "--n-gpu-layers", "--gpu-layers", "-ngl", "--batch-size", "-b", "--ubatch-size", "-ub", "--verbose", "-v",
}  # fmt: skip
# In another program, such as `sh -c` or `docker -v`, a short flag means something else.
PROGRAMS_WITH_SHORT_FLAGS = ("vllm", "llama-server")


def words_about_model(command: list[str]) -> list[str]:
    """The command without its operational flags, and with `--flag=value` as two words."""
    kept: list[str] = []
    knows_short_flags = is_value_skipped = False
    for word in _words(command):
        knows_short_flags |= Path(word).name in PROGRAMS_WITH_SHORT_FLAGS
        if word.replace("_", "-") in OPERATIONAL_FLAGS and (knows_short_flags or word.startswith("--")):
            is_value_skipped = True
            continue
        is_flag = word.startswith("-") and not word[1:].isdecimal()
        if is_flag or not is_value_skipped or "{model" in word:
            kept.append(word)
        is_value_skipped = False
    return kept


def _words(command: list[str]) -> Iterator[str]:
    for before, word in zip(["", *command], command, strict=False):
        is_shell_line = before in ("-c", "-lc")
        for part in word.split() if is_shell_line else [word]:
            yield from part.split("=", 1) if part.startswith("--") else [part]
