"""Llama or SmolLM3 safetensors to GGUF, a tensor at a time and without torch."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Precision
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

_ROWS_AT_ONCE = 1024
_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_UNSUPPORTED = (
    "rope_scaling",
    "attention_bias",
    "mlp_bias",
    "use_sliding_window",
    "quantization_config",
)
_LLAMA_3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# llama.cpp knows each by name. A step is its pattern, if it has one, or else its type.
_PRE_TOKENIZERS = {
    ("Digits", "ByteLevel"): "smollm",
    ("ByteLevel",): "gpt-2",
    (_LLAMA_3_WORDS, "ByteLevel"): "smaug-bpe",
}


class Unsupported(Exception):
    """This converter would get the model wrong."""


def check(folder: Path) -> None:
    """Raise `Unsupported` unless the model can be converted. The weights are not needed yet."""
    config = _read(folder / "config.json")
    if (architecture := config.get("model_type")) not in _ARCHITECTURES:
        raise Unsupported(f"its architecture is {architecture}, not {' or '.join(_ARCHITECTURES)}")
    for feature in _UNSUPPORTED:
        if config.get(feature):
            raise Unsupported(f"it uses {feature}")
    # llama.cpp takes it that every fourth layer of a SmolLM3, and no other, ignores position.
    if any(bool(rope) != bool(n % 4) for n, rope in enumerate(config.get("no_rope_layers", ()), 1)):
        raise Unsupported("its no_rope_layers are not every fourth")
    _pre_tokenizer(_read(folder / "tokenizer.json"))


def convert(folder: Path, target: Path, progress: Callable[[float], None]) -> None:
    config = _read(folder / "config.json")
    architecture = config["model_type"]
    names = gguf.get_tensor_name_map(_ARCHITECTURES[architecture], config["num_hidden_layers"])
    tensors = {
        gguf_name: tensor
        for file in sorted(folder.glob("model*.safetensors"))
        for name, tensor in SafetensorsLocal(file).tensors.items()
        if (gguf_name := names.get_name(name, try_suffixes=(".weight",)))
    }
    parameters = sum(math.prod(tensor.shape) for tensor in tensors.values())
    writer = gguf.GGUFWriter(target, architecture)
    try:
        _describe_model(writer, config)
        _describe_tokenizer(writer, folder, config["vocab_size"])
        for name, tensor in tensors.items():
            precision = _precision(name, tensor, parameters)
            size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, precision))
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, precision)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for number, (name, tensor) in enumerate(tensors.items()):
            progress(number / len(tensors))
            data = _quantize(tensor, _precision(name, tensor, parameters))
            if name.endswith(("attn_q.weight", "attn_k.weight")):
                data = _interleave(data, _head_size(config))
            writer.write_tensor_data(data)
    finally:
        writer.close()


def _precision(name: str, tensor: LocalTensor, parameters: int) -> Precision:
    """Four bits make a large model fast. A small one, and any vocabulary, suffers too much."""
    if len(tensor.shape) == 1 or tensor.shape[-1] % 32:
        return Precision.F32
    return Precision.Q4_0 if parameters > 1e9 and name.startswith("blk.") else Precision.Q8_0


def _quantize(tensor: LocalTensor, precision: Precision) -> NDArray[Any]:
    rows = tensor.mmap_bytes().reshape(math.prod(tensor.shape[:-1]), -1)
    batches = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
    floats = (gguf.dequantize(np.asarray(batch), Precision[tensor.dtype]) for batch in batches)
    return np.concatenate([gguf.quantize(batch, precision) for batch in floats])


def _interleave(rows: NDArray[Any], head_size: int) -> NDArray[Any]:
    """Transformers rotates the two halves of a head, and llama.cpp rotates neighbouring rows."""
    return rows.reshape(-1, 2, head_size // 2, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads", heads))
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(config.get("rope_parameters", config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = _read(folder / "tokenizer.json")
    tokens = {number: (f"[PAD{number}]", gguf.TokenType.UNUSED) for number in range(size)}
    for text, number in tokenizer["model"]["vocab"].items():
        tokens[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer(tokenizer))
    writer.add_token_list([text for text, _ in tokens.values()])
    writer.add_token_types([kind for _, kind in tokens.values()])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _pre_tokenizer(tokenizer: dict[str, Any]) -> str:
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = tuple(
        step.get("pattern", {}).get("Regex") or step.get("type")
        for step in splitter.get("pretokenizers", [splitter])
    )
    if steps not in _PRE_TOKENIZERS:
        raise Unsupported("its tokenizer is not of the SmolLM, Llama 3 or GPT-2 kind")
    return _PRE_TOKENIZERS[steps]


def _head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())
