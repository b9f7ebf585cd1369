"""Makes a failing program smaller, by dropping its loops, choices and stores, and replacing its values."""

import re
from collections import Counter
from dataclasses import replace

from differential.cases import Case
from differential.control import UNTIL
from differential.harness import Failure, Harness
from differential.statements import GUARD

NAME = re.compile(r"(?:%[vps]|%array|@case\.data)\d+")
TYPE = r"<\d+ x \w+>|i\d+|float|double"
MAX_CANDIDATES = 150

Edit = dict[int, str]  # from the indices of lines, among the helpers and the body, to what replaces them


def _result_types(lines: list[str]) -> dict[str, str]:
    types = {name: type_ for line in lines for type_, name in re.findall(rf"({TYPE}) (%v\d+)", line)}
    same = r"phi|load|call|add|sub|mul|and|or|xor|shl|lshr|ashr|[suf]div|[suf]rem|fadd|fsub|fmul|fneg|insertelement"
    for line in lines:
        match = re.match(rf"  (%v\d+) = (?:(?:{same}) ({TYPE})|.* to ({TYPE})$)", line)
        if match:
            types[match[1]] = match[2] or match[3]
        types |= {name: types[line.split()[0]] for name in re.findall(r"\[(%v\d+),", line)}
    return types


def _without_construct(lines: list[str], first: int, types: dict[str, str]) -> Edit:
    """Jumps over a loop or a choice, whose values become zero."""
    label = lines[first].partition(UNTIL)[2]
    last = lines.index(f"{label}:", first)
    end = next(index for index in range(last + 1, len(lines) + 1) if " = phi " not in "".join(lines[index:index + 1]))
    names = {index: lines[index].split()[0] for index in range(first + 1, end)}
    edit = {index: f"  {name} = freeze {types[name]} zeroinitializer" if name in types else ""
            for index, name in names.items()}
    return edit | {first: f"  br label %{label}", last: "", first + 1: f"{label}:"}


def _edits(lines: list[str]) -> list[Edit]:
    """The boldest come first."""
    types, constructs, effects, values = _result_types(lines), [], [], []
    for index, line in enumerate(lines):
        name = line.split()[0] if line else ""
        if line.endswith(GUARD) or " = freeze" in line and "%" not in line[4:]:
            continue
        if UNTIL in line:
            constructs.append(_without_construct(lines, index, types))
        elif name in ("store", "call"):
            effects.append({index: ""})
        elif name in types and " = phi " not in line:
            sources = [each for each in NAME.findall(line)[1:] if types.get(each) == types[name]]
            for source in ["zeroinitializer"] + ([] if " = freeze" in line else sources[:2]):
                values.append({index: f"  {name} = freeze {types[name]} {source}"})
    return constructs + effects[::-1] + values[::-1]


def _without_dead_code(lines: list[str]) -> list[str]:
    def stays(line: str) -> bool:
        return " = " not in line or " = invoke " in line or " = landingpad " in line

    defining = {line.split()[0]: line for line in lines if " = " in line}
    pending = [name for line in lines if stays(line) for name in NAME.findall(line)]
    needed: Counter[str] = Counter()
    while pending:
        name = pending.pop()
        needed[name] += 1
        pending += NAME.findall(defining.get(name, "")) if needed[name] == 1 else []
    return [line if stays(line) or needed[line.split()[0]] else "" for line in lines]


def _edited(case: Case, edits: list[Edit]) -> Case:
    lines = case.helpers + case.lines
    for edit in reversed(edits):
        lines = [edit.get(index, line) for index, line in enumerate(lines)]
    lines = _without_dead_code(lines)
    helpers, body = ([line for line in part if line] for part in (lines[:len(case.helpers)], lines[len(case.helpers):]))
    text = "\n".join(lines)
    declarations = {line for line in case.declarations if line[line.index("@"):line.index("(") + 1] in text}
    return replace(case, helpers=helpers if "@case." in "".join(body) else [], lines=body, declarations=declarations)


def shrink(harness: Harness, failure: Failure) -> Failure:
    def failing(candidates: list[list[Edit]]) -> list[tuple[list[Edit], Failure]]:
        cases = [_edited(failure.case, edits) for edits in candidates]
        found = {id(each.case): each for each in harness.check(cases) if each.is_refusal == failure.is_refusal}
        return [(edits, found[id(case)]) for edits, case in zip(candidates, cases) if id(case) in found]

    start = 0
    while edits := _edits(failure.case.helpers + failure.case.lines)[start:]:
        harmless = [single[0] for single, _ in failing([[edit] for edit in edits[:MAX_CANDIDATES]])]
        start = 0 if harmless else start + MAX_CANDIDATES
        if harmless:
            again = failing([harmless[:count + 1] for count in range(len(harmless))])
            if not again:  # it depends on what lies around it
                break
            failure = again[-1][1]
    return failure
