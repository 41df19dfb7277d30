#!/usr/bin/python3
"""Usage: patches.py TREE FOLDER list | harmless SEED... | bugs MUTANT...

Tries `perfidy patch` on series that are made by rule, on top of TREE's HEAD. `list` names the
mutants in a random order. What FOLDER holds is kept. docs/benchmark.md has the method.
"""

import difflib
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

SOURCE = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(SOURCE / "kernel/mutants"))
import mutate  # noqa: E402

PERFIDY = os.environ.get("PERFIDY", str(SOURCE / "build/perfidy"))
HARMLESS_PATCHES = 5
REWRITES = {
    "drop": "(void)0", "never": "({}) && false", "always": "({}) || true", "constant": "({} + 1)",
    "harmless": "!!({})",
}  # fmt: skip


class Edit(NamedTuple):
    name: str
    file: str
    function: str
    rule: str
    line: int
    start: int
    end: int


class Lister(mutate.Mutator):
    edits_by_rule: list[Edit] = []

    def add(self, span: mutate.Span, rule: str, change: str) -> int:
        number: int = super().add(span, rule, change)
        made = self.mutants[number]
        if "\n" not in self.text[span.start : span.end]:
            self.edits_by_rule.append(Edit(made.name, made.file, made.function, rule, made.line, *span))
        return number


def list_edits(tree: Path, kept: Path) -> list[Edit]:
    """The base's build tells how its files are compiled."""
    if not kept.exists():
        base = subprocess.check_output(["git", "-C", tree, "rev-parse", "HEAD^{tree}"], text=True)
        image = subprocess.check_output(
            [SOURCE / "kernel/series.sh", tree, "build", base.strip(), "x86_64"], text=True)
        os.chdir(Path(image.strip()).with_name("built-in").read_text().strip())
        for record in sorted(Path("kernel/events").glob(".*.o.cmd")):
            source, flags = mutate.compilation(record)
            Lister(tree / "kernel/events" / source.name, flags, []).mutated()
        kept.write_text(json.dumps(Lister.edits_by_rule))
    return [Edit(*row) for row in json.loads(kept.read_text())]


def edited_line(text: str, edit: Edit) -> str:
    old = text[edit.start : edit.end]
    new = REWRITES[edit.rule].format(old) if edit.rule in REWRITES else f" {mutate.SWAPS[old.strip()][1]} "
    return text[text.rfind("\n", 0, edit.start) + 1 : edit.start] + new + text[edit.end : text.index("\n", edit.end) + 1]


def write_series(tree: Path, edits: list[Edit], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    files: dict[str, list[str]] = {}
    for number, edit in enumerate(edits, 1):
        path = f"kernel/events/{edit.file}"
        text = (tree / path).read_text(encoding="latin-1")
        after = files.setdefault(path, [line + "\n" for line in text.split("\n")[:-1]])
        before = list(after)
        after[edit.line - 1] = edited_line(text, edit)
        diff = "".join(difflib.unified_diff(before, after, f"a/{path}", f"b/{path}"))
        (folder / f"{number}.patch").write_text(
            f"Subject: [PATCH] perf: Tidy {edit.function}()\n\n---\n{diff}", encoding="latin-1")


def try_series(tree: Path, place: Path, everything: list[Edit], bug: Edit | None) -> dict[str, Any]:
    draw = random.Random(place.name)
    lines = {(edit.file, edit.line): edit for edit in everything
             if edit.rule == "never" and not (bug and edit.line == bug.line)}
    edits = [edit._replace(rule="harmless") for edit in draw.sample(list(lines.values()), HARMLESS_PATCHES)]
    culprit = draw.randint(1, HARMLESS_PATCHES + 1)
    if bug:
        edits.insert(culprit - 1, bug)
    write_series(tree, edits, place / "series")

    began = time.time()
    found = None
    command = [PERFIDY, "patch", "--tree", str(tree), "--out", str(place / "out"), str(place / "series")]
    with open(place / "log", "w", buffering=1) as log, subprocess.Popen(
            command + os.environ.get("FLAGS", "").split(), text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        for line in run.stdout or ():
            seconds = round(time.time() - began)
            log.write(f"{seconds:4} {line}")
            if not found and line.startswith(("found ", "perfidy: new: ", "perfidy: back: ")):
                found = seconds
    answer = json.loads((place / "out/patch.json").read_text())
    broken = answer["new"] + answer["back"]
    return {
        "name": place.name, "status": run.returncode, "seconds": round(time.time() - began),
        "seconds_to_find": found,
        "is_blamed_right": bool(broken) and all(one["first_patch"] == one["last_patch"] == culprit for one in broken),
        "lines_reached": sum(line["state"] == "reached" for line in answer["lines"]),
    }


def main() -> None:
    if len(sys.argv) < 4 or sys.argv[3] not in ("list", "harmless", "bugs"):
        sys.exit(__doc__)
    tree, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    edits = list_edits(tree, folder / "mutants.json")
    if sys.argv[3] == "list":
        texts = {file: (tree / "kernel/events" / file).read_text(encoding="latin-1")
                 for file in {edit.file for edit in edits}}
        for edit in sorted(edits):
            print(edit.name, f"{edit.file}:{edit.line}", edit.function, edit.rule,
                  edited_line(texts[edit.file], edit).strip(), sep="\t")
    for name in sys.argv[4:]:
        kept = folder / f"{name}.json"
        if not kept.exists():
            bug = {edit.name: edit for edit in edits}[name] if sys.argv[3] == "bugs" else None
            kept.write_text(json.dumps(try_series(tree, folder / name, edits, bug)))
        print(kept.read_text(), flush=True)


if __name__ == "__main__":
    main()
