"""Mistakes of a newcomer. In each text, `‸` marks where the caret belongs, and the value is part of the message."""

ARGUMENTS = (
    "%a: f32, %b: f32, %i: i32, %n: index, %c: i1, %t: tensor<4xf32>, %m: memref<4xf32>, %v: vector<4xf32>"
)


def in_function(table, end="  return\n"):
    bodies = {"".join(f"  {line}\n" for line in body.split("\n")): words for body, words in table.items()}
    return {f"func.func @f({ARGUMENTS}) {{\n{body}{end}}}\n": words for body, words in bodies.items()}


def as_type(table):
    return {f"func.func @f(%x: {type_}) {{\n  return\n}}\n": words for type_, words in table.items()}


GENERIC = """#id = affine_map<(d) -> (d)>
func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.mulf %x, %x : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
"""
LOOPS = """func.func @f(%n: index, %x: f32, %c: i1) -> f32 {
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c1 to %n step %c1 iter_args(%acc = %x) -> (f32) {
    scf.if %c {
      vector.print %acc : f32
    } else {
      vector.print %i : index
    }
    %next = arith.addf %acc, %x : f32
    scf.yield %next : f32
  }
  return %sum : f32
}
func.func @g(%n: index, %x: f32, %c: i1) -> f32 {
  %r = func.call @f(%n, %x, %c) : (index, f32, i1) -> f32
  return %r : f32
}
"""


def changed(text, *pairs):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new, 1)
    return text


