"""The index dialect."""

from xdsl.dialects import arith
from xdsl.traits import ConstantLike, Pure

from mlirnb.dialects.arith import CASTS, casts_an_index
from mlirnb.ir.choices import SpacedChoice, choice
from mlirnb.ir.declaring import DECLARATIONS, declare, declared_dialect
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, stripped
from mlirnb.ir.registry import register_dialect
from mlirnb.ir.traits import Elementwise

IndexPredicate = choice("index.cmp_predicate", " ".join(arith.CMPI_COMPARISON_OPERATIONS), SpacedChoice)
PROPERTY_TYPES["index_predicate"] = stripped(IndexPredicate)

BINARY = (
    "add sub mul and or xor shl divs divu rems remu ceildivs ceildivu floordivs maxs maxu mins minu shrs shru"
)
BINARY_TWINS = {f"index.{name}": f"arith.{name}i" for name in BINARY.split()}
INDEX_TWINS = BINARY_TWINS | {"index.casts": "arith.index_cast", "index.castu": "arith.index_castui"}
"""The arith op that computes the same."""

for _name, _twin in BINARY_TWINS.items():
    declare(_name, "lhs:index rhs:index -> result:index", "%lhs, %rhs {}", DECLARATIONS[_twin].traits)
declare(
    "index.casts castu", "input -> result", f"%input {CASTS}", [Pure, Elementwise], verifiers=[casts_an_index]
)
declare("index.cmp", "lhs:index rhs:index #pred:index_predicate -> result:i1", "#pred(%lhs, %rhs) {}", [Pure])
declare("index.constant", "#value:index -> result:index", "{} #value", [Pure, ConstantLike])
declare("index.bool.constant", "#value:bool -> result:i1", "{} #value", [Pure, ConstantLike])
declare("index.sizeof", "-> result:index", "{}", [Pure])


register_dialect(declared_dialect("index", [IndexPredicate]))
