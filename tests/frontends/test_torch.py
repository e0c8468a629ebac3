import numpy as np
import pytest

import mlirnb
from mlirnb.frontends import lowering

from helpers.common import EXECUTORS
from helpers.extras import Library, assert_close, needing

pytestmark = needing("torch", "torch_mlir", "transformers")
torch, nn, transformers = Library("torch"), Library("torch.nn"), Library("transformers")
SMALL = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 24,
    "vocab_size": 50,
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def assert_agrees(module, original, *args, **kwargs):
    wanted = original(*args, **kwargs)
    for execute in EXECUTORS.values():
        assert_close(execute(module)(*args, **kwargs), wanted)


def test_a_model_in_training_is_exported_for_evaluation_and_left_as_it_was():
    model = nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.Dropout(), nn.MaxPool2d(2), nn.Flatten())
    model(torch.randn(4, 3, 8, 8))
    model[3].eval()
    before, x = {name: value.clone() for name, value in model.state_dict().items()}, torch.randn(2, 3, 8, 8)
    module = mlirnb.from_torch(model, x.requires_grad_())
    assert [layer.training for layer in model.modules()] == [True, True, True, True, False, True]
    assert all(x.requires_grad for x in model.parameters()) and torch.is_grad_enabled()
    assert all(torch.equal(value, before[name]) for name, value in model.state_dict().items())
    assert_agrees(module, model.eval(), x)


def test_bert_of_any_batch_and_length():
    model = transformers.BertModel(transformers.BertConfig(**SMALL)).eval()
    ids = torch.randint(50, (3, 7))
    example = transformers.BatchEncoding({"input_ids": ids[:1, :4], "attention_mask": ids[:1, :4] * 0 + 1})
    module = mlirnb.from_torch(model, **example, dynamic={0: "batch", 1: "length"})
    assert_close(module.run(example), model(**example))
    result = module.apply("optimize").compile()(input_ids=ids, attention_mask=(ids > 9).long())
    assert type(result) is type(model(ids))
    assert_close(result, model(ids, (ids > 9).long()))
    assert '"encoder/layer.0/attention/self/query/linear"' in (text := module.text(locations=True))
    assert "modeling_bert.py" in text


@pytest.mark.parametrize("family, settings", [("Llama", SMALL), ("GPT2", SMALL | {"eos_token_id": 1})])
def test_a_language_model_gives_its_logits_and_no_cache(family, settings):
    model = transformers.AutoModelForCausalLM.from_config(
        getattr(transformers, f"{family}Config")(**settings)
    )
    ids = torch.randint(50, (2, 5))
    result = mlirnb.from_torch(model, ids).run(ids)
    assert_close(result.logits, model.eval()(ids).logits)
    assert result.past_key_values is None


def test_a_function_with_nested_arguments_and_a_model_that_it_refers_to():
    head = nn.Sequential(nn.Linear(3, 2), nn.Dropout())

    def f(batch, scale, unused):
        y = head(batch["x"].relu_()) * scale
        return {"y": [y, None], "rows": len(y), "same": batch["other"]}

    x = torch.tensor([[-1.0, 2, 3]])
    module = mlirnb.from_torch(f, {"x": x, "other": x}, 2.0, unused=x.numpy())
    assert x[0, 0] == -1 and head.training
    result = module.run({"x": x, "other": -x}, unused=x)
    head.eval()
    assert_close(result, f({"x": x.clone(), "other": -x}, 2.0, x))
    assert result["y"][1] is None
    step = module.trace("lower-to-loops").find("linalg.matmul")[0]
    assert (step.layer, step.python_line.text) == ("head.0", 'y = head(batch["x"].relu_()) * scale')


def test_numpys_doubles_suit_a_model_in_single_precision():
    model, x = nn.Linear(3, 2), np.arange(3.0)
    assert_close(mlirnb.from_torch(model, x).run(x), model(torch.arange(3.0)))


def test_a_layer_keeps_nothing_of_the_trace_even_if_a_function_hides_it():
    class Caching(nn.Module):
        def __init__(self):
            super().__init__()
            self.offset, self.by_size = None, {}

        def forward(self, x):
            self.offset = self.by_size.setdefault(len(x), torch.arange(len(x)))
            return nn.functional.dropout(x + self.offset, training=self.training)

    layers = [Caching()]
    for f in layers[0], lambda x: layers[0](x):
        assert mlirnb.from_torch(f, torch.ones(3)).run(torch.ones(3)).tolist() == [1, 2, 3]
        assert (layers[0].offset, layers[0].by_size, layers[0].training) == (None, {}, True)


