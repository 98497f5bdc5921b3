"""Image and text vectors from an open_clip model."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import open_clip
import torch
from numpy.typing import NDArray
from transformers.initialization import no_init_weights

from reelsift.models.batches import prepared_batches
from reelsift.models.device import choose_device
from reelsift.records import Image
from reelsift.video.bars import Box, crop
from reelsift.video.pictures import decode_jpeg

CLIPS_PER_BATCH = {"cuda": 64, "cpu": 4}
TEXTS_PER_BATCH = 256


class Embedder:
    def __init__(self, folder: Path, threads: int) -> None:
        self._threads = threads
        self._name = f"local-dir:{folder}"
        self.device, self._dtype = choose_device(threads)
        with no_init_weights():  # Random weights take longer to make than the real ones to load.
            self._model = open_clip.create_model(self._name, require_pretrained=True).eval()
        self._model.to(self.device, self._dtype)
        preprocessing = open_clip.get_model_preprocess_cfg(self._model)
        self._size = tuple(np.broadcast_to(preprocessing["size"], 2)[::-1].tolist())
        self._mean, self._std = (
            255 * torch.tensor(preprocessing[key], device=self.device).view(3, 1, 1) for key in ("mean", "std")
        )

    def embed_clips(self, clips: Iterable[tuple[list[bytes], Box]]) -> Iterator[NDArray[np.float16]]:
        """Unit vectors, shaped (clips, stills, width), a batch at a time. The next batch is decoded meanwhile."""
        for batch in prepared_batches(clips, self._prepare, CLIPS_PER_BATCH[self.device], self._threads):
            yield self._embed(batch)

    def embed_texts(self, texts: list[str]) -> NDArray[np.float32]:
        with torch.inference_mode():
            batches = self._tokenizer(texts).to(self.device).split(TEXTS_PER_BATCH)
            vectors = torch.cat([self._model.encode_text(batch) for batch in batches])
            return torch.nn.functional.normalize(vectors.float(), dim=-1).cpu().numpy()

    @cached_property
    def _tokenizer(self) -> Any:
        return open_clip.get_tokenizer(self._name)

    def _prepare(self, clip: tuple[list[bytes], Box]) -> Image:
        jpegs, box = clip
        pictures = (crop(decode_jpeg(jpeg), box) for jpeg in jpegs)
        return np.stack([cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA) for picture in pictures])

    def _embed(self, clips: list[Image]) -> NDArray[np.float16]:
        with torch.inference_mode():
            # Bytes cross to the GPU, which does the arithmetic.
            bgr = torch.cat([torch.from_numpy(clip).to(self.device) for clip in clips])
            pixels = (bgr.permute(0, 3, 1, 2).flip(1) - self._mean) / self._std
            vectors = torch.nn.functional.normalize(self._model.encode_image(pixels.to(self._dtype)).float(), dim=-1)
            return vectors.half().cpu().numpy().reshape(len(clips), len(clips[0]), -1)
