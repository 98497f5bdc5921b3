"""The trials of the torch models: each loads from a folder as in a job, and answers on the GPU and on the CPU."""

from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
import transformers

from benchmarks.gpu import footage, weights
from benchmarks.gpu.trial import CannotRun, Setup, TrialResult, compared, timed
from reelsift.config.content import Question
from reelsift.measures.audio import RATE
from reelsift.measures.captions import ONE_CLIP
from reelsift.measures.measure import shipped
from reelsift.models import captioner
from reelsift.models.batches import batched, decode_rgb
from reelsift.models.device import load_pretrained
from reelsift.models.embedder import Embedder
from reelsift.models.in_process import LABELS, REASON_TOKENS, VERDICT_QUESTION, InProcessModel
from reelsift.models.request import Form, ModelRequest
from reelsift.models.vision_language import VisionLanguageModel
from reelsift.models.whisper import Whisper
from reelsift.records import STILLS_PER_CLIP

TOLERANCE = 0.25  # bfloat16 keeps three digits. A model that mixed up or ignored its inputs would be at 1 or more.
DISTINCT_CLIPS = 8
CLIPS_COMPARED = 3
CLIP_SECONDS = 5
CAPTION_TOKENS = 160  # 120 words, the most that the shipped prompt asks for. Random weights never stop earlier.
CLIPS_PER_BATCH = 32  # As the measures of sound and the classifiers take them.
WHOLE_FRAME = (0, 0, 1, 1)


def embedder(setup: Setup) -> Iterator[TrialResult]:
    folder = _made(setup, weights.siglip2)
    model = Embedder(folder, setup.threads)
    clips = [(stills, WHOLE_FRAME) for stills in _clips()]

    def embed(count: int) -> int:
        return sum(len(batch) for batch in model.embed_clips(islice(cycle(clips), count))) * STILLS_PER_CLIP

    embed(setup.count(128))
    timing = timed(lambda: embed(setup.count(4096)))
    comparison = _on_both(setup, "vectors", _vectors, folder)
    yield TrialResult("embedding, ViT-B-16-SigLIP2", timing, "frames", *comparison)


def _vectors(folder: Path, threads: int) -> np.ndarray:
    return np.vstack(list(Embedder(folder, threads).embed_clips((stills, WHOLE_FRAME) for stills in _clips())))


def builtin_captioner(setup: Setup) -> Iterator[TrialResult]:
    folder = _made(setup, weights.smolvlm)
    comparison = _on_both(setup, "logits", _logits, folder, False)
    model = captioner.Captioner(str(folder), "random", setup.threads)
    form = _form("caption_builtin.txt", "caption_short.txt")
    requests = [request._replace(stills=request.stills[1::3]) for request in _requests(setup.count(256))]
    timing = timed(lambda: len(list(model.fill_in(form, requests))))
    yield TrialResult(
        f"built-in captions, SmolVLM2-256M, twice {captioner.MOST_TOKENS} tokens", timing, "clips", *comparison
    )


def transformers_backend(setup: Setup) -> Iterator[TrialResult]:
    folder = _made(setup, weights.qwen3_vl)
    comparison = _on_both(setup, "logits", _logits, folder, True)
    model = InProcessModel(str(folder), "random", setup.threads, setup.count(CAPTION_TOKENS))
    requests = _requests(setup.count(256))
    choice = Question(prompt="What is the clip mainly of?", type="choice", choices=["people", "animals", "other"])
    choices = Form({f"choice_{number}": choice for number in range(10)}, "English")
    tasks = {
        "verdicts": lambda: model.verdicts(requests),
        f"verdicts, each with a reason of {REASON_TOKENS} tokens": lambda: model.review(requests),
        "ten choices": lambda: model.fill_in(choices, requests),
        f"captions of {CAPTION_TOKENS} tokens": lambda: model.fill_in(_form("caption.txt"), requests),
    }
    for name, task in tasks.items():
        yield TrialResult(f"Qwen3-VL-4B, {name}", timed(lambda task=task: len(list(task()))), "clips", *comparison)


def _logits(folder: Path, as_video: bool, threads: int) -> list:
    """Of each letter, in reply to two questions. The second is asked from the cache, and the GPU pads its batch."""

    def ask(interview) -> list:
        return list(np.log(np.hstack([interview.chances(question, LABELS) for question in (VERDICT_QUESTION, "Why?")])))

    requests = [request._replace(context=ONE_CLIP * n) for n, request in enumerate(_requests(CLIPS_COMPARED))]
    model = VisionLanguageModel(str(folder), threads)
    return [logits for _, logits, _ in model.interview(requests, ask, as_video)]


