"""Edits in the manner of the web: jump cuts, quick dips through white or black, banners and boxed pictures."""

from itertools import pairwise

import cv2
import numpy as np

from training import graphics
from training.distractions import WEB_DISTRACTIONS
from training.edit import Edit, Frames
from training.scenes import HEIGHT, WIDTH, Framing, Look, Material


class WebEdit(Edit):
    """Its jump cuts are labelled as cuts, with `jump`."""

    distractions = WEB_DISTRACTIONS

    def __init__(self, material: Material, seed: int) -> None:
        super().__init__(material, seed)
        for dressing, chance in (graphics.box, 0.22), (graphics.banner, 0.27):
            if self.rng.random() < chance:
                dress = dressing(self.rng, material.texture(self.rng))
                self.frames = [dress(frame, number / self.fps) for number, frame in enumerate(self.frames)]

    def _has_sweeps(self, seed: int) -> bool:
        return seed % 6 == 0

    def _cut(self) -> None:
        if self.rng.random() < 0.65:
            return super()._cut()
        self._label("cut", len(self.frames), len(self.frames))
        for number, piece in enumerate(self._pieces_of_a_take()):
            if number:
                self._label("cut", len(self.frames), len(self.frames), jump=True)
            self.frames += piece

    def _pieces_of_a_take(self) -> list[Frames]:
        rng, fps = self.rng, self.fps
        pace = rng.choice([0.35, 1, 1.5], p=[0.2, 0.5, 0.3])
        lengths = (pace * fps * np.exp(rng.normal(0, 0.5, rng.integers(3, 8)))).clip(3).astype(int)
        dropped = (np.exp(rng.uniform(np.log(0.45), np.log(5), len(lengths))) * fps).astype(int)
        kept = np.arange(lengths.sum()) + np.repeat(dropped.cumsum(), lengths)
        # Real motion matters most here, so a photograph has to be drawn twice to be used.
        scene = max(self._material.pick(rng), self._material.pick(rng), key=lambda shots: len(shots[0]) > 1)
        source, framing = scene[rng.integers(len(scene))], Framing.random(rng)
        self._scene, self._look, self._previous = scene, Look(rng), (source, framing)
        take = self._film(source, framing, kept, sweeps=False, speed=rng.choice([1, -1, 2, 0], p=[0.5, 0.2, 0.1, 0.2]))
        pieces = [take[start:end] for start, end in pairwise([0, *lengths.cumsum()])]
        if rng.random() < 0.12:  # Every other piece is enlarged, to disguise the jump.
            centre = rng.uniform(0.3, 0.7, 2) * (WIDTH, HEIGHT)
            closer = cv2.getRotationMatrix2D(centre, 0, rng.uniform(1.12, 1.4))
            pieces[1::2] = [[cv2.warpAffine(f, closer, (WIDTH, HEIGHT)) for f in piece] for piece in pieces[1::2]]
        return pieces

    def _hold(self) -> int:
        """Streams and converted files repeat frames too."""
        if self.fps > 20 and self.rng.random() < 0.06:
            return round(self.fps / self.rng.uniform(5, 15))
        return super()._hold()

    def _fade(self, closing: bool = False) -> None:
        if closing or self._room() < 3 or self.rng.random() < 0.65:
            return super()._fade(closing)
        self._dip()

    def _dip(self) -> None:
        """The picture burns out or darkens within a few frames, and another comes back."""
        rng = self.rng
        out, into = self._length(0.13, self._room()), self._length(0.15)
        burns, depth, blur = rng.random() < 0.6, rng.uniform(0.8, 1.15), rng.choice([0, 0, 12])
        gain = rng.uniform(0, 3)

        def dipped(frame: np.ndarray, progress: float) -> np.ndarray:
            share = min(1, depth * progress)
            frame = cv2.blur(frame, (1 + int(blur * share),) * 2)
            if burns:
                return cv2.convertScaleAbs(frame, alpha=(1 + gain * share) * (1 - share), beta=255 * share)
            return cv2.convertScaleAbs(frame, alpha=1 - share)

        first = len(self.frames) - out
        self.frames[first:] = [dipped(frame, (n + 1) / out) for n, frame in enumerate(self.frames[first:])]
        self._label("fade", first, len(self.frames) + into - 1)
        incoming = self._shot(into)
        self.frames += [dipped(frame, 1 - n / into) for n, frame in enumerate(incoming[:into])] + incoming[into:]
