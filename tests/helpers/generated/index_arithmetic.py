"""Subscripts that come from index arithmetic, much of it in helpers that are called more than once.

Some accesses are out of bounds, so these programs try what the bounds analysis takes to be proved.
"""

from helpers.generated.writing import Text

ARITHMETIC = ["addi", "addi", "subi", "subi", "muli", "minsi", "maxsi", "minui", "andi", "xori"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "shrsi"]
MAPS = ["d0 + 1", "d0 + d1", "d0 - d1", "d0 * 2 + d1", "d0 floordiv 2", "d0 ceildiv 3", "(d0 + d1) mod 5"]
VECTOR = "vector<4xi32>"


class Indexing(Text):
    def __init__(self, rng):
        super().__init__(rng)
        self.size, self.callees = rng.choice([1, 5, 13, 16, 31, 31, 64, 64]), []
        self.type = f"memref<{rng.choice([self.size, '?'])}xi32>"
        self.carefulness = rng.choice([1, 1, 0.9, 0.6])

    def some(self, known):
        """The latest values are the likeliest."""
        if self.chance(0.2):
            return self.constant(self.rng.choice([0, 1, 1, 2, 3, 4, -1]))
        return known[-min(int(self.rng.expovariate(0.5)) + 1, len(known))]

    def few(self, known):
        """A number of trips, which may be 0 or less."""
        return self.value(f"arith.minsi {self.some(known)}, {self.constant(self.rng.choice([3, 4]))} : index")

    def for_loop(self, known, buffers):
        k, carried, result = self.name("k"), self.name("s"), self.name("r")
        header = f"scf.for {k} = {self.constant(0)} to {self.few(known)} step {self.constant(self.rng.choice([1, 1, 2]))}"
        with self.region(f"{result} = {header} iter_args({carried} = {self.some(known)}) -> index"):
            self.add(f"scf.yield {self.compute([*known, k, carried], buffers, 1)} : index")
        return result

    def while_loop(self, known, buffers):
        limit, zero, one = self.few(known), self.constant(0), self.constant(1)
        n, carried, m, passed, result = (self.name(stem) for stem in "nsmpr")
        header = (
            f"scf.while ({n} = {zero}, {carried} = {self.some(known)}) : (index, index) -> (index, index)"
        )
        with self.region(f"{result}:2 = {header}", "} do {"):
            self.add(
                f"scf.condition({self.value(f'arith.cmpi slt, {n}, {limit} : index')}) {n}, {carried} : index, index"
            )
        self.add(f"^bb0({m}: index, {passed}: index):")
        following = self.compute([*known, m, passed], buffers, 1)
        self.add(f"scf.yield {self.value(f'arith.addi {m}, {one} : index')}, {following} : index, index\n}}")
        return f"{result}#{self.rng.choice([0, 1, 1])}"

    def comparison(self, known):
        predicate = self.rng.choice(["slt", "sge", "ult", "eq"])
        return self.value(f"arith.cmpi {predicate}, {self.some(known)}, {self.some(known)} : index")

    def branch(self, known, buffers):
        condition, result = self.comparison(known), self.name("r")
        with self.region(f"{result} = scf.if {condition} -> index", "} else {"):
            self.add(f"scf.yield {self.compute(known, buffers, 1)} : index")
        self.add(f"scf.yield {self.some(known)} : index\n}}")
        return result

    def call(self, known, buffers):
        arguments = f"{self.rng.choice(buffers)}, {self.some(known)}, {self.some(known)}"
        return self.value(
            f"func.call {self.rng.choice(self.callees)}({arguments}) : ({self.type}, index, index) -> index"
        )

    def is_inside(self, at):
        """For an access that is guarded instead of clamped, and so takes its subscript as it is."""
        return self.value(f"arith.cmpi ult, {at}, {self.constant(self.size - 1)} : index")

    def look_up(self, known, buffers):
        buffer, at, loaded = self.rng.choice(buffers), self.some(known), self.name()
        if self.chance(0.4):
            self.add(f"{loaded} = memref.load {buffer}[{self.subscript(known)}] : {self.type}")
        else:
            with self.region(f"{loaded} = scf.if {self.is_inside(at)} -> i32", "} else {"):
                following = self.value(f"affine.apply affine_map<(d0) -> (d0 + 1)>({at})")
                self.add(f"scf.yield {self.value(f'memref.load {buffer}[{following}] : {self.type}')} : i32")
            self.add(f"scf.yield {self.constant(2, 'i32')} : i32\n}}")
        return self.value(f"arith.index_cast {loaded} : i32 to index")

    def one_op(self, known, _):
        rng, a, b = self.rng, self.some(known), self.some(known)
        match rng.choice(["arithmetic"] * 4 + ["division", "apply", "apply", "extreme", "select", "narrow"]):
            case "arithmetic":
                return self.value(f"arith.{rng.choice(ARITHMETIC)} {a}, {b} : index")
            case "division":
                return self.value(
                    f"arith.{rng.choice(DIVISIONS)} {a}, {self.constant(rng.choice([1, 2, 3, 7]))} : index"
                )
            case "apply":
                return self.value(f"affine.apply affine_map<(d0, d1) -> ({rng.choice(MAPS)})>({a}, {b})")
            case "extreme":
                return self.value(
                    f"affine.{rng.choice(['min', 'max'])} affine_map<(d0, d1) -> (d0, d1 + 1, 3)>({a}, {b})"
                )
            case "select":
                return self.value(f"arith.select {self.comparison(known)}, {a}, {b} : index")
        byte = self.value(f"arith.index_cast {a} : index to i8")
        scaled = self.value(f"arith.muli {byte}, {self.constant(rng.choice([1, 3, 50]), 'i8')} : i8")
        return self.value(f"arith.index_cast{rng.choice(['', 'ui'])} {scaled} : i8 to index")

    def compute(self, known, buffers, most):
        """Gives the last of a few new values."""
        known, makers = (
            list(known),
            [self.one_op] * 6 + [self.look_up] * 2 + [self.call] * 5 * bool(self.callees),
        )
        makers += [self.for_loop, self.for_loop, self.while_loop, self.branch] * (most > 1)
        for _ in range(self.rng.randint(1, most)):
            known.append(self.rng.choice(makers)(known, buffers))
        return known[-1]

    def subscript(self, known, length=1):
        """Mostly one at which `length` elements are in bounds, by a clamp or a remainder."""
        at, last = self.some(known), max(self.size - length, 0)
        if not self.chance(self.carefulness):
            return at
        last += not self.chance(self.carefulness)
        if self.chance(0.5):
            return self.value(f"arith.remui {at}, {self.constant(last + 1)} : index")
        above = self.value(f"arith.maxsi {at}, {self.constant(0)} : index")
        return self.value(f"arith.minsi {above}, {self.constant(last)} : index")

    def helper(self):
        name, buffer, x, y = f"@helper{len(self.callees)}", self.name("m"), self.name("x"), self.name("y")
        outer, self.lines = self.lines, self.helpers
        with self.region(f"func.func private {name}({buffer}: {self.type}, {x}: index, {y}: index) -> index"):
            result = self.compute([y, x], [buffer], 3)
            self.one_op([result], [buffer])  # Its result may serve here too.
            if self.chance(0.3):
                self.write([y, x, result], [buffer])
            self.add(f"return {result} : index")
        self.lines = outer
        self.callees.append(name)

    def write(self, known, buffers):
        rng, (source, target) = self.rng, self.rng.choices(buffers, k=2)
        number = self.value(f"arith.index_cast {self.some(known)} : index to i32")
        match rng.choice(
            ["store", "guarded", "guarded"] * 2 + ["vector", "masked", "transfer", "copy"] * (self.size > 4)
        ):
            case "store":
                self.add(f"memref.store {number}, {target}[{self.subscript(known)}] : {self.type}")
            case "guarded":
                with self.region(f"scf.if {self.is_inside(at := self.some(known))}"):
                    self.add(f"memref.store {number}, {target}[{at}] : {self.type}")
            case "vector":
                row = self.value(f"vector.load {source}[{self.subscript(known, 4)}] : {self.type}, {VECTOR}")
                self.add(f"vector.store {row}, {target}[{self.subscript(known, 4)}] : {self.type}, {VECTOR}")
            case "masked":
                at, row = self.subscript(known), self.value(f"vector.broadcast {number} : i32 to {VECTOR}")
                room = self.value(
                    f"arith.subi {self.constant(self.size + (not self.chance(self.carefulness)))}, {at} : index"
                )
                mask = self.value(f"vector.create_mask {room} : vector<4xi1>")
                self.add(
                    f"vector.maskedstore {target}[{at}], {mask}, {row} : {self.type}, vector<4xi1>, {VECTOR}"
                )
            case "transfer":
                row = self.value(
                    f"vector.transfer_read {source}[{self.subscript(known)}], {number} : {self.type}, {VECTOR}"
                )
                self.add(
                    f"vector.transfer_write {row}, {target}[{self.subscript(known)}] : {VECTOR}, {self.type}"
                )
            case "copy":
                length, views = self.value(f"arith.remui {self.some(known)}, {self.constant(3)} : index"), []
                for buffer, step in ((source, rng.choice([1, 2])), (target, 1)):
                    type_, at = f"memref<?xi32, strided<[{step}], offset: ?>>", self.subscript(known, 3)
                    views.append(
                        (
                            self.value(
                                f"memref.subview {buffer}[{at}] [{length}] [{step}] : {self.type} to {type_}"
                            ),
                            type_,
                        )
                    )
                self.add(f"memref.copy {views[0][0]}, {views[1][0]} : {views[0][1]} to {views[1][1]}")


