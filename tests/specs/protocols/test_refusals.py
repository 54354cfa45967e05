"""A shared file can neither exhaust the machine nor reach outside its project."""

import json
import subprocess
import sys

import pytest

from moollm_committee.errors import FileError

CAPPED = """
import resource, sys
from moollm_committee.cli import main
resource.setrlimit(resource.RLIMIT_AS, (512 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
main(sys.argv[1:])
"""


def prompting(template):
    return json.dumps({"debate": {"rounds": [{"a": {"each_member": template}}]}})


EXCESSES = {
    "alias-bomb": (
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25)),
        "limit of 10,000 values",
    ),
    "long-text-bomb": (f"a: &a {'x' * 20_000}\nb: [{'*a, ' * 1000}]", "limit of 10,000 values"),
    "self-reference": ("a: &a [*a]", "names no earlier anchor"),
    "nesting": ("a: " + "[" * 2000, "limit of 32"),
    "huge": ("# Padding\n" * 30_000, "limit of 256 KB"),
    "keys": ("".join(f"k{n}: 1\n" for n in range(300)), "limit of 250 items"),
    "members": (f"members: [{'maya, ' * 100}]", "limit of 99 members"),
    "glob": (f"knows: [{{file: '{'**/' * 25}x'}}]", "** more than once"),
    "tag": ("name: !!python/object/apply:os.getcwd []", "tags are not allowed"),
    "loop": (prompting("{% for a in question %}{{ a }}{% endfor %}"), "for cannot be used"),
    "power": (prompting("{{ 9 ** (9 ** 9 ** 9) }}"), "pow cannot be used"),
    "product": (prompting("{{ 'x' * 9999999999 }}"), "mul cannot be used"),
    "brackets": (prompting("{{" + "(" * 2000 + "1" + ")" * 2000 + "}}"), "nested too deeply"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces these caps.")
def test_excesses_are_refused_within_caps_on_memory_and_processor_time(write):
    for name, (text, _) in EXCESSES.items():
        write(f"{name}.yml", text)
    done = subprocess.run([sys.executable, "-c", CAPPED, "validate", "--json"], capture_output=True)
    assert done.returncode == 2, done.stderr
    causes = {it["file"]: it["cause"] for it in json.loads(done.stdout)["problems"]}
    for name, (_, says) in EXCESSES.items():
        assert says in causes[f"{name}.yml"]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("api_base: http://127.0.0.1:1/v1", "is not allowed here"),
        ("maya: {API-Key: secret}", "is not allowed here"),
        ("model: local/./weights.gguf", "a shared file cannot name"),
        ("maya: {model: Codex/any}", "a shared file cannot name"),
        ("maya: {knows: {file: ../../outside.yml}}", "leaves the project folder"),
        ("maya: {knows: {file: '..\\..\\outside.yml'}}", "leaves the project folder"),
        ("maya: {knows: {file: '*/../../../*.yml'}}", "leaves the project folder"),
        ("maya: {knows: {file: link.yml}}", "leaves the project folder"),
        ("maya: {card: OUTSIDE}", "leaves the project folder"),
        ("rubric: ../../outside.yml", "leaves the project folder"),
    ],
)
def test_a_shared_file_holds_no_endpoint_and_reads_only_its_project(line, says, library, write):
    outside = write("outside.yml", "name: Outside")
    text = f"joe: {{card: joe}}\n{line.replace('OUTSIDE', str(outside))}"
    path = write("theirs/committees/board.yml", text)
    (path.parent.parent / "link.yml").symlink_to(outside)
    with pytest.raises(FileError) as error:
        library.committee(str(path))
    [problem] = error.value.problems
    assert problem.line == 2
    assert says in problem.cause
    assert "secret" not in str(error.value)
