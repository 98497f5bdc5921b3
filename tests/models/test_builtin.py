import pyarrow as pa
import pytest

from tests.support.media import ffmpeg
from tests.support.runs import curate, read

pytestmark = pytest.mark.slow

NAMES = "\n".join(["Director   Ana Silva", "Camera   Li Wei", "Editor   Tom Brown", "Music   Eva Novak"] * 6)
JUNK = {
    "black": "color=black:s=640x360",
    "noise": "nullsrc=s=640x360,geq=random(1)*255:128:128",
    "title": "color=navy:s=640x360,drawtext=text=THE END:fontcolor=white:fontsize=60:x=190+9*t:y=150",
    "credits": f"color=black:s=640x360,drawtext=text={NAMES}:fontcolor=white:fontsize=22:line_spacing=9:x=200:y=40-40*t",
    "slide": "color=white:s=640x360,drawbox=h=60:c=teal:t=fill,drawtext=text=Results\n\n- Revenue grew\n- Costs fell\n- Next steps:fontsize=28:line_spacing=14:x=40:y=16",
}
NO_RULES = {"min_score": 0, "reject": dict.fromkeys(["dark", "blown_out", "blank", "blurred", "static", "shaking"])}


def test_junk_is_rejected_and_footage_kept_with_one_embedding_of_each_frame(tmp_path, videos):
    for name, graph in JUNK.items():
        ffmpeg(f'-f lavfi -i "{graph}" -t 3 -preset veryfast -pix_fmt yuv420p', videos / f"junk-{name}.mp4")
    curate(
        [videos],
        tmp_path,
        review={"backend": "builtin"},
        embed={"enabled": True},
        score=NO_RULES,
        split={"detector": "adaptive"},
    )
    clips = read(tmp_path)
    is_junk = clips["source"].str.contains("junk-")
    assert clips.loc[is_junk, "reason"].str.startswith("turned down in review").tolist() == [True] * len(JUNK)
    assert (clips.loc[~is_junk, "verdict"] == "selected").all()
    [journal] = tmp_path.glob("work/journals/embed-*/*/*")
    assert pa.ipc.open_stream(journal).read_all().num_rows == len(clips)
