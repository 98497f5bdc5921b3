"""Edits shots together with FFmpeg's transitions and encodes them. The same seed gives the same video and labels."""

from fractions import Fraction
from pathlib import Path

import av
import av.filter
import cv2
import numpy as np
from numpy.random import Generator

from training import scenes
from training.distractions import DISTRACTIONS
from training.scenes import HEIGHT, WIDTH, Framing, Look, Material

SECONDS = 40
FIRST_WITH_SWEEPS = 1200  # From this video of a set on, most shots hold a long whip pan.
RATES = {10: 0.03, 12: 0.04, 15: 0.06, 24: 0.35, 25: 0.2, 30: 0.28, 50: 0.02, 60: 0.02}
WIPES = [
    "wipeleft", "wiperight", "wipeup", "wipedown", "wipetl", "wipebr", "smoothleft", "smoothright", "smoothup",
    "circleopen", "circleclose", "radial", "vertopen", "horzclose", "diagtl", "diagbr", "hlslice", "dissolve",
    "slideleft", "slideup", "coverright", "revealleft", "pixelize", "hblur", "circlecrop", "fadeblack", "fadewhite",
]  # fmt: skip
Frames = list[np.ndarray]


class Edit:
    distractions = DISTRACTIONS

    def __init__(self, material: Material, seed: int) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.fps = int(rng.choice(list(RATES), p=list(RATES.values())))
        self.frames: Frames = []
        self.transitions: list[dict] = []
        self._material = material
        self._sweeps = self._has_sweeps(seed)
        self._look, self._scene = Look(rng), material.pick(rng)
        self._previous: tuple[np.ndarray, Framing] | None = None
        self._pace = rng.choice([1.2, 2.5, 4, 7], p=[0.15, 0.35, 0.35, 0.15])
        self._share_of_cuts = rng.choice([0.25, 0.6, 0.9])
        self._clean_from = 0  # The first frame after the latest transition.

        if rng.random() < 0.25:
            self._fade()
            self.transitions[0]["edge"] = True
        else:
            self.frames = self._shot(0)
        while len(self.frames) < SECONDS * self.fps:
            is_cut = rng.random() < self._share_of_cuts
            (self._cut if is_cut else rng.choice([self._mix, self._fade], p=[0.62, 0.38]))()
        if rng.random() < 0.25:
            self._fade(closing=True)

    def _has_sweeps(self, seed: int) -> bool:
        return seed % 1_000_000 >= FIRST_WITH_SWEEPS

    def _shot(self, lead: int) -> Frames:
        rng, fps = self.rng, self.fps
        count = lead + max(3, round(self._pace * np.exp(rng.normal(-0.2, 0.7)) * fps))
        if rng.random() < 0.05 and self._previous:
            self._previous = None
            return scenes.title_card(rng, count, fps)
        if rng.random() < 0.45:
            self._scene = self._material.pick(rng)
            self._look = Look(rng) if rng.random() < 0.6 else self._look
        source, framing = self._scene[rng.integers(len(self._scene))], Framing.random(rng)
        if self._previous and self._previous[0] is source:  # Another angle on the same thing has to be visibly another.
            before = self._previous[1]
            zoom = (
                before.zoom * rng.uniform(1.5, 2.2)
                if before.zoom < 1.6
                else before.zoom / rng.uniform(1.5, before.zoom)
            )
            framing = Framing(zoom, framing.x, framing.y, framing.flipped)
        self._previous = source, framing
        return self._film(source, framing, np.arange(count), self._sweeps and count > fps and rng.random() < 0.6)

    def _film(
        self, source: np.ndarray, framing: Framing, kept: np.ndarray, sweeps: bool, speed: float | None = None
    ) -> Frames:
        rng, fps, count = self.rng, self.fps, len(kept)
        shot = scenes.film(rng, source, framing, kept, fps, sweeps, speed)
        for _ in range(rng.integers(0, 4) if len(source) == 1 else rng.random() < 0.15):
            scenes.add_actor(rng, shot, self._material.texture(rng), kept, fps)
        shot = [self._look.apply(frame) for frame in shot]
        for distract, chance in self.distractions.items():
            if count > 14 and rng.random() < chance:
                distract(rng, shot, self._material.texture(rng), fps)
        # A hold ends where frames were left out.
        return [shot[index] for index in np.searchsorted(kept, kept - kept % self._hold())]

    def _hold(self) -> int:
        is_held = self._look.is_cartoon and self.fps > 20
        return int(self.rng.choice([1, 2, 3, 4], p=[0.2, 0.4, 0.3, 0.1])) if is_held else 1

    def _length(self, typical_s: float, room: int = 10**6) -> int:
        return min(room, max(2, round(min(3, typical_s * np.exp(self.rng.normal(0, 0.65))) * self.fps)))

    def _room(self) -> int:
        return len(self.frames) - self._clean_from - max(3, self.fps // 5)

    def _label(self, kind: str, first: int, last: int, **extra: bool) -> None:
        self.transitions.append({"kind": kind, "first": first, "last": last, **extra})
        self._clean_from = last + 1

    def _cut(self) -> None:
        self._label("cut", len(self.frames), len(self.frames))
        self.frames += self._shot(0)

    def _mix(self) -> None:
        if self._room() < 3:
            return self._cut()
        length = self._length(0.75, self._room())
        name = "fade" if self.rng.random() < 0.68 else str(self.rng.choice(WIPES))
        incoming, first = self._shot(length), len(self.frames) - length
        if name == "fade" and self.rng.random() < 0.4:
            pairs = zip(self.frames[first:], incoming, self._ramp(length), strict=False)
            mixed = [cv2.addWeighted(old, 1 - share, new, share, 0) for old, new, share in pairs]
        else:
            mixed = _xfade(self.frames[first:], incoming[:length], name)
        self.frames[first:] = mixed + incoming[length:]
        self._label("dissolve" if name == "fade" else "wipe", first, first + length - 1)

    def _fade(self, closing: bool = False) -> None:
        rng = self.rng
        hard = rng.choice(["neither", "out", "in"], p=[0.66, 0.17, 0.17]) if self.frames and not closing else "neither"
        out = 0 if hard == "out" or self._room() < 2 else self._length(0.65, self._room())
        if closing and not out:
            return
        into = 0 if (hard == "in" and out) or closing else self._length(0.65)
        colour = np.full((HEIGHT, WIDTH, 3), rng.choice([0, rng.integers(20), 255], p=[0.65, 0.12, 0.23]), np.uint8)
        crushes = rng.random() < 0.25  # Shadows go first, as in optical fades.
        first = len(self.frames) - out
        self.frames[first:] = [
            _faded(f, colour, s, crushes) for f, s in zip(self.frames[first:], self._ramp(out), strict=True)
        ]
        self.frames += [colour] * (self._length(0.4) if rng.random() < 0.7 else 1)
        self._label("fade", first, len(self.frames) + into - 1, **({"edge": True} if closing else {}))
        if not closing:
            incoming = self._shot(into)
            self.frames += [
                _faded(f, colour, s, crushes) for f, s in zip(incoming, self._ramp(into)[::-1], strict=False)
            ]
            self.frames += incoming[into:]

    def _ramp(self, length: int) -> np.ndarray:
        straight = np.arange(1, length + 1) / (length + 1)
        eased = self.rng.choice([0, self.rng.random()])
        return ((1 - eased) * straight + eased * straight**2 * (3 - 2 * straight)) ** np.exp(self.rng.normal(0, 0.15))

    def save(self, path: Path) -> dict:
        """Encodes the edit and returns its labels."""
        rng = self.rng
        bars = [(0, 0), (int(rng.integers(8, 20)), 0), (0, 24), (0, 64)][rng.choice(4, p=[0.7, 0.18, 0.1, 0.02])]
        grain = rng.normal(0, rng.exponential(2), (16, HEIGHT, WIDTH, 1)).astype(np.int8).repeat(3, axis=3)
        logo = np.roll(scenes.write(rng, 1, scale=0.3), (-44, 60), (0, 1)) if rng.random() < 0.15 else None
        codec, options = _encoder(rng)
        with av.open(path, "w") as container:
            stream = container.add_stream(codec, self.fps, options, width=WIDTH, height=HEIGHT, pix_fmt="yuv420p")
            stream.codec_context.thread_count = 1
            for frame in self.frames:
                frame = cv2.add(frame, grain[rng.integers(16)], dtype=cv2.CV_8U)
                if any(bars):
                    inner = cv2.resize(frame, (WIDTH - 2 * bars[1], HEIGHT - 2 * bars[0]))
                    frame = cv2.copyMakeBorder(inner, bars[0], bars[0], bars[1], bars[1], cv2.BORDER_CONSTANT, value=0)
                if logo is not None:
                    frame = scenes.overlay(frame, np.full_like(frame, 220), logo)
                picture = av.VideoFrame.from_ndarray(cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420), "yuv420p")
                container.mux(stream.encode(picture))
            container.mux(stream.encode())
        return {"fps": self.fps, "frames": len(self.frames), "transitions": self.transitions}


