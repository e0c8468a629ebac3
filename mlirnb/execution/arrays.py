"""Other libraries' arrays as NumPy's. None of those libraries is imported for that."""

import sys
from typing import Any

import ml_dtypes
import numpy as np


def is_array(value: Any) -> bool:
    """NumPy's, PyTorch's, JAX's, or any other that NumPy can read."""
    return hasattr(type(value), "__array__")


def as_numpy(value: Any) -> Any:
    """It shares the array's memory where it can. What is no array stays as it is."""
    if isinstance(value, (np.ndarray, np.generic)) or not is_array(value):
        return value
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        if value.dtype == torch.bfloat16:
            return value.detach().view(torch.int16).numpy(force=True).view(ml_dtypes.bfloat16)
        return value.numpy(force=True)
    try:
        return np.asarray(value)
    except TypeError:
        if (jax := sys.modules.get("jax")) and isinstance(value, jax.Array):
            return np.asarray(jax.random.key_data(value))  # A random key does not give its bits unasked.
        raise
