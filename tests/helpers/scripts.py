"""A small payload, and transform scripts for it. In a script, `ANY` stands for `!transform.any_op`."""

from helpers.generated.scripts import ANY, script

PAYLOAD = """func.func @main(%a: T, %b: T, %c: T) -> T {
  %zero = arith.constant 0.0 : f32
  %start = linalg.fill ins(%zero : f32) outs(%c : T) -> T
  %product = linalg.matmul ins(%a, %b : T, T) outs(%start : T) -> T
  %r = linalg.exp ins(%product : T) outs(%c : T) -> T
  return %r : T
}
""".replace("T", "tensor<8x8xf32>")


def match(handle, name):
    return f'%{handle} = transform.structured.match ops{{["{name}"]}} in %root : (ANY) -> ANY'


def sequence(name, body, mark="readonly"):
    return f"transform.named_sequence @{name}(%op: ANY {{transform.{mark}}}) {{\n{body}\ntransform.yield\n}}"


def scripted(*lines, library=""):
    """The first of `lines` is line 10."""
    return (PAYLOAD + script(lines, library)).replace("ANY", ANY)


TILED = (
    match("matmul", "linalg.matmul"),
    "%tile, %outer, %inner = transform.structured.tile_using_for %matmul tile_sizes [4, 2] : (ANY) -> (ANY, ANY, ANY)",
)
NESTED = scripted(
    *TILED,
    match("rest", "linalg.fill").replace('"]', '", "linalg.exp"]'),
    "transform.foreach %rest : ANY {",
    "^bb0(%each: ANY):",
    "  transform.include @spell_out failures(propagate) (%each) : (ANY) -> ()",
    "}",
    'transform.annotate %outer "<b>mark</b>" : ANY',
    library=sequence(
        "spell_out", "%generic = transform.structured.generalize %op : (ANY) -> ANY", "consumed"
    ),
)
"""Its steps are a tiling on line 11, two generalizations on line 21, and an annotation on line 17."""
