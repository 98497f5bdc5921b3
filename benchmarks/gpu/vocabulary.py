"""A made-up vocabulary of a real model's size, in which reelsift's own prompts take about one token a word."""

import json
from importlib.resources import files

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from reelsift.models.in_process import REASON_QUESTION, VERDICT_QUESTION
from reelsift.models.question import CRITERIA

OTHER_WORDS = "Yes\nNo\nyes\nno\n Yes No yes no User Assistant user assistant seconds Write in English."


def byte_pairs(size: int) -> dict:
    """The `vocab` and `merges` of a tokenizer with `size` ordinary tokens."""
    prompts = [prompt.read_text() for prompt in files("reelsift.measures").joinpath("prompts").iterdir()]
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=size, initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False
    )
    tokenizer.train_from_iterator([CRITERIA, VERDICT_QUESTION, REASON_QUESTION, OTHER_WORDS, *prompts], trainer)
    learnt = json.loads(tokenizer.to_str())["model"]
    fillers = {f"Ġword{number}": number for number in range(len(learnt["vocab"]), size)}
    return {"vocab": learnt["vocab"] | fillers, "merges": [tuple(pair) for pair in learnt["merges"]]}
