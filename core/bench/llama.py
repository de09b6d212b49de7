"""llama.cpp's decoding speed on the same language model, with Q8_0 weights."""

import json
import subprocess
from pathlib import Path

from roadscribe.core.backends.hub import fetch
from roadscribe.core.bench.ours import DECODED_TOKENS
from roadscribe.core.errors import ModelError
from roadscribe.core.settings import Settings

PROGRAM = "llama-bench"


def write_gguf(settings: Settings, out: Path) -> Path:
    """For timing only: it has no vocabulary, and its attention rows are not in llama.cpp's order."""
    import gguf
    from safetensors.torch import load_file
    from transformers import AutoConfig

    folder = fetch(settings.model)
    config = AutoConfig.from_pretrained(folder).text_config
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_vocab_size(config.vocab_size)
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for file in folder.glob("model*.safetensors"):
        for key, tensor in load_file(file).items():
            if not (name := names.get_name(key.replace(".text_model", ""), try_suffixes=[".weight"])):
                continue
            if tensor.ndim == 1:
                writer.add_tensor(name, tensor.float().numpy())
            else:
                writer.add_tensor(name, gguf.quantize(tensor.float().numpy(), eight_bits), raw_dtype=eight_bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return out


def seconds_a_token(model: Path, threads: int) -> dict[str, float]:
    options = ["-m", str(model), "-t", str(threads), "-p", "0", "-n", str(DECODED_TOKENS), "-r", "1", "-o", "json"]
    ran = subprocess.run([PROGRAM, *options], capture_output=True, text=True, check=False)
    if ran.returncode:
        raise ModelError(f"{PROGRAM} failed: {ran.stderr.strip().rpartition(chr(10))[2]}")
    return {"token": 1 / json.loads(ran.stdout)[0]["avg_ts"]}
