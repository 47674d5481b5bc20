#!/usr/bin/env python3
"""Writes proto/openapi.json from the proto files and their comments. It needs buf."""

import json
import re
from collections.abc import Iterator
from typing import Any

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

Json = dict[str, Any]

ABOUT = (
    "Parlor referees turn-based games. These are its gRPC calls over HTTP, by the Connect protocol."
    " A reply leaves out each field that is 0, false or empty. A request may also spell its fields"
    " in snake_case, as these descriptions do, and give 64-bit integers as numbers."
)
TEXT = {"type": "string"}
SCALARS: dict[str, Json] = {
    "TYPE_BOOL": {"type": "boolean"},
    "TYPE_STRING": TEXT,
    "TYPE_BYTES": {"type": "string", "format": "byte", "contentEncoding": "base64"},
    "TYPE_INT32": {"type": "integer", "format": "int32"},
    "TYPE_SINT32": {"type": "integer", "format": "int32"},
    "TYPE_UINT32": {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
    "TYPE_INT64": {"type": "string", "format": "int64", "pattern": "^-?[0-9]+$"},
    "TYPE_SINT64": {"type": "string", "format": "int64", "pattern": "^-?[0-9]+$"},
    "TYPE_UINT64": {"type": "string", "format": "uint64", "pattern": "^[0-9]+$"},
    "TYPE_FLOAT": {"type": "number", "format": "float"},
    "TYPE_DOUBLE": {"type": "number", "format": "double"},
    ".google.protobuf.Duration": {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]{1,9})?s$"},
    ".google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
}
DETAIL = {
    "type": TEXT | {"description": "The full name of a protobuf message."},
    "value": TEXT | {"description": "That message, in base64 without padding."},
    "debug": {"type": "object", "description": "That message as JSON."},
}
ERROR = {
    "type": "object",
    "description": "Why a request was refused.",
    "required": ["code", "message"],
    "properties": {
        "code": TEXT | {"description": "The gRPC code in lower case, such as not_found."},
        "message": TEXT | {"description": "The cause, for people."},
        "reason": TEXT | {"description": "The stable reason, such as ILLEGAL_MOVE."},
        "details": {"type": "array", "items": {"type": "object", "properties": DETAIL}},
    },
}
TIMEOUT = {
    "name": "Connect-Timeout-Ms",
    "in": "header",
    "description": "The call's deadline, in milliseconds from now.",
    "schema": {"type": "integer", "minimum": 1},
}


