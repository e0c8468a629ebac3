// Only an operand that its tiles do not divide is padded.
// RUN: transform-interpreter
// CHECK: linalg.pack %a padding_value({{.*}} -> tensor<3x2x2x4xf32>
// CHECK: linalg.pack %b inner_dims_pos = [0] inner_tiles = [4]
// CHECK: iterator_types = ["parallel", "parallel", "reduction", "parallel", "reduction"]
// CHECK: linalg.unpack {{.*}} into %c
func.func @main(%a: tensor<5x8xf32>, %b: tensor<8x7xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x8xf32>, tensor<8x7xf32>) outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
  return %r : tensor<5x7xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %op packed_sizes = [2, 0, 4] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// The padding of a product is -0, which leaves every sum as it is.
// RUN: transform-interpreter
// CHECK: %[[MINUS:.*]] = arith.constant -0.0
// CHECK: linalg.pack %a padding_value(%[[MINUS]] : f32)
// CHECK: %[[PLUS:.*]] = arith.constant 0.0
// CHECK: linalg.pack %b padding_value(%[[PLUS]] : f32)
func.func @main(%a: tensor<1x1xf32>, %b: tensor<1x1xf32>, %c: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<1x1xf32>, tensor<1x1xf32>) outs(%c : tensor<1x1xf32>) -> tensor<1x1xf32>
  return %r : tensor<1x1xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %op packed_sizes = [0, 0, 2] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// A maximum is not padded with zeros.
// RUN: transform-interpreter
// ARGS: %a = [[-1], [-2], [-3]]; %c = [-9, -9, -9]
// CHECK: %[[LEAST:.*]] = arith.constant 0xFF800000
// CHECK: linalg.pack %a padding_value(%[[LEAST]] : f32)
func.func @main(%a: tensor<3x?xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x?xf32>) outs(%c : tensor<3xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %y = arith.maximumf %x, %acc : f32
    linalg.yield %y : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %op packed_sizes = [0, 4] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// An index is made of the tile and the place in it.
// RUN: transform-interpreter
// CHECK: linalg.index 1
// CHECK: linalg.index 2
func.func @main(%a: tensor<3x10xi32>, %c: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x10xi32>) outs(%c : tensor<3xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %k = linalg.index 1 : index
    %n = arith.index_cast %k : index to i32
    %p = arith.muli %n, %x : i32
    %y = arith.addi %p, %acc : i32
    linalg.yield %y : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %op packed_sizes = [0, 4] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// An update that does not commute cannot be padded.
// RUN: transform-interpreter
// expected-error {{%c is not updated by one op that commutes}}
func.func @main(%a: tensor<3x10xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x10xf32>) outs(%c : tensor<3xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %y = arith.subf %x, %acc : f32
    linalg.yield %y : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %op packed_sizes = [0, 4] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// A window cannot be packed.
// RUN: transform-interpreter
// expected-error {{d0 is not one dimension by itself}}
func.func @main(%a: tensor<11xf32>, %b: tensor<3xf32>, %c: tensor<9xf32>) -> tensor<9xf32> {
  %r = linalg.conv_1d ins(%a, %b : tensor<11xf32>, tensor<3xf32>) outs(%c : tensor<9xf32>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_1d"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %op packed_sizes = [3, 0] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// When the output is transposed, its unpack follows.
// RUN: transform-interpreter
// CHECK: linalg.pack %c outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
// CHECK: linalg.unpack %{{.*}} outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
func.func @main(%a: tensor<4x8xf32>, %b: tensor<8x9xf32>, %c: tensor<4x9xf32>) -> tensor<4x9xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x9xf32>) outs(%c : tensor<4x9xf32>) -> tensor<4x9xf32>
  return %r : tensor<4x9xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %op packed_sizes = [2, 3, 0] : (!transform.any_op) -> !transform.any_op
    %pack = transform.get_producer_of_operand %p[2] : (!transform.any_op) -> !transform.any_op
    %t:3 = transform.structured.pack_transpose %pack with_compute_op(%p) outer_perm = [1, 0] inner_perm = [1, 0] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// Packs of dynamic sizes and tiles, lowered.
// RUN: transform-interpreter
// ARGS: %n = 2
// ARGS: %n = 7
// ARGS: %a = 0x6
// CHECK: tensor.pad
// CHECK: tensor.expand_shape
// CHECK: linalg.transpose
// CHECK: linalg.transpose
// CHECK: tensor.collapse_shape
// CHECK: tensor.extract_slice
// CHECK: linalg.copy
func.func @main(%a: tensor<?x6xi8>, %x: i8, %n: index) -> (tensor<2x?x3x?xi8>, tensor<?x6xi8>) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %a, %c0 : tensor<?x6xi8>
  %count = arith.ceildivsi %rows, %n : index
  %e = tensor.empty(%count, %n) : tensor<2x?x3x?xi8>
  %p = linalg.pack %a padding_value(%x : i8) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, %n] into %e : tensor<?x6xi8> -> tensor<2x?x3x?xi8>
  %u = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, %n] into %a : tensor<2x?x3x?xi8> -> tensor<?x6xi8>
  return %p, %u : tensor<2x?x3x?xi8>, tensor<?x6xi8>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %pack = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    %lp:3 = transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %lu:4 = transform.structured.lower_unpack %unpack : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}
// -----
// One tile needs no transpose.
// RUN: transform-interpreter
// CHECK-NOT: linalg.transpose
// CHECK: tensor<4x2xf32> into tensor<1x1x4x2xf32>
// CHECK: linalg.generic
// CHECK-NOT: linalg.transpose
// CHECK: tensor<1x1x4x2xf32> to tensor<3x2xf32>
func.func @main(%a: tensor<3x2xf32>, %b: tensor<2x2xf32>, %c: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x2xf32>, tensor<2x2xf32>) outs(%c : tensor<3x2xf32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %op packed_sizes = [4, 2, 2] : (!transform.any_op) -> !transform.any_op
    %pack = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    %lp:3 = transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %lu:4 = transform.structured.lower_unpack %unpack : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}