def speech(setup: Setup) -> Iterator[TrialResult]:
    folder = _made(setup, weights.whisper)
    comparison = _on_both(setup, "log chances of silence", _log_chances_of_silence, folder)
    model, sounds = Whisper(str(folder), setup.threads), _sounds(setup.count(128))
    timing = timed(lambda: sum(len(model.transcribe(batch, None)) for batch in batched(sounds, CLIPS_PER_BATCH)))
    yield TrialResult(f"speech, Whisper small, {CLIP_SECONDS} s", timing, "clips", *comparison)


def _log_chances_of_silence(folder: Path, threads: int) -> np.ndarray:
    with torch.inference_mode():
        heard = Whisper(str(folder), threads).hear(_sounds(CLIPS_COMPARED), None)
    return np.log([no_speech for _, no_speech, _ in heard])


def image_classifier(setup: Setup) -> Iterator[TrialResult]:
    yield _classifier(setup, "image classifier, ViT-B/16", _made(setup, weights.vit), _load_image_classifier)


def audio_classifier(setup: Setup) -> Iterator[TrialResult]:
    folder = _made(setup, weights.audio_spectrogram_transformer)
    yield _classifier(setup, "audio classifier, AST", folder, _load_audio_classifier)


def _classifier(setup: Setup, name: str, folder: Path, load: Callable) -> TrialResult:
    comparison = _on_both(setup, "logits", _classifier_logits, folder, load)
    classify, count = load(folder, setup.threads), setup.count(CLIPS_PER_BATCH)
    return TrialResult(name, timed(lambda: sum(len(classify(count)) for _ in range(8))), "clips", *comparison)


def _classifier_logits(folder: Path, load: Callable, threads: int) -> np.ndarray:
    return load(folder, threads)(CLIPS_COMPARED)


def _load_image_classifier(folder: Path, threads: int) -> Callable[[int], np.ndarray]:
    kinds = transformers.AutoModelForImageClassification, transformers.AutoImageProcessor
    model, processor = load_pretrained(*kinds, str(folder), threads)
    clips = _clips()

    def classify(count: int) -> np.ndarray:
        pictures = [decode_rgb(still) for stills in islice(cycle(clips), count) for still in stills]
        inputs = processor(images=pictures, return_tensors="pt", input_data_format="channels_last")
        return _forward(model, inputs).reshape(count, -1)

    return classify


def _load_audio_classifier(folder: Path, threads: int) -> Callable[[int], np.ndarray]:
    kinds = transformers.AutoModelForAudioClassification, transformers.AutoFeatureExtractor
    model, extractor = load_pretrained(*kinds, str(folder), threads)
    return lambda count: _forward(model, extractor(_sounds(count), sampling_rate=RATE, return_tensors="pt"))


def _forward(model, inputs) -> np.ndarray:
    with torch.inference_mode():
        return model(**inputs.to(model.device, model.dtype)).logits.float().cpu().numpy()


def _made(setup: Setup, make: Callable[[Path, bool], None]) -> Path:
    if not (setup.small or torch.cuda.is_available()):
        raise CannotRun(f"torch {torch.__version__} sees no GPU")
    folder = setup.work / make.__name__
    make(folder, setup.small)
    return folder


def _on_both(setup: Setup, what: str, results: Callable, *arguments) -> tuple[str, bool]:
    found = results(*arguments, setup.threads)
    return compared(what, found, setup.on_cpu(results, *arguments, setup.threads), TOLERANCE)


def _clips() -> list[list[bytes]]:
    return [footage.stills(seed) for seed in range(DISTINCT_CLIPS)]


def _requests(count: int) -> list[ModelRequest]:
    clips = islice(cycle(_clips()), count)
    return [ModelRequest(str(number), stills, ONE_CLIP, CLIP_SECONDS) for number, stills in enumerate(clips)]


def _form(*prompt_files: str) -> Form:
    return Form({name: Question(prompt=shipped(name)) for name in prompt_files}, "English")


def _sounds(count: int) -> list[np.ndarray]:
    """Rising tones in noise, each unlike the others."""
    random, seconds = np.random.default_rng(0), np.arange(CLIP_SECONDS * RATE, dtype=np.float32) / RATE
    tones = [np.sin(random.uniform(100, 4000) * seconds**2) for _ in range(count)]
    return [0.5 * tone + 10 ** random.uniform(-4, -1) * random.standard_normal(len(tone), np.float32) for tone in tones]