class File:
    """One proto file, as parts of an OpenAPI description."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptor = descriptor
        self.comments = comments_of(descriptor)

    def comment(self, place: Place) -> str:
        paragraphs = self.comments[place].strip().split("\n\n")
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)

    def tags(self) -> Iterator[Json]:
        for place, service in children(self.descriptor, "service", (SERVICES,)):
            yield {"name": service["name"], "description": self.comment(place)}

    def paths(self) -> Iterator[tuple[str, Json]]:
        for place, service in children(self.descriptor, "service", (SERVICES,)):
            for at, method in children(service, "method", (*place, MEMBERS)):
                if not (method.get("clientStreaming") and method.get("serverStreaming")):
                    path = f"/{self.descriptor['package']}.{service['name']}/{method['name']}"
                    yield path, operations(service["name"], method, self.comment(at))

    def schemas(self) -> Iterator[tuple[str, Json]]:
        for place, message in children(self.descriptor, "messageType", (MESSAGES,)):
            yield from self.message(message["name"], place, message)
        for place, enum in children(self.descriptor, "enumType", (ENUMS,)):
            yield enum["name"], self.enum(place, enum)

    def message(self, name: str, place: Place, message: Descriptor) -> Iterator[tuple[str, Json]]:
        fields = {
            field["jsonName"]: field_schema(field, message)
            | {"description": self.comment(at) + oneof_note(field, message)}
            for at, field in children(message, "field", (*place, MEMBERS))
        }
        yield name, {"type": "object", "description": self.comment(place), "properties": fields}
        for at, nested in children(message, "nestedType", (*place, NESTED_MESSAGES)):
            if not is_map_entry(nested):
                yield from self.message(f"{name}.{nested['name']}", at, nested)
        for at, enum in children(message, "enumType", (*place, NESTED_ENUMS)):
            yield f"{name}.{enum['name']}", self.enum(at, enum)

    def enum(self, place: Place, enum: Descriptor) -> Json:
        values = {
            it["name"]: self.comment(at) for at, it in children(enum, "value", (*place, MEMBERS))
        }
        meanings = "\n".join(f"- `{name}`: {meaning}" for name, meaning in values.items())
        return TEXT | {"description": f"{self.comment(place)}\n\n{meanings}", "enum": list(values)}


def reference(type_name: str) -> Json:
    return {"$ref": f"#/components/schemas/{type_name.removeprefix(PACKAGE)}"}


def field_schema(field: Descriptor, message: Descriptor) -> Json:
    type_name: str = field.get("typeName") or field["type"]
    for nested in message.get("nestedType", []):
        if is_map_entry(nested) and type_name.endswith(f".{nested['name']}"):
            values = field_schema(nested["field"][1], nested)
            return {"type": "object", "additionalProperties": values}
    single = reference(type_name) if type_name.startswith(PACKAGE) else SCALARS[type_name]
    return {"type": "array", "items": single} if field["label"] == "LABEL_REPEATED" else single


def oneof_note(field: Descriptor, message: Descriptor) -> str:
    if "oneofIndex" not in field or field.get("proto3Optional"):
        return ""
    return f" At most one field of `{message['oneofDecl'][field['oneofIndex']]['name']}` is set."


def operations(service: str, method: Descriptor, comment: str) -> Json:
    name, request = method["name"], {"schema": reference(method["inputType"])}
    common = {
        "tags": [service],
        "summary": name,
        "description": comment,
        "parameters": [{"$ref": "#/components/parameters/Timeout"}],
        "responses": {"200": reply(method), "default": {"$ref": "#/components/responses/Error"}},
    }
    body: Json = {"required": True, "content": {"application/json": request}}
    if method.get("clientStreaming"):
        body["description"] = "One or more of these objects, one after another."
        body["content"]["application/x-ndjson"] = request
    found = {"post": {"operationId": name, **common, "requestBody": body}}
    if method.get("options", {}).get("idempotencyLevel") == "NO_SIDE_EFFECTS":
        message = {
            "name": "message",
            "in": "query",
            "description": "The request. Proxies log URLs, so use POST if it holds a token.",
            "content": {"application/json": request},
        }
        parameters = [message, *common["parameters"]]
        found["get"] = {"operationId": f"{name}ByGet", **common, "parameters": parameters}
    return found


def reply(method: Descriptor) -> Json:
    schema = reference(method["outputType"])
    if not method.get("serverStreaming"):
        return {"description": "The reply.", "content": {"application/json": {"schema": schema}}}
    return {
        "description": "A line for each message. If the stream fails, its last line is an error.",
        "content": {
            "application/x-ndjson": {"schema": {"anyOf": [schema, reference("StreamError")]}}
        },
    }


def only_used(schemas: dict[str, Json], users: Json) -> dict[str, Json]:
    """Leaves out the messages that only gRPC carries."""
    used: set[str] = set()
    while new := set(re.findall(r'"#/components/schemas/([\w.]+)"', json.dumps(users))) - used:
        used |= new
        users = {name: schemas[name] for name in new}
    return {name: schemas[name] for name in sorted(used)}


def render() -> str:
    files = [File(each) for each in read_files()]
    paths = dict(path for file in files for path in file.paths())
    schemas = dict(schema for file in files for schema in file.schemas())
    schemas["Error"] = ERROR
    schemas["StreamError"] = {
        "type": "object",
        "description": "The last line of a stream that failed.",
        "required": ["error"],
        "properties": {"error": reference("Error")},
    }
    refusal = {
        "description": "The request was refused.",
        "content": {"application/json": {"schema": reference("Error")}},
    }
    key = {"type": "http", "scheme": "bearer", "description": "A tenant's API key."}
    description = {
        "openapi": "3.1.0",
        "info": {
            "title": "Parlor",
            "version": "v1",
            "description": ABOUT,
            "license": {"name": "MIT or Apache 2.0", "identifier": "MIT OR Apache-2.0"},
        },
        "servers": [{"url": "/", "description": "The engine that serves this description."}],
        "security": [{"apiKey": []}, {}],
        "tags": [tag for file in files for tag in file.tags()],
        "paths": paths,
        "components": {
            "securitySchemes": {"apiKey": key},
            "parameters": {"Timeout": TIMEOUT},
            "responses": {"Error": refusal},
            "schemas": only_used(schemas, paths | refusal),
        },
    }
    return json.dumps(description, indent=2) + "\n"


if __name__ == "__main__":
    write_or_check(PROTO / "openapi.json", render, __doc__)
