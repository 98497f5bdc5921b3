"""An image-text model of transformers in this process, and how clips are put before it in batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.video_utils import VideoMetadata

from reelsift.errors import ReelsiftError
from reelsift.models.batches import decode_rgb, prepared_batches
from reelsift.models.device import load_pretrained
from reelsift.models.interview import Interview
from reelsift.models.request import ModelRequest

Result = TypeVar("Result")

CLIPS_PER_BATCH = {"cuda": 128, "cpu": 1}  # A step of writing takes a GPU hardly longer for many clips than for one.
QUESTION_MARKER = "{question}"


class DecodedClip(NamedTuple):
    request: ModelRequest
    frames: list[Any]  # RGB.


class VisionLanguageModel:
    def __init__(self, folder: str, threads: int) -> None:
        self._folder, self._threads = folder, threads
        self._model, self._processor = load_pretrained(AutoModelForImageTextToText, AutoProcessor, folder, threads)
        self.batch_size = CLIPS_PER_BATCH[self._model.device.type]
        if not getattr(self._processor, "chat_template", None):
            raise ReelsiftError(f"{folder} has no chat template; name a model that was trained to follow instructions")
        if self._template([])[1].rstrip().endswith("<think>"):
            raise ReelsiftError(f"{folder} thinks before it answers; name its Instruct build")
        tokenizer = self._processor.tokenizer
        tokenizer.padding_side = "left"
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        self._processor.image_processor.do_image_splitting = False  # SmolVLM would enlarge each frame into 17 tiles.
        video_token = getattr(self._processor, "video_token", "")
        self._takes_video = bool(video_token) and video_token in self._template(["video"])[0]

    def interview(
        self, requests: Iterable[ModelRequest], ask: Callable[[Interview], list[Result]], as_video: bool
    ) -> Iterator[tuple[ModelRequest, Result, tuple[int, int]]]:
        """Each request, with what `ask` found out about it and the tokens that were read and written for that."""
        for waiting in prepared_batches(requests, _decode, self.batch_size, self._threads):
            while batch := waiting[: self.batch_size]:
                if (answered := self._try_batch(batch, ask, as_video)) is not None:
                    yield from answered
                    waiting = waiting[len(batch) :]

    def _try_batch(
        self, batch: list[DecodedClip], ask: Callable[[Interview], list[Result]], as_video: bool
    ) -> list[tuple[ModelRequest, Result, tuple[int, int]]] | None:
        """None if the batch does not fit the GPU's memory. Batches are then half as large."""
        requests = [clip.request for clip in batch]
        try:
            with torch.inference_mode():
                pictures, ending = self._show(batch, as_video)
                contexts = [request.context for request in requests]
                interview = Interview(self._model, self._processor.tokenizer, pictures, contexts, ending)
                return list(zip(requests, ask(interview), interview.tokens(), strict=True))
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise ReelsiftError(f"the GPU has too little memory to show {self._folder} one clip") from None
            self.batch_size = len(batch) // 2
            print(f"the GPU's memory is full: going on with {self.batch_size} clips at a time", flush=True)
            return None

    def _show(self, batch: list[DecodedClip], as_video: bool) -> tuple[dict[str, Any], str]:
        """The model's input up to the end of the pictures, and the text that has to follow a question."""
        device = self._model.device
        is_timed = all(len(clip.frames) > 1 and clip.request.duration_s for clip in batch)
        pictures: dict[str, Any] = {}
        if as_video and self._takes_video and is_timed:
            templates = [self._template(["video"])] * len(batch)
            pictures["videos"] = [torch.from_numpy(np.stack(clip.frames)).to(device) for clip in batch]
            pictures |= {"video_metadata": [_timing(clip) for clip in batch], "do_sample_frames": False}
        else:
            templates = [self._template(["image"] * len(clip.frames)) for clip in batch]
            if any(clip.frames for clip in batch):
                pictures["images"] = [clip.frames for clip in batch]
        if pictures:  # Scaling the pictures takes a CPU longer than the whole model takes a GPU.
            pictures |= {"device": device, "input_data_format": "channels_last"}
        openings = [opening for opening, _ in templates]
        has_start_token = openings[0].startswith(self._processor.tokenizer.bos_token or QUESTION_MARKER)
        inputs = self._processor(
            text=openings, padding=True, add_special_tokens=not has_start_token, return_tensors="pt", **pictures
        )
        return dict(inputs.to(device, self._model.dtype)), templates[0][1]

    def _template(self, kinds: list[str]) -> tuple[str, str]:
        """The model's own words before and after a question that follows pictures of these kinds."""
        content = [*({"type": kind} for kind in kinds), {"type": "text", "text": QUESTION_MARKER}]
        chat = [{"role": "user", "content": content}]
        text = self._processor.apply_chat_template(chat, add_generation_prompt=True, enable_thinking=False)
        opening, _, ending = text.partition(QUESTION_MARKER)
        return opening, ending


def _decode(request: ModelRequest) -> DecodedClip:
    return DecodedClip(request, [decode_rgb(still) for still in request.stills])


def _timing(clip: DecodedClip) -> VideoMetadata:
    """The stills as a slow video that lasts from the clip's start to its end."""
    count, duration_s = len(clip.frames), clip.request.duration_s
    assert duration_s
    return VideoMetadata(count, fps=(count - 1) / duration_s, duration=duration_s, frames_indices=list(range(count)))
