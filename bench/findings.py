#!/usr/bin/env python3
"""Usage: findings.py FOLDER [lengths|singles|pairs]...

Whether findings are fit to send: how long their reproducers are, and how many one bug gets.
What FOLDER holds from an interrupted run is kept. docs/benchmark.md has the method.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parent.parent
PERFIDY = os.environ.get("PERFIDY", str(SOURCE / "build/perfidy"))
LIMIT = os.environ.get("LIMIT", "180")
JOBS = int(os.environ.get("JOBS", os.cpu_count() or 1))
MOST_LINES = {1: 60, 2: 120}

Result = dict[str, Any]


def perfidy(*arguments: object) -> int:
    return subprocess.run([PERFIDY, *map(str, arguments)], capture_output=True).returncode


def faults() -> list[str]:
    listed = subprocess.check_output([SOURCE / "kernel/faults.sh", "x86_64"], text=True).split()
    return [name for name in listed if (SOURCE / f"corpus/faults/{name}.txt").exists()]


def measure(folder: Path, names: list[str], one: Callable[[str, Path], Result]) -> list[Result]:
    def once(name: str) -> Result:
        place = folder / name.replace("/", "-")
        kept = place.with_suffix(".json")
        if not kept.exists():
            shutil.rmtree(place, ignore_errors=True)
            kept.write_text(json.dumps({"name": name, **one(name, place)}))
        return dict(json.loads(kept.read_text()))

    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(JOBS) as pool:
        return list(pool.map(once, names))


def length(name: str, place: Path) -> Result:
    shelf, bug = name.split("/")
    fault = bug if shelf == "faults" else "none"
    perfidy("minimize", name, "--fault", fault, "--jobs", 1, "--time", 40, "--out", place)
    if not (place / "repro.c").exists() or not json.loads((place / "finding.json").read_text())["confirmed"]:
        return {}
    tasks = set(re.findall(r"\bt\d+\b", (place / "program.txt").read_text()))
    return {"tasks": len(tasks), "lines": (place / "repro.c").read_text().count("\n")}


def campaign(name: str, place: Path) -> Result:
    """Each finding goes to the faults with which alone its program fails."""
    planted = name.split(",")
    perfidy("fuzz", "--fault", name, "--seed", 1, "--jobs", 1, "--time", LIMIT, "--out", place)
    found = sorted(place.glob("findings/*"))
    return {
        "findings": len(found),
        "variants": len(list(place.glob("variants/*"))),
        "is_each_found": all(
            any(len(planted) == 1 or perfidy("regress", "--fault", fault, "--bisect", one) == 1
                for one in found)
            for fault in planted
        ),
    }


def lengths(folder: Path) -> None:
    known = [f"known/{record.stem}" for record in sorted(SOURCE.glob("model/bugs/*.c"))]
    results = measure(folder, [f"faults/{name}" for name in faults()] + known, length)
    shown = [result for result in results if "lines" in result]
    print(f"{len(shown)} of {len(results)} programs gave a finding")
    for tasks in sorted({result["tasks"] for result in shown}):
        lines = sorted(result["lines"] for result in shown if result["tasks"] == tasks)
        marks = [lines[(len(lines) - 1) * percent // 100] for percent in (0, 25, 50, 75, 90, 100)]
        fit = sum(count <= MOST_LINES.get(tasks, 0) for count in lines)
        print(f"{tasks} tasks: {len(lines)} findings, {fit} within the limit; "
              f"lines at 0, 25, 50, 75, 90 and 100%: {marks}")


def singles(folder: Path) -> None:
    results = measure(folder, random.Random(1).sample(faults(), 20), campaign)
    counts = [result["findings"] for result in results if result["findings"]]
    print(f"{len(counts)} of {len(results)} faults were found, in {sum(counts)} findings and "
          f"{sum(result['variants'] for result in results)} variants")


def pairs(folder: Path) -> None:
    drawn = random.Random(2).sample(faults(), 20)
    results = measure(folder, [",".join(drawn[i:i + 2]) for i in range(0, 20, 2)], campaign)
    print(f"both faults got a finding in {sum(result['is_each_found'] for result in results)} "
          f"of {len(results)} pairs")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (lengths, singles, pairs)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    for wanted in sys.argv[2:] or PARTS:
        PARTS[wanted](Path(sys.argv[1]) / wanted)
