"""Writes the networks that networks.py times, with seeded weights: exporting.py FOLDER

It needs `pip install torch torch-mlir transformers onnx onnxscript`, and nothing of mlirnb.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from torch_mlir import fx

ENCODER = "num_hidden_layers", "hidden_size", "num_attention_heads", "intermediate_size"
PICTURE = (1, 3, 224, 224)
LLAMA = dict(zip(ENCODER, (2, 256, 4, 680)), vocab_size=4096, num_key_value_heads=2, use_cache=False)
NETWORKS = {
    "bert": ("Bert", "Model", dict(zip(ENCODER, (3, 384, 12, 1536)), vocab_size=1000), (1, 128)),
    "llama": ("Llama", "ForCausalLM", LLAMA, (1, 128)),
    "llama_one_token": ("Llama", "ForCausalLM", LLAMA, (1, 1)),
    "llama_any_batch": ("Llama", "ForCausalLM", LLAMA, (2, 64)),
    "vit": ("ViT", "ForImageClassification", dict(zip(ENCODER, (3, 192, 3, 768))), PICTURE),
    "resnet18": (
        "ResNet",
        "ForImageClassification",
        {"layer_type": "basic", "depths": [2, 2, 2, 2], "hidden_sizes": [64, 128, 256, 512]},
        PICTURE,
    ),
    "mobilenet_v2": ("MobileNetV2", "ForImageClassification", {"tf_padding": False}, PICTURE),
    "convnext": (
        "ConvNext",
        "ForImageClassification",
        {"depths": [1, 1, 3, 1], "hidden_sizes": [48, 96, 192, 384], "layer_scale_init_value": 0.5},
        PICTURE,
    ),
    "lstm": ("LSTM", None, {"input_size": 128, "hidden_size": 256, "num_layers": 2}, (1, 16, 128)),
    "gru": ("GRU", None, {"input_size": 96, "hidden_size": 192, "num_layers": 2}, (2, 20, 96)),
}
"""The family, the task of a Hugging Face model, the settings, and the shape of the input."""


class OneResult(torch.nn.Sequential):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        # Without a mask, Llama looks for packed sequences, with an op that torch-mlir leaves in its own dialect.
        options = {} if x.is_floating_point() else {"attention_mask": x >= 0}
        return self[0](x, **options)[0]


def built(
    family: str, task: str | None, settings: dict, shape: tuple[int, ...]
) -> tuple[OneResult, torch.Tensor]:
    if task is None:
        return OneResult(getattr(torch.nn, family)(**settings, batch_first=True)), torch.randn(shape)
    config = getattr(transformers, f"{family}Config")(**settings, attn_implementation="eager")
    model = OneResult(getattr(transformers, family + task)(config))
    for part in model.modules():
        part._non_persistent_buffers_set = set()  # noqa: SLF001 (torch-mlir fails on those)
        if isinstance(part, torch.nn.BatchNorm2d):
            part.momentum = None
    if shape != PICTURE:
        return model, torch.randint(1000, shape)
    model.train()(torch.randn(4, *shape[1:]))  # So the batch norms fit their inputs.
    return model, torch.randn(shape)


folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
torch.set_grad_enabled(False)
for name, description in NETWORKS.items():
    torch.manual_seed(0)
    model, x = built(*description)
    sizes = [{0: torch.export.Dim("batch", max=64)}] if name.endswith("any_batch") else None
    np.savez(folder / name, in0=x.numpy())
    is_text = not x.is_floating_point()
    torch.onnx.export(
        model.eval(), (x,), folder / f"{name}.onnx", dynamo=is_text, external_data=False, verbose=False
    )
    for dialect in ["linalg-on-tensors"] if sizes else ["linalg-on-tensors", "tosa"]:
        text = str(fx.export_and_import(model, x, output_type=dialect, dynamic_shapes=sizes))
        (folder / f"{name}.{dialect.partition('-')[0]}.mlir").write_text(text)
