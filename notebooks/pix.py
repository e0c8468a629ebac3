"""The dialect of notebook 12, for notebook 13. Importing this registers it."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.cbook import get_sample_data
from xdsl import irdl
from xdsl.dialects.builtin import i32
from xdsl.ir import Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.traits import NoMemoryEffect

import mlirnb

photo = np.int32(plt.imread(get_sample_data("grace_hopper.jpg", asfileobj=False)).mean(axis=2))


def show(**images):
    _, axes = plt.subplots(1, len(images), figsize=(2.2 * len(images), 2.8), dpi=90, squeeze=False)
    for axis, (title, image) in zip(axes[0], images.items()):
        axis.imshow(image, cmap="gray", vmin=0, vmax=255)
        axis.set_title(title)
        axis.set_axis_off()


@irdl.irdl_attr_definition
class Image(ParametrizedAttribute, TypeAttribute):
    name = "pix.image"


class PixOp(irdl.IRDLOperation):
    result = irdl.result_def(Image())
    traits = irdl.traits_def(NoMemoryEffect())


class Filter(PixOp):
    source = irdl.operand_def(Image())
    assembly_format = "$source attr-dict"


@irdl.irdl_op_definition
class Invert(Filter):
    """Black becomes white, and white black."""

    name = "pix.invert"


@irdl.irdl_op_definition
class Blur(Filter):
    """Each pixel becomes the mean of itself and its eight neighbours. Beyond the edge, all is black."""

    name = "pix.blur"


class Adjustment(PixOp):
    source = irdl.operand_def(Image())
    amount = irdl.operand_def(i32)
    assembly_format = "$source `by` $amount attr-dict"


@irdl.irdl_op_definition
class Brighten(Adjustment):
    """Adds the amount to each pixel, as far as white or black."""

    name = "pix.brighten"


@irdl.irdl_op_definition
class Scale(Adjustment):
    """Multiplies each pixel by the amount, as far as white or black."""

    name = "pix.scale"


class Mix(PixOp):
    source = irdl.operand_def(Image())
    other = irdl.operand_def(Image())
    assembly_format = "$source `,` $other attr-dict"


@irdl.irdl_op_definition
class Difference(Mix):
    """How far apart two images of one size are, pixel by pixel."""

    name = "pix.difference"


@irdl.irdl_op_definition
class Lighter(Mix):
    """The lighter of two images of one size, pixel by pixel."""

    name = "pix.lighter"


dialect = Dialect("pix", [Invert, Blur, Brighten, Scale, Difference, Lighter], [Image])
mlirnb.register_dialect(dialect)


@mlirnb.semantics(Invert)
def invert(op, source):
    return 255 - source


@mlirnb.semantics(Blur)
def blur(op, source):
    height, width = source.shape
    padded = np.pad(source, 1)
    return sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3)) // 9


@mlirnb.semantics(Brighten, Scale)
def adjust(op, source, amount):
    exact = np.int64(source) + amount if isinstance(op, Brighten) else np.int64(source) * amount
    return np.int32(exact.clip(0, 255))


@mlirnb.semantics(Difference, Lighter)
def mix(op, source, other):
    if source.shape != other.shape:
        raise mlirnb.Undefined(f"the images have the sizes {source.shape} and {other.shape}")
    return abs(source - other) if isinstance(op, Difference) else np.maximum(source, other)


@mlirnb.pattern
def invert_twice(op: Invert, rewriter):
    """The negative of a negative is the image itself."""
    inner = mlirnb.match_producer(op.source, Invert)
    rewriter.replace_with(op, inner.source)


@mlirnb.pattern
def brighten_once(op: Brighten, rewriter):
    """Two steps in the same direction are one larger step."""
    inner = mlirnb.match_producer(op.source, Brighten)
    first, second = int(mlirnb.match_constant(inner.amount)), int(mlirnb.match_constant(op.amount))
    if first * second < 0:
        raise mlirnb.NoMatch("the two go in opposite directions, and the first may clip")
    b = mlirnb.Builder(rewriter)
    total = b.constant(np.clip(first + second, -255, 255), i32)
    b.replace_op(op, b.emit(Brighten, inner.source, total, result=Image()))


mlirnb.register_dialect(dialect, canonicalizations=[invert_twice, brighten_once])
