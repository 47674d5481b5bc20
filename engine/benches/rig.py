"""A fresh engine, the load on it, and what that costs. Needs Linux."""

import ctypes
import json
import os
import re
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("BIN", ROOT / "target/dist")).resolve()

# The draw that the peers play.
DRAWN_GAME = ["b2", "a1", "c1", "a3", "a2", "c2", "b1", "b3", "c3"]
DRAW = ("--moves", ",".join(DRAWN_GAME))
NOUGHTS = ("--game", "noughts", *DRAW)
STREAM = ("--transport", "stream")
FULL = ("--detail", "full")

Figures = dict[str, float]


@dataclass(frozen=True)
class Engine:
    pid: int
    start_up_ms: float
    ops: str
    client_env: dict[str, str]

    def cpu_seconds(self) -> float:
        """User and system time, of the engine and its workers."""
        ticks = 0
        for stat in Path("/proc").glob("[0-9]*/stat"):
            # A process may end meanwhile. A worker's time then counts among its parent's.
            with suppress(OSError):
                fields = stat.read_text().rsplit(") ", 1)[1].split()
                if str(self.pid) in (stat.parent.name, fields[1]):
                    ticks += sum(map(int, fields[11:15]))
        return ticks / os.sysconf("SC_CLK_TCK")

    def own_cpu_seconds(self) -> float:
        """Without the workers, but not rounded to the kernel's ticks of 10 ms."""
        clock = ctypes.c_int()
        if error := ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(clock)):
            raise OSError(error, os.strerror(error))
        return time.clock_gettime(clock.value)

    def resident_kib(self, field: str = "VmRSS") -> float:
        """The field `VmHWM` is the most that it has been."""
        return number(rf"{field}:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())

    def metric(self, series: str) -> float:
        with urllib.request.urlopen(f"http://{self.ops}/metrics") as page:
            return number(rf"(?m)^{re.escape(series)} (\S+)", page.read().decode())

    def client(self, *arguments: object) -> "subprocess.Popen[str]":
        command = [str(part) for part in (PROGRAMS / "parlor", "--json", *arguments)]
        return subprocess.Popen(command, env=self.client_env, stdout=subprocess.PIPE, text=True)

    @contextmanager
    def idle(self, *arguments: object) -> Iterator[None]:
        """Opens and watches the sessions of `parlor bench`, and holds them."""
        with self.client("bench", "--idle", *arguments) as client:
            try:
                if not (client.stdout and client.stdout.readline()):
                    raise RuntimeError("the idle sessions were not opened")
                yield
            finally:
                client.terminate()

    def bench(self, *arguments: object) -> Figures:
        """The figures of `parlor bench`, and the engine's CPU for each of its moves."""
        before = self.cpu_seconds()
        figures: Figures = json.loads(output_of(self.client("bench", *arguments)))
        cpu_us = (self.cpu_seconds() - before) * 1e6 / figures["moves"]
        return figures | {"per_s": figures["moves_per_second"], "cpu_us": cpu_us}


def number(pattern: str, text: str) -> float:
    return float(re.findall(pattern, text)[0])


def output_of(process: "subprocess.Popen[str]") -> str:
    output, errors = process.communicate()
    if process.returncode:
        raise RuntimeError(f"{process.args!r} failed: {errors or output}")
    return output


def tool(*arguments: object) -> str:
    command = [str(part) for part in (PROGRAMS / "parlor-engine", *arguments)]
    pipe = subprocess.PIPE
    return output_of(subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True))


@contextmanager
def scratch() -> Iterator[Path]:
    """In the checkout, since the system's temporary folder may be in memory."""
    (ROOT / "target").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "target") as folder:
        yield Path(folder)


@contextmanager
def engine(
    programs: Path = PROGRAMS, preload: Path | None = None, /, **settings: object
) -> Iterator[Engine]:
    """With default settings but for these and an API key, and by default on a new SQLite file."""
    with scratch() as folder, (folder / "log").open("w") as log:
        key = tool("keys", "create", "bench", "--api-keys", folder / "keys").strip()
        defaults = {"store": f"sqlite:{folder}/parlor.db", "api_keys": folder / "keys"}
        chosen = defaults | settings | {"listen": 0, "ops_listen": 0}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in chosen.items()]
        env = os.environ | ({"LD_PRELOAD": str(preload)} if preload else {})
        began = time.perf_counter()
        process = subprocess.Popen([programs / "parlor-engine", *flags], stderr=log, env=env)
        try:
            while "listening on" not in (said := (folder / "log").read_text()):
                if process.poll() is not None:
                    raise RuntimeError(said)
                time.sleep(0.001)
            start_up_ms = (time.perf_counter() - began) * 1000
            ops, address = re.findall(r"(?:probes|listening) on (\S+)", said)
            client = {"PARLOR_SERVER": address, "PARLOR_KEY": key, "PARLOR_HOME": str(folder)}
            yield Engine(process.pid, start_up_ms, ops, os.environ | client)
        finally:
            process.terminate()
            process.wait()


def table(titles: list[str], rows: list[list[str]]) -> str:
    lines = [titles, ["---"] + ["--:"] * (len(titles) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"


def shown(figure: float) -> str:
    """To three digits, which is more than runs agree on."""
    rounded = float(f"{figure:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"
