"""Where, and in what precision, a torch model runs."""

from typing import Any

import torch

from reelsift.errors import ReelsiftError
from reelsift.gpu import refuse_to_crawl


def choose_device(threads: int) -> tuple[str, Any]:
    """The device, and the fastest number type that it has."""
    torch.set_num_threads(threads)
    if torch.cuda.is_available():
        return "cuda", torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    build = f"CUDA {torch.version.cuda}" if torch.version.cuda else "the CPU only"
    refuse_to_crawl(f"torch {torch.__version__}, built for {build}, sees no device; compare with nvidia-smi")
    return "cpu", torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def load_pretrained(kind: Any, processor: Any, folder: str, threads: int) -> tuple[Any, Any]:
    """A transformers model on its device, and its processor."""
    from transformers import logging

    logging.set_verbosity_error()  # It repeats its advice for every batch.
    logging.disable_progress_bar()
    device, dtype = choose_device(threads)
    try:
        model, loading = kind.from_pretrained(folder, dtype=dtype, output_loading_info=True)
        prepare = processor.from_pretrained(folder)
    except (OSError, ValueError) as error:
        raise ReelsiftError(f"cannot load {folder} as {kind.__name__}: {str(error).splitlines()[0][:300]}") from None
    if missing := sorted(loading["missing_keys"]):  # transformers fills them with random numbers.
        raise ReelsiftError(f"{folder} lacks weights that {kind.__name__} needs, such as {missing[0]}")
    return model.to(device).eval(), prepare
