"""The layouts of public video data sets. A table takes the first that its columns fit."""

from reelsift.sources.datasets import data_juicer, internvid, msrvtt, panda70m, video_chatgpt, vidgen, youku

LAYOUTS = [module.LAYOUT for module in (panda70m, internvid, video_chatgpt, vidgen, youku, msrvtt, data_juicer)]
