"""A test case is one function of an input and an output buffer. This builds their IR."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from differential.values import Operand, Type, constant, random_lanes

ALIGNMENT = 32


class Value(NamedTuple):
    type: Type
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


@dataclass
class Case:
    name: str
    is_aligned: bool = False  # or else its fields are packed, so that they reach both ends of the buffer
    is_straight: bool = True  # each lane of output follows from one operation, so any rounding mode's is right
    inputs: list[tuple[int, Operand]] = field(default_factory=list)  # with their offsets
    outputs: list[tuple[int, Type]] = field(default_factory=list)
    input_bytes: int = 0
    output_bytes: int = 0
    lines: list[str] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)  # further definitions, whose names begin with @case
    declarations: set[str] = field(default_factory=set)
    attributes: str = ""  # of the function
    promises: tuple[str, str] = ("", "")  # the attributes of both parameters, and those of the input alone
    names: int = 0

    def fresh(self, prefix: str = "%v") -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def emit(self, type_: Type, instruction: str) -> Value:
        value = Value(type_, self.fresh())
        self.lines.append(f"  {value.text} = {instruction}")
        return value

    def binary(self, operation: str, left: Value, right: str) -> Value:
        return self.emit(left.type, f"{operation} {left}, {right}")

    def compare(self, predicate: str, left: Value, right: str) -> Value:
        return self.emit(left.type.with_bits(1), f"{'f' if left.type.is_float else 'i'}cmp {predicate} {left}, {right}")

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        return self.emit(yes.type, f"select {condition}, {yes}, {no}")

    def define(self, prefix: str, type_: object, instruction: str) -> str:
        """As `emit`, for a pointer or an aggregate. Gives its type and name."""
        name = self.fresh(prefix)
        self.lines.append(f"  {name} = {instruction}")
        return f"{type_} {name}"

    def cast(self, operation: str, value: Value, to: Type) -> Value:
        return self.emit(to, f"{operation} {value} to {to}")

    def call_text(self, result: str, name: str, arguments: Sequence[object]) -> str:
        """An argument is a Value, or the text of a type without spaces and a value."""
        types = [str(each.type) if isinstance(each, Value) else str(each).split()[0] for each in arguments]
        self.declarations.add(f"declare {result} @{name}({', '.join(types)})")
        return f"call {result} @{name}({', '.join(map(str, arguments))})"

    def call(self, result: Type, name: str, *arguments: object) -> Value:
        return self.emit(result, self.call_text(str(result), name, arguments))

    def call_void(self, name: str, *arguments: object) -> None:
        self.lines.append(f"  {self.call_text('void', name, arguments)}")

    def clobber_registers(self) -> None:
        self.declarations.add("define weak void @clobber_registers() { ret void }")
        self.lines.append("  call void @clobber_registers()")

    def offset(self, address: str, element: object, index: object) -> str:
        return self.define("%p", "ptr", f"getelementptr {element}, {address}, {index}")

    def _room(self, type_: Type) -> int:
        return -(-type_.size // ALIGNMENT) * ALIGNMENT if self.is_aligned else type_.size

    @property
    def alignment(self) -> int:
        return ALIGNMENT if self.is_aligned else 1

    def input_address(self, operand: Operand) -> str:
        self.inputs.append((self.input_bytes, operand))
        self.input_bytes += self._room(operand.type)
        return self.offset("ptr %in", "i8", f"i32 {self.inputs[-1][0]}")

    def output_address(self, type_: Type) -> str:
        self.outputs.append((self.output_bytes, type_))
        self.output_bytes += self._room(type_)
        return self.offset("ptr %out", "i8", f"i32 {self.outputs[-1][0]}")

    def load(self, operand: Operand) -> Value:
        return self.emit(operand.type, f"load {operand.type}, {self.input_address(operand)}, align {self.alignment}")

    def store(self, value: Value) -> None:
        self.lines.append(f"  store {value}, {self.output_address(value.type)}, align {self.alignment}")

    def definition(self, name: str) -> str:
        both, of_input = self.promises
        head = f"define void @case(ptr {both}{of_input}%in, ptr {both}%out){self.attributes} {{"
        body = "\n".join([*self.helpers, head, *self.lines, "  ret void", "}"])
        return f"; {self.name}\n{body.replace('@case', '@' + name)}\n"


def random_constant(rng: random.Random, operand: Operand, is_uniform: bool) -> Value:
    return Value(operand.type, constant(operand.type, random_lanes(rng, operand, is_uniform)))


def module_text(cases: Sequence[Case]) -> str:
    table = ", ".join(f"ptr @case{index}" for index in range(len(cases)))
    declarations = sorted({line for case in cases for line in case.declarations})
    definitions = [case.definition(f"case{index}") for index, case in enumerate(cases)]
    return "\n".join([*definitions, *declarations, f"@cases = constant [{len(cases)} x ptr] [{table}]\n"])
