"""The exceptions and computed gotos of generated programs."""

from abc import ABC

from differential.calls import Edge
from differential.cases import Value
from differential.control import UNTIL, Control
from differential.operations import I1, I32
from differential.statements import GUARD

THROWN_TYPES = ("@_ZTIi", "@_ZTIj", "@_ZTIf")
PAIR = "{ptr, i32}"
PERSONALITY = " personality ptr @__gxx_personality_v0"

# It returns its value, unless `kind` is the index of a type to throw that as.
THROWER = f"""define weak i32 @throw_if(i32 %kind, i32 %value) {{
  %throws = icmp ult i32 %kind, {len(THROWN_TYPES)}
  br i1 %throws, label %throw, label %return
throw:
  %exception = call ptr @__cxa_allocate_exception(ptr inttoptr (i32 4 to ptr))
  store i32 %value, ptr %exception
  %entry = getelementptr ptr, ptr @thrown_types, i32 %kind
  %type = load ptr, ptr %entry
  call void @__cxa_throw(ptr %exception, ptr %type, ptr null)
  unreachable
return:
  ret i32 %value
}}
@thrown_types = constant [{len(THROWN_TYPES)} x ptr] [{", ".join(f"ptr {name}" for name in THROWN_TYPES)}]
declare ptr @__cxa_allocate_exception(ptr)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)
""" + "\n".join(f"{name} = external constant ptr" for name in THROWN_TYPES)


