"""Questions about the indexing maps of structured ops."""

from collections.abc import Sequence

from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import simplify, substitute


def loops_in(map_: AffineMap) -> list[int]:
    """The loop of each subscript that is a plain one: `[2, 0]` for `(d0, d1, d2) -> (d2, d0 + d1, d0)`."""
    return [result.position for result in map_.results if isinstance(result, AffineDimExpr)]


def is_projection(map_: AffineMap) -> bool:
    """Whether each subscript is a plain loop, and none comes twice."""
    return len(set(loops_in(map_))) == len(map_.results)


def is_permutation(map_: AffineMap) -> bool:
    return is_projection(map_) and len(map_.results) == map_.num_dims


def in_terms_of(map_: AffineMap, loops: Sequence[AffineExpr], count: int) -> AffineMap:
    """`map_`, whose loop `i` is `loops[i]` in a nest of `count` loops."""
    return AffineMap(count, 0, tuple(simplify(substitute(result, loops)) for result in map_.results))


def loops_through(own: AffineMap, other: AffineMap) -> list[AffineExpr]:
    """An op's loops in terms of another op's, given how each indexes a tensor that they share. `own` permutes."""
    return [other.results[loops_in(own).index(loop)] for loop in range(own.num_dims)]


def gives_every_size(maps: Sequence[AffineMap], loops: int) -> bool:
    return {loop for map_ in maps for loop in loops_in(map_)} == set(range(loops))


def reduced_loops(structured: Structured) -> list[int]:
    """Those that do not index the last output, so that all their iterations update one element of it."""
    kept = loops_in(structured.maps[-1])
    return [loop for loop in range(len(structured.iterators)) if loop not in kept]


def indexes_every_output(structured: Structured, loop: int) -> bool:
    """Then no two of its iterations write the same element."""
    return all(loop in loops_in(map_) for map_ in structured.maps[len(structured.inputs) :])
