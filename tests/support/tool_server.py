"""An MCP server to give to seats. It logs each start and each call to the file that it is given.

With a port after that, it serves HTTP there.
"""

import os
import sys
import time
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("prices", log_level="ERROR")
harmless = server.tool(annotations=ToolAnnotations(read_only_hint=True))


def log(line):
    with Path(sys.argv[1]).open("a") as file:
        print(line, file=file)


@harmless
def price(item: str) -> str:
    """What an item costs."""
    log(f"price {item}")
    match item:
        case "crash":
            os._exit(1)
        case "slow":
            time.sleep(20)
        case "unknown":
            raise ToolError("No such item.")
        case "everything":
            return "A long list of goods.\n" * 10_000
        case "variables":
            return " ".join(f"{k}={v}" for k, v in os.environ.items() if k.startswith("SHOP_"))
    return f"A {item} costs 40 pounds."


@server.tool()
def order(item: str) -> str:
    """Buys an item."""
    log(f"order {item}")
    return "Ordered."


if __name__ == "__main__":
    log(f"started {os.getpid()}")
    if sys.argv[2:]:
        server.run("streamable-http", port=int(sys.argv[2]))
    else:
        server.run()
