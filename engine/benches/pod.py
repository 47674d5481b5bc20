"""The memory and CPU of an engine with the settings of the Kubernetes manifests."""

import re
from contextlib import closing

from costs import Plan
from rig import FULL, ROOT, Engine, engine, shown, table
from wire import SESSIONS, Connection, field, framed

MANIFEST = ROOT / "deploy/kubernetes/base/kustomization.yaml"
# The most costly usual load: a large game, by single calls, with whole sessions in every message.
GAME = "backgammon"
LOAD = ("--game", GAME, *FULL)
SESSIONS_IN_PLAY, RATES = 500, [500, 1000, 2000]
CREATED_AT_ONCE = 100


def pod_settings() -> dict[str, int]:
    """The manifest's counts of threads and its limits on numbers of things."""
    found = re.findall(r"(?m)- PARLOR_(\w+)=(\d+)$", MANIFEST.read_text())
    return {name.lower(): int(value) for name, value in found}


def row(title: str, it: Engine, cpu_ms: str = "", cores: str = "") -> list[str]:
    return [title, shown(it.resident_kib("VmHWM") / 1024), cpu_ms, cores]


def playing(plan: Plan, rate: int, name: str, **store: str) -> list[str]:
    load = ("--sessions", plan.scaled(SESSIONS_IN_PLAY), "--rate", rate)
    with engine(**pod_settings(), **store) as it:
        run = it.bench(*LOAD, *load, "--seconds", plan.seconds, "--warm-up", 0)
        cpu_ms, cores = run["cpu_us"] / 1e3, run["cpu_us"] * run["per_s"] / 1e6
        return row(f"{shown(run['per_s'])} moves a second, {name}", it, shown(cpu_ms), shown(cores))


def create_unwatched(it: Engine, count: int) -> None:
    connection = Connection(it.client_env["PARLOR_SERVER"], it.client_env["PARLOR_KEY"])
    with closing(connection.socket):
        for first in range(0, count, CREATED_AT_ONCE):
            bodies = [framed(field(1, GAME))] * min(CREATED_AT_ONCE, count - first)
            connection.call_all(SESSIONS + "CreateSession", "application/grpc", bodies)


def at_the_limits(plan: Plan) -> list[list[str]]:
    settings = pod_settings()
    unwatched = plan.scaled(settings["idle_sessions"])
    # One tenant may have only a share of these limits, so they are lifted and it acts for several.
    watches = plan.scaled(settings.pop("max_watchers"))
    connections = plan.scaled(settings.pop("max_connections"))
    with engine(**settings) as it:
        rows = [row("None", it)]
        create_unwatched(it, unwatched)
        held = it.metric("parlor_sessions_in_memory")
        rows.append(row(f"{shown(held)} unwatched sessions", it))
        with it.idle(*LOAD, "--sessions", max(1, watches // 2), "--connections", connections):
            rows.append(row(f"Those, and {watches:,} watches on {connections:,} connections", it))
    return rows


def sizes(plan: Plan) -> str:
    rows = at_the_limits(plan)
    rows += [playing(plan, rate, "SQLite") for rate in RATES]
    if plan.postgres:
        rows += [playing(plan, rate, "PostgreSQL", store=plan.new_schema()) for rate in RATES]
    return table(["Load", "Peak memory, MiB", "CPU for a move, ms", "Cores"], rows)
