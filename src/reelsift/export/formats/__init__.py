"""The layouts that trainers and other tools read. Each is a function that fills one `Part`."""

from collections.abc import Callable

from reelsift.export.formats import data_juicer, public_sets, trainers, webdataset
from reelsift.export.formats.part import Part

FORMATS: dict[str, Callable[[Part], None]] = {
    "folder": trainers.folder,
    "videofolder": trainers.videofolder,
    "webdataset": webdataset.write,
    "opensora": trainers.opensora,
    "easyanimate": trainers.easyanimate,
    "data-juicer": data_juicer.write,
    "internvid": public_sets.internvid,
    "msrvtt": public_sets.msrvtt,
    "video-chatgpt": public_sets.video_chatgpt,
    "youku": public_sets.youku,
    "panda70m": public_sets.panda70m,
}
# Without a folder that names the split, `datasets` takes a clip with "test" in its name for test data.
ALWAYS_IN_SPLIT_FOLDERS = ("videofolder",)
