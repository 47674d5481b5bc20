"""The release archive, its licence notices, and the Compose file."""

import json
import re
import shutil
import tempfile
from pathlib import Path

from support.helpers import BINARIES, ROOT, manual_commands, run

NOBODY = 65534


def test_an_archive_gives_a_game_to_a_user_who_has_nothing_else(tmp_path: Path) -> None:
    made = run(
        "env", f"CARGO_TARGET_DIR={tmp_path}", ROOT / "deploy/make-archive", BINARIES
    ).strip()
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, NOBODY)
        for file in (made, f"{made}.sha256"):
            shutil.copy(file, folder)
        script = manual_commands("install.md", "From an archive") + (
            "parlor games\n"
            "printf '%s\\n' b2 a1 a2 b1 c2 | parlor play noughts --json\n"
            "source ~/.local/share/bash-completion/completions/parlor\n"
            "complete -p parlor\n"
        )
        # Only the system and an empty home are there: no checkout, and no build tree.
        system = f"""bwrap --unshare-pid --as-pid-1 --ro-bind /usr /usr --proc /proc --dev /dev
            --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64
            --perms 1777 --tmpfs /tmp --bind {folder} /home --chdir /home
            setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups
            env -i HOME=/home PATH=/usr/bin"""
        output = run(*system.split(), "bash", "-c", script)

        for game in ("backgammon", "noughts-and-crosses", "pebbles-and-pits", "peg-solitaire"):
            assert game in output
        assert "SESSION_STATUS_FINISHED" in output
        installed = Path(folder, ".local")
        assert (installed / "share/parlor/parlor.db").stat().st_uid == NOBODY
        header = (ROOT / "games/abi/include/parlor_game.h").read_text()
        assert (installed / "include/parlor_game.h").read_text() == header
        notices = installed / "share/doc/parlor/THIRD-PARTY-NOTICES"
        assert notices.read_text() == run(ROOT / "deploy/notices.py")


def test_the_notices_cover_each_crate_in_the_programs_and_its_c_code() -> None:
    notices = run(ROOT / "deploy/notices.py")
    listed = set(re.findall(r"^(\S+) (\S+)\n  Licence: ", notices, flags=re.MULTILINE))
    packages = ("engine", "cli", "javascript", "backgammon", "pebbles-and-pits")
    command = ["cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"]
    tree = run(*command, *(f"--package=parlor-{name}" for name in packages), cwd=ROOT)
    linked = set(re.findall(r"^(?!parlor-)(\S+) v(\S+)", tree, flags=re.MULTILINE))
    assert len(linked) > 100 and linked <= listed
    # These are used only by an example, a test and a build script.
    assert not {"cozy-chess", "rcgen", "tonic-prost-build"} & {name for name, _ in listed}
    # They hold the copyrights of QuickJS, mimalloc and ring.
    for holder in ("Fabrice Bellard", "Daan Leijen", "Brian Smith"):
        assert holder in notices


def test_compose_takes_the_file_and_everything_names_this_version() -> None:
    compose = ["docker-compose", "--file", str(ROOT / "deploy/image/compose.yaml")]
    services = json.loads(run("env", "POSTGRES_PASSWORD=x", *compose, "config", "--format=json"))
    image = run("parlor-engine", "--version").strip().replace("-engine ", ":")
    assert [service["image"] for service in services["services"].values()].count(image) == 2
    assert f"image: {image}\n" in (ROOT / "deploy/kubernetes/base/engine.yaml").read_text()