def _encoder(rng: Generator) -> tuple[str, dict[str, str]]:
    if rng.random() < 0.3:
        quantiser = str(rng.integers(2, 7))
        return "mpeg4", {"qmin": quantiser, "qmax": quantiser, "g": str(rng.choice([12, 100]))}
    tuning = f"scenecut={rng.choice([0, 40])}:b-pyramid={rng.choice(['normal', 'normal', 'none'])}"
    return "libx264", {"preset": "superfast", "crf": str(rng.integers(14, 28)), "x264-params": tuning}


def _faded(frame: np.ndarray, colour: np.ndarray, share: float, crushes: bool) -> np.ndarray:
    if crushes and colour[0, 0, 0] in (0, 255):
        return cv2.addWeighted(frame, 1 - share, frame, 0, 255 * share * (1.25 if colour[0, 0, 0] else -0.15))
    return cv2.addWeighted(frame, 1 - share, colour, share, 0)


def _xfade(outgoing: Frames, incoming: Frames, name: str) -> Frames:
    """A lead-in frame is added, so that every frame returned holds some of both shots."""
    graph = av.filter.Graph()
    inputs = [
        graph.add("buffer", f"video_size={WIDTH}x{HEIGHT}:pix_fmt=yuv444p:time_base=1/10:frame_rate=10/1")
        for _ in range(2)
    ]
    xfade, sink = (
        graph.add("xfade", f"transition={name}:duration={(len(outgoing) + 1) / 10}:offset=0"),
        graph.add("buffersink"),
    )
    for index, source in enumerate(inputs):
        source.link_to(xfade, 0, index)
    xfade.link_to(sink)
    graph.configure()
    for source, frames in zip(inputs, (outgoing, incoming), strict=True):
        for pts, frame in enumerate([frames[0], *frames, frames[-1]]):
            picture = av.VideoFrame.from_ndarray(frame, "bgr24").reformat(format="yuv444p", threads=1)
            picture.pts, picture.time_base = pts, Fraction(1, 10)
            source.push(picture)
    return [sink.pull().to_ndarray(format="bgr24", threads=1) for _ in range(len(outgoing) + 1)][1:]
