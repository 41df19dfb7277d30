#!/usr/bin/python3
"""Usage: mutate.py OBJECTS

Writes a copy of each file of kernel/events/ that was compiled in OBJECTS, with every mutant in it
behind a switch, and lists them in OBJECTS/mutants.json. Kbuild prefers those copies to the tree's.
"""

import bisect
import collections
import hashlib
import json
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

from clang import cindex
from clang.cindex import Cursor, CursorKind as Kind, TypeKind

HERE = Path(__file__).resolve().parent
HELD_OUT = 300

# For each operator: the rule, and what takes its place.
SWAPS = {
    "<": ("bound", "<="), "<=": ("bound", "<"), ">": ("bound", ">="), ">=": ("bound", ">"),
    "==": ("operator", "!="), "!=": ("operator", "=="),
    "&&": ("operator", "||"), "||": ("operator", "&&"),
    "+": ("operator", "-"), "-": ("operator", "+"), "+=": ("operator", "-="), "-=": ("operator", "+="),
    "&": ("operator", "|"), "|": ("operator", "&"), "<<": ("operator", ">>"), ">>": ("operator", "<<"),
}  # fmt: skip
MACROS = {
    "&&": "MUTANT_SWAP_LAZY", "||": "MUTANT_SWAP_LAZY",
    "+=": "MUTANT_SWAP_ASSIGNMENT", "-=": "MUTANT_SWAP_ASSIGNMENT",
}  # fmt: skip

# A sound kernel does nothing there that a program could see.
ASSERTION = re.compile(r"(WARN|BUG|BUILD_BUG|lockdep_assert|might_sleep|pr_|printk)")
LOOPS = (Kind.FOR_STMT, Kind.WHILE_STMT)
LABELS = (Kind.LABEL_STMT, Kind.CASE_STMT, Kind.DEFAULT_STMT)
# What is in these has to be constant, or is never evaluated.
UNTOUCHED = (Kind.ASM_STMT, Kind.CXX_UNARY_EXPR, Kind.StmtExpr)


class Mutant(NamedTuple):
    name: str
    file: str
    function: str
    line: int
    rule: str
    change: str


class Span(NamedTuple):
    start: int
    end: int


