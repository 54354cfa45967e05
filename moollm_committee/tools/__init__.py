"""What a seat's look-ups run: the files, a calculator and the user's MCP servers."""