def index_arithmetic(rng):
    text = Indexing(rng)
    for _ in range(rng.choice([1, 2, 3])):
        text.helper()
    buffers = [text.array_parameter(text.type, [text.size], "i32", 0.3) for _ in range(2)]
    known = [text.scalar_parameter(rng.choice([0, 1, 2, 3, 7, -2, 2**37, 2**62])) for _ in range(2)]
    trips = rng.choice([0, 1, 3, 7, min(text.size, 13)])
    stop = text.scalar_parameter(trips) if text.chance(0.5) else text.constant(trips)
    i, carried, total = text.name("i"), text.name("s"), text.name("r")
    header = f"scf.for {i} = {text.constant(0)} to {stop} step {text.constant(1)} iter_args({carried} = {known[0]})"
    with text.region(f"{total} = {header} -> index"):
        inside = [*known, carried, i]
        for _ in range(rng.choice([1, 2, 3])):
            calls = [text.call(inside, buffers), text.call(inside, buffers)]
            inside += [*calls, text.value(f"arith.subi {calls[1]}, {calls[0]} : index")]
            inside += [text.compute([*inside, i], buffers, 2)] if text.chance(0.5) else []
            text.write(inside, buffers)
        text.add(f"scf.yield {text.some(inside)} : index")
    if text.chance(0.5):
        last = text.compute([*known, total], buffers, 2)
        text.add(f"memref.copy {buffers[0]}, {buffers[1]} : {text.type} to {text.type}")
        text.write([*known, total, text.look_up([last], buffers)], buffers)
    passes = [
        "canonicalize",
        "cse",
        "licm",
        "lower-affine",
        "raise-scf-to-affine",
        "affine-loop-unroll{factor=2}",
    ]
    ending = ["lower-affine,convert-scf-to-cf"] * text.chance(0.25)
    return text.program([(total, "index")], [*rng.sample(passes, 3), *ending])
