"""Reads the proto files with buf, and keeps what is generated from them current."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

PROTO = Path(__file__).resolve().parents[1]
PACKAGE = ".parlor.v1."

# The field numbers in descriptor.proto, from which the path to a comment is made.
MESSAGES, ENUMS, SERVICES = 4, 5, 6
MEMBERS, NESTED_MESSAGES, NESTED_ENUMS = 2, 3, 4

Descriptor = dict[str, Any]
Place = tuple[int, ...]


def read_files() -> list[Descriptor]:
    build = ["buf", "build", str(PROTO), "--exclude-imports", "--output=-#format=json"]
    return sorted(json.loads(subprocess.check_output(build))["file"], key=lambda file: file["name"])


def comments_of(file: Descriptor) -> dict[Place, str]:
    return {
        tuple(location.get("path", [])): location.get("leadingComments", "")
        for location in file["sourceCodeInfo"]["location"]
    }


def children(parent: Descriptor, key: str, place: Place) -> Iterator[tuple[Place, Descriptor]]:
    for index, child in enumerate(parent.get(key, [])):
        yield (*place, index), child


def is_map_entry(message: Descriptor) -> bool:
    return bool(message.get("options", {}).get("mapEntry"))


def write_or_check(path: Path, render: Callable[[], str], description: str) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--check", action="store_true", help="fail if the file is out of date")
    if not parser.parse_args().check:
        path.write_text(render(), encoding="utf-8")
    elif path.read_text(encoding="utf-8") != render():
        sys.exit(f"{path.relative_to(PROTO.parent)} is out of date: run proto/tools/generate")
