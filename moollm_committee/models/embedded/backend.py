"""The embedded model: llama.cpp in this process."""

import os
import secrets
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from moollm_committee.errors import InputError, ProviderError
from moollm_committee.messages import Reply, Request
from moollm_committee.models.backend import Backend, Model, Observer
from moollm_committee.models.catalog import gguf_path
from moollm_committee.models.embedded.completion import Completion
from moollm_committee.models.embedded.threads import ThreadObserver, in_thread
from moollm_committee.specs.config import Price, cache_folder

WINDOW = 8192

# Each call uses every core. The lock also keeps a new call behind one that is being abandoned.
_processor = threading.Lock()
_key = secrets.token_urlsafe()


class Embedded(Backend):
    def __init__(self, model: Model, price: Price | None) -> None:
        super().__init__(model, price or Price(0, 0))
        self._window = model.window or WINDOW
        self.profile = replace(
            self.profile, window=self._window, schemas="blanks" if model.small else "native"
        )
        self._is_loaded = False
        self._own_file = gguf_path(model.name)
        name = model.name if model.name.endswith(".gguf") else f"{model.name}/model.gguf"
        self._path = self._own_file or cache_folder() / "models" / name

    def check(self) -> None:
        if not find_spec("xllamacpp"):
            raise InputError(
                "The embedded model needs xllamacpp, which is not installed. It has no prebuilt "
                "wheel for some platforms.",
                "Install it, or choose a hosted or Ollama model with --model.",
            )
        if self._own_file:
            _check_file(self._own_file)

    async def prepare(self, observer: Observer) -> None:
        if not self._own_file and not self._path.exists():
            await in_thread(self._download, observer, daemon=True)

    async def send(self, request: Request, observer: Observer, stream: bool) -> Reply:
        if request.settings.effort:
            observer.notice(f"{self.model.id} runs without thinking, so it takes no effort.")
        # Always streamed, since that is the only way to interrupt llama.cpp. Not a daemon, since
        # llama.cpp must be idle when the interpreter shuts down.
        return await in_thread(
            lambda observer: self._generate(request, observer), observer, daemon=False
        )

    def _download(self, observer: ThreadObserver) -> None:
        from moollm_committee.models.embedded.download import (
            download,  # It brings in numpy and the hub.
        )

        download(self.model.name, self._path, observer)

    def _generate(self, request: Request, observer: ThreadObserver) -> Reply:
        with _processor:
            observer.status("reading the prompt" if self._is_loaded else "starting the model")
            server = _load(self._path.resolve(), self._window)
            self._is_loaded = True
            return Completion(self, server, _key, request, observer).reply()


def _check_file(path: Path) -> None:
    remedy = "Write local/<path.gguf> for a file, or local/<owner>/<repository> for the hub."
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.", remedy) from error
    if magic != b"GGUF":
        raise InputError(f"{path} is not a GGUF file.", remedy)


@cache
def _load(path: Path, window: int) -> Any:
    # OpenMP's threads spin for long by default, which is ruinous once another program wants a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    import xllamacpp

    settings = xllamacpp.CommonParams()
    settings.model.path = str(path)
    settings.n_ctx = window
    settings.n_parallel = 1
    settings.n_batch = settings.n_ubatch = 128  # Progress and cancellation come between batches.
    settings.cache_ram_mib = 512  # Prefixes that are kept while another prompt has the slot.
    settings.load_mode = 0  # Repacked weights would sit in memory beside a mapped file.
    settings.warmup = False
    settings.verbosity = -1
    # It always listens on a loopback port.
    settings.api_keys = [_key]
    settings.ui = False
    try:
        return xllamacpp.Server(settings)
    except RuntimeError as error:
        raise ProviderError(
            f"llama.cpp cannot load {path}: {error}",
            "The file may be damaged or too large for this machine. Replace or delete it.",
            "refused",
        ) from error