class Escapes(Control, ABC):
    def throw(self) -> None:
        if self.may_throw:
            self.case.declarations.add(THROWER)
            call = f"call i32 @throw_if({self.small_number(self.rng.choice((3, 7, 15)))}, {self.pick(I32)})"
            self.pool.append(Value(I32, self.invoke(call, "%v", True)))

    def attempt(self, depth: int) -> None:
        """A `try`. What it does not catch leaves the function, if that may throw and has no other around it."""
        case, rng, visible = self.case, self.rng, len(self.pool)
        types, pad, join = self.carried_types(), case.fresh("pad"), case.fresh("join")
        catches_all = bool(self.landings) or not self.may_throw or rng.random() < 0.3
        case.lines.append(f"  br label %{pad}.try{UNTIL}{join}")
        self.begin(f"{pad}.try")
        self.has_personality, could_throw, self.may_throw = True, self.may_throw, True
        self.landings.append((pad, types, []))
        for _ in range(rng.randint(1, 3)):
            self.statements(rng.randrange(4), depth + 1)
            rng.choice((self.throw, self.call))()
        self.throw()
        edges: list[Edge] = [(self.block, [self.pick(type_) for type_ in types])]
        case.lines.append(f"  br label %{join}")
        self.begin(pad)
        self.pool[visible:] = self.phis(types, self.landings.pop()[2])
        self.land(catches_all, depth)
        self.may_throw = could_throw
        self.statements(rng.randrange(4), depth + 1)
        edges.append((self.block, [self.pick(type_) for type_ in types]))
        case.lines.append(f"  br label %{join}")
        self.begin(join)
        self.pool[visible:] = self.phis(types, edges)

    def land(self, catches_all: bool, depth: int) -> None:
        """Goes on where the exception has been caught."""
        case, rng = self.case, self.rng
        caught, cleans_up = rng.sample(THROWN_TYPES, rng.randrange(3)), rng.random() < 0.5
        clauses = "".join(f" catch ptr {name}" for name in caught + ["null"] * catches_all)
        pair = case.define("%s", PAIR, f"landingpad {PAIR}" + " cleanup" * (cleans_up or not clauses) + clauses)
        selector, is_caught = self.guard(case.emit(I32, f"extractvalue {pair}, 1")), Value(I1, "false")
        for name in caught:
            number = self.guard(case.call(I32, "llvm.eh.typeid.for.p0", f"ptr {name}"))
            self.pool.append(self.guard(case.compare("eq", selector, number.text)))
            is_caught = self.guard(case.binary("or", is_caught, self.pool[-1].text))
        if not catches_all:
            handler, cleanup, visible = case.fresh("handler"), case.fresh("cleanup"), len(self.pool)
            case.lines.append(f"  br {is_caught}, label %{handler}, label %{cleanup}")
            self.begin(cleanup)
            self.may_throw = False
            self.statements(rng.randrange(3), depth + 1)
            self.access_crowded()
            case.lines.append(f"  resume {pair}")
            del self.pool[visible:]
            self.begin(handler)
        exception = case.define("%p", "ptr", f"extractvalue {pair}, 0")
        address = case.define("%p", "ptr", case.call_text("ptr", "__cxa_begin_catch", [exception]))
        self.pool.append(case.emit(I32, f"load i32, {address}"))
        case.call_void("__cxa_end_catch")
        case.lines[-1] += GUARD

    def label_table(self, labels: list[str]) -> tuple[str, str]:
        """Of addresses, or of distances from the address that this also gives."""
        table, addresses = self.case.fresh("@case.data"), [f"ptr blockaddress({self.name}, %{each})" for each in labels]
        origin = self.rng.choice(addresses) if self.rng.random() < 0.3 else ""
        entries = [f"i32 sub (i32 ptrtoint ({address} to i32), i32 ptrtoint ({origin} to i32))" if origin else address
                   for address in addresses]
        type_ = f"[{len(labels)} x {'i32' if origin else 'ptr'}]"
        self.case.helpers.append(f"{table} = internal constant {type_} [{', '.join(entries)}]")
        return table, origin

    def next_label(self, table: str, origin: str, otherwise: str, fuel: Value) -> str:
        case, element = self.case, "i32" if origin else "ptr"
        entry = case.offset(f"ptr {table}", element, self.small_number(7))
        address = case.define("%p", element, f"load {element}, {entry}")
        address = case.offset(origin, "i8", address) if origin else address
        goes_on = self.guard(case.compare("sgt", fuel, "0"))
        return case.define("%p", "ptr", f"select {goes_on}, {address}, ptr blockaddress({self.name}, %{otherwise})")

    def interpret(self, depth: int) -> None:
        """Blocks that go on by computed gotos while a counter lasts: through one `indirectbr`, or each by its own."""
        case, rng, types, visible = self.case, self.rng, [I32, *self.carried_types()], len(self.pool)
        labels = [case.fresh("label") for _ in range(rng.randint(2, 6))]
        table, origin = self.label_table(rng.choices(labels[:-1], k=8))
        dispatch = case.fresh("dispatch") if rng.random() < 0.8 else ""
        listed = labels + labels[:rng.randrange(2)]
        targets = ", ".join(f"label %{label}" for label in listed)
        edges: dict[str, list[Edge]] = {label: [] for label in [*labels, dispatch]}
        places: list[tuple[str, int, list[Value]]] = []
        addresses: list[str] = []
        fuel = self.small_number(7)
        for label in labels:
            values = [self.guard(case.binary("add", fuel, "-1")), *map(self.pick, types[1:])]
            if label != labels[0] and rng.random() < 0.2:
                case.lines.append(f"  br label %{label}")
                reached = [label]
            else:
                address = self.next_label(table, origin, labels[-1], fuel)
                addresses.append(f"[{address.split()[1]}, %{self.block}]")
                case.lines.append(f"  br label %{dispatch}" if dispatch else f"  indirectbr {address}, [{targets}]")
                reached = [dispatch] if dispatch else listed
            for each in reached:
                edges[each].append((self.block, values))
            if label == labels[-1] and dispatch:
                self.begin(dispatch)
                address = case.define("%p", "ptr", f"phi ptr {', '.join(addresses)}")
                self.pool[visible:] = self.phis(types, edges[dispatch])
                values = self.pool[visible:]
                case.lines.append(f"  indirectbr {address}, [{targets}]")
                for each in listed:
                    edges[each].append((dispatch, values))
            self.begin(label)
            self.pool[visible:] = [Value(type_, case.fresh()) for type_ in types]
            places.append((label, len(case.lines), self.pool[visible:]))
            fuel = self.pool[visible]
            self.statements(rng.randrange(3) if label != labels[-1] else 0, depth + 1)
        for label, line, phis in places[::-1]:
            self.insert_phis(line, phis, edges[label])
