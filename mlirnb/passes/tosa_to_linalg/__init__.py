"""`tosa-to-linalg`: the TOSA ops that become a `linalg.generic`."""

from collections.abc import Sequence

from mlirnb.passes.tosa_lowering import TosaConversion
from mlirnb.passes.tosa_to_linalg import elementwise, fourier, layout, lookup, reductions, rescale, resize
from mlirnb.rewrite import Pattern, register


@register
class TosaToLinalg(TosaConversion):
    """Spells out TOSA's elementwise ops, reductions, lookups, resizes and transforms as loops over elements."""

    name = "tosa-to-linalg"

    def patterns(self) -> Sequence[Pattern]:
        return [
            *elementwise.PATTERNS,
            reductions.reduce_to_linalg,
            reductions.argmax_to_generic,
            rescale.rescale_to_generic,
            resize.resize_one_pixel,
            resize.resize_then_broadcast,
            resize.resize_to_generic,
            layout.remove_identity,
            layout.reverse_to_generic,
            layout.tile_to_broadcast,
            lookup.gather_to_generic,
            lookup.table_to_generic,
            fourier.rfft2d_to_generic,
            fourier.fft2d_to_generic,
        ]
