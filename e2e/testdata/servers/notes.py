"""A FastMCP server that keeps every request to the folder that it is given."""

import sys
from pathlib import Path

from mcp.server.fastmcp import FastMCP

server = FastMCP("notes")


def inside(name: str) -> Path:
    root = Path(sys.argv[1]).resolve()
    file = (root / name).resolve()
    if not file.is_relative_to(root):
        raise ValueError("outside the root")
    return file


@server.tool()
def read_note(path: str) -> str:
    """Returns the text of a file."""
    return inside(path).read_text()


def main():
    server.run()


if __name__ == "__main__":
    main()
