"""Large back ends without large weights: a tiny random Qwen3-VL, a real server for it, and a scripted server."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

import roadscribe as rs
from roadscribe.core.backends.models import Models

SPECIAL = ["<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"]
CHAT_ML = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }}\n{% for part in turn.content %}"
    "{{ part.text if part.type == 'text' else '<|vision_start|><|image_pad|><|vision_end|>' }}{% endfor %}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def build_tiny_qwen(folder):
    """Qwen3-VL's architecture, processor and kind of tokenizer, with random weights. Nothing is fetched."""
    import torch
    import transformers as tf

    text = (rs.ASSETS / "prompts" / "questions.toml").read_text(encoding="utf-8")
    tokenizer = tf.Qwen2Tokenizer().train_new_from_iterator([text], 600, new_special_tokens=SPECIAL)
    tokenizer.eos_token = "<|im_end|>"
    sight = {"patch_size": 16, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    images, videos = tf.Qwen2VLImageProcessor(**sight), tf.Qwen3VLVideoProcessor(**sight)
    tf.Qwen3VLProcessor(images, tokenizer, videos, CHAT_ML).save_pretrained(folder)
    _, end, start_id, end_id, image_id, video_id = tokenizer.convert_tokens_to_ids(SPECIAL)
    # Wide weights, so that a wrong position or a missing picture shows in the logits.
    small = {"hidden_size": 32, "intermediate_size": 64, "initializer_range": 0.2}
    rope = {"rope_type": "default", "rope_theta": 5e6, "mrope_section": [4, 2, 2], "mrope_interleaved": True}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 16, "rope_parameters": rope}
    config = tf.Qwen3VLConfig(
        text_config=small | heads | {"num_hidden_layers": 2, "vocab_size": len(tokenizer) + 8, "eos_token_id": end},
        vision_config=small | {"depth": 2, "num_heads": 2, "out_hidden_size": 32, "deepstack_visual_indexes": [0]},
        image_token_id=image_id,
        video_token_id=video_id,
        vision_start_token_id=start_id,
        vision_end_token_id=end_id,
    )
    torch.manual_seed(0)
    model = tf.Qwen3VLForConditionalGeneration(config)
    model.generation_config.do_sample = True  # Without it, `transformers serve` ignores the temperature.
    model.save_pretrained(folder)
    return folder


def build_adapter(model_folder, folder):
    """A random LoRA on every linear layer, the vision encoder's included."""
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForImageTextToText

    torch.manual_seed(1)
    config = LoraConfig(r=2, lora_alpha=4, target_modules="all-linear", init_lora_weights=False)
    get_peft_model(AutoModelForImageTextToText.from_pretrained(model_folder), config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_qwen(tmp_path_factory):
    return build_tiny_qwen(tmp_path_factory.mktemp("qwen"))


@pytest.fixture(scope="session")
def qwen_adapter(tiny_qwen, tmp_path_factory):
    return build_adapter(tiny_qwen, tmp_path_factory.mktemp("adapters") / "2b")


@pytest.fixture(scope="session")
def smol_adapter(tiny_model, tmp_path_factory):
    return build_adapter(tiny_model, tmp_path_factory.mktemp("smol-adapter"))


@pytest.fixture(scope="session")
def smol_cache(tmp_path_factory):
    """One cache, so that the tiny SmolVLM2 is converted once."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def real_server(tiny_qwen, tmp_path_factory):
    """Settings for `transformers serve` on loopback, serving the tiny Qwen3-VL."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(tiny_qwen), "--device", "cpu"]
    log, url = tmp_path_factory.mktemp("serve") / "log", f"http://127.0.0.1:{port}"
    with (
        log.open("w") as out,
        subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)],
            stdout=out,
            stderr=out,
            env=os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"},
        ) as server,
    ):
        try:
            while not _answers(f"{url}/health"):
                assert server.poll() is None, log.read_text()
                time.sleep(0.2)
            yield rs.Settings(server_url=url, server_model=str(tiny_qwen))
        finally:
            server.kill()


def _answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


class Scripted(BaseHTTPRequestHandler):
    """Keeps each request in `server.seen`, and leaves the reply to `server.script(handler, body)`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append({"path": self.path, "key": self.headers["Authorization"], **body})
        try:
            self.server.script(self, body)
        except ConnectionError:
            self.server.hung_up.set()

    def begin(self, status=200, kind="text/event-stream", body=""):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def event(self, text="", **fields):
        self.wfile.write(f"data: {json.dumps({'choices': [{'delta': {'content': text}, **fields}]})}\n\n".encode())

    def say(self, text, **fields):
        self.begin()
        self.event(text, finish_reason="stop", **fields)

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted():
    """A server that does as its `script` says; `models(**settings)` points at it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.seen, server.hung_up, server.url = [], threading.Event(), f"http://127.0.0.1:{server.server_port}"
        server.models = lambda **more: Models(rs.Settings(**{"server_url": server.url, "server_model": "m", **more}))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
