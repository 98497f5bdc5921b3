"""Folders of the default models' architectures with random weights: at their real sizes, or `small` for tests."""

import json
from pathlib import Path

import open_clip
import torch
import transformers
from safetensors.torch import save_file

from benchmarks.gpu.vocabulary import byte_pairs

SMALL_VOCABULARY = 2000
SMALL_LAYERS = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
SMOLVLM_TEMPLATE = (
    "<|im_start|>User:{% for part in messages[0].content %}"
    "{{ part.text if part.type == 'text' else '<image>' }}"
    "{% endfor %}<end_of_utterance>\nAssistant:"
)
QWEN_TEMPLATE = (
    "<|im_start|>user\n{% for part in messages[0].content %}"
    "{{ part.text if part.type == 'text' else '<|vision_start|><|' + part.type + '_pad|><|vision_end|>' }}"
    "{% endfor %}<|im_end|>\n<|im_start|>assistant{{ '\\n' }}"
)


def siglip2(folder: Path, small: bool) -> None:
    """timm/ViT-B-16-SigLIP2."""
    shape = open_clip.get_model_config("ViT-B-16-SigLIP2")
    if small:
        shape = {
            "embed_dim": 64,
            "vision_cfg": {"image_size": 32, "patch_size": 16, "width": 64, "layers": 1},
            "text_cfg": {"width": 16, "heads": 1, "layers": 1},
        }
    folder.mkdir()
    preparation = {"mean": [0.5] * 3, "std": [0.5] * 3}
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": shape, "preprocess_cfg": preparation}))
    torch.manual_seed(0)
    model = open_clip.create_model(f"local-dir:{folder}", load_weights=False)
    save_file(model.state_dict(), folder / "open_clip_model.safetensors")


