"""Reads config.yml."""

from pathlib import Path

import msgspec

from moollm_committee.specs.config import Config, config_folder
from moollm_committee.specs.yaml.definitions import CONFIG
from moollm_committee.specs.yaml.documents import Document
from moollm_committee.specs.yaml.validation import checked


def config_path() -> Path:
    other = config_folder() / "config.yaml"
    usual = other.with_suffix(".yml")
    return other if other.is_file() and not usual.is_file() else usual


def load_config() -> Config:
    path = config_path()
    return read_config(Document.read(path)) if path.is_file() else Config()


def read_config(document: Document) -> Config:
    keys = checked(document, document.data or {}, CONFIG)
    document.raise_problems()
    return msgspec.convert(keys, Config)