class Mutator:
    """One file. It only inserts text, or replaces an operator, so mutants nest and lines stay."""

    def __init__(self, path: Path, flags: list[str], mutants: list[Mutant]) -> None:
        self.path = path
        self.text = path.read_text(encoding="latin-1")  # so that offsets are clang's
        self.unit = cindex.Index.create().parse(
            str(path), flags, options=cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        )
        self.mutants = mutants
        self.own = [top for top in self.unit.cursor.get_children() if self.is_own(top.location)]
        self.macros: list[Span] = []
        for top in self.own:
            span = Span(top.extent.start.offset, top.extent.end.offset)
            if top.kind == Kind.MACRO_INSTANTIATION and not self.macro_at(span.start):
                self.macros.append(span)
        self.edits: list[tuple[Span, str]] = []
        self.function = ""
        self.seen: collections.Counter[str] = collections.Counter()

    def is_own(self, location: cindex.SourceLocation) -> bool:
        return location.file is not None and location.file.name == str(self.path)

    def macro_at(self, offset: int) -> Optional[Span]:
        place = bisect.bisect_right(self.macros, offset, key=lambda span: span.start) - 1
        return self.macros[place] if place >= 0 and offset < self.macros[place].end else None

    def span_of(self, node: Cursor) -> Span:
        """Clang puts all that a macro gives at the macro's start."""
        start, end = node.extent.start.offset, node.extent.end.offset
        last = self.macro_at(end)
        return Span(start, last.end if last else end)

    def is_in_macro(self, span: Span) -> bool:
        macro = self.macro_at(span.start)
        return macro is not None and span.end <= macro.end

    def words(self, span: Span) -> str:
        return " ".join(self.text[span.start : span.end].split())

    def add(self, span: Span, rule: str, change: str) -> int:
        """Its name leaves out the line, so that it lasts while the tree changes around it."""
        what = f"{self.path.name} {self.function} {rule} {change}"
        self.seen[what] += 1
        name = hashlib.sha256(f"{what} {self.seen[what]}".encode()).hexdigest()[:12]
        line = self.text.count("\n", 0, span.start) + 1
        self.mutants.append(Mutant(name, self.path.name, self.function, line, rule, change))
        return len(self.mutants) - 1

    def insert(self, offset: int, text: str) -> None:
        self.edits.append((Span(offset, offset), text))

    def statement(self, node: Cursor) -> None:
        span = self.span_of(node)
        is_macro = node.kind == Kind.DO_STMT and self.is_in_macro(span)
        if (node.kind.is_expression() or is_macro) and not ASSERTION.match(self.text, span.start):
            number = self.add(span, "drop", self.words(span))
            self.insert(span.start, f"if (MUTANT({number})) {{}} else ")
        self.visit(node)

    def condition(self, node: Cursor) -> None:
        span = self.span_of(node)
        never = self.add(span, "never", self.words(span))
        self.add(span, "always", self.words(span))
        self.insert(span.start, f"MUTANT_BRANCH({never}, ")
        self.visit(node)
        self.insert(span.end, ")")

    def operator(self, left: Cursor, right: Cursor) -> None:
        first, second = self.span_of(left), self.span_of(right)
        between = Span(first.end, second.start)
        old = self.words(between)
        has_pointer = TypeKind.POINTER in (side.type.get_canonical().kind for side in (left, right))
        if old not in SWAPS or (has_pointer and old[0] in "+-"):
            self.visit(left)
            self.visit(right)
            return
        rule, new = SWAPS[old]
        change = f"{self.words(first)} [{old} becomes {new}] {self.words(second)}"
        macro = MACROS.get(old, "MUTANT_SWAP")
        self.insert(first.start, f"{macro}({self.add(between, rule, change)}, {old}, {new}, ")
        self.visit(left)
        self.edits.append((between, "," + "\n" * self.text.count("\n", *between)))
        self.visit(right)
        self.insert(second.end, ")")

    def constant(self, span: Span) -> None:
        start = self.text.rfind("\n", 0, span.start) + 1
        line = Span(start, self.text.index("\n", span.end))
        change = f"{self.words(Span(start, span.end))} [plus 1] {self.words(Span(span.end, line.end))}"
        self.insert(span.start, "(")
        self.insert(span.end, f" + MUTANT({self.add(span, 'constant', change)}))")

    def statements_in(self, node: Cursor, children: list[Cursor]) -> list[Cursor]:
        if node.kind == Kind.COMPOUND_STMT:
            # One macro may give several, and a switch before it would hold only the first.
            starts = collections.Counter(child.extent.start.offset for child in children)
            return [child for child in children if starts[child.extent.start.offset] == 1]
        if node.kind == Kind.IF_STMT:
            return children[1:]
        if node.kind == Kind.DO_STMT:
            return children[:1]
        return children[-1:] if node.kind in LOOPS + LABELS else []

    def visit(self, node: Cursor) -> None:
        span = self.span_of(node)
        if self.is_in_macro(span) or node.kind in UNTOUCHED:
            return
        children = list(node.get_children())
        if node.kind == Kind.INTEGER_LITERAL:
            self.constant(span)
        elif node.kind in (Kind.BINARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR):
            self.operator(*children)
        elif node.kind == Kind.VAR_DECL:
            is_plain = node.storage_class != cindex.StorageClass.STATIC
            if is_plain and children and node.type.get_canonical().kind != TypeKind.CONSTANTARRAY:
                self.visit(children[-1])
        else:
            self.visit_children(node, children)

    def visit_children(self, node: Cursor, children: list[Cursor]) -> None:
        statements = self.statements_in(node, children)
        branches = node.kind in (Kind.IF_STMT, Kind.CONDITIONAL_OPERATOR)
        for place, child in enumerate(children):
            span = self.span_of(child)
            if any(child is statement for statement in statements):
                self.statement(child)
            elif branches and place == 0 and self.is_written_out(node, span):
                self.condition(child)
            elif node.kind != Kind.CASE_STMT and not (
                node.kind == Kind.INIT_LIST_EXPR and self.words(span) == "0"
            ):
                self.visit(child)

    def is_written_out(self, branch: Cursor, condition: Span) -> bool:
        """Unlike the `if` in a macro such as for_each_if()."""
        start = self.span_of(branch).start
        return branch.kind == Kind.CONDITIONAL_OPERATOR or self.words(Span(start, condition.start)) == "if ("

    def bodies(self) -> Iterator[tuple[str, Cursor]]:
        """Less those that run only at boot, before a mutant can be switched on."""
        for top in self.own:
            if top.kind == Kind.FUNCTION_DECL and top.is_definition():
                body = list(top.get_children())[-1]
                head = self.words(Span(top.extent.start.offset, body.extent.start.offset))
                if "__init" not in head.split():
                    yield top.spelling, body

    def mutated(self) -> str:
        for self.function, body in self.bodies():
            self.visit(body)
        parts, done = [], 0
        for span, text in sorted(self.edits, key=lambda edit: edit[0].start):
            parts += [self.text[done : span.start], text]
            done = max(done, span.end)
        return "".join(parts) + self.text[done:]

    def complain(self) -> None:
        """Clang skips what it cannot understand, so those lines get fewer mutants."""
        lines = {
            problem.location.line
            for problem in self.unit.diagnostics
            if problem.severity >= cindex.Diagnostic.Error and self.is_own(problem.location)
        }
        if lines:
            print(f"{self.path.name}: clang does not understand {len(lines)} lines", file=sys.stderr)