def smolvlm(folder: Path, small: bool) -> None:
    """HuggingFaceTB/SmolVLM2-256M-Video-Instruct."""
    tokenizer = transformers.GPT2Tokenizer(
        **byte_pairs(SMALL_VOCABULARY if small else 49_152),
        bos_token="<|im_start|>",
        eos_token="<end_of_utterance>",
        pad_token="<|im_end|>",
        extra_special_tokens=["<image>", "<fake_token_around_image>", "<global-img>"],
    )
    text = {"hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 30, "num_attention_heads": 9}
    vision = {"hidden_size": 768, "intermediate_size": 3072, "num_hidden_layers": 12, "num_attention_heads": 12}
    config = transformers.SmolVLMConfig(
        text_config={
            **(SMALL_LAYERS if small else text),
            **_special_ids(tokenizer),
            "model_type": "llama",
            "num_key_value_heads": 2 if small else 3,
            "vocab_size": len(tokenizer),
        },
        vision_config={**(SMALL_LAYERS if small else vision), "image_size": 512, "patch_size": 16},
        scale_factor=4,
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=tokenizer.pad_token_id,
    )
    pictures = transformers.SmolVLMImageProcessor(size={"longest_edge": 2048}, max_image_size={"longest_edge": 512})
    processor = transformers.SmolVLMProcessor(
        pictures, tokenizer, transformers.SmolVLMVideoProcessor(), image_seq_len=64, chat_template=SMOLVLM_TEMPLATE
    )
    _save(folder, transformers.AutoModelForImageTextToText, config, processor)


def qwen3_vl(folder: Path, small: bool) -> None:
    """Qwen/Qwen3-VL-4B-Instruct."""
    marks = {
        "image_token_id": "<|image_pad|>",
        "video_token_id": "<|video_pad|>",
        "vision_start_token_id": "<|vision_start|>",
        "vision_end_token_id": "<|vision_end|>",
    }
    tokenizer = transformers.Qwen2Tokenizer(
        **byte_pairs(SMALL_VOCABULARY if small else 151_929),
        eos_token="<|im_end|>",
        extra_special_tokens=["<|im_start|>", *marks.values()],
    )
    text = {"hidden_size": 2560, "intermediate_size": 9728, "num_hidden_layers": 36, "num_attention_heads": 32}
    text |= {"num_key_value_heads": 8, "head_dim": 128}
    vision = {"hidden_size": 1024, "intermediate_size": 4096, "depth": 24, "deepstack_visual_indexes": [5, 11, 17]}
    if small:
        text = {**SMALL_LAYERS, "num_key_value_heads": 2, "head_dim": 128, "initializer_range": 0.2}
        vision = {"hidden_size": 64, "intermediate_size": 64, "depth": 2, "deepstack_visual_indexes": [0]}
    rope = {"rope_type": "default", "rope_theta": 5e6, "mrope_section": [24, 20, 20], "mrope_interleaved": True}
    config = transformers.Qwen3VLConfig(
        text_config={**text, **_special_ids(tokenizer), "vocab_size": len(tokenizer), "rope_parameters": rope},
        vision_config={**vision, "num_heads": 4 if small else 16, "out_hidden_size": text["hidden_size"]},
        tie_word_embeddings=True,
        **{name: tokenizer.convert_tokens_to_ids(mark) for name, mark in marks.items()},
    )
    processor = transformers.Qwen3VLProcessor(
        transformers.Qwen2VLImageProcessor(patch_size=16, size={"shortest_edge": 2**16, "longest_edge": 2**24}),
        tokenizer,
        transformers.Qwen3VLVideoProcessor(size={"shortest_edge": 2**12, "longest_edge": 3 * 2**23}),
        chat_template=QWEN_TEMPLATE,
    )
    _save(folder, transformers.AutoModelForImageTextToText, config, processor)


def whisper(folder: Path, small: bool) -> None:
    """openai/whisper-small."""
    marks = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|nospeech|>", "<|notimestamps|>"]
    tokenizer = transformers.WhisperTokenizer(
        **byte_pairs(SMALL_VOCABULARY if small else 51_859), pad_token="<|endoftext|>", extra_special_tokens=marks
    )
    start, english, transcribe, _, no_timestamps = tokenizer.convert_tokens_to_ids(marks)
    width, layers, heads = (64, 1, 4) if small else (768, 12, 12)
    sizes = {"layers": layers, "attention_heads": heads, "ffn_dim": 4 * width}
    ids = {**_special_ids(tokenizer), "decoder_start_token_id": start}
    config = transformers.WhisperConfig(
        vocab_size=len(tokenizer),
        d_model=width,
        **ids,
        **{f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()},
    )
    processor = transformers.WhisperProcessor(transformers.WhisperFeatureExtractor(), tokenizer)
    _save(folder, transformers.AutoModelForSpeechSeq2Seq, config, processor)
    transformers.GenerationConfig(
        **ids,
        is_multilingual=True,
        lang_to_id={"<|en|>": english},
        task_to_id={"transcribe": transcribe},
        no_timestamps_token_id=no_timestamps,
    ).save_pretrained(folder)


def vit(folder: Path, small: bool) -> None:
    """ViT-B/16, as the default models of `nsfw` and `watermark`."""
    config = transformers.ViTConfig(**SMALL_LAYERS if small else {})
    _save(folder, transformers.AutoModelForImageClassification, config, transformers.ViTImageProcessor())


def audio_spectrogram_transformer(folder: Path, small: bool) -> None:
    """MIT/ast-finetuned-audioset-10-10-0.4593."""
    config = transformers.ASTConfig(**SMALL_LAYERS if small else {}, num_labels=527)
    _save(folder, transformers.AutoModelForAudioClassification, config, transformers.ASTFeatureExtractor())


def _special_ids(tokenizer) -> dict[str, int]:
    return {name: getattr(tokenizer, name) for name in ("bos_token_id", "eos_token_id", "pad_token_id")}


def _save(folder: Path, kind, config, processor) -> None:
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    # A CPU takes minutes to draw four billion numbers.
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        model = kind.from_config(config, dtype=torch.bfloat16)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
