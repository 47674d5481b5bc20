"""Calls the engine over HTTP and JSON, and retries what is safe to retry."""

import json
import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

# A message. The engine leaves out every field that is 0, false or empty.
Json = dict[str, Any]
T = TypeVar("T")

# Longer than the feed's wait.
READ_TIMEOUT_SECONDS = 40


class Refused(Exception):
    """The engine said no, and changed nothing."""

    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.reason: str = error.get("reason", "")


class Unavailable(Exception):
    """The engine gave no answer, so the call may or may not have taken effect."""


@dataclass
class Engine:
    url: str
    key: str
    retry_seconds: float = 10

    def call(self, name: str, request: Json) -> Json:
        """A request that changes something needs a `requestId`, since it may be sent twice."""

        def attempt() -> Json:
            with self._post(name, request) as response:
                reply: Json = json.load(response)
                return reply

        return self._retry(attempt)

    def watch(self, request: Json) -> Iterator[Json]:
        """Yields a session as it is now and after each change, until the caller stops."""
        while True:
            response = self._retry(lambda: self._post("WatchSession", request))
            # If the stream breaks or is quiet for long, open another.
            with response, suppress(OSError, HTTPException):
                for message in map(json.loads, response):
                    if "session" in message:
                        yield message["session"]
            time.sleep(0.1)

    def _post(self, name: str, request: Json) -> HTTPResponse:
        url = f"{self.url}/parlor.v1.SessionService/{name}"
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        post = Request(url, json.dumps(request).encode(), headers)
        try:
            response: HTTPResponse = urlopen(post, timeout=READ_TIMEOUT_SECONDS)
        except HTTPError as error:
            is_from_engine = error.headers.get_content_type() == "application/json"
            is_temporary = error.code in (503, 504) or "Retry-After" in error.headers
            if is_from_engine and not is_temporary:
                raise Refused(json.load(error)) from None
            raise
        return response

    def _retry(self, attempt: Callable[[], T]) -> T:
        give_up, delay = time.monotonic() + self.retry_seconds, 0.05
        while True:
            try:
                return attempt()
            except (OSError, HTTPException) as error:
                if time.monotonic() >= give_up:
                    raise Unavailable(f"no answer from {self.url}: {error}") from error
            time.sleep(delay * random.uniform(1, 1.5))
            delay = min(delay * 2, 1)
