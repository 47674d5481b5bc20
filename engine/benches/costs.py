"""What a move, an idle session and a playout cost, each measured in turn with its peer."""

import json
import shlex
import statistics
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from plot import Bar, bar_charts
from rig import NOUGHTS, STREAM, Figures, engine, number, output_of, scratch, shown, table, tool

Round = dict[str, Figures]

# A ratio's title, its figure, and the two cases.
RATIOS = [
    ("Single calls: CPU", "cpu_us", "unary", "boardgame.io"),
    ("Single calls: CPU", "cpu_us", "unary", "tonic"),
    ("`Play`: CPU", "cpu_us", "stream", "colyseus"),
    ("`Play`: moves a second", "per_s", "stream", "boardgame.io"),
    ("`Play`: p99", "p99_ms", "stream-paced", "boardgame.io"),
    ("Single calls: p99", "p99_ms", "unary-paced", "boardgame.io"),
    ("PostgreSQL: moves a second", "per_s", "postgres", "pgbench"),
    ("Backgammon: CPU", "cpu_us", "backgammon", "stream"),
    ("Without the cube: CPU", "cpu_us", "cubeless", "stream"),
    ("Isolated: CPU", "cpu_us", "isolated", "stream"),
    ("JavaScript, single calls: CPU", "cpu_us", "script-unary", "boardgame.io"),
    ("JavaScript, `Play`: CPU", "cpu_us", "script-stream", "boardgame.io"),
    ("JavaScript, single calls: CPU", "cpu_us", "script-unary", "unary"),
    ("JavaScript, `Play`: CPU", "cpu_us", "script-stream", "stream"),
    ("Playouts", "per_s", "noughts-playouts", "openspiel-noughts"),
    ("Playouts", "per_s", "backgammon-playouts", "openspiel-backgammon"),
]
PLOTTED = {
    "boardgame.io": "boardgame.io, in memory",
    "unary": "Parlor, single calls, on disk",
    "tonic": "Bare tonic, no rules or store",
    "colyseus": "Colyseus, bare, in memory",
    "stream": "Parlor, Play, on disk",
}
CUBELESS = ("--option", "cube=false")


@dataclass(frozen=True)
class Plan:
    seconds: float
    idle_sessions: int
    peer: str | None
    postgres: str | None

    def play(self, *arguments: object, **settings: object) -> Figures:
        with engine(**settings) as it:
            return it.bench(*arguments, "--seconds", self.seconds, "--warm-up", self.seconds / 2)

    def isolated(self) -> Figures:
        """A library in the plugins folder runs in workers, unless it is the bundled build."""
        with scratch() as folder:
            with engine(store=f"sqlite:{folder}/first.db") as it:
                game = json.loads(output_of(it.client("rules", "noughts")))["game"]
                [library] = (folder / "first.db.libraries").glob(f"*{game['library_digest']}*")
                (folder / "game.so").write_bytes(library.read_bytes() + b"\0")
            return self.play(*NOUGHTS, *STREAM, plugins=folder)

    def idle(self) -> Figures:
        with engine() as it:
            before = it.resident_kib()
            sessions = ("--sessions", self.idle_sessions)
            with it.client("bench", "--game", "noughts", "--idle", *STREAM, *sessions) as client:
                if not (client.stdout and client.stdout.readline()):
                    raise RuntimeError("the idle sessions were not opened")
                grown = it.resident_kib() - before
                client.terminate()
            return {"kib": grown / self.idle_sessions}

    def playouts(self, *game: str) -> Figures:
        report = tool("plugin", "bench", *game, "--time", f"{round(self.seconds * 1000)}ms")
        return {"per_s": number(r"in the game: (\d+)", report)}

    def one_round(self) -> Round:
        done: Round = {}

        def peer(name: str) -> None:
            if self.peer:
                done[name] = ask_peer(self.peer, name)

        peer("tonic")
        done["unary"] = self.play(*NOUGHTS)
        peer("boardgame.io")
        done["stream"] = self.play(*NOUGHTS, *STREAM)
        peer("colyseus")
        done["isolated"] = self.isolated()
        done["backgammon"] = self.play("--game", "backgammon", *STREAM)
        done["cubeless"] = self.play("--game", "backgammon", *CUBELESS, *STREAM)
        rate = ("--rate", round(done.get("boardgame.io", {"per_s": 2000})["per_s"]))
        done["stream-paced"] = self.play(*NOUGHTS, *STREAM, *rate)
        done["unary-paced"] = self.play(*NOUGHTS, *rate)
        if self.postgres:
            joint = "&" if "?" in self.postgres else "?"
            store = f"{self.postgres}{joint}schema=bench_{uuid.uuid4().hex}"
            done["postgres"] = self.play(*NOUGHTS, *STREAM, store=store)
            peer("pgbench")
        done["noughts-playouts"] = self.playouts("noughts-and-crosses")
        peer("openspiel-noughts")
        done["backgammon-playouts"] = self.playouts("backgammon", *CUBELESS)
        peer("openspiel-backgammon")
        done["idle"] = self.idle()
        return done


def ask_peer(command: str, name: str) -> Figures:
    """Checks the answer at once, since the report comes minutes later."""
    output = subprocess.check_output([*shlex.split(command), name], text=True)
    needed = {"per_s"} | {figure for _, figure, _, other in RATIOS if other == name}
    try:
        figures: Figures = json.loads(output.strip().splitlines()[-1])
        if all(figures[figure] > 0 for figure in needed):
            return figures
    except (ValueError, LookupError, TypeError):
        pass
    raise RuntimeError(f"the peer {name} must end with a line of JSON that has {sorted(needed)}")


def values(rounds: list[Round], case: str, figure: str) -> list[float]:
    return [done[case][figure] for done in rounds if done[case].get(figure) is not None]


def median(some: list[float]) -> str:
    return shown(statistics.median(some)) if some else ""


def report(rounds: list[Round]) -> str:
    figures = ["per_s", "cpu_us", "p50_ms", "p99_ms", "kib"]
    cases = [[case, *(median(values(rounds, case, it)) for it in figures)] for case in rounds[0]]
    ratios = []
    for title, figure, ours, other in RATIOS:
        if ours in rounds[0] and other in rounds[0]:
            each = [done[ours][figure] / done[other][figure] for done in rounds]
            spread = f"{shown(min(each))} to {shown(max(each))}"
            ratios.append([f"{title}, against {other}", median(each), spread])
    titles = ["Case", "A second", "CPU, µs", "p50, ms", "p99, ms", "KiB each"]
    return table(titles, cases) + "\n" + table(["Ratio", "Median", "Range"], ratios)


def draw(rounds: list[Round], path: Path) -> None:
    def bars(figure: str) -> list[Bar]:
        known = [case for case in PLOTTED if case in rounds[0]]
        return [Bar(PLOTTED[case], values(rounds, case, figure)) for case in known]

    charts = {"Server CPU for a move, µs": bars("cpu_us"), "Moves a second": bars("per_s")}
    path.write_text(bar_charts(charts))
