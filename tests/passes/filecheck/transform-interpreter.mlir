// A module without a script.
// RUN: transform-interpreter
// expected-error {{the module has no transform.named_sequence @__transform_main}}
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %r = linalg.exp ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
// -----
// Another entry point.
// RUN: transform-interpreter{entry-point=other}
// CHECK: linalg.generic
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %r = linalg.exp ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @other(%root: !transform.any_op {transform.readonly}) {
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.generalize %exp : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// An older script, whose sequence goes on after a failure.
// RUN: transform-interpreter
// CHECK: linalg.generic
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %r = linalg.exp ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
transform.sequence failures(suppress) {
^bb0(%root: !transform.any_op):
  %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
  %two:2 = transform.split_handle %exp : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
  %g = transform.structured.generalize %exp : (!transform.any_op) -> !transform.any_op
}
// -----
// A parameter gives a size, and an included sequence runs for each op.
// RUN: transform-interpreter
// CHECK: step %c3
// CHECK: linalg.abs
// CHECK: step %c3
// CHECK: linalg.exp
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %y = linalg.abs ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  %r = linalg.exp ins(%y : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @tile(%op: !transform.any_op {transform.consumed}) {
    %size = transform.param.constant 3 : i64 -> !transform.param<i64>
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [%size] : (!transform.any_op, !transform.param<i64>) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    transform.foreach %all : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      transform.include @tile failures(propagate) (%op) : (!transform.any_op) -> ()
    }
    transform.yield
  }
}
// -----
// A matcher chooses the ops for an action.
// RUN: transform-interpreter
// CHECK: linalg.abs ins
// CHECK: linalg.exp {chosen}
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %y = linalg.abs ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  %r = linalg.exp ins(%y : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_exp(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["linalg.exp"] : !transform.any_op
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @mark(%op: !transform.any_op {transform.readonly}) {
    transform.annotate %op "chosen" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    %same = transform.foreach_match in %root @is_exp -> @mark : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// The second alternative is taken, since the first does not apply.
// RUN: transform-interpreter
// CHECK: linalg.exp {second}
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %r = linalg.exp ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.alternatives %f : !transform.any_op {
    ^bb0(%scope: !transform.any_op):
      transform.match.operation_name %scope ["scf.for"] : !transform.any_op
    }, {
    ^bb0(%scope: !transform.any_op):
      %exp = transform.structured.match ops{["linalg.exp"]} in %scope : (!transform.any_op) -> !transform.any_op
      transform.annotate %exp "second" : !transform.any_op
    }
    transform.yield
  }
}
// -----
// An alternative cannot fail once it has made a step.
// RUN: transform-interpreter
// expected-error {{mlirnb undoes no step}}
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %r = linalg.exp ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.alternatives %f : !transform.any_op {
    ^bb0(%scope: !transform.any_op):
      transform.annotate %scope "first" : !transform.any_op
      transform.match.operation_name %scope ["scf.for"] : !transform.any_op
    }, {
    ^bb0(%scope: !transform.any_op):
    }
    transform.yield
  }
}
// -----
// A split gives both parts.
// RUN: transform-interpreter
// CHECK: linalg.exp {first} {{.*}} -> tensor<6x5xf32>
// CHECK: linalg.exp ins{{.*}} -> tensor<6x3xf32>
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %r = linalg.exp ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %parts = transform.structured.split %exp after 5 {dimension = 1} : !transform.any_op
    %first, %rest = transform.split_handle %parts : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.annotate %first "first" : !transform.any_op
    transform.yield
  }
}
// -----
// A pass acts only inside its target, and gets its options.
// RUN: transform-interpreter
// CHECK: @main
// CHECK: step %c2
// CHECK: @other
// CHECK-NEXT: linalg.exp
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %r = linalg.exp ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
func.func @other(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %r = linalg.exp ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match attributes {sym_name = "main"} in %root : (!transform.any_op) -> !transform.any_op
    %size = transform.param.constant 2 : i64 -> !transform.any_param
    %g = transform.apply_registered_pass "linalg-tile" with options = {"sizes" = %size} to %f : (!transform.any_op, !transform.any_param) -> !transform.any_op
    transform.yield
  }
}
// -----
// A pass on the whole module leaves the script alone.
// RUN: transform-interpreter
// CHECK-NOT: linalg.abs ins
// CHECK: %unused = transform.param.constant
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %y = linalg.abs ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  %r = linalg.exp ins(%x : tensor<6x8xf32>) outs(%e : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    %unused = transform.param.constant 2 : i64 -> !transform.any_param
    %same = transform.apply_registered_pass "canonicalize" with options = {"top-down" = false} to %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// A handle follows a loop that is rebuilt.
// RUN: transform-interpreter
// CHECK: iter_args(%a = %x) -> (f32)
// CHECK: } {followed}
func.func @main(%x: f32, %n: index) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x) -> (f32, f32) {
    %sum = arith.addf %a, %b : f32
    scf.yield %sum, %b : f32, f32
  }
  return %r#0, %r#1 : f32, f32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
    } {apply_cse} : !transform.any_op
    transform.annotate %loop "followed" : !transform.any_op
    transform.yield
  }
}
// -----
// Bufferizing a function and its boundary.
// RUN: transform-interpreter
// CHECK: func.func @main(%x: memref<6x8xf32>
// CHECK: memref.alloc
// CHECK: linalg.exp {after}
// NO-VALUES: its arguments become buffers
func.func @main(%x: tensor<6x8xf32>, %e: tensor<6x8xf32>) -> (tensor<6x8xf32>) {
  %empty = tensor.empty() : tensor<6x8xf32>
  %r = linalg.exp ins(%x : tensor<6x8xf32>) outs(%empty : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.bufferization.eliminate_empty_tensors %f : !transform.any_op
    %empty = transform.structured.match ops{["tensor.empty"]} in %f : (!transform.any_op) -> !transform.op<"tensor.empty">
    %alloc = transform.bufferization.empty_tensor_to_alloc_tensor %empty : (!transform.op<"tensor.empty">) -> !transform.op<"bufferization.alloc_tensor">
    %g = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %f {bufferize_function_boundaries = true} : (!transform.any_op) -> !transform.any_op
    %exp = transform.structured.match ops{["linalg.exp"]} in %g : (!transform.any_op) -> !transform.any_op
    transform.annotate %exp "after" : !transform.any_op
    transform.yield
  }
}