MENDED = {
    **in_function({
        "%r = arith.addf %a, %b‸": "write `: f32`",
        "%r = arith.addf %a, %b‸  // the sum\n\n// next\n%s = arith.negf %r : f32": "write `: f32`",
        "%r = arith.addi %i, %i :‸": "write `i32`",
        "%r = arith.select %c, %a, %b‸": "write `: f32`",
        "%r = arith.cmpf olt, %a, %b‸": "write `: f32`",
        "%r = memref.load %m[%n]‸": "write `: memref<4xf32>`",
        "memref.store %a, %m[%n]‸": "write `: memref<4xf32>`",
        "%r = vector.extract %v[0]‸": "write `: f32 from vector<4xf32>`",
        "%r = tosa.add %t, %t‸": "(tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>",
        "linalg.fill ins(%a‸) outs(%m : memref<4xf32>)": "write `: f32`",
        "%k = arith.constant 2.0‸\n%r = arith.mulf %a, %k : f32": "write 2.0 : f32",
        "%k = arith.constant 0‸\n%r = memref.load %m[%k] : memref<4xf32>": "write 0 : index",
        "‸# the sum": "starts with //",
        "‸#the sum": "starts with //",
        "‸## it's a \"heading\"": "starts with //",
        "‸#%r = arith.addf %a, %b : f32": "starts with //",
        "%r = arith.addf %a, %b : f32  ‸# the sum": "starts with //",
        "‸/* the sum */": "starts with //",
        "%r = arith.addf %a, %b : f32‸;": "remove the ;",
        "%r = arith.addf %a, ‸\\\n  %b : f32": "remove the \\",
        "%r = arith.constant ‸1e-3 : f32": "write 1.0e-3",
        "%r = arith.constant -‸2E5 : f64": "write 2.0E5",
        "%r = arith.constant dense<[1.0, ‸1e-3]> : tensor<2xf32>": "write 1.0e-3",
        "%r = arith.constant ‸.5 : f32": "write 0.5",
        "%r = arith.constant -‸.5 : f32": "write 0.5",
        "%r = arith.constant ‸1.5f : f32": "write 1.5",
        "%r = arith.constant ‸1_000_000 : i32": "write 1000000",
        "%r = arith.constant ‸1,5 : f32": "write 1.5",
        "%r = arith.constant ‸+1.0 : f32": "write 1.0",
        "%r = arith.constant ‸−1.0 : f32": "write -",
        "%r = arith.constant ‸1 : f32": "write 1.0",
        "%r = arith.constant ‸1.0 : i32": "write 1,",
        "%r = arith.constant ‸1.5 : i32": "write 1.5 : f32",
        "%r = arith.constant ‸True": "write true",
        "%r = arith.constant ‸false : i1": "without a type",
        "%r = arith.constant ‸-inf : f32": "write 0xFF800000",
        "%r = arith.constant ‸np.nan : f64": "write 0x7FF8000000000000",
        "%r = arith.constant ‸[1.0, 2.0] : tensor<2xf32>": "dense<",
        "%r = arith.constant ‸0.0 : tensor<2xf32>": "dense<",
        "%r = arith.constant ‸dense<1.0, 2.0> : tensor<2xf32>": "dense<[",
        "%r = arith.constant ‸dense([1.0, 2.0]) : tensor<2xf32>": "angle brackets",
        "%r = arith.constant ‸dense<1.0> : f32": "write 1.0",
        "%r = ‸1.0 : f32": "write arith.constant 1.0",
        "%r = arith.constant 1.0 : ‸float32": "write f32",
        "%r = arith.addi %i, %i : ‸int": "write i32",
        "%r = ‸%v[0]": "vector.extract",
        "%r = ‸%t[0] : f32": "tensor.extract",
        "%r = arith.addf ‸%v[0], %v[1] : f32": "vector.extract",
        "%r = arith.addf %a, ‸%m[%n] : f32": "memref.load",
        "‸%m[%n] = %a": "memref.store",
        "%r = memref.load %m[‸0] : memref<4xf32>": "%c0 = arith.constant 0 : index",
        "%r = memref.load %m[‸%i] : memref<4xf32>": "arith.index_cast",
        "%k = arith.constant ‸0 : i32\n%r = memref.load %m[%k] : memref<4xf32>": "write 0 : index",
        "%r = arith.addf %a, ‸%i : f32": "arith.sitofp",
        "%r = arith.addf %a, %b : ‸f64": "write f32",
        "%r = math.exp %t : ‸f32": "write tensor<4xf32>",
        "‸r = arith.addf %a, %b : f32": "write %r",
        "%r = arith.addf ‸a, b : f32": "write %a",
        "%r = arith.addf %a, ‸b : f32": "write %b",
        "%r = memref.load %m[‸n] : memref<4xf32>": "write %n",
        "scf.for ‸k = %n to %n step %n {\n}": "write %k",
        "‸$r = arith.negf %a : f32": "write %r",
        "‸% r = arith.negf %a : f32": "write %r",
        "‸%2a = arith.addf %a, %a : f32": "write %v2a",
        "%total = arith.negf %a : f32\n%r = arith.negf ‸%totl : f32": "did you mean %total?",
        "%r = ‸arith.mul %a, %b : f32": "did you mean arith.mulf?",
        "%r = ‸arith.mul %t, %t : tensor<4xf32>": "did you mean arith.mulf?",
        "%r = ‸arith.mul %i, %i : i32": "did you mean arith.muli?",
        "%r = ‸arith.mul %n, %n : index": "did you mean arith.muli?",
        "%r = ‸arith.mull %a, %b : f32": "did you mean arith.mulf?",
        "%r = ‸arith.div %i, %i : i32": "did you mean arith.divsi?",
        "%r = ‸arith.divi %i, %i : i32": "did you mean arith.divsi?",
        "%r = ‸arith.max %a, %b : f32": "did you mean arith.maximumf?",
        "%r = ‸math.abs %i : i32": "did you mean math.absi?",
        "%r = ‸math.pow %a, %b : f32": "did you mean math.powf?",
        "%r = ‸add %a, %b : f32": "did you mean arith.addf?",
        "%r = ‸np.multiply(%a, %b)": "did you mean arith.mulf?",
        "%r = ‸arith.addi %a, %b : f32": "write arith.addf",
        "%r = ‸arith.mulf %i, %i : i32": "write arith.muli",
        "%r = arith.cmpf ‸lt, %a, %b : f32": "write olt",
        "%r = arith.cmpi ‸>=, %i, %i : i32": "write sge",
        "%r = %a ‸+ %b": "write arith.addf %a, %b : f32",
        "%r = %i‸-%i : i32": "write arith.subi %i, %i : i32",
        "%r = %a ‸< %b": "write arith.cmpf olt, %a, %b : f32",
        "%r = %a ‸* 2": "arith.mulf",
        "%r = ‸-%a": "write arith.negf %a : f32",
        "%r = arith.addf %a, ‸1.0 : f32": "arith.constant 1.0 : f32",
        "%r = arith.mulf ‸2, %t : tensor<4xf32>": "arith.constant dense<2.0> : tensor<4xf32>",
        "memref.store ‸0.0, %m[%n] : memref<4xf32>": "arith.constant 0.0 : f32",
        "scf.for %k = ‸0 to 10 step 1 {\n}": "arith.constant 0 : index",
        "scf.for %k = %n to %n‸ {\n}": "needs a step",
        "%r = math.sqrt‸(%a) : f32": "no parentheses",
        "%r = arith.addf‸(%a, %b)": "no parentheses",
        "%r = arith.addf %a‸ %b : f32": "`,` is missing",
        "%r = arith.addf %a, %b‸, : f32": "remove it",
        "%r = arith.addf %a, %b‸ f32": "`:` is missing",
        "%r‸ arith.addf %a, %b : f32": "`=` is missing",
        "%r ‸:= arith.addf %a, %b : f32": "write =",
        "%r = memref.load %m[%n‸ : memref<4xf32>": "`]` is missing",
        "%r = memref.load %m[%n] : memref<4xf32‸": "`>` is missing",
        "%r = arith.addf‸\xa0%a, %b : f32": "special space",
        "cf.assert %c, ‸“no”": 'write "no"',
        "cf.assert %c, ‸'no'": 'write "no"',
        "‸if %c {\n}": "did you mean scf.if?",
        "%r = ‸arith.sqrt %a : f32": "did you mean math.sqrt?",
        "%r = ‸np.sqrt(%a)": "did you mean math.sqrt?",
        "%r = ‸arith::addf %a, %b : f32": "write arith.addf",
        "%r = ‸constant 1 : i32": "arith.constant",
        "%r = ‸memref.load %t[%n] : tensor<4xf32>": "tensor.extract",
        "%r = memref.load %m[%n] : ‸f32": "write memref<4xf32>",
        "memref.store %a, %m[%n] ‸: f32": "write `: memref<4xf32>`",
        "‸%r = memref.store %a, %m[%n] : memref<4xf32>": "remove `%r =`",
        "%r = memref.alloc‸ : memref<4xf32>": "`()` is missing",
        "%r = arith.addf %a, %b ‸: f32, f32": "write `: f32`",
        "%r = arith.addf %a, %b ‸-> f32": "write `: f32`",
        "%r = arith.addf %a, %b ‸: real": "write `: f32`",
        "%r = arith.addf %a ‸+ %b : f32": "write `,`",
        "%r = arith.addf %t, ‸%a : tensor<4xf32>": "tensor.splat",
        "%r = arith.sitofp %i : i32 ‸-> f32": "write `to`",
        "%r = tosa.abs %t ‸: tensor<4xf32>": "(tensor<4xf32>) -> tensor<4xf32>",
        "linalg.add ins(‸%m, %m : memref<4xf32>) outs(%m : memref<4xf32>)": "a type for each",
        "%r = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)‸": "write `-> tensor<4xf32>`",
        "‸x = a * 2;": "write %x",
    }),
    **as_type({
        "‸float32": "write f32",
        "‸np.float64": "write f64",
        "‸int32": "write i32",
        "‸float": "write f32",
        "‸double": "write f64",
        "‸bool": "write i1",
        "‸size_t": "write index",
        "‸F32": "write f32",
        "tensor<4x‸float32>": "write f32",
        "memref<?x‸int8>": "write i8",
        "‸tensor<4,4,f32>": "write tensor<4x4xf32>",
        "‸tensor<4*4xf32>": "write tensor<4x4xf32>",
        "‸tensor<f32x4>": "write tensor<4xf32>",
        "‸tensor<(2, 3), float32>": "write tensor<2x3xf32>",
        "‸tensor<4x4>": "element type is missing",
        "‸tensor<4f32>": "write tensor<4xf32>",
        "‸Tensor[4, f32]": "write tensor<4xf32>",
        "‸memref<NxMxf32>": "write memref<?x?xf32>",
        "‸tensor<-1x4xf32>": "write tensor<?x4xf32>",
        "‸f32[2][3]": "write tensor<2x3xf32>",
        "tensor<4‸×f32>": "write x",
        "tensor<4xf32‸": "`>` is missing",
    }),
    "‸# squares\n" + GENERIC: "starts with //",
    "‸#squares\n" + GENERIC: "starts with //",
    "func.func @f(%x: ‸float32, %y: float32) -> float32 {\n  return %x : f32\n}": "write f32",
    "func.func @f(‸x: f32) -> f32 {\n  return %x : f32\n}": "write %x",
    "func.func @f(%x: f32) -> f32 {\n  return ‸x : f32\n}": "write %x",
    "func.func @f(%x: f32) -> f32 {\n  return %x‸\n}": "write `: f32`",
    "func.func @f(%x: f32) -> f32 {\n  return‸(%x)\n}": "no parentheses",
    "func.func @f() -> f32 {\n  return ‸0.0 : f32\n}": "arith.constant 0.0 : f32",
    "func.func @f(%v: vector<2xf32>) -> f32 {\n  return ‸%v[0] : f32\n}": "vector.extract",
    "func.func @f(%x: f32)‸ {\n  return %x : f32\n}": "write `-> f32`",
    "func.func @f(%x: f32) -> f32 {\n  %y = arith.negf %x : f32\n‸}": "return %y : f32",
    "func.func @f(%x: f32) {\n  vector.print %x : f32\n‸}": "must end in return",
    "func.func @f(%x: f32)‸: f32 {\n  return %x : f32\n}": "write ->",
    "func.func @f(%x: f32) ‸→ f32 {\n  return %x : f32\n}": "write ->",
    "func.func @f(%x: f32)‸ f32 {\n  return %x : f32\n}": "`->` is missing",
    "func.func @f(%x: f32) -> ‸f32, f32 {\n  return %x, %x : f32, f32\n}": "write (f32, f32)",
    "func.func @f(%x: f32‸ -> f32 {\n  return %x : f32\n}": "`)` is missing",
    "func.func @f(%x: f32‸ %y: f32) {\n  return\n}": "`,` is missing",
    "func.func @f(%x: f32) -> f32‸\n  return %x : f32\n}": "`{` is missing",
    "func.func @f(‸f32 %x) {\n  return\n}": "write %x: f32",
    "func.func @f() -> ‸None {\n  return\n}": "remove -> None",
    "func.func ‸f() {\n  return\n}": "write @f",
    "‸def f(%x: f32) {\n  return\n}": "func.func @f",
    "‸func @f() {\n  return\n}": "func.func @f",
    changed(LOOPS, ("%c {", "%c‸:")): "between { and }",
    changed(LOOPS, ("(f32) {", "(f32)‸")): "`{` is missing",
    changed(LOOPS, ("func.call @f", "‸@f")): "write func.call @f",
    changed(LOOPS, ("func.call @f", "func.call ‸f")): "write @f",
    changed(LOOPS, (" : (index, f32, i1) -> f32", "‸")): "write `: (index, f32, i1) -> f32`",
    changed(LOOPS, ("    scf.yield %next : f32\n  }", "  ‸}")): "scf.yield %next : f32",
    changed(GENERIC, ("    linalg.yield %s : f32\n  }", "  ‸}")): "linalg.yield %s : f32",
    changed(GENERIC, ('"parallel"', "‸'parallel'")): 'write "parallel"',
    changed(GENERIC, ('"parallel"', "‸parallel")): 'write "parallel"',
    changed(GENERIC, ("linalg.yield", "‸return")): "ends in linalg.yield",
    changed(GENERIC, ("yield %s : f32", "yield ‸%s")): "write `%s : f32`",
    changed(LOOPS, (" -> (f32) {", "‸ {")): "write `-> (f32)`",
    "func.func @f(%x: f32) -> f32 {\r\n\t%y = arith.negf %x‸\r\n\treturn %y : f32\r\n}\r\n": "write `: f32`",
    "func.func @f() -> f32 {\n  %x = arith.constant 1.0‸\n  return %x : f32\n}": "write 1.0 : f32",
    changed(GENERIC, ("#id =", "#id‸")): "`=` is missing",
}  # fmt: skip
"""The message shows a line to write instead."""

