"""What a file that people share may not do: leave its project folder, or name a local program."""

import os
import re
from pathlib import Path

from moollm_committee.backends import AGENTS
from moollm_committee.specs.yaml.documents import Document, Location

_KIND_FOLDERS = {"committee", "committees", "fragments", "personas", "protocols", "rubrics"}
_HUB_NAME = re.compile(r"local(/\w[\w.-]*/\w[\w.-]*)?", re.IGNORECASE)


def project_folder(path: Path) -> Path:
    """The folder that a YAML file belongs to: its own, or the one that holds `committees/`."""
    folder = path.absolute().parent
    return (folder.parent if folder.name.lower() in _KIND_FOLDERS else folder).resolve()


def own_file(
    document: Document, at: Location, written: str, path: Path
) -> tuple[Path, Path] | None:
    """Where `written` points, beside `path` or from its project folder, and that folder."""
    folder = project_folder(path)
    relative = written.replace("\\", "/")
    places = [Path(os.path.realpath(base / relative)) for base in (path.parent, folder)]
    inside = [place for place in places if place.is_relative_to(folder)]
    if relative.count("**") > 1:  # Each one multiplies the search.
        document.report(at, f'"{written}" holds ** more than once.', "One is the limit.")
        return None
    for place in inside:
        if os.path.lexists(place) or _matches(folder, place):
            return place, folder
    if len(inside) < len(places):
        fix = f"Move the file into {folder}. A shared file reads nothing outside its project."
        document.report(at, f'"{written}" leaves the project folder.', fix)
    else:
        document.report(at, f'"{written}" does not exist.', f"Give a path from {folder}.")
    return None


def _matches(folder: Path, pattern: Path) -> bool:
    try:
        return any(folder.glob(str(pattern.relative_to(folder))))
    except (OSError, ValueError):
        return False


def refuse_private_model(document: Document, at: Location, model: str | None) -> None:
    name = (model or "").strip().lower()
    provider = name.partition("/")[0]
    is_path = provider == "local" and (name.endswith(".gguf") or not _HUB_NAME.fullmatch(name))
    if is_path or provider in AGENTS or "://" in name:
        fix = "Give it an alias in your config.yml, or pass it with --model or --seat."
        cause = f'a shared file cannot name "{model}": it is a file, a program or an endpoint.'
        document.report(at, cause, fix)
