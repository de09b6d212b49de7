"""SmolVLM2 on OpenVINO, the CPU default. Once converted, it needs neither torch nor transformers."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import openvino as ov

from roadscribe.core.backends.converted import compile_model, converted
from roadscribe.core.backends.language import Floats, Step
from roadscribe.core.backends.smolvlm_decoder import Decoder
from roadscribe.core.backends.smolvlm_vision import PICTURE_SIDE
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.settings import Settings

POLL_MILLISECONDS = 100


class OpenVinoSmolVLM:
    def __init__(self, name: str, folder: Path, adapter: Path | None, settings: Settings) -> None:
        def convert(out: Path) -> None:
            from roadscribe.core.backends.smolvlm_convert import convert_decoder

            convert_decoder(folder, adapter, out)

        self.name = name
        self._folder, self._adapter, self._settings = folder, adapter, settings
        self._sources = [folder, adapter] if adapter else [folder]
        graphs = converted("writer-3" if adapter else "vision-decoder-3", self._sources, convert, settings)
        self._decoder = Decoder(graphs / "decoder.xml", settings)
        self._embeddings = np.load(graphs / "embeddings.npy", mmap_mode="r")
        self.vocabulary = Vocabulary(folder)

    def embed(self, tokens: Sequence[int]) -> Floats:
        return np.asarray(self._embeddings[list(tokens)], dtype=np.float32)

    def see(self, pixels: Floats) -> Generator[None, None, Floats]:
        yield
        request = self._encoder.create_infer_request()
        request.start_async([pixels])
        try:
            while not request.wait_for(POLL_MILLISECONDS):
                yield
        except GeneratorExit:
            request.cancel()
            with suppress(RuntimeError):  # Waiting on a cancelled request raises, once it has stopped.
                request.wait()
            raise
        return np.array(request.get_output_tensor().data)

    def begin(self) -> Step:
        return self._decoder.begin()

    @cached_property
    def _encoder(self) -> ov.CompiledModel:
        def convert(out: Path) -> None:
            from roadscribe.core.backends.smolvlm_convert import convert_encoder

            convert_encoder(self._folder, self._adapter, PICTURE_SIDE, out)

        graphs = converted(f"vision-encoder-2-{PICTURE_SIDE}", self._sources, convert, self._settings)
        return compile_model(graphs / "encoder.xml", self._settings)