UNCLOSED = {
    "func.func @f() ‸{\n  return\n": 2,
    "module ‸{\nfunc.func @f() {\n  return\n}\n": 4,
    "module {\n  func.func @f() ‸{\n    return\n}\n": 3,
    "func.func @f(%c: i1) {\n  scf.if %c ‸{\n    vector.print %c : i1  // }\n\n  return\n}\n": 3,
    changed(LOOPS, ("(f32) {", "(f32) ‸{"), ("  }\n  return", "  return")): 10,
    changed(LOOPS, ("else {", "else ‸{"), ("    }\n    %next", "    %next")): 7,
    changed(LOOPS, ("%c {", "%c ‸{"), ("} else", "else")): 5,
    changed(LOOPS, ("f32 {", "f32 ‸{"), ("}\nfunc.func", "func.func")): 12,
    changed(GENERIC, (">) {", ">) ‸{"), ("} ->", "->")): 7,
}
"""With the line after which the `}` belongs."""

SURPLUS = [
    "func.func @f() {\n  return\n}\n‸}\n",
    changed(LOOPS, ("  }\n  return", "  }\n  ‸}\n  return")),
    changed(LOOPS, ("    scf.yield", "    ‸}\n    scf.yield")),
]

EXPLAINED = {
    **in_function({
        "‸%a = arith.addf %a, %b : f32": "already defined on line 1",
        "%a ‸+= %b": "never changes",
        "%r = ‸%a": "second name",
        "%r‸: f32 = arith.addf %a, %b": "at the end of an op",
        "%r = %a ‸* %a + %b": "one op",
        "%r = %t ‸@ %t": "linalg.matmul",
        "%r = math.sqrt(‸arith.addf(%a, %b)) : f32": "do not nest",
        "%r = arith.addf %a, (‸arith.mulf %a, %b : f32) : f32": "do not nest",
        "%r = ‸%t[0:2]": "tensor.extract_slice",
        "‸%t[%n] = %a": "tensor.insert",
        "‸for k in range(4):": "scf.for %i =",
        "‸for (int k = 0; k < 4; k++) {\n}": "scf.for %i =",
        "scf.for %k ‸in range(4) {\n}": "scf.for %i =",
        "‸if a > b:": "scf.if",
        "%r = memref.load %m[%n ‸+ 1] : memref<4xf32>": "no operators",
        "%r = memref.load %m[‸-1] : memref<4xf32>": "never from the end",
        "memref.store %m‸[%n], %a : memref<4xf32>": "memref.store %value, %base[%indices] : type",
        "scf.if %a ‸< %b {\n}": "no operators",
        "%r = %i ‸* 0.5": "no operators",
        "%r = %c ‸? %a : %b": "arith.select",
        "%r = %c ‸&& %c": "arith.andi",
        "%r = %i ‸// 2": "arith.floordivsi",
        "%r = ‸(f32) %i": "arith.sitofp",
        "‸%my sum = arith.addf %a, %b : f32": "no spaces",
        "scf.for %k = %n to %n step %n {\n  ‸break\n}": "scf.while",
        "%r = scf.if %c‸ {\n  scf.yield %a : f32\n} else {\n  scf.yield %b : f32\n}": "write `->`",
        "%r = ‸arith.mul %y, %z : f32": "arith.mulf for floats, or arith.muli for integers",
        "%r = arith.addf %a, %b‸\n%s = arith.negf %nowhere : f32": "write `: f32`",
        "‸print(%a)": "vector.print",
        "‸let r = arith.negf %a : f32": "not declared",
        "‸/* two\nlines */": "on each of its lines",
        '‸"""The sum."""': "starts with //",
        "%r = arith.extf %a : f32‸": "arith.extf %input : type to type",
        "%r = arith.addf %a‸\n%s = arith.negf %a : f32": "arith.addf %lhs, %rhs : type",
        "%r = arith.addf %a,‸\n%s = arith.negf %a : f32": "ends too soon",
        "%r = arith.addf %a, %b‸, %a : f32": "arith.addf %lhs, %rhs : type",
        "%r = memref.alloc()‸": "expected ':'",
        "%r = arith.extf %a : f32 to ‸real": "expected a type such as f32, but found `real`",
        "%r = arith.addf %a, ‸% : f32": "a name must follow",
        "cf.assert %c, ‸\"no": "closing \"",
        "scf.if %c {\n  ‸return\n}": "cannot return early",
    }),
    "%0 = arith.constant 1 : i32\n‸return %0 : i32": "inside func.func",
    "‸float f(float x) {\n  return x;\n}": "func.func @f(",
    "func.func @f(%x: ‸tensor) {\n  return\n}": "tensor<4x4xf32>",
    "‸import numpy as np\n": "no imports",
    "‸```mlir\nfunc.func private @f()\n```": "Markdown",
    "‸def f(x, y):\n  return x + y\n": "func.func @f(%x: f32) -> f32 {",
    "func.func @f(‸%x, %y) {\n  return\n}": "a name and a type",
    "func.func @f(%x: f32) -> f32 {\n  return %x ‸+ %x : f32\n}": "no operators",
    "func.func @f(%x: f32) -> i32 {\n  ‸return %x : f32\n}": "declared to return (i32)",
    "func.func @f(%c: i1) {\n  scf.if %c ‸{\n    vector.print %c : i1\n": "line 2 is never closed",
    changed(GENERIC, ("[#id,", "[‸#map,")): "#map is not defined",
}  # fmt: skip
"""No single line can be offered."""
