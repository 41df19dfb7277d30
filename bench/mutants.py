#!/usr/bin/python3
"""Usage: mutants.py KERNEL FOLDER [NAME...]

Runs campaigns of one job against the held-out mutants of a build by kernel/build.sh --mutants, or
against those that are named, and prints the figures as JSON. The same command resumes.
docs/benchmark.md has the method and the variables.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterable, NamedTuple, Optional, TypeVar

PERFIDY = os.environ.get("PERFIDY", str(Path(__file__).resolve().parent.parent / "build/perfidy"))
LIMIT = int(os.environ.get("LIMIT", 60))
JOBS = int(os.environ.get("JOBS", len(os.sched_getaffinity(0))))
PARTS = os.environ.get("PARTS", "default old guidance").split()
ALONE = min(LIMIT, 6)  # seconds, in which most mutants that can be killed are
POOL = 7  # names fit in --fault

Item = TypeVar("Item")
Times = dict[str, float]  # of the mutants that were killed


class Side(NamedTuple):
    name: str
    binary: str
    seed: int
    flags: tuple[str, ...] = ()


class Kill(NamedTuple):
    seconds: float  # of fuzzing
    program: Path


def for_all(work: Callable[[Item], Times], items: Iterable[Item]) -> Times:
    with ThreadPoolExecutor(JOBS) as jobs:
        return {name: seconds for times in jobs.map(work, items) for name, seconds in times.items()}


def is_confirmed(finding: Path) -> bool:
    try:
        return bool(json.loads(finding.read_text())["confirmed"])
    except FileNotFoundError:  # it has just moved on
        return False


class Bench(NamedTuple):
    kernel: str
    out: Path

    def fails(self, side: Side, names: list[str], program: Path) -> bool:
        command = [side.binary, "run", "--kernel", self.kernel, "--fault", ",".join(names)]
        return subprocess.run(command + 5 * [str(program)], capture_output=True).returncode == 1

    def campaign(self, side: Side, names: list[str], limit: int, folder: Path) -> Optional[Kill]:
        """Up to the first finding that is confirmed."""
        flags = ["--kernel", self.kernel, "--fault", ",".join(names), "--seed", str(side.seed)]
        flags += ["--jobs", "1", "--time", str(limit), "--stop-on-finding", "--out", str(folder)]
        shutil.rmtree(folder, ignore_errors=True)
        with subprocess.Popen(
            [side.binary, "fuzz", *flags, *side.flags],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as running:
            while running.poll() is None:
                if any(map(is_confirmed, folder.glob("pending/*/finding.json"))):
                    running.terminate()
                    break
                time.sleep(0.1)
        summary = json.loads((folder / "summary.json").read_text())
        shutil.rmtree(folder / "kernel", ignore_errors=True)
        for program in folder.glob("findings/*/program.txt"):
            start = summary["seconds"] - summary["fuzzing_seconds"]
            return Kill(max(summary["findings"][0]["seconds_until_seen"] - start, 0), program)
        return None

    def hunt(self, side: Side, names: list[str], limit: int) -> Optional[Kill]:
        """A finding that fails with no mutant on is a false alarm, and another seed is tried."""
        what = hashlib.sha256(" ".join(names).encode()).hexdigest()[:12] if names[1:] else names[0]
        folder = self.out / side.name / f"{what}-{side.seed}-{limit}s"
        result = folder.with_suffix(".json")
        if not result.exists():
            kill = self.campaign(side, names, limit, folder)
            is_false = kill is not None and self.fails(side, ["none"], kill.program)
            found = kill and [kill.seconds, str(kill.program)]
            result.write_text(json.dumps({"names": names, "kill": found, "is_false": is_false}))
        stored = json.loads(result.read_text())
        if stored["is_false"]:
            return self.hunt(side._replace(seed=side.seed + 100), names, limit)
        return Kill(stored["kill"][0], Path(stored["kill"][1])) if stored["kill"] else None

    def alone(self, side: Side, names: list[str], limit: int) -> Times:
        def one(name: str) -> Times:
            kill = self.hunt(side, [name], limit)
            return {name: kill.seconds} if kill else {}

        return for_all(one, names)

    def culprit(self, side: Side, pool: list[str], kill: Kill) -> Optional[str]:
        """A mutant with which alone the program fails."""
        memo = kill.program.with_name("culprit")
        if not memo.exists():
            while pool[1:]:
                half = pool[: len(pool) // 2]
                pool = half if self.fails(side, half, kill.program) else pool[len(half) :]
            memo.write_text(pool[0] if self.fails(side, pool, kill.program) else "")
        return memo.read_text() or None

    def pooled(self, side: Side, pool: list[str]) -> Times:
        """Those that survive have had a whole campaign together."""
        kill = self.hunt(side, pool, LIMIT) if pool else None
        if not kill:
            return {}
        name = self.culprit(side, pool, kill) if pool[1:] else pool[0]
        if name:
            return {name: kill.seconds} | self.pooled(side, [each for each in pool if each != name])
        return self.pooled(side, pool[::2]) | self.pooled(side, pool[1::2])

    def kills(self, side: Side, names: list[str], likely: list[str]) -> Times:
        times = self.alone(side, likely, ALONE)
        rest = [name for name in names if name not in times]
        pools = -(-len(rest) // POOL)
        return times | for_all(lambda nth: self.pooled(side, rest[nth::pools]), range(pools))


def compare_engines(bench: Bench, first: Times) -> dict[str, object]:
    """On the quarter that took the two longest with another seed."""
    native, blind = Side("new", PERFIDY, 2), Side("blind", PERFIDY, 2, ("--engine", "blind"))
    earlier = bench.alone(blind._replace(seed=1), list(first), ALONE)
    by_time = sorted(first, key=lambda name: min(first[name], ALONE) + earlier.get(name, ALONE))
    slowest = by_time[len(by_time) * 3 // 4 :]
    figures: dict[str, object] = {"mutants": len(slowest)}
    times: dict[str, Times] = {side.name: {} for side in (native, blind)}
    # In turns, so that both meet the same load.
    for at in range(0, len(slowest), 4 * JOBS):
        for side in native, blind:
            times[side.name] |= bench.alone(side, slowest[at : at + 4 * JOBS], LIMIT)
    for name, killed in times.items():
        seconds = sorted(killed.get(each, LIMIT) for each in slowest)
        figures[name] = {
            "killed": len(killed),
            "seconds": round(sum(seconds)),
            "median": round(seconds[len(seconds) // 2], 1),
        }
    return figures


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    bench = Bench(sys.argv[1], Path(sys.argv[2]).resolve())
    listed = json.loads(Path(bench.kernel, "mutants.json").read_text())["mutants"]
    names = sys.argv[3:] or sorted(mutant["name"] for mutant in listed if mutant["held_out"])
    default = Side("new", PERFIDY, 1)

    # This also takes the kernel's profile, which its mutants share.
    if bench.hunt(default, ["none"], ALONE):
        sys.exit(f"{bench.kernel}: it has a finding with no mutant on")
    new = bench.kills(default, names, names)
    figures: dict[str, object] = {
        "mutants": len(names),
        "killed": len(new),
        "survivors": [name for name in names if name not in new],
    }
    if "old" in PARTS and "OLD" in os.environ:
        old = bench.kills(Side("old", os.environ["OLD"], 1), names, list(new))
        figures["old"] = {
            "killed": len(old),
            "only_by_old": sorted(old.keys() - new.keys()),
            "only_by_new": len(new.keys() - old.keys()),
        }
    if "guidance" in PARTS and new:
        figures["slowest_quarter"] = compare_engines(bench, new)
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
