import functools
import hashlib
import json
from http.server import SimpleHTTPRequestHandler

import pytest

from tests.support.loopback import LoopbackServer


@pytest.fixture
def speaking(chat_server):
    """A server that fills in whatever it is asked, and the settings that send it the words but not the review."""
    chat_server.script = chat_server.fill_in
    review = {**chat_server.settings(), "backend": "none"}
    return {"review": review, "caption": {"enabled": True, "backend": "openai"}}


@pytest.fixture
def file_server(tmp_path):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with LoopbackServer(handler) as server:
        yield server.url


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Folders of models with the real ones' interfaces and random weights."""
    import open_clip
    import torch
    import transformers as t
    from safetensors.torch import save_file

    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    small = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    vit = t.ViTConfig(**small, id2label={0: "normal", 1: "nsfw"})
    classifier = t.ViTForImageClassification(vit)
    classifier.classifier.bias.data = torch.tensor([2.0, -2.0])
    for name, model in ("classifier", classifier), ("headless", t.ViTModel(vit)):
        model.save_pretrained(folder / name)
        t.ViTImageProcessor().save_pretrained(folder / name)
    ast = t.ASTForAudioClassification(t.ASTConfig(**small, id2label={0: "Speech", 1: "Music", 2: "Wind"}))
    ast.classifier.dense.bias.data = torch.tensor([1.0, 5.0, -5.0])
    ast.save_pretrained(folder / "audio")
    t.ASTFeatureExtractor().save_pretrained(folder / "audio")

    shape = {
        "embed_dim": 16,
        "vision_cfg": {"image_size": 32, "patch_size": 16, "width": 64, "layers": 1},
        "text_cfg": {"width": 16, "heads": 1, "layers": 1},
    }
    (folder / "clip").mkdir()
    (folder / "clip/open_clip_config.json").write_text(json.dumps({"model_cfg": shape}))
    save_file(open_clip.CLIP(**shape).state_dict(), folder / "clip/open_clip_model.safetensors")
    widths = {0: (16, 32), 2: (32, 8), 4: (8, 8), 6: (8, 4), 7: (4, 1)}
    layers = torch.nn.Sequential(
        *(torch.nn.Linear(*widths[n]) if n in widths else torch.nn.Dropout() for n in range(8))
    )
    layers[7].bias.data += 6
    torch.save({f"layers.{name}": values for name, values in layers.state_dict().items()}, folder / "head.pth")
    sha256 = hashlib.sha256((folder / "head.pth").read_bytes()).hexdigest()
    return {
        "folder": folder,
        "head": layers.eval(),
        "aesthetic": {"model": str(folder / "clip"), "head": str(folder / "head.pth"), "sha256": sha256},
    }
