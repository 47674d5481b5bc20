"""The CPU of a move in this build, beside that in another build of the engine."""

from pathlib import Path

from costs import median
from rig import NOUGHTS, PROGRAMS, STREAM, engine, shown, table

CASES = {
    "Single calls": NOUGHTS,
    "`Play`": (*NOUGHTS, *STREAM),
    "`Play`, backgammon": ("--game", "backgammon", *STREAM),
}


def cpu_us(programs: Path, seconds: float, arguments: tuple[str, ...]) -> float:
    with engine(programs) as it:
        return it.bench(*arguments, "--seconds", seconds, "--warm-up", seconds / 2)["cpu_us"]


def compare(baseline: Path, seconds: float, rounds: int) -> str:
    """The two builds take turns under one client, so that the machine's drift affects both."""
    rows = []
    for title, arguments in CASES.items():
        theirs, ours = [], []
        for _ in range(rounds):
            theirs.append(cpu_us(baseline, seconds, arguments))
            ours.append(cpu_us(PROGRAMS, seconds, arguments))
        ratios = [mine / other for mine, other in zip(ours, theirs, strict=True)]
        spread = f"{shown(min(ratios))} to {shown(max(ratios))}"
        rows.append([title, median(theirs), median(ours), median(ratios), spread])
    return table(["CPU a move, µs", "Baseline", "This build", "Ratio", "Range"], rows)