def test_scans_sorts_and_scatters():
    def f(x, i):
        return x.cumsum(1), *x.sort(1), *x.topk(2), x.scatter_add(1, i, x)

    x, i = torch.randn(3, 5), torch.randint(5, (3, 5))
    assert_agrees(mlirnb.from_torch(f, x, i), f, x, i)


def test_nans_zeros_bytes_and_halves():
    def f(x, bytes_, half):
        floats = x.clamp(0, 1), torch.maximum(x, x.flip(0)), torch.minimum(x, x.flip(0)), 1 / x
        return *floats, bytes_ / 255, bytes_ // 3, bytes_ > 130, (bytes_ * 0.9).byte(), half * 2

    arguments = (
        torch.tensor([np.nan, 0, -2, 3]),
        torch.tensor([0, 127, 128, 255]).byte(),
        torch.ones(2).bfloat16(),
    )
    assert_agrees(mlirnb.from_torch(f, *arguments), f, *arguments)


def test_nan_is_the_greatest_and_negative_indices_count_from_the_end():
    def f(x, i):
        changed = x.clone()
        changed[:, i] = 7
        places = x.argmax(1), x.argmin(0), x.argmax(), *x.max(1), *x.sort(), x.topk(1)[1], x.argsort(0)
        return *places, changed, nn.functional.max_pool1d(x[None], 2)

    x, i = torch.tensor([[1, np.nan, 3, np.inf], [4, 5, -np.inf, 2]]), torch.tensor([-1, 0])
    assert_close(mlirnb.from_torch(f, x, i).run(x, i), f(x, i))


def test_crops_powers_of_integers_and_nan_in_relu6():
    def f(x, i):
        return nn.functional.pad(x, (1, -2, -1, 0)), i**3, nn.functional.hardtanh(x.log(), 0, 6)

    x, i = torch.randn(3, 5), torch.arange(-2, 3)
    assert_close(mlirnb.from_torch(f, x, i).run(x, i), f(x, i))


def test_sizes_that_the_trace_does_not_hold_for_are_refused():
    module = mlirnb.from_torch(lambda x: x + 1 if x.shape[0] < 4 else x, torch.ones(2), dynamic={0: "n"})
    assert module.run(torch.ones(3)).tolist() == [2, 2, 2]
    with pytest.raises(mlirnb.RunError, match="axis 0 of x has a size of at most 3"):
        module.run(torch.ones(4))


@pytest.mark.parametrize("dialect", ["tosa", "stablehlo"])
def test_other_dialects_and_an_exported_program(dialect):
    model, x = nn.Linear(3, 2), torch.randn(4, 3)
    module = mlirnb.from_torch(torch.export.export(model, (x,)), dialect=dialect)
    assert f"{dialect}.add" in str(module)
    assert_close(module.run(x), model(x))


def test_what_cannot_be_exported_is_named():
    class Counter(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("calls", torch.zeros(()))

        def forward(self, x):
            return x + self.calls.add_(1)

    counter = Counter()
    cases = {
        "changes calls": counter,
        "random numbers in randn_like": lambda x: x + torch.randn_like(x),
        r"aten\._linalg_svd .*test_torch\.py": lambda x: torch.linalg.svdvals(x),
        r"(?s)depends on.*if x\.sum\(\) > 0": lambda x: x if x.sum() > 0 else -x,
        "shape that depends on values.*getitem": lambda x: x[x > 0],
    }
    for words, f in cases.items():
        with pytest.raises(mlirnb.ExportError, match=words):
            mlirnb.from_torch(f, torch.ones(2, 2))
    assert counter.calls == 0 and counter.training


def test_a_worker_that_takes_too_much_memory_is_stopped(monkeypatch):
    monkeypatch.setattr(lowering, "SPARE_BYTES", 0)
    with pytest.raises(mlirnb.ExportError, match="was stopped"):
        mlirnb.from_torch(torch.sin, torch.ones(2))


def test_parse_takes_what_torch_mlir_holds():
    from torch_mlir import fx

    model, x = nn.Linear(40, 30), torch.randn(2, 40)
    assert_close(mlirnb.parse(fx.export_and_import(model, x, output_type="tosa")).run(x), model(x))
    assert "torch.aten." in str(mlirnb.parse(fx.export_and_import(model, x)))
    with pytest.raises(TypeError, match="from_torch"):
        mlirnb.parse(model)


def test_a_tensor_is_written_in_place_as_a_memref():
    text = "func.func @main(%m: memref<f32>, %x: f32) { memref.store %x, %m[] : memref<f32>  return }"
    mlirnb.parse(text).run(buffer := torch.zeros(()), 3)
    assert buffer == 3
