"""`transform.match`: the ops that test their payload, and fail if it is not as they say."""

from mlirnb.dialects.transform.core import FAILURES_TEXT, POSITIONS
from mlirnb.dialects.transform.rows import body, flags, row

TESTS, MEASURES = "%operand_handle {} : !operand_handle", "%operand_handle {} : !!"

# fmt: off
row("match.operation_name", "operand_handle:op #op_names:strings", "%operand_handle #op_names {} : !operand_handle")
row("match.operation_empty", "operand_handle:op", TESTS)
row("match.param.cmpi", "param:param reference=param #predicate:comparison",
    "#predicate %param, %reference {} : !param")

row("match.structured", "current:op #failure_propagation_mode?:failures -> res*:handle",
    f"|{FAILURES_TEXT}| %current : $semi_function |attributes {{}}| {{body}}",
    regions=[body("candidate:op", ends_in="transform.match.structured.yield")])
row("match.structured.yield", "handles*:handle", "%handles {} |: !handles|", inside="transform.match.structured")
row("match.structured.body",
    f"operand_handle:op #reduction_position?:i64 {flags('passthrough elementwise')} #contraction?:strings", TESTS)
row("match.structured.dim",
    f"operand_handle:op #raw_dim_list:i64s {flags('is_inverted is_all parallel reduction')} -> result?:param",
    "%operand_handle[$dimensions] {} : $semi_function")
row("match.structured.input .init",
    f"operand_handle:op {POSITIONS} {flags('permutation projected_permutation')} -> result?:handle",
    "%operand_handle[$positions] {} : $semi_function")
row("match.structured.result", f"operand_handle:op #position:i64 {flags('any single')} -> result:op_or_value",
    "%operand_handle[#position] |any#any| |single#single| {} : !!")
row("match.structured.rank .num_inputs .num_inits", "operand_handle:op -> result:param", MEASURES)
row("match.structured.elemental_bitwidth", "operand_handle:value -> result:param", MEASURES)
row("match.structured.classify_contraction_dims", "operand_handle:op -> batch:param m:param n:param k:param", MEASURES)
row("match.structured.classify_convolution_dims", """operand_handle:op -> batch:param output_image:param
    output_channel:param filter_loop:param input_channel:param depth:param strides:param dilations:param""", MEASURES)
# fmt: on
