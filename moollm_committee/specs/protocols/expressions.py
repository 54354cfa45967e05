"""Expressions and templates: a strict subset of Jinja with no loops, calls or assignments."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from jinja2 import StrictUndefined, TemplateError, Undefined, nodes
from jinja2.compiler import CodeGenerator
from jinja2.parser import Parser
from jinja2.sandbox import SandboxedEnvironment

from moollm_committee.errors import CommitteeError, suggest
from moollm_committee.plain_text import outline
from moollm_committee.specs.protocols import filters
from moollm_committee.specs.protocols.sizes import SizeError, bounded, gathered

_ALLOWED = (
    nodes.Template, nodes.Output, nodes.TemplateData, nodes.If, nodes.Name, nodes.Const, nodes.List,
    nodes.Tuple, nodes.Dict, nodes.Pair, nodes.Keyword, nodes.Getattr, nodes.Getitem, nodes.Slice,
    nodes.Filter, nodes.Test, nodes.CondExpr, nodes.Compare, nodes.Operand, nodes.Concat, nodes.And,
    nodes.Or, nodes.Not, nodes.Neg, nodes.Add, nodes.Sub,
)  # fmt: skip


class ExpressionError(CommitteeError):
    """An expression that is malformed, or that does not fit the values that it met."""


class Uses(NamedTuple):
    names: frozenset[str]
    fields: frozenset[tuple[str, str]]  # Each `name.field`.

    @property
    def history(self) -> frozenset[str]:
        """The names of which it reads every version, as in `all.positions`."""
        return frozenset(field for name, field in self.fields if name == "all")

    @property
    def entries(self) -> frozenset[str]:
        return self.names | self.history


class _Compiler(CodeGenerator):
    """Has each list, mapping and `~` measured as it is made, since one line can hold thousands."""

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> None:
        if isinstance(node, nodes.Concat):
            self.write("environment.concat(map(str, ")
            self.visit(nodes.List(node.nodes), *args, **kwargs)
            self.write("))")
        elif isinstance(node, nodes.List | nodes.Tuple | nodes.Dict | nodes.Add):
            self.write("environment.bounded(")
            super().visit(node, *args, **kwargs)
            self.write(")")
        else:
            super().visit(node, *args, **kwargs)


class _Environment(SandboxedEnvironment):
    """A dot reads a field and never a method. A field of nothing is nothing."""

    code_generator_class = _Compiler
    bounded = staticmethod(bounded)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if obj is None:
            return None
        if isinstance(obj, Mapping):
            if argument not in obj:
                raise ExpressionError(f'there is no field "{argument}".', suggest(argument, obj))
            return obj[argument]
        if isinstance(obj, list | tuple) and isinstance(argument, int):
            return obj[argument] if -len(obj) <= argument < len(obj) else None
        fix = "A step with several seats gives a list. Use map(attribute=...), by(seat) or first."
        raise ExpressionError(f'"{argument}" is not a field of a {type(obj).__name__}.', fix)

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)


def _quoted(value: Any) -> str:
    """A value's later lines are marked, so that none can pass for a line of the template."""
    return "" if isinstance(value, Undefined) else "\n> ".join(outline(value).splitlines())


_jinja = _Environment(
    undefined=StrictUndefined,
    finalize=_quoted,
    optimized=False,  # Folding constants would run a file's code while it is only being checked.
)
_jinja.globals.clear()
_jinja.filters = filters.filters(_jinja.filters)
_jinja.tests = filters.tests(_jinja.tests)


@lru_cache(maxsize=4096)
def uses(source: str, *, template: bool = False) -> Uses:
    """The names in an expression or a template. Raises ExpressionError if it is not allowed."""
    with _explained():
        tree = _jinja.parse(source) if template else nodes.Output([_parse_expression(source)])
        found = list(tree.find_all(nodes.Node))
    for node in found:
        if not isinstance(node, _ALLOWED):
            fix = "Loops, calls, assignments and multiplying are not allowed. Use filters and if."
            raise ExpressionError(f"{type(node).__name__.lower()} cannot be used here.", fix)
        if isinstance(node, nodes.Filter | nodes.Test):
            known = _jinja.filters if isinstance(node, nodes.Filter) else _jinja.tests
            if node.name not in known:
                kind = type(node).__name__.lower()
                raise ExpressionError(f'"{node.name}" is not a {kind}.', suggest(node.name, known))
    return Uses(
        frozenset(node.name for node in found if isinstance(node, nodes.Name)),
        frozenset(
            (node.node.name, node.attr)
            for node in found
            if isinstance(node, nodes.Getattr) and isinstance(node.node, nodes.Name)
        ),
    )


def evaluate(source: str, lookup: Callable[[str], Any]) -> Any:
    scope = _scope(uses(source), lookup)
    with _explained():
        return _defined(bounded(_expression(source)(scope)))


def render(source: str, lookup: Callable[[str], Any]) -> str:
    scope = _scope(uses(source, template=True), lookup)
    with _explained():
        return "".join(gathered(_template(source).generate(scope))).strip()


def _scope(used: Uses, lookup: Callable[[str], Any]) -> dict[str, Any]:
    names = filters.NAMES, filters.FILE_TEXTS, filters.UNSHARED, *used.names - {"all"}
    scope = {name: lookup(name) for name in names}
    return scope | {"all": {name: lookup(f"all.{name}") for name in used.history}}


def _parse_expression(source: str) -> nodes.Expr:
    parser = Parser(_jinja, source, state="variable")
    expression = parser.parse_expression()
    if not parser.stream.eos:
        raise TemplateError(f'unexpected "{parser.stream.current.value}"')
    return expression


@lru_cache(maxsize=4096)
def _expression(source: str) -> Any:
    return _jinja.compile_expression(source, undefined_to_none=False)


@lru_cache(maxsize=4096)
def _template(source: str) -> Any:
    return _jinja.from_string(source)


def _defined(value: Any) -> Any:
    """Plain data throughout. An `if` with no `else` gives nothing."""
    if isinstance(value, list | tuple):
        return [_defined(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _defined(item) for key, item in value.items()}
    return None if isinstance(value, Undefined) else value


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except SizeError as error:
        raise ExpressionError(error.message, error.remedy) from error
    except (RecursionError, SyntaxError, MemoryError) as error:
        raise ExpressionError("it is nested too deeply.", "Simplify it.") from error
    except (TemplateError, TypeError, ValueError, LookupError, AttributeError) as error:
        fix = "See docs/protocols.md for what expressions and templates can do."
        raise ExpressionError(f"{str(error).rstrip('.')}.", fix) from error
