"""A reviewer without a server: it ranks descriptions by their embeddings, and compares the frames with each other."""

import numpy as np
from numpy.typing import NDArray

from reelsift.models.question import PASS_MARK, Answer

SCENE = "a scene"
DESCRIPTIONS = {
    SCENE: [
        "a frame from a movie", "a photo of a person", "a close-up of a face", "people doing something",
        "a scene from an animated film", "a frame from a cartoon", "an anime screenshot", "a photo of an animal",
        "a photo of a street with vehicles", "a landscape", "a photo of a room", "a photo of objects on a table",
        "a photo of plants or flowers", "a hand holding an object", "security camera footage", "an aerial view",
        "a dark scene at night", "a black and white film still", "a sports broadcast", "a performance on a stage",
        "a photo of food", "a photo of buildings", "a blurry action scene", "a movie scene with subtitles",
        "a photo of the sky or of water", "a photo of a machine", "a scene from a video game",
        "a 3d animated character outdoors", "a cartoon animal", "a 3d rendered landscape", "a still from a pixar film",
        "a photo of everyday objects", "a tabletop with things on it", "a photo of a toy", "a photo of a product",
        "a road seen from above", "a parking lot with cars", "a video frame of a real scene", "a kitchen",
        "a person in front of a plain wall", "a fight scene", "an underwater scene", "a photo of bottles",
    ],
    "a blank picture": ["a completely black image", "a blank white image", "a plain solid colour background"],
    "noise": ["tv static noise", "random colourful pixel noise"],
    "a title card": [
        "a title card with text on a plain background", "white text on a black background",
        "black text on a white background", "a logo on a plain background", "a silent film intertitle",
        "a chapter title written on an empty page",
    ],
    "credits": ["movie end credits, a list of names", "scrolling credits text"],
    "a slide": [
        "a presentation slide with bullet points", "a powerpoint slide with a chart", "a page of text from a document",
        "a screenshot of a computer program or website",
    ],
    "a test pattern": ["a tv test pattern with colour bars"],
}  # fmt: skip
PROMPTS = [prompt for prompts in DESCRIPTIONS.values() for prompt in prompts]
KINDS = np.array([kind for kind, prompts in DESCRIPTIONS.items() for _ in prompts])

# In cosine, of the best description of a scene over the best of anything else. Text and noise trail by 0.02 or more,
# while plain real scenes only just lead.
EVEN_LEAD = -0.005
CLEAR_LEAD = 0.015
SAME_SCENE = 0.6  # Frames of unrelated videos lie between 0.4 and 0.75; of one shot, rarely below 0.7.
FROZEN = 0.9995


def judge(frames: NDArray[np.floating], prompts: NDArray[np.float32]) -> Answer:
    """`frames` are a clip's unit vectors and `prompts` those of PROMPTS. Only ranks mean anything, not raw cosines."""
    frames = frames.astype(np.float32)
    similarity = frames @ prompts.T
    leads = similarity[:, KINDS == SCENE].max(axis=1) - similarity[:, KINDS != SCENE].max(axis=1)
    lead = float(np.sort(leads)[1]) - EVEN_LEAD  # One odd frame, such as a flash, is forgiven.
    confidence = round(0.5 + 0.5 * min(1, abs(lead) / CLEAR_LEAD), 2)
    if lead < 0:
        kind = KINDS[similarity[leads.argmin()].argmax()]
        return Answer(
            accepted=False, confidence=confidence, score=round(50 * (1 - confidence)), reason=f"looks like {kind}"
        )

    between = frames @ frames.T
    if between.min() > FROZEN:
        return Answer(accepted=False, confidence=0.9, score=20, reason="looks like a still picture")
    # The frames before some point all differ from those after it.
    continuity = min(float(between[:split, split:].max()) for split in range(1, len(frames)))
    if continuity < SAME_SCENE:
        confidence = round(min(1, 0.5 + 3 * (SAME_SCENE - continuity)), 2)
        return Answer(accepted=False, confidence=confidence, score=30, reason="its frames show different scenes")
    score = round(np.interp(continuity, [SAME_SCENE, 0.85], [PASS_MARK, 100]) / 5) * 5
    return Answer(accepted=True, confidence=confidence, score=score, reason="one continuous scene")
