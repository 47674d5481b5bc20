"""The time of each ABI function of each bundled game, from `plugin bench`."""

import re

from costs import CUBELESS
from rig import shown, table, tool

GAMES = {
    "noughts-and-crosses": (),
    "backgammon": CUBELESS,
    "pebbles-and-pits": (),
    "peg-solitaire": (),
}


def functions(seconds: float) -> str:
    columns = []
    for game, options in GAMES.items():
        report = tool("plugin", "bench", game, *options, "--time", f"{round(seconds * 1000)}ms")
        columns.append(dict(re.findall(r"(?m)^(\w+) +(\d+)$", report)))
    rows = [[f"`{name}`", *(shown(float(it[name])) for it in columns)] for name in columns[0]]
    return table(["Nanoseconds", *GAMES], rows)
