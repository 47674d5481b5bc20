#!/usr/bin/env python3
"""Prints the licences of the third-party code in this platform's parlor-engine and parlor."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
LICENCE_FILE = re.compile(r"((un)?licen[cs]e|copying|copyright|notice)(?!.*\.rs$)", re.IGNORECASE)
INTRODUCTION = """\
Third-party notices

Parlor's programs are built from the Rust crates below. Some of those hold C code, such as QuickJS,
mimalloc, parts of BoringSSL, and SQLite, which is in the public domain. The programs also hold
Rust's standard library, which is copyright The Rust Project Contributors, under MIT OR Apache-2.0.

Each entry says where to get the crate's source, and names its licence files. Their texts follow the
list, by number. For a crate that has no file of its own, the terms of MIT and Apache-2.0 are in
LICENSE-MIT and LICENSE-APACHE, and the copyright is its authors'.
"""

Package = dict[str, Any]


def output(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def folder_of(package: Package) -> Path:
    return Path(package["manifest_path"]).resolve().parent


def is_shipped(package: Package) -> bool:
    """The engine embeds the libraries that are directly in `games`."""
    is_program = package["name"] in ("parlor-engine", "parlor-cli")
    return is_program or folder_of(package).parent == ROOT / "games"


def linked_crates() -> list[Package]:
    """Leaves out Parlor's own, and those that only tests, build scripts or macros use."""
    platform = "--filter-platform=" + output("rustc", "--print", "host-tuple").strip()
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", platform))
    packages: dict[str, Package] = {package["id"]: package for package in metadata["packages"]}
    dependencies = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    linked: dict[str, Package] = {}
    pending = [member for member in metadata["workspace_members"] if is_shipped(packages[member])]
    while pending:
        package = packages[pending.pop()]
        is_macro = any("proc-macro" in target["kind"] for target in package["targets"])
        if not is_macro and package["id"] not in linked:
            linked[package["id"]] = package
            for dependency in dependencies[package["id"]]:
                if any(use["kind"] is None for use in dependency["dep_kinds"]):
                    pending.append(dependency["pkg"])
    crates = (package for package in linked.values() if package["source"])
    return sorted(crates, key=lambda crate: (crate["name"], crate["version"]))


def notices() -> str:
    lines = [INTRODUCTION]
    # Many crates have the same text, which is printed once.
    numbers: dict[str, int] = {}
    for crate in linked_crates():
        name, version, folder = crate["name"], crate["version"], folder_of(crate)
        files = sorted(it for it in folder.rglob("*") if LICENCE_FILE.match(it.name))
        files = [file for file in files if file.is_file()]
        licence = crate["license"] or "see its files"
        if not files and not {"MIT", "Apache-2.0"} & set(re.split(r" OR |/", licence)):
            sys.exit(f"{name} {version} has no licence file, and is not under MIT or Apache-2.0")
        lines += [f"{name} {version}", f"  Licence: {licence}"]
        lines.append(f"  Source: https://crates.io/crates/{name}/{version}")
        if crate["authors"]:
            lines.append(f"  Authors: {', '.join(crate['authors'])}")
        for file in files:
            text = file.read_text(encoding="utf-8", errors="replace").strip("\n")
            number = numbers.setdefault(text, len(numbers) + 1)
            lines.append(f"  {file.relative_to(folder)}: text {number}")
        lines.append("")
    for text, number in numbers.items():
        lines += [f" Text {number} ".center(80, "="), "", text, ""]
    return "\n".join(lines)


if __name__ == "__main__":
    sys.stdout.buffer.write(notices().encode())
