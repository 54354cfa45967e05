"""`committee mcp`."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from moollm_committee.cli.flags import flags, private_flag
from moollm_committee.mcp_sdk import require_sdk
from moollm_committee.options import BudgetOptions, ModelOptions, ServerOptions, only


@click.command()
@click.option(
    "--folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The project, and all that a client may read or write. The default is this folder.",
)
@flags(ModelOptions)
@flags(BudgetOptions)
@flags(ServerOptions)
@private_flag
def mcp(folder: Path, private: bool, **given: Any) -> None:
    """Serve coding agents over the Model Context Protocol, on standard input and output.

    A client chooses no model, endpoint, command or tool server, and gives no approval. The caps
    are for all of its runs together.
    """
    require_sdk()
    from moollm_committee.mcp_server.policy import ServerPolicy
    from moollm_committee.mcp_server.tools import serve
    from moollm_committee.runs import RunOptions

    with suppress(KeyboardInterrupt):
        asyncio.run(serve(ServerPolicy(folder, only(given, RunOptions), private)))
