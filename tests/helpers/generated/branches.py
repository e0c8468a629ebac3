"""Functions of blocks that branch and loop, and call each other, on numbers that are often constants."""

from helpers.generated.writing import Text

OPS = ["addi", "addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minui"]


class Blocks(Text):
    def __init__(self, rng):
        super().__init__(rng)
        self.callees = []

    def some(self, known):
        return (
            self.rng.choice(known)
            if self.chance(0.6)
            else self.constant(self.rng.choice([0, 1, 1, -1, 7]), "i8")
        )

    def test(self, known):
        predicate = self.rng.choice(["eq", "ne", "slt", "uge"])
        return self.value(f"arith.cmpi {predicate}, {self.some(known)}, {self.some(known)} : i8")

    def arithmetic(self, known):
        return self.value(f"arith.{self.rng.choice(OPS)} {self.some(known)}, {self.some(known)} : i8")

    def call(self, known):
        if not self.callees:
            return self.arithmetic(known)
        operands = f"{self.some(known)}, {self.some(known)}"
        return self.value(f"func.call {self.rng.choice(self.callees)}({operands}) : (i8, i8) -> i8")

    def select(self, known):
        return self.value(f"arith.select {self.test(known)}, {self.some(known)}, {self.some(known)} : i8")

    def diamond(self, known):
        left, right, join = (self.name("b").replace("%", "^") for _ in range(3))
        self.add(f"cf.cond_br {self.test(known)}, {left}, {right}")
        for block in (left, right):
            self.add(f"{block}:")
            self.add(f"cf.br {join}({self.compute(known, 1)} : i8)")
        self.add(f"{join}({(result := self.name())}: i8):")
        return result

    def loop(self, known):
        head, done = (self.name("b").replace("%", "^") for _ in range(2))
        count, carried, one = self.name(), self.name(), self.constant(1, "i8")
        self.add(f"cf.br {head}({self.constant(self.rng.choice([1, 3]), 'i8')}, {self.some(known)} : i8, i8)")
        self.add(f"{head}({count}: i8, {carried}: i8):")
        following, left = (
            self.compute([*known, carried, carried], 1),
            self.value(f"arith.subi {count}, {one} : i8"),
        )
        goes_on = self.value(f"arith.cmpi sge, {left}, {one} : i8")
        self.add(f"cf.cond_br {goes_on}, {head}({left}, {following} : i8, i8), {done}")
        self.add(f"{done}:")
        return following

    def compute(self, known, count):
        known = list(known)
        for _ in range(count):
            kinds = [self.arithmetic] * 4 + [self.call, self.call, self.select, self.diamond, self.loop]
            known.append(self.rng.choice(kinds)(known[-3:]))
        return known[-1]

    def helper(self):
        name = f"@f{len(self.callees)}"
        with self.region(f"func.func private {name}(%x: i8, %y: i8) -> i8"):
            self.add(f"return {self.compute(['%x', '%y'], 2)} : i8")
        self.callees.append(name)
        self.helpers, self.lines = [*self.helpers, *self.lines], []


def branches(rng):
    text = Blocks(rng)
    for _ in range(rng.choice([1, 2])):
        text.helper()
    known = [text.scalar_parameter(rng.randint(-3, 3), "i8"), text.constant(1, "i8")]
    return text.program([(text.compute(known, 3), "i8") for _ in range(2)], [])
