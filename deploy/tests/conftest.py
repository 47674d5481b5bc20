"""Fixtures that the deployment tests share."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.control_plane import ControlPlane
from support.helpers import BINARIES, ROOT


def pytest_configure() -> None:
    if os.getppid() > 1:
        raise pytest.UsageError("use deploy/tests/run, which keeps the tests off your network")
    os.environ["PATH"] = f"{BINARIES}:{os.environ['PATH']}"


@pytest.fixture(scope="module")
def cleanup() -> Iterator[ExitStack]:
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="module")
def api(tmp_path_factory: pytest.TempPathFactory, cleanup: ExitStack) -> ControlPlane:
    return ControlPlane(tmp_path_factory.mktemp("control-plane"), cleanup)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A copy of the manifests, in which the manual's commands may write."""
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "deploy/kubernetes", folder / "deploy/kubernetes")
    return folder
