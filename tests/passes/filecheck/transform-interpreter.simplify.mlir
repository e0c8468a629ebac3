// A convolution of one row keeps the stride of its width.
// RUN: transform-interpreter
// CHECK: linalg.conv_1d_nwc_wcf {{.*}}strides = dense<2>
func.func @main(%a: tensor<1x2x9x2xf32>, %b: tensor<1x3x2x4xf32>, %c: tensor<1x1x4x4xf32>) -> tensor<1x1x4x4xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[3, 2]> : tensor<2xi64>} ins(%a, %b : tensor<1x2x9x2xf32>, tensor<1x3x2x4xf32>) outs(%c : tensor<1x1x4x4xf32>) -> tensor<1x1x4x4xf32>
  return %r : tensor<1x1x4x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!transform.any_op) -> !transform.any_op
    %d = transform.structured.decompose %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// A pool of one column.
// RUN: transform-interpreter
// CHECK: linalg.pooling_ncw_max {{.*}} -> tensor<?x2x4xf32>
func.func @main(%a: tensor<?x2x6x1xf32>, %b: tensor<3x1xf32>, %c: tensor<?x2x4x1xf32>) -> tensor<?x2x4x1xf32> {
  %r = linalg.pooling_nchw_max ins(%a, %b : tensor<?x2x6x1xf32>, tensor<3x1xf32>) outs(%c : tensor<?x2x4x1xf32>) -> tensor<?x2x4x1xf32>
  return %r : tensor<?x2x4x1xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.pooling_nchw_max"]} in %root : (!transform.any_op) -> !transform.any_op
    %d = transform.structured.decompose %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// A window of two dimensions.
// RUN: transform-interpreter
// expected-error {{tile them by 1 first}}
func.func @main(%a: tensor<4x4xf32>, %b: tensor<2x2xf32>, %c: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %r = linalg.conv_2d ins(%a, %b : tensor<4x4xf32>, tensor<2x2xf32>) outs(%c : tensor<3x3xf32>) -> tensor<3x3xf32>
  return %r : tensor<3x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_2d"]} in %root : (!transform.any_op) -> !transform.any_op
    %d = transform.structured.decompose %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// A pad gets a destination.
// RUN: transform-interpreter
// CHECK: linalg.fill
// CHECK: tensor.insert_slice %a
func.func @main(%a: tensor<?xf32>, %x: f32) -> tensor<?xf32> {
  %r = tensor.pad %a low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %d = transform.structured.rewrite_in_destination_passing_style %op : (!transform.any_op) -> !transform.any_op
    %same = transform.cast %d : !transform.any_op to !transform.op<"tensor.insert_slice">
    transform.yield
  }
}
// -----
// Slices of slices, and insertions of insertions.
// RUN: transform-interpreter
// CHECK: %part = tensor.extract_slice %a[2, 7] [1, 2] [1, 4]
// CHECK-NEXT: tensor.insert_slice %part into %a[0, 5]
func.func @main(%a: tensor<4x20xf32>) -> tensor<4x20xf32> {
  %row = tensor.extract_slice %a[2, 1] [1, 9] [1, 2] : tensor<4x20xf32> to tensor<9xf32>
  %part = tensor.extract_slice %row[3] [2] [2] : tensor<9xf32> to tensor<2xf32>
  %e = tensor.empty() : tensor<1x2xf32>
  %wide = tensor.insert_slice %part into %e[0, 0] [1, 2] [1, 1] : tensor<2xf32> into tensor<1x2xf32>
  %r = tensor.insert_slice %wide into %a[0, 5] [1, 2] [1, 1] : tensor<1x2xf32> into tensor<4x20xf32>
  return %r : tensor<4x20xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } : !transform.any_op
    transform.yield
  }
}
// -----
// Slices, reshapes and packs of an empty tensor.
// RUN: transform-interpreter
// CHECK-NOT: {{collapse_shape|extract_slice|linalg.pack}}
// CHECK: outs(%tiles
func.func @main(%n: index, %x: f32) -> (tensor<?xf32>, tensor<2x2xf32>) {
  %e = tensor.empty(%n) : tensor<?x4xf32>
  %flat = tensor.collapse_shape %e [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %part = tensor.extract_slice %e[1, 0] [1, 4] [1, 1] : tensor<?x4xf32> to tensor<4xf32>
  %tiles = tensor.empty() : tensor<2x2xf32>
  %packed = linalg.pack %part inner_dims_pos = [0] inner_tiles = [2] into %tiles : tensor<4xf32> -> tensor<2x2xf32>
  %r = linalg.fill ins(%x : f32) outs(%flat : tensor<?xf32>) -> tensor<?xf32>
  %s = linalg.fill ins(%x : f32) outs(%packed : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r, %s : tensor<?xf32>, tensor<2x2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.fold_tensor_empty
      transform.apply_patterns.linalg.fold_pack_unpack_into_empty
    } : !transform.any_op
    transform.yield
  }
}
// -----
// An input that is ignored, and one that comes twice.
// RUN: transform-interpreter
// CHECK: ins(%a : tensor<4xf32>)
#each = affine_map<(i) -> (i)>
func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [#each, #each, #each, #each], iterator_types = ["parallel"]}
      ins(%a, %b, %a : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %ignored: f32, %again: f32, %out: f32):
    %y = arith.mulf %x, %again : f32
    linalg.yield %y : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.erase_unnecessary_inputs
    } : !transform.any_op
    transform.yield
  }
}
// -----
// The bounds of a loop decide a minimum.
// RUN: transform-interpreter
// CHECK: memref.store %c2
func.func @main(%a: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c2 {
    %size = affine.min affine_map<(d0) -> (2, 4 - d0)>(%i)
    memref.store %size, %a[%i] : memref<4xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.scf.for_loop_canonicalization
    } : !transform.any_op
    transform.yield
  }
}
// -----
// Dimensions of size 1 go, and a concatenation becomes insertions.
// RUN: transform-interpreter
// CHECK: iterator_types = ["parallel"]
// CHECK-COUNT-2: tensor.insert_slice
func.func @main(%a: tensor<1x4xf32>) -> tensor<2x4xf32> {
  %e = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%a : tensor<1x4xf32>) {
  ^bb0(%x: f32):
    %y = arith.negf %x : f32
    linalg.yield %y : f32
  } -> tensor<1x4xf32>
  %r = tensor.concat dim(0) %a, %e : (tensor<1x4xf32>, tensor<1x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes
      transform.apply_patterns.tensor.decompose_concat
      transform.apply_patterns.linalg.tiling_canonicalization
    } : !transform.any_op
    transform.yield
  }
}
