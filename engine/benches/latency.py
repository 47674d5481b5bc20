"""How latency grows with the rate, on the local disk and on one that is slow to sync."""

import math
import statistics
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from costs import THREADS, median
from plot import Line, line_charts
from rig import DRAW, PROGRAMS, Figures, engine, scratch, shown, table

SYNC_MS = 2
TRANSPORTS = {"stream": "`Play`", "unary": "Single calls"}
# A session waits for each move, so with few of them latency caps the rate before the CPU does.
FEW_SESSIONS, MANY_SESSIONS = 64, 640
SHARES_OF_TOP_RATE = [0.1, 0.3, 0.5, 0.7, 0.85, 1.0]


@dataclass
class Curve:
    """The runs of one transport on one disk."""

    disk: str
    transport: str
    preload: Path | None
    unpaced: dict[int, list[Figures]] = field(default_factory=dict)
    paced: dict[int, list[Figures]] = field(default_factory=dict)

    def run(self, seconds: float, *arguments: object) -> Figures:
        load = ("--game", "noughts", "--transport", self.transport, *arguments)
        with engine(PROGRAMS, self.preload, threads=THREADS) as it:
            figures = it.bench(*load, "--seconds", seconds, "--warm-up", seconds / 2)
            total, count = (it.metric(f"parlor_commit_seconds_{part}") for part in ("sum", "count"))
        commit_ms = total * 1000 / count
        if self.preload and commit_ms < SYNC_MS:
            raise RuntimeError(f"the disk was not slowed: a commit took {shown(commit_ms)} ms")
        return figures | {"commit_ms": commit_ms}


def build_slow_disk(folder: Path) -> Path:
    library, source = folder / "slow_disk.so", Path(__file__).with_name("slow_disk.c")
    flags = ["-O2", "-shared", "-fPIC", f"-DSYNC_MS={SYNC_MS}"]
    subprocess.run(["cc", *flags, str(source), "-o", str(library)], check=True)
    return library


def measure(seconds: float, rounds: int, scale: float) -> list[Curve]:
    """Finds the top rates first, so that every round can ask for the same rates."""
    few = max(1, round(FEW_SESSIONS * scale))
    many = max(2, round(MANY_SESSIONS * scale))
    shares = SHARES_OF_TOP_RATE[-math.ceil(len(SHARES_OF_TOP_RATE) * scale) :]
    with scratch() as folder:
        disks = {"The local disk": None, f"A {SYNC_MS} ms sync": build_slow_disk(folder)}
        curves = [Curve(disk, it, preload) for disk, preload in disks.items() for it in TRANSPORTS]
        for curve in curves * rounds:
            for sessions in (few, many):
                figures = curve.run(seconds, *DRAW, "--sessions", sessions)
                curve.unpaced.setdefault(sessions, []).append(figures)
        for curve in curves * rounds:
            top = max(statistics.median(known(runs, "per_s")) for runs in curve.unpaced.values())
            for share in shares:
                # More load is more sessions, each at the same pace. Their moves are random, since
                # games of one length would all end together and start again in a burst.
                rate, sessions = max(1, round(top * share)), math.ceil(many * share)
                figures = curve.run(seconds, "--sessions", sessions, "--rate", rate)
                curve.paced.setdefault(rate, []).append(figures)
    return curves


def known(runs: list[Figures], figure: str) -> list[float]:
    """A very short run may have no latencies."""
    return [run[figure] for run in runs if run[figure] is not None]


def report(curves: list[Curve]) -> str:
    def row(curve: Curve, load: str, runs: list[Figures]) -> list[str]:
        figures = ["per_s", "cpu_us", "p50_ms", "p99_ms", "commit_ms"]
        medians = [median(known(runs, it)) for it in figures]
        return [curve.disk, TRANSPORTS[curve.transport], load, *medians]

    titles = ["Moves a second", "CPU, µs", "p50, ms", "p99, ms", "A commit, ms"]
    unpaced = [row(it, str(count), runs) for it in curves for count, runs in it.unpaced.items()]
    paced = [row(it, shown(rate), runs) for it in curves for rate, runs in it.paced.items()]
    first = table(["Disk", "Transport", "Sessions", *titles], unpaced)
    return first + "\n" + table(["Disk", "Transport", "Asked for", *titles], paced)


def draw(curves: list[Curve], path: Path) -> None:
    charts: dict[str, list[Line]] = {}
    for curve in curves:
        for percentile in ("p50", "p99"):
            points = [
                (statistics.median(known(runs, "per_s")), statistics.median(latencies))
                for runs in curve.paced.values()
                if (latencies := known(runs, f"{percentile}_ms"))
            ]
            name = TRANSPORTS[curve.transport].strip("`")
            line = Line(name, percentile, points)
            charts.setdefault(curve.disk, []).append(line)
    path.write_text(line_charts(charts, "Moves a second", "latency, ms"))
