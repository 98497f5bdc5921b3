"""Layouts that are clips beside their text or one table."""

from reelsift.export.formats.part import Part, metadata


def folder(part: Part) -> None:
    """Nothing else goes in it: diffusion-pipe takes any other file for media."""
    for sample in part.samples:
        part.add_video(sample, f"{sample.clip_id}.mp4")
        part.add_bytes(f"{sample.clip_id}.txt", sample.caption.encode(), may_be_edited=True)


def videofolder(part: Part) -> None:
    rows = [
        {"file_name": part.add_video(sample, f"{sample.clip_id}.mp4"), **metadata(sample)} for sample in part.samples
    ]
    part.add_jsonl("metadata.jsonl", rows)


def opensora(part: Part) -> None:
    rows = [
        {
            "path": part.add_video(sample),
            "text": sample.caption,
            "num_frames": sample.frames,
            "height": sample.height,
            "width": sample.width,
            "aspect_ratio": sample.height / sample.width,  # This way round.
            "resolution": sample.height * sample.width,
            "fps": sample.fps,
        }
        for sample in part.samples
    ]
    part.add_csv("meta.csv", rows)


def easyanimate(part: Part) -> None:
    rows = [{"file_path": part.add_video(sample), "text": sample.caption, "type": "video"} for sample in part.samples]
    part.add_json("metadata.json", rows)
