#!/usr/bin/env python3
"""Writes docs/backend/api-reference.md from the comments in the proto files. It needs buf."""

import re
from collections.abc import Iterator

from descriptors import (
    ENUMS,
    MEMBERS,
    MESSAGES,
    NESTED_ENUMS,
    NESTED_MESSAGES,
    PACKAGE,
    PROTO,
    SERVICES,
    Descriptor,
    Place,
    children,
    comments_of,
    is_map_entry,
    read_files,
    write_or_check,
)

PAGE = PROTO.parent / "docs/backend/api-reference.md"
HEADING = """\
# API reference

Every call, message and field of the package `parlor.v1`. [The API](api.md) explains how they fit
together. `proto/tools/reference.py` generates this page from the comments in the proto files.
"""


class File:
    """One proto file, as sections of Markdown."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptor = descriptor
        self.comments = comments_of(descriptor)

    def services(self) -> Iterator[str]:
        for place, service in children(self.descriptor, "service", (SERVICES,)):
            methods = children(service, "method", (*place, MEMBERS))
            rows = [(at, call_cells(method)) for at, method in methods]
            yield self.section(f"## {service['name']}", place, "Call | Request | Response", rows)

    def types(self) -> Iterator[str]:
        yield f"## {self.descriptor['name']}\n"
        for place, message in children(self.descriptor, "messageType", (MESSAGES,)):
            yield from self.message(message["name"], place, message)
        for place, enum in children(self.descriptor, "enumType", (ENUMS,)):
            yield self.enum(enum["name"], place, enum)

    def message(self, name: str, place: Place, message: Descriptor) -> Iterator[str]:
        fields = children(message, "field", (*place, MEMBERS))
        rows = [(at, f"`{field['name']}` | {field_type(field, message)}") for at, field in fields]
        yield self.section(f"### {name}", place, "Field | Type", rows)
        for at, nested in children(message, "nestedType", (*place, NESTED_MESSAGES)):
            if not is_map_entry(nested):
                yield from self.message(f"{name}.{nested['name']}", at, nested)
        for at, enum in children(message, "enumType", (*place, NESTED_ENUMS)):
            yield self.enum(f"{name}.{enum['name']}", at, enum)

    def enum(self, name: str, place: Place, enum: Descriptor) -> str:
        values = children(enum, "value", (*place, MEMBERS))
        rows = [(at, f"`{value['name']}` | {value['number']}") for at, value in values]
        return self.section(f"### {name}", place, "Value | Number", rows)

    def section(self, title: str, place: Place, columns: str, rows: list[tuple[Place, str]]) -> str:
        lines = [title, "", *map(str.strip, escape(self.comments[place]).strip().splitlines())]
        if rows:
            lines += ["", f"| {columns} | Meaning |", "|---" * (columns.count("|") + 2) + "|"]
        for at, cells in rows:
            lines.append(f"| {cells} | {' '.join(escape(self.comments[at]).split())} |")
        return "\n".join(lines) + "\n"


def escape(comment: str) -> str:
    return re.sub(r"[|*<\[\\]", r"\\\g<0>", comment)


def link(type_name: str) -> str:
    if not type_name.startswith(PACKAGE):
        return type_name.removeprefix(".")
    name = type_name.removeprefix(PACKAGE)
    return f"[{name}](#{name.lower().replace('.', '')})"


def call_cells(method: Descriptor) -> str:
    request = "stream of " * method.get("clientStreaming", False) + link(method["inputType"])
    response = "stream of " * method.get("serverStreaming", False) + link(method["outputType"])
    return f"`{method['name']}` | {request} | {response}"


def field_type(field: Descriptor, message: Descriptor) -> str:
    type_name: str = field.get("typeName", field["type"].removeprefix("TYPE_").lower())
    for nested in message.get("nestedType", []):
        if is_map_entry(nested) and type_name.endswith(f".{nested['name']}"):
            key, value = (field_type(part, nested) for part in nested["field"])
            return f"map from {key} to {value}"
    if field["label"] == "LABEL_REPEATED":
        return f"repeated {link(type_name)}"
    if field.get("proto3Optional"):
        return f"optional {link(type_name)}"
    if "oneofIndex" in field:
        return f"{link(type_name)}, one of `{message['oneofDecl'][field['oneofIndex']]['name']}`"
    return link(type_name)


def render() -> str:
    files = [File(each) for each in read_files()]
    services = [section for file in files for section in file.services()]
    types = [section for file in files for section in file.types()]
    return "\n".join([HEADING, *services, *types])


if __name__ == "__main__":
    write_or_check(PAGE, render, __doc__)
