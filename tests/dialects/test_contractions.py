"""The verifier takes the same contractions as MLIR's."""

import random

import pytest

import mlirnb

ELEMENTS = [
    *[("f32",) * 3] * 6,
    ("f16", "f16", "f32"),
    ("f16", "f32", "f32"),
    ("si8", "si8", "si32"),
    ("i8", "i8", "i32"),
]


def contraction(name, iterators, loops, elements=("f32",) * 3, is_scalar=True):
    left, right, total = (
        f"vector<{''.join(f'{d + 2}x' for d in own)}{element}>" if own or not is_scalar else element
        for own, element in zip(loops, elements)
    )
    everything = ", ".join(f"d{d}" for d in range(len(iterators)))
    maps = ", ".join(f"affine_map<({everything}) -> ({', '.join(f'd{d}' for d in own)})>" for own in loops)
    kinds = ", ".join(f'"{kind}"' for kind in iterators)
    return f"""func.func @{name}(%a: {left}, %b: {right}, %c: {total}) {{
      %r = vector.contract {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} %a, %b, %c : {left}, {right} into {total}
      return }}"""


def is_valid(text):
    try:
        mlirnb.parse(text)
    except mlirnb.Error:
        return False
    return True


def test_an_outer_product_is_no_contraction():
    with pytest.raises(mlirnb.Error, match="needs a reduction loop that indexes both"):
        mlirnb.parse(contraction("main", ["parallel"] * 2, [[0], [1], [0, 1]]))


def test_random_contractions_are_judged_as_upstream_does(upstream):
    rng, texts = random.Random(0), []
    for number in range(150):
        count = rng.randint(1, 3)
        loops = [rng.sample(range(count), rng.randint(least, count)) for least in (1, 1, 0)]
        iterators = rng.choices(["parallel", "reduction"], k=count)
        texts.append(contraction(f"f{number}", iterators, loops, rng.choice(ELEMENTS), rng.random() < 0.6))
    accepted = [number for number, refused in enumerate(upstream.refusals(texts)) if not refused]
    assert len(accepted) > 10
    assert [number for number, text in enumerate(texts) if is_valid(text)] == accepted
