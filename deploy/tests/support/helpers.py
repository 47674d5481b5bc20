"""Paths, and helpers that run commands and wait for conditions."""

import os
import re
import subprocess
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[3]
BINARIES = Path(os.environ.get("TEST_BINARIES", ROOT / "target/debug"))
TIMEOUT_SECONDS = 90

Json = dict[str, Any]
T = TypeVar("T")


def run(*command: str | Path, stdin: str = "", cwd: Path | None = None) -> str:
    """Returns the output. A failure raises CalledProcessError, and its errors are shown."""
    return subprocess.check_output(
        command, input=stdin, cwd=cwd, text=True, timeout=TIMEOUT_SECONDS
    )


def wait_for(what: str, find: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


def fetch(url: str) -> str | None:
    """Returns the page, or None if the request fails."""
    try:
        with urllib.request.urlopen(url, timeout=5) as reply:
            return str(reply.read().decode())
    except OSError:
        return None


def manual_commands(page: str, heading: str) -> str:
    """The `sh` blocks under a heading of the manual, as one script."""
    sections = re.split(r"^##+ ", (ROOT / "docs/operators" / page).read_text(), flags=re.MULTILINE)
    [section] = [text for text in sections if text.startswith(f"{heading}\n")]
    blocks = re.findall(r"^```sh\n(.*?)^```", section, flags=re.MULTILINE | re.DOTALL)
    assert blocks, f"{page} has no commands under {heading}"
    return "set -euo pipefail\n" + "".join(blocks)
