"""Image and text vectors from an open_clip model."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import open_clip
import torch
from numpy.typing import NDArray

from reelsift.gpu import refuse_to_crawl
from reelsift.measures.bars import Box, crop
from reelsift.records import Image
from reelsift.video.pictures import decode_jpeg

CLIPS_PER_BATCH = {"cuda": 64, "cpu": 4}


class Embedder:
    def __init__(self, folder: Path, threads: int) -> None:
        torch.set_num_threads(threads)
        self._threads = threads
        self._name = f"local-dir:{folder}"
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        if self.device == "cpu":
            build = f"CUDA {torch.version.cuda}" if torch.version.cuda else "the CPU only"
            refuse_to_crawl(f"torch {torch.__version__}, built for {build}, sees no device; compare with nvidia-smi")
        self._dtype = torch.bfloat16 if _has_bf16(self.device) else torch.float32
        self._model = open_clip.create_model(self._name).eval()
        self._model.visual.to(self.device, self._dtype)  # The text tower sees a few prompts and stays where it is.
        preprocessing = open_clip.get_model_preprocess_cfg(self._model)
        self._size = tuple(np.broadcast_to(preprocessing["size"], 2)[::-1].tolist())
        self._mean, self._std = (
            255 * torch.tensor(preprocessing[key], device=self.device).view(3, 1, 1) for key in ("mean", "std")
        )

    def embed_clips(self, clips: Iterable[tuple[list[bytes], Box]]) -> Iterator[NDArray[np.float16]]:
        """Unit vectors, shaped (clips, stills, width), a batch at a time. The next batch is decoded meanwhile."""
        remaining, size = iter(clips), CLIPS_PER_BATCH[self.device]
        with ThreadPoolExecutor(self._threads) as pool:
            decoding = [pool.submit(self._prepare, *clip) for clip in islice(remaining, size)]
            while decoding:
                ready, decoding = decoding, [pool.submit(self._prepare, *clip) for clip in islice(remaining, size)]
                yield self._embed([clip.result() for clip in ready])

    def embed_texts(self, texts: list[str]) -> NDArray[np.float32]:
        with torch.inference_mode():
            return self._model.encode_text(open_clip.get_tokenizer(self._name)(texts), normalize=True).numpy()

    def _prepare(self, jpegs: list[bytes], box: Box) -> Image:
        pictures = (crop(decode_jpeg(jpeg), box) for jpeg in jpegs)
        return np.stack([cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA) for picture in pictures])

    def _embed(self, clips: list[Image]) -> NDArray[np.float16]:
        with torch.inference_mode():
            # Bytes cross to the GPU, which does the arithmetic.
            bgr = torch.cat([torch.from_numpy(clip).to(self.device) for clip in clips])
            pixels = (bgr.permute(0, 3, 1, 2).flip(1) - self._mean) / self._std
            vectors = torch.nn.functional.normalize(self._model.encode_image(pixels.to(self._dtype)).float(), dim=-1)
            return vectors.half().cpu().numpy().reshape(len(clips), len(clips[0]), -1)


def _has_bf16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
