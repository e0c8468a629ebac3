import dataclasses
from collections import namedtuple
from functools import partial

import numpy as np
import pytest

import mlirnb

from helpers.common import each_executor
from helpers.extras import Library, assert_close, needing

pytestmark = needing("jax")
jax, jnp = Library("jax"), Library("jax.numpy")
RNG = np.random.default_rng(0)
X, PARAMS = RNG.normal(size=(5, 3)), {"w": RNG.normal(size=(3, 2)), "b": [np.ones(2), None]}


def loss(params, x):
    with jax.named_scope("dense"):
        y = x @ params["w"] + params["b"][0]
    return jnp.mean(jnp.tanh(y) ** 2)


def assert_same_tree(got, wanted):
    assert jax.tree.structure(got) == jax.tree.structure(wanted)
    assert_close(jax.tree.leaves(got), jax.tree.leaves(wanted))


@each_executor
def test_a_gradient_of_any_batch(execute):
    f = jax.value_and_grad(loss)
    function = execute(mlirnb.from_jax(f, PARAMS, X, dynamic={"x": {0: "batch"}}))
    for x in X, X[:1], jnp.ones((9, 3)):
        assert_same_tree(function(PARAMS, x=x), f(PARAMS, x))


def test_ops_have_their_layers_and_lines():
    module = mlirnb.from_jax(jax.grad(loss), PARAMS, X)
    steps = module.trace("lower-stablehlo").find("dot_general")
    assert {step.layer for step in steps} == {"dense", "backward/dense"}
    assert {step.python_line.text for step in steps} == {'y = x @ params["w"] + params["b"][0]'}
    assert "%params.b.0" in str(module) and "jax_functions" not in module.text(locations=True)


@each_executor
def test_classes_come_back_and_go_in_again(execute):
    @partial(jax.tree_util.register_dataclass, data_fields=["w"], meta_fields=["n"])
    @dataclasses.dataclass
    class Weights:
        w: object
        n: int

    State = namedtuple("State", "weights count")

    def step(state, activation, rate):
        return State(Weights(activation(state.weights.w) * rate * state.weights.n, 2), state.count + 1)

    start = State(Weights(X, 2), jnp.arange(3))
    function = execute(mlirnb.from_jax(step, start, jnp.tanh, 0.5))
    assert_same_tree(
        function(function(start, 0.5), jnp.tanh, 3), step(step(start, jnp.tanh, 0.5), jnp.tanh, 3)
    )


def test_a_jitted_function_keeps_its_static_and_unused_arguments():
    weights = RNG.normal(size=(3, 400)).astype(np.float32)
    f = jax.jit(lambda x, n, unused: jnp.tile(x @ weights, n), static_argnames="n")
    module = mlirnb.from_jax(f, X, 2, unused=X)
    assert_close(module.run(X, 2, unused=X), f(X, 2, X))
    assert_close(module.run(X, X), f(X, 2, X))
    with pytest.raises(mlirnb.RunError, match="n was fixed as 2"):
        module.run(X, 3, X)


@pytest.mark.parametrize("kind", ["key", "PRNGKey"])
def test_random_keys(kind):
    def draw(key):
        key, own = jax.random.split(key)
        return key, jax.random.normal(own, (4,))

    make = getattr(jax.random, kind)
    kernel = mlirnb.from_jax(draw, make(0)).compile()
    assert_close(kernel(kernel(make(1))[0]), draw(draw(make(1))[0]))


def test_shapes_alone_are_enough_and_64_bits_stay_if_jax_keeps_them():
    with jax.enable_x64():
        module = mlirnb.from_jax(jnp.sin, jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 3"), np.float64))
    assert_close(module.run(X), np.sin(X), 1e-12)


def test_a_solve_needs_no_lapack():
    assert_close(
        mlirnb.from_jax(jnp.linalg.solve, X[:3], X[3]).run(X[:3], X[3]), jnp.linalg.solve(X[:3], X[3])
    )


def test_what_cannot_be_traced():
    def choose(x, flip):
        return -x if flip else x

    with pytest.raises(mlirnb.ExportError, match=r"(?s)argument flip.*static_argnums"):
        mlirnb.from_jax(choose, X, True)
    assert_close(mlirnb.from_jax(choose, X, True, static_argnums=1).run(X), -X.astype(np.float32))


@pytest.mark.parametrize(
    "options, words",
    [
        ({"dynamic": {"xx": {0: "n"}}}, "did you mean x"),
        ({"dynamic": {"x": {2: "n"}}}, "no axis 2"),
        ({"dynamic": {0: "n"}}, r"n is 2 in params\['b'\]\[0\], but 3"),
        ({"dynamic": {"x": 0}}, "must look like"),
        ({"static_argnums": 2}, "2 positional arguments"),
        ({"static_argnames": "xx"}, "no argument"),
    ],
)
def test_wrong_options(options, words):
    with pytest.raises((mlirnb.ExportError, TypeError), match=words):
        mlirnb.from_jax(loss, PARAMS, X, **options)


def test_parse_takes_what_jax_holds():
    weights, x = RNG.normal(size=(3, 400)).astype(np.float32), X.astype(np.float32)
    f = jax.jit(jax.named_call(lambda x: x @ weights, name="dense"))
    for held in f.lower(x), f.lower(x).compiler_ir(), jax.export.export(f)(x):
        module = mlirnb.parse(held)
        assert_close(module.run(jnp.asarray(x)), x @ weights)
        assert "dense/dot_general" in module.text(locations=True)
    with pytest.raises(TypeError, match="from_jax"):
        mlirnb.parse(f)
