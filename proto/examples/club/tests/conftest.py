import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from club.club import Club

from .server import EXAMPLE, Server


@pytest.fixture(autouse=True)
def environment(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for name in list(os.environ):
        if name.startswith(("PARLOR_", "CLUB_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLE))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server(environment: None, tmp_path: Path) -> Iterator[Server]:
    server = Server(tmp_path)
    yield server
    server.kill()


@pytest.fixture
def club(server: Server) -> Iterator[Club]:
    club = Club("club.db", server.engine)
    yield club
    club.db.close()
