"""Histograms and heat maps, small enough to put hundreds in one table."""

import base64
import struct
import zlib
from collections.abc import Sequence
from math import ceil, prod

import numpy as np

from mlirnb.debug.values.measures import as_floats, compact
from mlirnb.display import svg_address
from mlirnb.ir.elements import Array

HEAT = ((91, 143, 214), (240, 200, 80), (240, 120, 30), (215, 35, 50))
"""From the least to the greatest. There is no green, since nothing was judged to be fine."""
SHADES = 15
"""On each side of zero."""
ZERO, NAN, INFINITE, GAP = SHADES, 2 * SHADES + 1, 2 * SHADES + 2, 2 * SHADES + 3
# Shades are degrees of opacity, so that one picture suits light and dark paper.
PALETTE = [
    *((47, 129, 247, 45 + 210 * shade // SHADES) for shade in range(SHADES, 0, -1)),
    (128, 128, 128, 30),
    *((240, 110, 20, 45 + 210 * shade // SHADES) for shade in range(1, SHADES + 1)),
    (214, 31, 214, 255),
    (20, 184, 166, 255),
    (0, 0, 0, 0),
]
MOST_TILES, FEW_BINS = 64, 16


def _drawing(kind: str, width: int, height: int, box: str, content: str) -> str:
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{box}" '
        f'preserveAspectRatio="none">{content}</svg>'
    )
    return f'<img class="m-{kind}" alt="{kind}" width="{width}" height="{height}" src="{svg_address(svg)}">'


def gradient(colours: Sequence[Sequence[int]], width: int) -> str:
    """For a legend. Each colour is red, green, blue and opacity."""
    stops = (
        f'<stop offset="{place:.2f}" stop-color="#{bytes(colour).hex()}"/>'
        for place, colour in zip(np.linspace(0, 1, len(colours)), colours)
    )
    content = f'<linearGradient id="g">{"".join(stops)}</linearGradient><path d="M0 0H1V1H0" fill="url(#g)"/>'
    return _drawing("scale", width, 9, "0 0 1 1", content)


def heat_colour(share: float) -> str:
    """For a number from 0 to 1."""
    stops = np.linspace(0, 1, len(HEAT))
    return "#" + bytes(round(np.interp(share, stops, part)) for part in zip(*HEAT)).hex()


def heat_legend(title: str, low: str, high: str) -> str:
    scale = gradient([(*colour, 255) for colour in HEAT], 140)
    return f'<span class="m-title">{title}</span><span class="m-legend">{low} {scale} {high}</span>'


def histogram(counts: Sequence[int], width: int, height: int) -> str:
    """A bin with anything in it stays visible, since outliers are what one looks for."""
    bar = "h1" if len(counts) > FEW_BINS else "h.8V0h.2"
    tops = (max(round(100 * count / max(counts)), 100 // height) if count else 0 for count in counts)
    bars = (f"V{-top}{bar}" for top in tops)
    path = f'<path fill="#2182e1" d="M0 0{"".join(bars)}V0z"/>'
    return _drawing("histogram", width, height, f"0 -100 {len(counts)} 100", path)


def _png(pixels: Array) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    palette, (height, width) = np.array(PALETTE, np.uint8), pixels.shape
    rows = np.pad(pixels.astype(np.uint8), ((0, 0), (1, 0)))  # Each starts with its filter, which is none.
    return b"".join(
        [
            b"\x89PNG\r\n\x1a\n",
            chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0)),
            chunk(b"PLTE", palette[:, :3].tobytes()),
            chunk(b"tRNS", palette[:, 3].tobytes()),
            chunk(b"IDAT", zlib.compress(rows.tobytes())),
            chunk(b"IEND", b""),
        ]
    )


def image_axes(shape: Sequence[int]) -> list[int]:
    """The axes that run down and across: the two neighbours that hold the most elements."""
    axes = [axis for axis, size in enumerate(shape) if size > 1]
    pairs = [axes[start : start + 2] for start in range(len(axes) - 1)]
    return max(reversed(pairs), key=lambda pair: shape[pair[0]] * shape[pair[1]], default=axes)


def _tiles(array: Array, most: int) -> Array:
    """Rank 3: tile, row and column. Too many tiles are put one below the other, as one."""
    axes = image_axes(array.shape)
    array = np.moveaxis(array, axes, range(-len(axes), 0))
    rows, columns = (1, 1, *array.shape[array.ndim - len(axes) :])[-2:]
    return (
        array.reshape(1, -1, columns)
        if array.size > most * rows * columns
        else array.reshape(-1, rows, columns)
    )


def _pooled(tiles: Array, axis: int, most: int) -> Array:
    """Of the elements that share a pixel, the one furthest from zero shows. A NaN beats them all."""
    if (size := tiles.shape[axis]) <= most:
        return tiles
    starts = np.arange(0, size, ceil(size / most))
    with np.errstate(invalid="ignore"):
        high, low = (extreme.reduceat(tiles, starts, axis) for extreme in (np.maximum, np.minimum))
    return np.where(high >= -low, high, low)


def heat_pixels(array: Array, limit: float, width: int, height: int, most_tiles: int = MOST_TILES) -> Array:
    """Indices into the palette, at most about `width` by `height`. `limit` gets the strongest shade."""
    tiles = _tiles(as_floats(compact(array) if array.size > 2**20 else array), most_tiles)
    count, rows, columns = tiles.shape
    across = max(range(1, count + 1), key=lambda n: min(width / n / columns, height / ceil(count / n) / rows))
    down = ceil(count / across)
    tiles = _pooled(_pooled(tiles, 1, max(height // down, 1)), 2, max(width // across, 1))
    shades = np.ceil(np.clip(np.abs(np.nan_to_num(tiles)), 0, limit) / (limit or 1) * SHADES)
    pixels = np.select([np.isnan(tiles), np.isinf(tiles)], [NAN, INFINITE], ZERO + np.sign(tiles) * shades)
    pixels = np.pad(pixels, ((0, across * down - count), (0, 1), (0, 1)), constant_values=GAP)
    mosaic = pixels.reshape(down, across, *pixels.shape[1:]).swapaxes(1, 2)
    return mosaic.reshape(prod(mosaic.shape[:2]), -1)[:-1, :-1].astype(np.uint8)


def image(pixels: Array, width: int, height: int) -> str:
    source = base64.b64encode(_png(pixels)).decode()
    return f'<img class="m-heat" alt="heat map" width="{width}" height="{height}" src="data:image/png;base64,{source}">'


def heat_map(array: Array, limit: float, width: int, height: int) -> str:
    """With square cells, unless that would leave a sliver."""
    pixels = heat_pixels(array, limit, width, height)
    rows, columns = pixels.shape
    cell = min(width / columns, height / rows, 24)
    return image(pixels, max(round(columns * cell), 24), max(round(rows * cell), min(12 * rows, 48), 24))
