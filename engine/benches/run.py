#!/usr/bin/env python3
"""Measures an optimised build, and prints the tables of docs/operators/performance.md.

BIN names the folder of the two programs, if it is not target/dist.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import compare
import costs
import growth
import latency
import pod
import protocols
import rules
import scripts
from rig import PROGRAMS


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("it must be more than 0")
    return float(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = [
        "costs",
        "latency",
        "pod",
        "compare",
        "javascript",
        "json",
        "growth",
        "soak",
        "rules",
    ]
    parser.add_argument("what", choices=choices)
    parser.add_argument(
        "--seconds", type=positive, help="of each run; by default 4, or 600 to soak"
    )
    parser.add_argument("--scale", type=positive, default=1, help="a factor for the large sizes")
    parser.add_argument("--rounds", type=int, default=5, help="of each comparison")
    parser.add_argument(
        "--baseline", metavar="FOLDER", type=Path, help="holds the parlor-engine to compare with"
    )
    parser.add_argument(
        "--only", metavar="CASES", help="the costs to measure, such as stream,colyseus or 'idle*'"
    )
    parser.add_argument("--peer", metavar="COMMAND", help="runs the peer that it is given")
    parser.add_argument("--postgres", metavar="URL", help="a database to add schemas to")
    parser.add_argument("--plot", metavar="FILE", type=Path, help="draws the results as SVG")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if options.only and options.what != "costs":
        parser.error("--only is for the costs")
    if options.postgres and options.what not in ("costs", "pod"):
        parser.error("--postgres is for costs and pod")
    if options.plot and options.what not in ("costs", "latency"):
        parser.error("--plot is for costs and latency")
    if options.peer and options.what not in ("costs", "javascript"):
        parser.error("--peer is for costs and javascript")
    if options.baseline and options.what not in ("costs", "compare"):
        parser.error("--baseline is for costs and compare")
    if options.what == "compare" and not options.baseline:
        parser.error("compare needs --baseline")
    if options.baseline and not (options.baseline / "parlor-engine").is_file():
        parser.error(f"there is no parlor-engine in {options.baseline}")
    if options.plot and not options.plot.parent.is_dir():
        parser.error(f"there is no folder {options.plot.parent} for the plot")
    if not all((PROGRAMS / name).is_file() for name in ("parlor", "parlor-engine")):
        build = "cargo build --profile dist --workspace"
        parser.error(f"the programs are not in {PROGRAMS}: run {build}")
    seconds = options.seconds or (600 if options.what == "soak" else 4)
    baseline = options.baseline and options.baseline.resolve()
    plan = costs.Plan(
        seconds, options.rounds, options.scale, options.peer, options.postgres, baseline
    )

    if options.what == "costs":
        patterns = (options.only or "*").split(",")
        rounds = [plan.one_round(patterns) for _ in range(options.rounds)]
        print(costs.report(rounds))
        if options.plot:
            costs.draw(rounds, options.plot)
    elif options.what == "latency":
        curves = latency.measure(seconds, options.rounds, options.scale)
        print(latency.report(curves))
        if options.plot:
            latency.draw(curves, options.plot)
    elif options.what == "pod":
        print(pod.sizes(plan))
    elif options.what == "compare":
        print(compare.compare(baseline, seconds, options.rounds))
    elif options.what == "javascript":
        print(scripts.compare(plan))
    elif options.what == "json":
        print(protocols.compare(seconds, options.rounds, options.scale))
    elif options.what == "growth":
        for table in growth.growth(seconds, options.scale):
            print(table, flush=True)
    elif options.what == "soak":
        print(growth.soak(seconds))
    else:
        print(rules.functions(seconds))


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
