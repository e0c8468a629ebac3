"""The ops that structure a script, find its payload and pass handles around."""

from xdsl.traits import IsolatedFromAbove, SymbolOpInterface

from mlirnb.dialects.common.formats import CALL_ATTRIBUTES
from mlirnb.dialects.func import FunctionDefinition
from mlirnb.dialects.transform.rows import FUNCTIONAL, IN_PLACE, body, flags, row
from mlirnb.ir.declaring import RegionSlot

FAILURES, FAILURES_TEXT = "#failure_propagation_mode:failures", "failures(#failure_propagation_mode)"
POSITIONS = f"#raw_position_list:i64s {flags('is_inverted is_all')}"

# fmt: off
row("named_sequence", f"#sym_name:name #function_type:type #sym_visibility?:string {CALL_ATTRIBUTES}", "$all",
    regions=[RegionSlot("body", "arguments*=inputs(#function_type)", "transform.yield", "=outputs(#function_type)",
                        count="?")],
    pieces={"all": FunctionDefinition("transform.yield")}, traits=[IsolatedFromAbove, SymbolOpInterface])
row("sequence", f"root?:op extra_bindings*:handle {FAILURES} -> res*:op",
    f"$bindings |-> !res| {FAILURES_TEXT} |attributes {{}}| {{body}}", regions=[body("first:op more*:handle")])
row("include", f"arguments*:handle #target:path {FAILURES} {CALL_ATTRIBUTES} -> res*:handle",
    f"#target {FAILURES_TEXT} (%arguments) {{}} : !!")
row("foreach", "targets*:handle #with_zip_shortest?:flag -> res*:handle",
    "%targets |with_zip_shortest#with_zip_shortest| : !targets |-> !res| {body} {}", regions=[body("each*=targets")])
row("alternatives", "scope?:op -> res*:op", "|%scope : !scope| |-> !res| |attributes {}| {alternatives}",
    consumes="scope", regions=[body("copy:op", "alternatives", count="*")], traits=[IsolatedFromAbove])
row("yield", "arguments*:handle", "%arguments {} |: !arguments|",
    inside="transform.named_sequence transform.sequence transform.foreach transform.alternatives")

row("foreach_match", f"""root:op forwarded_inputs*:handle {flags('restrict_root flatten_results')}
    #matchers:paths #actions:paths -> updated:op forwarded_outputs*:handle""",
    "|restrict_root#restrict_root|~|flatten_results#flatten_results| in %root|, %forwarded_inputs| $pairs {} : !!",
    consumes="root")
row("collect_matching", "root:op #matcher:path -> res*:handle", "#matcher in %root {} : !!")
row("select", "target:op #op_name:string -> result:op", "#op_name in %target {} : !!")
row("get_parent_op", f"""target:op {flags('isolated_from_above allow_empty_results deduplicate')}
    #op_name?:string #nth_parent:i64=1 -> result:op""", FUNCTIONAL)
row("get_producer_of_operand", "target:op #operand_number:i64 -> producer:op", "%target[#operand_number] {} : !!")
row("get_consumers_of_result", "target:op #result_number:i64 -> consumers:op", "%target[#result_number] {} : !!")
row("get_defining_op", "target:value -> result:op", FUNCTIONAL)
row("get_operand get_result", f"target:op {POSITIONS} -> result:value", "%target[$positions] {} : !!")
row("get_type", "value:value #elemental?:flag -> type_param:param", "|elemental#elemental| %value {} : !!")

row("cast", "input:op -> output:op", "%input {} : !input to !output")
row("merge_handles", "handles*=result #deduplicate?:flag -> result:handle",
    "|deduplicate#deduplicate| %handles {} : !result")
row("split_handle", """handle:handle #pass_through_empty_handle:bool=true #fail_on_payload_too_small:bool=true
    #overflow_result?:i64 -> res*:handle""", "%handle {} : !!")
row("replicate", "pattern:op handles*:handle -> replicated*=handles", "num(%pattern) %handles {} : !pattern, !handles")
row("num_associations", "handle:handle -> num:param", "%handle {} : !!")
row("param.constant", "#value:any -> param:param", "#value {} -> !param")

row("apply_cse apply_dce apply_licm", "target:op", f"to {IN_PLACE}")
row("apply_patterns", "target:op #apply_cse?:flag #max_iterations:i64=-1 #max_num_rewrites:i64=-1",
    "to %target {patterns} {} : !target", regions=[RegionSlot("patterns", count="?")])
row("apply_conversion_patterns", f"""target:op #legal_ops?:strings #illegal_ops?:strings #legal_dialects?:strings
    #illegal_dialects?:strings {flags('partial_conversion preserve_handles')}""",
    "to %target {patterns} |with type_converter {type_converter}| {} : !target",
    regions=[RegionSlot("patterns", count="?"), RegionSlot("type_converter", count="?")])
row("apply_registered_pass", "target:op dynamic_options*:param #pass_name:string #options:dictionary={} -> result:op",
    "#pass_name |with options = $options| to %target {} : !!", consumes="target")
row("annotate", "target:op param?:param #name:string", "%target #name {} |= %param| : !target|, !param|")

row("verify", "target:op", IN_PLACE)
row("print", f"target?:op #name?:string {flags('assume_verified use_local_scope skip_regions')}",
    "|%target| {} |: !target|")
row("debug.emit_remark_at", "at:op_or_value #message:string", "%at, #message {} : !at")
row("debug.emit_param_as_remark", "param:param anchor?:op #message?:string",
    "%param|, #message| |at %anchor| {} : !param|, !anchor|")

row("with_pdl_patterns", "root?:op", "|%root : !root| |attributes {}| {body}", regions=[RegionSlot("body", "first:op")])
row("pdl_match", "root:op #pattern_name:path -> matched:op", "#pattern_name in %root {} : !!")
row("tune.knob", "#name:string #options:any #selected?:any -> result:param",
    "<#name> |= #selected from| options = #options {} -> !result")
# fmt: on
