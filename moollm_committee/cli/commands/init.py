"""`committee init`."""

import json
import os
import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from moollm_committee.cli.output import json_flag, print_json, print_table
from moollm_committee.errors import InputError
from moollm_committee.files import expand_home
from moollm_committee.specs.json_schema import json_schema
from moollm_committee.specs.library import KINDS, SUFFIXES
from moollm_committee.specs.yaml.editing import save
from moollm_committee.text import printable

STARTER = Path(__file__).parents[2] / "starter"


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
@json_flag
def init(folder: Path, as_json: bool) -> None:
    """Write a commented starter project into DIR, by default here. No file is overwritten.

    It comes with JSON Schemas, with which an editor completes and checks keys as you type.
    """
    folder = expand_home(folder)
    files = dict(_files())
    for parent in {parent for name in files for parent in (folder / name).parents}:
        if os.path.lexists(parent) and not parent.is_dir():
            raise InputError(f"{parent} is not a folder.", "Move it, or choose another DIR.")
    written = [name for name in files if not _is_taken(folder / name)]
    for name in written:
        save(folder / name, files[name])
    if as_json:
        kept = [name for name in files if name not in written]
        print_json({"folder": str(folder.absolute()), "written": written, "kept": kept})
        return
    print_table([("wrote" if name in written else "kept", str(folder / name)) for name in files])
    enter = "" if folder.samefile(".") else f"  cd {shlex.quote(str(folder))}\n"
    ask = 'committee ask "Should we move to a four-day week?" --committee starter'
    click.echo(printable(f"\nEdit committees/starter.yml, or try it as it is:\n{enter}  {ask}"))


def _files() -> Iterator[tuple[str, str]]:
    for path in sorted(STARTER.glob("*/*")):
        yield path.relative_to(STARTER).as_posix(), path.read_text(encoding="utf-8")
    for kind in KINDS:
        yield f"schemas/{kind}.json", _json(json_schema(kind))
    # The starter's files name their schemas. This covers the files that are added later.
    by_schema = {f"./schemas/{k}.json": [f"{k}s/*{end}" for end in SUFFIXES] for k in KINDS}
    yield ".vscode/settings.json", _json({"yaml.schemas": by_schema})


def _is_taken(path: Path) -> bool:
    """Robin.yaml takes the name of robin.yml."""
    suffixes = SUFFIXES if path.suffix in SUFFIXES else [path.suffix]
    names = {path.with_suffix(suffix).name for suffix in suffixes}
    return any(other.name.lower() in names for other in path.parent.glob("*"))


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"
