"""The examples in the manual's pages."""

import contextlib
import io
import os
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
_DECIMAL = re.compile(r"-?\d+\.\d\d+")
_FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    line: int
    language: str
    text: str


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return [
        Block(text.count("\n", 0, fence.start()) + 1, fence[2], re.sub(f"(?m)^{fence[1]}", "", fence[3]))
        for fence in _FENCE.finditer(text)
    ]


def run_python(page, with_ompl=False):
    """Run the `python` blocks in one namespace. Yield what each prints, and a `text` block right below it."""
    namespace = {"__name__": "__main__"}
    found = blocks(page)
    for block, following in zip(found, [*found[1:], None]):
        if block.language == "python" and (with_ompl or "from ompl" not in block.text):
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(compile("\n" * block.line + block.text, str(page), "exec"), namespace)
            below = block.line + block.text.count("\n") + 3
            shows_output = following and following.language == "text" and following.line <= below
            yield printed.getvalue(), following.text if shows_output else None


def run_commands(page):
    """Run the `sh` and `console` blocks. Yield what each command prints, and what the page says it does."""
    for block in blocks(page):
        if block.language == "sh":
            yield _shell(f"set -e\n{block.text}\necho done"), "done\n"
        elif block.language == "console":
            for entry in re.split(r"(?m)^\$ ", block.text)[1:]:
                command, _, shown = entry.partition("\n")
                yield _shell(command), shown


def agrees(printed, shown):
    """The same text, but for one step in a last decimal: an answer may move within its tolerance."""
    if _DECIMAL.sub("#", printed) != _DECIMAL.sub("#", shown):
        return False
    pairs = zip(map(Decimal, _DECIMAL.findall(printed)), map(Decimal, _DECIMAL.findall(shown)))
    return all(abs(found - stated) <= Decimal(10) ** stated.as_tuple().exponent for found, stated in pairs)


def child_environment():
    """Lets a child process import this checkout from any folder."""
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), *filter(None, [os.getenv("PYTHONPATH")])])}


def _shell(script):
    commands = 'python() { command "$0" "$@"; }; collision-checker() { python -m collision_checker "$@"; }\n'
    arguments = ["bash", "-c", commands + script, sys.executable]
    output = subprocess.run(
        arguments, env=child_environment(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    return re.sub(r"(?m)^(warning: )?Compiling .*\n", "", output)
