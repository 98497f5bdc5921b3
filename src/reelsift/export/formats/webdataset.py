"""Tar shards, each sample as KEY.json, KEY.mp4 and KEY.txt."""

import io
import json
import tarfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from reelsift.export.formats.part import Part, Sample, metadata
from reelsift.storage.files import fingerprint

PADDING_PER_SAMPLE = 12 * tarfile.BLOCKSIZE  # At most: three members, each with a long name's headers.
PADDING_PER_SHARD = tarfile.RECORDSIZE + 2 * tarfile.BLOCKSIZE


def write(part: Part) -> None:
    for number, samples in enumerate(_shards(part)):
        key = fingerprint([metadata(sample) for sample in samples])
        part.ledger.write(f"{part.folder}/shard-{number:06d}.tar", partial(_write_shard, part, samples), key)


def _texts(sample: Sample) -> dict[str, bytes]:
    return {"json": json.dumps(metadata(sample), ensure_ascii=False).encode(), "txt": sample.caption.encode()}


def _shards(part: Part) -> Iterator[list[Sample]]:
    shard: list[Sample] = []
    used = PADDING_PER_SHARD
    for sample in part.samples:
        size = sample.size_bytes + sum(map(len, _texts(sample).values())) + PADDING_PER_SAMPLE
        if shard and used + size > part.settings.shard_mb * 1e6:
            yield shard
            shard, used = [], PADDING_PER_SHARD
        shard.append(sample)
        used += size
    yield shard


def _write_shard(part: Part, samples: list[Sample], path: Path) -> None:
    with tarfile.open(path, "w") as tar:
        for sample in samples:
            members = {"mp4": (part.store.folder / sample.file).read_bytes(), **_texts(sample)}
            for ending, content in sorted(members.items()):
                member = tarfile.TarInfo(f"{sample.clip_id}.{ending}")
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
