"""A SmolLM3 of a few small layers of random weights, which llama.cpp must load and run."""

import json
import math
import struct

import gguf
import numpy as np
import pytest
from gguf.vocab import bytes_to_unicode

from moollm_committee.models.embedded.convert import Unsupported, check, convert

WIDTH, LAYERS, LETTERS = 64, 4, list(bytes_to_unicode().values())
WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
CONFIG = {
    "model_type": "smollm3",
    "vocab_size": 258,
    "eos_token_id": 257,
    "max_position_embeddings": 512,
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": 2,
    "no_rope_layers": [1, 1, 1, 0],
    "rms_norm_eps": 1e-6,
}
# Thinking is on unless it is turned off, as in the real one. Here it shows as a long prompt.
TEMPLATE = (
    "{% if enable_thinking is not defined or enable_thinking %}{{ 'think ' * 200 }}{% endif %}"
    "{% for message in messages %}{{ message.content }}<|im_end|>{% endfor %}"
)


def save_settings(folder, words=WORDS, **config):
    tokenizer = {
        "model": {"vocab": {it: n for n, it in enumerate([*LETTERS, "no"])}, "merges": ["n o"]},
        "added_tokens": [{"id": 257, "content": "<|im_end|>", "special": True}],
        "pre_tokenizer": {
            "pretokenizers": [{"type": "Split", "pattern": {"Regex": words}}, {"type": "ByteLevel"}]
        },
    }
    (folder / "config.json").write_text(json.dumps(CONFIG | config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "tokenizer_config.json").write_text(json.dumps({"eos_token": "<|im_end|>"}))
    (folder / "chat_template.jinja").write_text(TEMPLATE)


def save_weights(folder):
    shapes = {"embed_tokens": [258, WIDTH], "norm": [WIDTH]}
    for n in range(LAYERS):
        shapes |= {f"layers.{n}.{it}_layernorm": [WIDTH] for it in ("input", "post_attention")}
        shapes |= {f"layers.{n}.self_attn.{it}_proj": [WIDTH] * 2 for it in "qkvo"}
        shapes |= {f"layers.{n}.mlp.{it}_proj": [WIDTH] * 2 for it in ("gate", "up", "down")}
    index, end = {}, 0
    for name, shape in shapes.items():
        span = [end, end := end + 4 * math.prod(shape)]
        index[f"model.{name}.weight"] = {"dtype": "F32", "shape": shape, "data_offsets": span}
    header = json.dumps(index).encode()
    weights = np.random.default_rng(1).standard_normal(end // 4, np.float32).tobytes()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + weights)


async def test_smollm3_converts_and_answers_without_thinking(connect, project):
    save_settings(project)
    save_weights(project)
    check(project)
    convert(project, project / "tiny.gguf", lambda done: None)
    fields = gguf.GGUFReader(project / "tiny.gguf").fields
    named = [fields[it].contents() for it in ("general.architecture", "tokenizer.ggml.pre")]
    assert named == ["smollm3", "smaug-bpe"]
    reply = await connect("local/tiny.gguf")(schema={"enum": ["yes", "no"]})
    assert json.loads(reply.text) in ("yes", "no") and reply.usage.input_tokens < 200


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"words": r"\p{N}|\p{L}+"}, "its tokenizer"),
        ({"no_rope_layers": [1, 0, 1, 0]}, "no_rope_layers"),
        ({"use_sliding_window": True}, "use_sliding_window"),
        ({"rope_scaling": {"type": "yarn"}}, "rope_scaling"),
    ],
)
def test_a_variant_that_would_run_wrongly_is_refused(tmp_path, change, reason):
    save_settings(tmp_path, **change)
    with pytest.raises(Unsupported, match=reason):
        check(tmp_path)
