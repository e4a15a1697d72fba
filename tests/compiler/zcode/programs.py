"""Random Z-code with temporaries, and the plainest way to run it, to compare the passes with."""

import random

from dgz.zcode.image import Image, Table, ZObject
from dgz.zcode.instructions import LOCALS, RETURN_FALSE, RETURN_TRUE, STACK, Global, Instr, Label, Routine, Symbol, Temp
from dgz.zcode.opt.passes import optimise
from dgz.zcode.regalloc.allocate import allocate

FUEL = Global("fuel")
GLOBALS = [Global("g0"), Global("g1")]
CELLS = Symbol("CELLS")
CONSTANTS = [0, 0, 1, 1, 2, 3, -1, 255, 256, 0x4000, 0x7FFF, 0x8000, 0xFFFF, Symbol("THREE"), Symbol("LARGE", 1)]
TEXTS = ["a", "the cat ", "the cat sat on the mat\n", "\n", "Z—é"]


class RoutineWriter:
    """Any control flow, loops with several entries included. Each backward transfer burns fuel, so it ends."""

    def __init__(self, rng, callees, temps, length):
        self.rng = rng
        self.callees = callees
        self.temps = [Temp() for _ in range(temps)]
        self.labels = [Label() for _ in range(1 + length // rng.choice([3, 6, 12]))]
        self.placed = 0
        self.length = length
        self.code = []
        self.earlier = []

    def write(self, name):
        rng = self.rng
        for _ in range(self.length):
            if self.placed < len(self.labels) and rng.random() < len(self.labels) / self.length:
                self.code.append(self.labels[self.placed])
                self.placed += 1
            self.statement()
        for label in self.labels[self.placed :]:
            self.code += [label, *self.show(self.operand())]
        for temp in rng.sample(self.temps, rng.choice([0, 1, len(self.temps)])):
            self.code += self.show(temp)
        self.code.append(Instr("ret", (self.operand(),)))
        return Routine(name, self.code, self.temps[: rng.randint(0, 4)])

    def place(self):
        return self.rng.choice(self.temps if self.rng.random() < 0.85 else GLOBALS)

    def operand(self):
        return self.place() if self.rng.random() < 0.7 else self.rng.choice(CONSTANTS)

    def show(self, operand):
        return [Instr("print_num", (operand,)), Instr("print_char", (32,))]

    def target(self):
        rng = self.rng
        if self.placed and rng.random() < 0.25:
            self.code.append(Instr("dec_chk", (FUEL, 0), target=RETURN_FALSE))
            return rng.choice(self.labels[: self.placed][-3:])
        return rng.choice(
            [*self.labels[self.placed :][:3] * 8, *self.labels[-1:][self.placed :], RETURN_TRUE, RETURN_FALSE]
        )

    def branch(self, op, args, store=None, target=None):
        self.code.append(Instr(op, args, store, target or self.target(), self.rng.random() < 0.5))

    def statement(self):
        rng, add, temp = self.rng, self.code.append, self.rng.choice(self.temps)
        match rng.randrange(22):
            case 0 | 1 | 2 | 3:
                add(Instr("move", (self.operand(),), self.place()))
            case 4 | 5:
                op = rng.choice(["add", "sub", "mul", "and", "or"])
                self.earlier.append((op, (self.operand(), self.operand())))
                add(Instr(*self.earlier[-1], self.place()))
            case 6:
                op = rng.choice(["div", "mod", "log_shift", "art_shift"])
                add(Instr(op, (self.operand(), rng.choice([1, -1, 3, -2])), self.place()))
            case 7 | 8:
                other = rng.choice([0, 1, 2, self.operand()])
                self.earlier.append((rng.choice(["je", "jl", "jg", "test"]), (temp, other)[:: rng.choice([1, -1])]))
                self.branch(*self.earlier[-1])
            case 9:
                target = self.target()
                for _ in range(rng.randint(1, 4)):
                    values = [self.operand() for _ in range(rng.choice([0, 1, 1, 2]))]
                    self.branch("je" if values else "jz", (temp, *values), target=target)
            case 10 | 11 if self.earlier:
                op, args = rng.choice(self.earlier[-4:])
                if op in ("je", "jl", "jg", "test", "test_attr"):
                    self.branch(op, args)
                else:
                    add(Instr(op, args, self.place()))
            case 12:
                add(Instr(rng.choice(["jump", "jump", "yield"]), target=self.target()))
                if self.code[-1].op == "yield":
                    self.code[-1].args = (self.operand(),)
            case 13:
                target = self.target()
                add(rng.choice([Instr("inc", (temp,)), Instr("dec", (temp,)), Instr("add", (temp, 1), temp)]))
                args = (temp, self.operand())[:: rng.choice([1, -1])]
                self.branch(rng.choice(["jl", "jg"]), args, target=target)
            case 14:
                self.earlier.append(("loadw", (CELLS, rng.randrange(2))))
                add(Instr(*self.earlier[-1], self.place()))
            case 15:
                index = Temp()
                add(Instr("and", (self.operand(), 1), index))
                add(Instr("storew", (CELLS, rng.choice([index, 0]), self.operand())))
            case 16:
                self.call()
            case 17:
                self.code += rng.choice([self.show(self.operand()), [Instr("print", text=rng.choice(TEXTS))]])
            case 18:
                self.rare(temp)
            case 19:
                add(Instr("move", (rng.randrange(2),), temp))
                if self.placed < len(self.labels):
                    add(self.labels[self.placed])
                    self.placed += 1
                self.branch("jz", (temp,))
            case _:
                self.code += self.show(self.expression(2))

    def call(self):
        args = [self.expression(1) for _ in range(self.rng.choice([0, 1, 2, 3, 7]))]
        result = self.rng.choice([None, self.place()])
        self.code.append(Instr("call", (Symbol(self.rng.choice(self.callees)), *args), result))

    def expression(self, depth):
        if not depth or self.rng.random() < 0.4:
            return self.operand()
        operands = [self.expression(depth - 1), self.expression(depth - 1)]
        self.rng.shuffle(operands)
        self.code.append(Instr("sub", tuple(operands), result := Temp()))
        return result

    def rare(self, temp):
        rng = self.rng
        match rng.randrange(7):
            case 0:
                self.branch("get_child", (rng.choice([1, 2]),), temp)
            case 1:
                self.branch(rng.choice(["inc_chk", "dec_chk"]), (self.place(), self.operand()))
            case 2:
                self.code.append(Instr(rng.choice(["set_attr", "clear_attr"]), (1, 5)))
            case 3:
                self.earlier.append(("test_attr", (1, 5)))
                self.branch(*self.earlier[-1])
            case 4:
                self.code += [Instr("move", (self.operand(),), STACK), Instr("add", (STACK, temp), self.place())]
            case 5:
                self.code += [Instr("print", text="end"), Instr("new_line"), Instr("rtrue")]
            case _:
                self.code.append(Instr("ret", (self.operand(),)))


def random_image(seed, routines=6):
    """The same seed gives the same program. Some routines are identical, and some differ only in how they begin."""
    rng = random.Random(seed)
    disturb = [Instr("inc", (GLOBALS[0],)), Instr("storew", (CELLS, 0, GLOBALS[0])), Instr("ret", (GLOBALS[1],))]
    made = [Routine("disturb", disturb)]
    main = []
    recipe = None
    for number in range(routines):
        if recipe is None or rng.random() < 0.6:
            callees = [routine.name for routine in made[:3]]
            recipe = rng.random(), callees, rng.choice([2, 3, 5, 8, 24]), rng.choice([4, 12, 30, 60])
        made.append(RoutineWriter(random.Random(recipe[0]), *recipe[1:]).write(f"r{number}"))
        if rng.random() < 0.5:
            made[-1].code.insert(0, Instr("print_num", (number,)))
        for _ in range(4):
            args = [rng.choice(CONSTANTS) for _ in range(rng.randint(0, 4))]
            main += [Instr("move", (12,), FUEL), Instr("call", (Symbol(made[-1].name), *args), result := Temp())]
            for shown in (result, *GLOBALS):
                main += [Instr("print_char", (47,)), Instr("print_num", (shown,))]
            main.append(Instr("new_line"))
    made.append(Routine("main", [*main, Instr("rtrue")]))
    for routine in made:
        # A call may pass more arguments than there are parameters, so the callers are trimmed to fit.
        for instr in routine.code:
            if isinstance(instr, Instr) and instr.op == "call":
                callee = next(other for other in made if other.name == instr.args[0].name)
                instr.args = instr.args[: 1 + len(callee.params)]
    return Image(
        rng.choice([5, 8]),
        "main",
        {routine.name: routine for routine in made},
        {"CELLS": Table("CELLS", [5, 6], "dynamic")},
        constants={"THREE": 3, "LARGE": 0x3FFF},
        objects=[ZObject(child=2), ZObject(parent=1)],
    )


def expand_yields(routine):
    code = []
    for instr in routine.code:
        if isinstance(instr, Instr) and instr.op == "yield":
            code += [Instr("print_num", instr.args), Instr("call", (Symbol("disturb"),))]
            instr = Instr("jump", target=instr.target)
        code.append(instr)
    routine.code = code


def spill_to_table(image, name):
    """No random routine calls itself, so a table is private enough. The epilogue spoils it, so it must run last."""

    def spiller(base, words):
        image.tables[f"{name} spill"] = Table(f"{name} spill", [99] * words, "dynamic")
        epilogue = [Instr("storew", (base, word, 77)) for word in range(words)]
        return [Instr("move", (Symbol(f"{name} spill"),), base)], epilogue if words % 2 else []

    return spiller


def keep_temps_in_memory(image):
    """Stands in for allocation, with no analysis: each temporary is a word of a table, loaded for each use."""
    for routine in image.routines.values():
        expand_yields(routine)
        table, slots, code = Symbol(f"{routine.name} temps"), {temp: n for n, temp in enumerate(routine.params)}, []
        for instr in routine.code:
            code += _through_table(instr, table, slots) if isinstance(instr, Instr) else [instr]
        initial = [*LOCALS[: len(routine.params)], *[0] * (len(slots) - len(routine.params))]
        routine.code = [Instr("storew", (table, slot, value)) for slot, value in enumerate(initial)] + code
        routine.locals = 9
        image.tables[table.name] = Table(table.name, [0] * len(slots), "dynamic")
    return image


def _through_table(instr, table, slots):
    loads, saves, args, store = [], [], list(instr.args), instr.store
    for index, arg in enumerate(args):
        if isinstance(arg, Temp):
            args[index] = LOCALS[index]
            loads.append(Instr("loadw", (table, slots.setdefault(arg, len(slots))), LOCALS[index]))
            if index == 0 and instr.op in ("inc", "dec", "inc_chk", "dec_chk"):
                saves.append(Instr("storew", (table, slots[arg], LOCALS[0])))
    if isinstance(store, Temp):
        saves.append(Instr("storew", (table, slots.setdefault(store, len(slots)), LOCALS[8])))
        store = LOCALS[8]
    if instr.target is None or not saves:
        return [*loads, instr.with_operands(tuple(args), store), *saves]
    stay = Label()
    inverted = Instr(instr.op, tuple(args), store, stay, not instr.when)
    return [*loads, inverted, *saves, Instr("jump", target=instr.target), stay, *saves]


def compiled(image, quick=False):
    for routine in list(image.routines.values()):
        optimise(routine, quick, verify=True)
        allocate(routine, spill_to_table(image, routine.name), quick, verify=True)
        expand_yields(routine)
    return image
