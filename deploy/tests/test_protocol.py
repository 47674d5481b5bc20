"""The service config, and the checks that guard the proto files."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from parlor.v1 import game_service_pb2, session_service_pb2
from support.basics import ROOT, run


def test_every_single_call_is_retried_and_no_stream_has_a_deadline() -> None:
    config = json.loads((ROOT / "proto/service-config.json").read_text())
    policies = {
        (name["service"], name.get("method")): policy
        for policy in config["methodConfig"]
        for name in policy["name"]
    }
    for module in (game_service_pb2, session_service_pb2):
        [service] = module.DESCRIPTOR.services_by_name.values()
        for method in service.methods:
            policy = policies.get((service.full_name, method.name))
            policy = policy or policies[service.full_name, None]
            is_single = not method.server_streaming
            assert ("retryPolicy" in policy) == ("timeout" in policy) == is_single, method.name


@pytest.fixture
def released(tmp_path: Path) -> Path:
    """A repository whose last release has today's protocol."""
    shutil.copytree(ROOT / "proto", tmp_path / "proto", ignore=shutil.ignore_patterns("examples"))
    (tmp_path / "docs").mkdir()
    run(tmp_path / "proto/tools/reference.py")
    git = "git -c user.name=test -c user.email=test@example.com"
    script = f"git init -q && git add . && {git} commit -qm Release && git tag v1.0.0"
    run("bash", "-c", script, cwd=tmp_path)
    return tmp_path


def edit(repository: Path, old: str, new: str) -> None:
    file = repository / "proto/parlor/v1/game.proto"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_a_field_may_be_added_after_a_release_but_not_renumbered(released: Path) -> None:
    edit(released, "string id = 1;", "string id = 1; string added = 900;")
    assert "v1.0.0" in run(released / "proto/tools/check-breaking")
    edit(released, "string id = 1;", "string id = 901;")
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run(released / "proto/tools/check-breaking")
    assert '"id" on message "Game" was deleted' in failure.value.output


def test_a_changed_comment_outdates_the_reference(released: Path) -> None:
    run(released / "proto/tools/reference.py", "--check")
    edit(released, "// The name to show people.", "// One | other.")
    with pytest.raises(subprocess.CalledProcessError):
        run(released / "proto/tools/reference.py", "--check")
    run(released / "proto/tools/reference.py")
    page = (released / "docs/backend/api-reference.md").read_text()
    assert "| `title` | string | One \\| other. |" in page
