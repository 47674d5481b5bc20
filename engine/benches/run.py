#!/usr/bin/env python3
"""Measures a release build, and prints the tables of docs/performance.md.

BIN names the folder of the two programs, if it is not target/release.
"""

import argparse
from pathlib import Path

import costs
import growth
import rules


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["costs", "growth", "soak", "rules"])
    parser.add_argument("--seconds", type=float, help="of each run; by default 4, or 600 to soak")
    parser.add_argument("--scale", type=float, default=1, help="a factor for the large sizes")
    parser.add_argument("--rounds", type=int, default=5, help="of costs")
    parser.add_argument("--peer", metavar="COMMAND", help="runs the peer that it is given")
    parser.add_argument("--postgres", metavar="URL", help="a database to add schemas to")
    parser.add_argument("--plot", metavar="FILE", type=Path, help="draws the costs as SVG")
    options = parser.parse_args()
    seconds = options.seconds or (600 if options.what == "soak" else 4)

    if options.what == "costs":
        idle_sessions = max(1, round(100_000 * options.scale))
        plan = costs.Plan(seconds, idle_sessions, options.peer, options.postgres)
        rounds = [plan.one_round() for _ in range(options.rounds)]
        print(costs.report(rounds))
        if options.plot:
            costs.draw(rounds, options.plot)
    elif options.what == "growth":
        for table in growth.growth(seconds, options.scale):
            print(table, flush=True)
    elif options.what == "soak":
        print(growth.soak(seconds))
    else:
        print(rules.functions(seconds))


if __name__ == "__main__":
    main()
