"""The overlay `ha`, applied as the manual says, with its pods running on a real PostgreSQL."""

import json
import os
import re
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.control_plane import ControlPlane, kubectl
from support.helpers import manual_commands, run, wait_for
from support.load import connect_without_retries, under_load
from support.node import Node
from support.pod import Pod

AGE = "PARLOR_MAX_CONNECTION_AGE"


def start_postgres(password: str, cleanup: ExitStack) -> None:
    """Stands in for the trial database's pod, with the same user, database and password."""
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    (folder / "password").write_text(password)
    os.chown(folder, 65534, 65534)
    programs = Path(shutil.which("initdb") or "initdb").resolve().parent

    def as_owner(command: str, stdin: str = "") -> None:
        user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        run(*user, *f"{programs}/{command}".split(), stdin=stdin, cwd=folder)

    as_owner("initdb -D data -U parlor --pwfile=password --encoding=UTF8 --no-locale --no-sync")
    as_owner("postgres --single -D data postgres", stdin="CREATE DATABASE parlor\n")
    (folder / "data/pg_hba.conf").write_text("host parlor parlor all scram-sha-256\n")
    with (folder / "data/postgresql.conf").open("a") as settings:
        settings.write("listen_addresses = '*'\nunix_socket_directories = ''\n")
    as_owner("pg_ctl start -D data --log=log")
    cleanup.callback(as_owner, "pg_ctl stop -D data --mode=immediate")


@pytest.fixture(scope="module")
def node(api: ControlPlane, checkout: Path, cleanup: ExitStack) -> Node:
    run("bash", "-c", manual_commands("kubernetes.md", "Replicas"), cwd=checkout)
    start_postgres(api.secret("parlor-database")["password"], cleanup)
    node = Node(api, checkout)
    cleanup.callback(node.close)
    return node


@pytest.fixture
def key(node: Node, checkout: Path) -> str:
    return (checkout / "acme.key").read_text().strip()


def shorten_connection_age() -> None:
    """Like any change of a setting, this rolls the pods the first time."""
    kubectl("set", "env", "deployment/parlor", f"{AGE}=2s")


def moves_taken_by(pod: Pod) -> int:
    counts = re.findall(r'parlor_calls_total{method="SubmitMove",code="OK"} (\d+)', pod.metrics())
    return sum(map(int, counts))


def test_the_autoscaler_and_the_budget_find_two_pods(node: Node) -> None:
    node.wait_until_serving(2)

    def budget_allows_one_disruption() -> bool:
        status = json.loads(kubectl("get", "pdb", "parlor", "--output=json"))["status"]
        return (status["expectedPods"], status["disruptionsAllowed"]) == (2, 1)

    wait_for("the budget", budget_allows_one_disruption)


def test_the_trial_database_is_admitted(node: Node) -> None:
    kubectl("wait", "--for=create", "pod/parlor-postgres-0")


def test_a_rolling_update_fails_no_call_even_without_retries(node: Node, key: str) -> None:
    old = node.wait_until_serving(2)
    assert all(AGE in pod.environment(pod.container) for pod in old)
    with under_load(key, connect_without_retries):
        shorten_connection_age()
        node.wait_until_serving(2, replacing=old)


def test_old_connections_spread_to_a_new_pod(node: Node, key: str) -> None:
    pods = node.wait_until_serving(2)
    old = [pod for pod in pods if pod.environment(pod.container)[AGE] != "2s"]
    shorten_connection_age()
    busy = node.wait_until_serving(2, replacing=old)
    with under_load(key, connect_without_retries):
        kubectl("patch", "hpa/parlor", "--patch", '{"spec": {"minReplicas": 3}}')
        [new] = [pod for pod in node.wait_until_serving(3) if pod not in busy]
        wait_for("the new pod to take moves", lambda: moves_taken_by(new))