def compilation(record: Path) -> tuple[Path, list[str]]:
    """From Kbuild's .NAME.o.cmd: the source, and those of gcc's flags that bear on parsing it."""
    text = record.read_text()
    source = re.search(r"^source_\S+ := (.*)$", text, re.MULTILINE)
    words = shlex.split(text.splitlines()[0])
    flags = ["-w", "-ferror-limit=0", "-O2"]
    if words[2].endswith("-gcc"):
        flags.append("--target=" + words[2].removesuffix("-gcc"))
    for before, word in zip(words, words[1:]):
        if "-include" in (before, word) or re.match(r"-([IDU]|std=|nostdinc|fms-ext|fshort-|funsigned-)", word):
            flags.append(word)
    if not source:
        sys.exit(f"{record}: it names no source")
    return Path(source[1]), flags


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    os.chdir(sys.argv[1])
    folder = Path("kernel/events")
    mutants: list[Mutant] = []
    copies: dict[str, str] = {}
    for record in sorted(folder.glob(".*.o.cmd")):
        source, flags = compilation(record)
        mutator = Mutator(source, flags, mutants)
        mutator.complain()
        switches = (HERE / "switches.h").read_text()
        copies[source.name] = f'{switches}#line 1 "{source}"\n{mutator.mutated()}'
    names = "".join(f'"{mutant.name}",' for mutant in mutants)
    copies["core.c"] += f"#define MUTANT_NAMES {names}\n" + (HERE / "switches.c").read_text()
    for name, text in copies.items():
        (folder / name).write_text(text, encoding="latin-1")

    held_out = set(sorted(mutant.name for mutant in mutants)[:HELD_OUT])
    listed = [mutant._asdict() | {"held_out": mutant.name in held_out} for mutant in mutants]
    Path("mutants.json").write_text(json.dumps({"version": 1, "mutants": listed}, indent=1) + "\n")


if __name__ == "__main__":
    main()
