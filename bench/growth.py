"""Modules that grow in one respect each, for checking that compile time and memory grow no faster."""

import random
from collections.abc import Callable
from functools import partial

VECTOR = "<4 x i32>"


def function(body: str, name: str = "f") -> str:
    return f"define {VECTOR} @{name}(ptr %p, i32 %n, {VECTOR} %v0) {{\nb0:\n{body}}}\n"


def step(i: int) -> str:
    return (f"%a{i} = getelementptr {VECTOR}, ptr %p, i32 {i}\n%x{i} = load {VECTOR}, ptr %a{i}\n"
            f"%v{i + 1} = {('add', 'xor', 'mul')[i % 3]} {VECTOR} %v{i}, %x{i}\n")


def long_block(size: int, name: str = "f") -> str:
    return function("".join(map(step, range(size))) + f"ret {VECTOR} %v{size}\n", name)


def many_functions(size: int) -> str:
    return "".join(long_block(4, f"f{i}") for i in range(size // 4))


def many_blocks(size: int) -> str:
    return function(each(size, lambda i: step(i) + skippable(i, f"store {VECTOR} %v{i}, ptr %p\n")) +
                    f"ret {VECTOR} %v{size}\n")


def huge_switch(size: int, spacing: int) -> str:
    cases = "".join(f"i32 {i * spacing}, label %c{i}\n" for i in range(size))
    blocks = "".join(f"c{i}:\n%x{i} = add {VECTOR} %v0, splat (i32 {i})\nbr label %end\n" for i in range(size))
    values = "".join(f", [%x{i}, %c{i}]" for i in range(size))
    return function(f"switch i32 %n, label %end [{cases}]\n{blocks}"
                    f"end:\n%r = phi {VECTOR} [%v0, %b0]{values}\nret {VECTOR} %r\n")


def many_live_values(size: int) -> str:
    loads = "".join(f"%x{i} = load volatile {VECTOR}, ptr %p\n" for i in range(size))
    stores = "".join(f"store volatile {VECTOR} %x{i}, ptr %p\n" for i in range(size))
    return function(f"{loads}br label %loop\nloop:\n%i = phi i32 [0, %b0], [%j, %loop]\n{stores}%j = add i32 %i, 1\n"
                    f"%c = icmp ult i32 %j, %n\nbr i1 %c, label %loop, label %end\nend:\nret {VECTOR} %v0\n")


def each(size: int, line: Callable[[int], str]) -> str:
    return "".join(map(line, range(size)))


def procedure(body: str) -> str:
    """Of scalar code, which may call @g."""
    return f"declare i32 @g(ptr)\ndefine void @f(ptr %p, i32 %n) {{\nb0:\n{body}ret void\n}}\n"


def state_machine(size: int) -> str:
    """Each state goes to the next or to one anywhere, so the graph is irreducible. Four values live throughout."""
    rng, states, values = random.Random(0), size // 2, range(4)
    targets = [((i + 1) % states, (i + rng.randrange(2, states)) % states) for i in range(states)]
    sources: list[list[int]] = [[] for _ in range(states)]
    for i, pair in enumerate(targets):
        for target in pair:
            sources[target].append(i)

    def phi(i: int, value: int) -> str:
        inputs = [f"[%w{value}.{source}, %t{source}]" for source in sources[i]] + ["[%n, %b0]"] * (i == 0)
        return f"%v{value}.{i} = phi i32 {', '.join(inputs)}\n"

    def state(i: int) -> str:
        phis = "".join(phi(i, value) for value in values)
        work = "".join(f"%w{value}.{i} = {rng.choice(('add', 'xor'))} i32 %v{value}.{i}, "
                       f"{rng.choice(('%n', '3', f'%c{i}'))}\n" for value in values)
        read = f"load i32, ptr %a{i}" if i % 7 else f"call i32 @g(ptr %a{i})"
        return (f"s{i}:\n{phis}%a{i} = getelementptr i8, ptr %p, i32 %v{i % 4}.{i}\n%c{i} = {read}\n"
                f"%z{i} = icmp eq i32 %c{i}, 0\nbr i1 %z{i}, label %end, label %t{i}\nt{i}:\n{work}"
                f"%d{i} = icmp ult i32 %c{i}, {rng.randrange(2, 120)}\n"
                f"br i1 %d{i}, label %s{targets[i][0]}, label %s{targets[i][1]}\n")
    return procedure(f"br label %s0\n{each(states, state)}end:\n")


def used_globals(size: int, definition: str) -> str:
    """One function passes each to a call. The definition of @g{i} has `{i}` for its number."""
    return (each(size, lambda i: definition.replace("{i}", str(i)) + "\n") +
            procedure(each(size, lambda i: f"call i32 @g(ptr @g{i})\n")))


def many_globals(size: int) -> str:
    return (each(size, lambda i: f"@g{i} = {('', 'internal ')[i % 2]}global i32 {i}\n") +
            procedure(each(size, lambda i: f"%x{i} = load i32, ptr @g{i}\n%y{i} = add i32 %x{i}, %n\n"
                                           f"store i32 %y{i}, ptr @g{i}\n")))


def many_comdats(size: int) -> str:
    return each(size, lambda i: f"$f{i} = comdat any\ndefine linkonce_odr double @f{i}() comdat {{\n"
                                f"ret double {i}.1\n}}\n")


def pointer_table(size: int) -> str:
    return (each(size, lambda i: f"declare void @f{i}()\n") +
            f"@table = constant [{size} x ptr] [{', '.join(f'ptr @f{i}' for i in range(size))}]\n")


def many_types(size: int) -> str:
    return (each(size, lambda i: f"%t{i} = type {{i32, [{i} x i8], i32}}\n") +
            procedure(each(size, lambda i: f"%a{i} = getelementptr %t{i}, ptr %p, i32 0, i32 2\n"
                                           f"store i32 %n, ptr %a{i}\n")))


def many_fields(size: int) -> str:
    return (f"%t = type {{{', '.join(('i8', 'i32')[i % 2] for i in range(size))}}}\n" +
            procedure(each(size, lambda i: f"%a{i} = getelementptr %t, ptr %p, i32 0, i32 {i}\n"
                                           f"store i8 1, ptr %a{i}\n")))


def many_constants(size: int) -> str:
    return function(each(size, lambda i: f"%v{i + 1} = {('add', 'xor')[i % 2]} {VECTOR} %v{i}, "
                                         f"<i32 {i}, i32 1, i32 {7 * i}, i32 3>\n") + f"ret {VECTOR} %v{size}\n")


def many_shuffles(size: int) -> str:
    rng = random.Random(0)
    return procedure(each(size, lambda i: (
        f"%x{i} = load volatile <8 x i16>, ptr %p\n%y{i} = shufflevector <8 x i16> %x{i}, <8 x i16> poison, "
        f"<8 x i32> <{', '.join(f'i32 {rng.randrange(8)}' for _ in range(8))}>\n"
        f"store volatile <8 x i16> %y{i}, ptr %p\n")))


def lane_moves(size: int) -> str:
    return function(each(size, lambda i: f"%x{i} = extractelement {VECTOR} %v{i}, i32 {(i + 1) % 4}\n%v{i + 1} = "
                                         f"insertelement {VECTOR} %v{i}, i32 %x{i}, i32 {i % 2}\n") +
                    f"ret {VECTOR} %v{size}\n")


def many_arguments(size: int) -> str:
    return ("declare void @h(...)\n" +
            procedure(f"call void (...) @h({', '.join(f'i32 {i}' for i in range(size))})\n"))


def skippable(i: int, work: str) -> str:
    return (f"%c{i} = icmp ugt i32 %n, {i}\nbr i1 %c{i}, label %t{i}, label %b{i + 1}\n"
            f"t{i}:\n{work}br label %b{i + 1}\nb{i + 1}:\n")


def slots_with_lifetimes(size: int) -> str:
    def scope(i: int) -> str:
        return skippable(i, f"call void @llvm.lifetime.start.p0(ptr %s{i})\ncall i32 @g(ptr %s{i})\n"
                            f"call void @llvm.lifetime.end.p0(ptr %s{i})\n")
    return ("declare void @llvm.lifetime.start.p0(ptr)\ndeclare void @llvm.lifetime.end.p0(ptr)\n" +
            procedure(each(size, lambda i: f"%s{i} = alloca [{4 + i % 50} x i8]\n") + each(size, scope)))


def variables_in_slots(size: int) -> str:
    """As from clang -O0."""
    def statement(i: int) -> str:
        return f"store i32 %n, ptr %s{i}\n" + skippable(
            i, f"%x{i} = load i32, ptr %s{i // 2}\nstore volatile i32 %x{i}, ptr %p\nstore i32 {i}, ptr %s{i}\n")
    return procedure(each(size, lambda i: f"%s{i} = alloca i32\n") + each(size, statement))


def loop_head(i: int, entry: str) -> str:
    return (f"br label %h{i}\nh{i}:\n%i{i} = phi i32 [0, %{entry}], [%j{i}, %l{i}]\n"
            f"%a{i} = getelementptr i32, ptr %p, i32 %i{i}\nstore i32 {i}, ptr %a{i}\n")


def loop_tail(i: int) -> str:
    return (f"br label %l{i}\nl{i}:\n%j{i} = add i32 %i{i}, 1\n%c{i} = icmp ult i32 %j{i}, %n\n"
            f"br i1 %c{i}, label %h{i}, label %b{i + 1}\nb{i + 1}:\n")


def many_loops(size: int) -> str:
    return procedure(each(size, lambda i: loop_head(i, f"b{i}") + loop_tail(i)))


def nested_loops(size: int) -> str:
    return procedure(each(size, lambda i: loop_head(i, f"h{i - 1}" if i else "b0")) +
                     each(size, lambda i: loop_tail(size - 1 - i)))


def long_loop(size: int) -> str:
    return procedure(loop_head(0, "b0") + each(size, lambda i: (
        f"%k{i} = mul i32 %n, {i + 3}\n%o{i} = add i32 %i0, %k{i}\n%q{i} = getelementptr i32, ptr %p, i32 %o{i}\n"
        f"store i32 %i0, ptr %q{i}\n")) + loop_tail(0))


def diamonds(size: int) -> str:
    return function(each(size, lambda i: (
        f"%c{i} = icmp ugt i32 %n, {i}\nbr i1 %c{i}, label %l{i}, label %r{i}\n"
        f"l{i}:\n%x{i} = add {VECTOR} %v{i}, %v0\nbr label %b{i + 1}\n"
        f"r{i}:\n%y{i} = load {VECTOR}, ptr %p\nbr label %b{i + 1}\n"
        f"b{i + 1}:\n%v{i + 1} = phi {VECTOR} [%x{i}, %l{i}], [%y{i}, %r{i}]\n")) + f"ret {VECTOR} %v{size}\n")


def goto_ladder(size: int) -> str:
    """Each step that fails goes to the clean-up of those before it, with the value that each gave."""
    steps = each(size, lambda i: f"%x{i} = call i32 @g(ptr %p)\n%c{i} = icmp eq i32 %x{i}, 0\n"
                                 f"br i1 %c{i}, label %u{i}, label %b{i + 1}\nb{i + 1}:\n")
    undoing = (f"br label %u{i}\nu{i}:\nstore volatile i32 %x{i}, ptr %p\n" for i in reversed(range(size)))
    return procedure(steps + "".join(undoing))


def many_phis(size: int) -> str:
    """Which pass their values round."""
    phis = each(size, lambda i: f"%x{i} = phi i32 [{i}, %b0], [%x{(i + 1) % size}, %loop]\n")
    return procedure(f"br label %loop\nloop:\n{phis}store volatile i32 %x0, ptr %p\n%c = icmp ne i32 %x0, %n\n"
                     "br i1 %c, label %loop, label %end\nend:\n")


Shapes = dict[str, Callable[[int], str]]

COMMON_SHAPES: Shapes = {
    "more functions": many_functions,
    "one long block": long_block,
    "many blocks": many_blocks,
    "a dense switch": partial(huge_switch, spacing=2),
    "a sparse switch": partial(huge_switch, spacing=101),
    "live values": many_live_values,
}

SHAPES: Shapes = COMMON_SHAPES | {
    "a state machine": state_machine,
    "many globals": many_globals,
    "thread-local globals": partial(used_globals, definition="@g{i} = thread_local global i32 {i}"),
    "sections": partial(used_globals, definition='@g{i} = global i32 {i}, section "s{i}"'),
    "strings": partial(used_globals, definition='@g{i} = private unnamed_addr constant [2 x i8] c"a\\00"'),
    "aliases": partial(used_globals, definition="@h{i} = global i32 0\n@g{i} = alias i32, ptr @h{i}"),
    "comdats": many_comdats,
    "a table of pointers": pointer_table,
    "types": many_types,
    "fields": many_fields,
    "constants": many_constants,
    "shuffles": many_shuffles,
    "a chain of lane moves": lane_moves,
    "arguments": many_arguments,
    "slots with lifetimes": slots_with_lifetimes,
    "variables in slots": variables_in_slots,
    "many loops": many_loops,
    "nested loops": nested_loops,
    "one long loop": long_loop,
    "diamonds": diamonds,
    "a goto ladder": goto_ladder,
    "phis": many_phis,
}
