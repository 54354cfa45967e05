"""Describes what this version offers to programs, as lists of facts that a later one must keep."""

import asyncio
import dataclasses
import inspect
import os
import re
import sys
import typing

import click
import mcp

import moollm_committee
from moollm_committee.cli import committee

# A key that the server's reply made up, from a hash of the prompt's words.
_WORDED = re.compile(r"[A-Z][a-z]+( [a-z]+){6}\.|(?<=s\.)[a-z]+(_[a-z]+){6}(?=:)")
_TYPES = {dict: "object", list: "list", str: "text", bool: "bool", int: "number", float: "number"}


def commands(command=committee, path="committee"):
    """Each command, and each of its flags and arguments with what it takes."""
    yield path
    arguments = [it for it in command.params if isinstance(it, click.Argument)]
    for parameter in command.params:
        is_argument = parameter in arguments
        for name in [f"argument {arguments.index(parameter)}"] if is_argument else parameter.opts:
            yield f"{path} {name}: {'flag' if getattr(parameter, 'is_flag', False) else 'value'}"
            if parameter.multiple or parameter.nargs < 0:
                yield f"{path} {name}: repeats"
            for choice in getattr(parameter.type, "choices", ()):
                yield f"{path} {name}: {choice}"
            if parameter.required:
                yield f"{path} {name}: required"
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, name), f"{path} {name}")


def python():
    for name in moollm_committee.__all__:
        value = getattr(moollm_committee, name)
        yield name
        if inspect.isfunction(value):
            yield from _function(name, value)
        elif typing.is_typeddict(value):
            yield from (f"{name}[{key}]" for key in value.__annotations__)
        elif dataclasses.is_dataclass(value):
            public = (it.name for it in dataclasses.fields(value) if it.name[0] != "_")
            yield from (f"{name}.{field}" for field in public)
            for method, function in inspect.getmembers(value, inspect.isfunction):
                yield from _function(f"{name}.{method}", function) if method[0] != "_" else ()
        elif inspect.isclass(value):
            yield from (f"{name} is {base.__name__}" for base in value.__mro__[1:])
            yield from _function(name, value.__init__)
        else:
            yield from (f"{name} may be {kind.__name__}" for kind in typing.get_args(value))


def _function(name, function):
    kinds = ("iscoroutinefunction", "isgeneratorfunction", "isasyncgenfunction")
    yield f"{name}(): {next((it for it in kinds if getattr(inspect, it)(function)), 'plain')}"
    for place, it in enumerate(inspect.signature(function).parameters.values()):
        if it.kind is it.VAR_KEYWORD:
            [options] = typing.get_args(typing.get_type_hints(function)[it.name])
            yield from (f"{name}({key}=)" for key in options.__annotations__)
            continue
        yield f"{name}({it.name}=)"
        yield f"{name}({it.name}): {'required' if it.default is it.empty else repr(it.default)}"
        if it.kind is it.POSITIONAL_OR_KEYWORD:
            yield f"{name}({it.name}): at {place}"


def mcp_server(model):
    """Each tool with its arguments, and the keys of what it returns."""

    async def described():
        arguments = ["-m", "moollm_committee", "mcp", *model]
        started = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=os.environ)
        async with mcp.Client(started) as client:
            facts = [fact for tool in (await client.list_tools()).tools for fact in _tool(tool)]
            calls = {
                "list_committees": {},
                "deliberate": {"question": "Should we?", "protocol": "quick", "wait": 600},
                "get_run": {"run": "last", "after": 0},
                "resume_run": {"run": "last"},
                "stop_run": {"run": "last"},
                "get_record": {"run": "last"},
                "list_runs": {},
            }
            for tool, given in calls.items():
                result = await client.call_tool(tool, given)
                assert not result.is_error, result.content
                facts += keys(result.structured_content, f"{tool} -> ", depth=2)
            return facts

    return asyncio.run(described())


def _tool(tool):
    yield tool.name
    for name, field in tool.input_schema["properties"].items():
        for form in field.get("anyOf", [field]):
            yield from (f"{tool.name}({name}): {it}" for it in form.get("enum", [form["type"]]))
    yield from (f"{tool.name}({name}): required" for name in tool.input_schema.get("required", ()))


def keys(value, path="", depth=4):
    """The path of each part of a JSON value down to `depth`, with its type unless it is null."""
    yield path if value is None else f"{path}: {_TYPES[type(value)]}"
    for item in value if isinstance(value, list) else ():
        yield from keys(item, f"{path}[]", depth)
    if isinstance(value, dict) and depth and not path.endswith(".schema"):
        for key, item in value.items():
            yield from keys(item, f"{path}.{key}", depth - 1)


def broken(released, current):
    """The facts that have gone, and any argument that a released call would now lack."""
    released, current = ({_WORDED.sub("…", fact) for fact in it} for it in (released, current))
    subjects = {fact.partition(": ")[0] for fact in current}
    gone = sorted(set(released) - current - subjects)
    callers = {_caller(fact) for fact in released}
    demands = (it for it in current - set(released) if it.endswith(": required"))
    return [*gone, *(it for it in demands if _caller(it) in callers)]


def _caller(fact):
    return re.split(r"\(| -| argument", fact)[0]
