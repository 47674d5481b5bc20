"""The service config, and the checks that guard the proto files."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from parlor.v1 import game_service_pb2, session_service_pb2
from support.helpers import ROOT, TIMEOUT_SECONDS, run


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
            is_single = not (method.server_streaming or method.client_streaming)
            assert ("retryPolicy" in policy) == ("timeout" in policy) == is_single, method.name


@pytest.fixture
def released(tmp_path: Path) -> Path:
    """A repository whose only release has today's protocol."""
    shutil.copytree(ROOT / "proto", tmp_path / "proto", ignore=shutil.ignore_patterns("examples"))
    (tmp_path / "docs/backend").mkdir(parents=True)
    run(tmp_path / "proto/tools/reference.py")
    run("git", "init", "-q", cwd=tmp_path)
    release(tmp_path, "first")
    return tmp_path


def release(repository: Path, name: str) -> None:
    git = "git -c user.name=test -c user.email=test@example.com"
    script = f"git add . && {git} commit -qm Release && echo {name} $(git rev-parse HEAD)"
    run("bash", "-c", f"{script} >>RELEASES", cwd=repository)


def refusal(repository: Path) -> str:
    """What check-breaking says as it fails."""
    command = repository / "proto/tools/check-breaking"
    ended = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert ended.returncode != 0, ended.stdout
    return ended.stdout + ended.stderr


def edit(repository: Path, old: str, new: str) -> None:
    file = repository / "proto/parlor/v1/game.proto"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_a_field_may_be_added_after_a_release_but_not_renumbered(released: Path) -> None:
    edit(released, "string id = 1;", "string id = 1; string added = 900;")
    assert "with first" in run(released / "proto/tools/check-breaking")
    edit(released, "string id = 1;", "string id = 901;")
    assert '"id" on message "Game" was deleted' in refusal(released)


def test_a_field_of_a_later_release_may_not_be_removed(released: Path) -> None:
    edit(released, "string id = 1;", "string id = 1; string added = 900;")
    release(released, "second")
    edit(released, " string added = 900;", "")
    assert '"added" on message "Game" was deleted' in refusal(released)


def test_a_later_release_does_not_excuse_breaking_an_earlier_one(released: Path) -> None:
    edit(released, "string id = 1;", "string id = 901;")
    release(released, "second")
    assert '"id" on message "Game" was deleted' in refusal(released)


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ("", "lists no release"),
        ("# A comment.\n\n", "lists no release"),
        ("first HEAD\n", "full commit hash"),
        (f"first {'1' * 40}", "cannot find commit"),
    ],
)
def test_a_list_with_nothing_to_compare_fails(released: Path, listed: str, message: str) -> None:
    (released / "RELEASES").write_text(listed)
    assert message in refusal(released)


def test_a_changed_comment_outdates_the_reference(released: Path) -> None:
    run(released / "proto/tools/reference.py", "--check")
    edit(released, "// The name to show people.", "// One | other.")
    with pytest.raises(subprocess.CalledProcessError):
        run(released / "proto/tools/reference.py", "--check")
    run(released / "proto/tools/reference.py")
    page = (released / "docs/backend/api-reference.md").read_text()
    assert "| `title` | string | One \\| other. |" in page
