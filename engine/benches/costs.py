"""What a move, an idle session and a playout cost, each measured in turn with its peer."""

import fnmatch
import json
import os
import shlex
import statistics
import subprocess
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from lockstep import Detail, bytes_sent, match_costs
from plot import Bar, bar_charts
from rig import (
    FULL,
    NOUGHTS,
    PROGRAMS,
    STREAM,
    Figures,
    engine,
    number,
    output_of,
    scratch,
    shown,
    table,
    tool,
)
from transports import PlayStream, SingleCalls

Round = dict[str, Figures]

# A ratio's title, its figure, and the two cases.
RATIOS = [
    ("`Play`: CPU", "cpu_us", "stream", "colyseus"),
    ("`Play`: moves a second", "per_s", "stream", "boardgame.io"),
    ("Single calls: CPU", "cpu_us", "unary", "boardgame.io"),
    ("Single calls: CPU", "cpu_us", "unary", "tonic"),
    ("`Play`, full replies: CPU", "cpu_us", "stream-full", "stream-baseline"),
    ("Single calls, full replies: CPU", "cpu_us", "unary-full", "unary-baseline"),
    ("`Play`: bytes in all", "bytes", "stream-bytes", "stream-bytes-baseline"),
    ("`Play`: bytes of a move alone", "move_bytes", "stream-bytes", "stream-bytes-baseline"),
    ("Single calls: bytes in all", "bytes", "unary-bytes", "unary-bytes-baseline"),
    ("Single calls: bytes of a move alone", "move_bytes", "unary-bytes", "unary-bytes-baseline"),
    ("A match's last games: CPU", "cpu_us", "match-end", "match-start"),
    ("A match's last games: bytes", "bytes", "match-end", "match-start"),
    ("`Play`, two threads: CPU", "cpu_us", "stream-threads", "stream"),
    ("Single calls, two threads: CPU", "cpu_us", "unary-threads", "unary"),
    ("Idle: memory", "kib", "idle", "idle-baseline"),
    ("Idle, full replies: memory", "kib", "idle-full", "idle-baseline"),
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
COLUMNS = {
    "per_s": "A second",
    "cpu_us": "CPU, µs",
    "p50_ms": "p50, ms",
    "p99_ms": "p99, ms",
    "bytes": "Bytes in all",
    "move_bytes": "Bytes of a move alone",
    "kib": "KiB each",
}
# The default on two cores. A larger machine's default would spoil the ratio of two threads to one.
THREADS = os.environ.get("PARLOR_THREADS", "1")
# The rate of the paced cases, if boardgame.io is not run.
PACE = 2000


@dataclass(frozen=True)
class Plan:
    seconds: float
    rounds: int
    scale: float = 1
    peer: str | None = None
    postgres: str | None = None
    baseline: Path | None = None

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def play(self, *arguments: object, programs: Path = PROGRAMS, **settings: object) -> Figures:
        with engine(programs, **{"threads": THREADS} | settings) as it:
            return it.bench(*arguments, "--seconds", self.seconds, "--warm-up", self.seconds / 2)

    def isolated(self) -> Figures:
        """A library in the plugins folder runs in workers, unless it is the bundled build."""
        with scratch() as folder:
            with engine(store=f"sqlite:{folder}/first.db") as it:
                game = json.loads(output_of(it.client("rules", "noughts")))["game"]
                [library] = (folder / "first.db.libraries").glob(f"*{game['library_digest']}*")
                (folder / "game.so").write_bytes(library.read_bytes() + b"\0")
            return self.play(*NOUGHTS, *STREAM, plugins=folder)

    def new_schema(self) -> str:
        joint = "&" if "?" in str(self.postgres) else "?"
        return f"{self.postgres}{joint}schema=bench_{uuid.uuid4().hex}"

    def on_postgres(self) -> Figures:
        return self.play(*NOUGHTS, *STREAM, store=self.new_schema())

    def idle(self, *arguments: object, programs: Path = PROGRAMS) -> Figures:
        sessions = self.scaled(100_000)
        with engine(programs, threads=THREADS) as it:
            before = it.resident_kib()
            with it.idle("--game", "noughts", *STREAM, "--sessions", sessions, *arguments):
                return {"kib": (it.resident_kib() - before) / sessions}

    def playouts(self, *game: str) -> Figures:
        report = tool("plugin", "bench", *game, "--time", f"{round(self.seconds * 1000)}ms")
        return {"per_s": number(r"in the game: (\d+)", report)}

    def cases(self, done: Round) -> dict[str, Callable[[], Figures]]:
        """In the order of a round, in which each is run close to those that it is compared with."""
        baseline = self.baseline or PROGRAMS
        matches = cache(partial(match_costs, min(1000, self.scaled(1000)), THREADS))

        def peer(name: str) -> dict[str, Callable[[], Figures]]:
            return {name: partial(ask_peer, self.peer, name)} if self.peer else {}

        def paced(*arguments: object) -> Figures:
            rate = round(done.get("boardgame.io", {"per_s": PACE})["per_s"])
            return self.play(*NOUGHTS, *arguments, "--rate", rate)

        cases: dict[str, Callable[[], Figures]] = {
            **peer("tonic"),
            "unary-threads": lambda: self.play(*NOUGHTS, threads=2),
            "unary": lambda: self.play(*NOUGHTS),
            **peer("boardgame.io"),
            "stream-threads": lambda: self.play(*NOUGHTS, *STREAM, threads=2),
            "stream": lambda: self.play(*NOUGHTS, *STREAM),
            **peer("colyseus"),
            "isolated": self.isolated,
            "backgammon": lambda: self.play("--game", "backgammon", *STREAM),
            "cubeless": lambda: self.play("--game", "backgammon", *CUBELESS, *STREAM),
            "stream-full": lambda: self.play(*NOUGHTS, *STREAM, *FULL),
            "stream-baseline": lambda: self.play(*NOUGHTS, *STREAM, *FULL, programs=baseline),
            "unary-full": lambda: self.play(*NOUGHTS, *FULL),
            "unary-baseline": lambda: self.play(*NOUGHTS, *FULL, programs=baseline),
            "stream-paced": lambda: paced(*STREAM),
            "unary-paced": paced,
            **({"postgres": self.on_postgres, **peer("pgbench")} if self.postgres else {}),
            "stream-bytes": lambda: bytes_sent(PROGRAMS, PlayStream, Detail.CHANGES),
            "stream-bytes-baseline": lambda: bytes_sent(baseline, PlayStream, Detail.FULL),
            "unary-bytes": lambda: bytes_sent(PROGRAMS, SingleCalls, Detail.CHANGES),
            "unary-bytes-baseline": lambda: bytes_sent(baseline, SingleCalls, Detail.FULL),
            "match-start": lambda: matches().start,
            "match-end": lambda: matches().end,
            "noughts-playouts": lambda: self.playouts("noughts-and-crosses"),
            **peer("openspiel-noughts"),
            "backgammon-playouts": lambda: self.playouts("backgammon", *CUBELESS),
            **peer("openspiel-backgammon"),
            "idle": self.idle,
            "idle-full": lambda: self.idle(*FULL),
            "idle-baseline": lambda: self.idle(*FULL, programs=baseline),
        }
        return {name: it for name, it in cases.items() if self.baseline or "baseline" not in name}

    def one_round(self, patterns: list[str]) -> Round:
        """Runs the cases whose names match. It logs each, since the report comes minutes later."""
        done: Round = {}
        cases = self.cases(done)
        for pattern in patterns:
            if not fnmatch.filter(cases, pattern):
                raise RuntimeError(f"no case matches {pattern}: they are {', '.join(cases)}")
        for name, measure in cases.items():
            if any(fnmatch.fnmatch(name, it) for it in patterns) and (figures := measure()):
                done[name] = figures
                known = {it: shown(figures[it]) for it in COLUMNS if figures.get(it) is not None}
                print(name, *(f"{it}={value}" for it, value in known.items()), file=sys.stderr)
        return done


def ask_peer(command: str, name: str) -> Figures:
    """Checks the answer at once. It is empty if the command does not have that peer."""
    output = subprocess.check_output([*shlex.split(command), name], text=True)
    needed = {"per_s"} | {figure for _, figure, _, other in RATIOS if other == name}
    try:
        figures: Figures = json.loads(output.strip().splitlines()[-1])
        if figures == {} or all(figures[figure] > 0 for figure in needed):
            return figures
    except (ValueError, LookupError, TypeError):
        pass
    raise RuntimeError(f"the peer {name} must end with a line of JSON that has {sorted(needed)}")


def values(rounds: list[Round], case: str, figure: str) -> list[float]:
    return [done[case][figure] for done in rounds if done[case].get(figure) is not None]


def median(some: list[float]) -> str:
    return shown(statistics.median(some)) if some else ""


def report(rounds: list[Round]) -> str:
    figures = [it for it in COLUMNS if any(values(rounds, case, it) for case in rounds[0])]
    cases = [[case, *(median(values(rounds, case, it)) for it in figures)] for case in rounds[0]]
    ratios = []
    for title, figure, ours, other in RATIOS:
        if ours in rounds[0] and other in rounds[0]:
            each = [done[ours][figure] / done[other][figure] for done in rounds]
            spread = f"{shown(min(each))} to {shown(max(each))}"
            ratios.append([f"{title}, against {other}", median(each), spread])
    titles = ["Case", *(COLUMNS[it] for it in figures)]
    return table(titles, cases) + "\n" + table(["Ratio", "Median", "Range"], ratios)


def draw(rounds: list[Round], path: Path) -> None:
    def bars(figure: str) -> list[Bar]:
        known = [case for case in PLOTTED if case in rounds[0]]
        return [Bar(PLOTTED[case], values(rounds, case, figure)) for case in known]

    charts = {"Server CPU for a move, µs": bars("cpu_us"), "Moves a second": bars("per_s")}
    path.write_text(bar_charts({title: some for title, some in charts.items() if some}))
