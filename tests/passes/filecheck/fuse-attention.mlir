// The scores of 300 queries do not fit in the cache, so they are made, normalized and used 216 rows at a time.
// RUN: simplify-tensors,fuse-attention
!rows = tensor<2x300x4xf32>
!scores = tensor<2x300x300xf32>
!sums = tensor<2x300xf32>
func.func @main(%q: !rows, %k: tensor<2x4x300xf32>, %v: !rows) -> !rows {
  %zero = arith.constant 0.0 : f32
  %square = tensor.empty() : !scores
  %column = tensor.empty() : !sums
  %room = tensor.empty() : !rows
  %no_scores = linalg.fill ins(%zero : f32) outs(%square : !scores) -> !scores
  %no_sums = linalg.fill ins(%zero : f32) outs(%column : !sums) -> !sums
  %nothing = linalg.fill ins(%zero : f32) outs(%room : !rows) -> !rows
  %scores = linalg.batch_matmul ins(%q, %k : !rows, tensor<2x4x300xf32>) outs(%no_scores : !scores) -> !scores
  %sizes = linalg.abs ins(%scores : !scores) outs(%square : !scores) -> !scores
  %sums = linalg.reduce { arith.addf } ins(%sizes : !scores) outs(%no_sums : !sums) dimensions = [2]
  %spread = linalg.broadcast ins(%sums : !sums) outs(%square : !scores) dimensions = [2]
  %shares = linalg.div ins(%sizes, %spread : !scores, !scores) outs(%square : !scores) -> !scores
  %r = linalg.batch_matmul ins(%shares, %v : !scores, !rows) outs(%nothing : !rows) -> !rows
  return %r : !rows
}
// CHECK-NOT: tensor<2x300x300xf32>)
// CHECK:     scf.for
// CHECK:       outs(%{{.+}} : tensor<1x216x300xf32>)
// CHECK:       math.absf
// CHECK-NOT:   math.absf
// CHECK:     scf.for
// CHECK:       outs(%{{.+}} : tensor<1x84x300xf32>)
// CHECK-NOT: tensor<2x300x300xf32>)

// -----
// What stays, and why.
// RUN: fuse-attention
func.func @main(%small: tensor<8x8xf32>, %large: tensor<300x300xf32>, %v: tensor<300x4xf32>) -> (tensor<8x8xf32>, tensor<300x4xf32>) {
  // expected-remark @below {{tile_into_queries: all its scores fit in the cache as they are}}
  %0 = linalg.matmul ins(%small, %small : tensor<8x8xf32>, tensor<8x8xf32>) outs(%small : tensor<8x8xf32>) -> tensor<8x8xf32>
  // expected-remark @below {{tile_into_queries: its left operand is not a product whose rows are then normalized}}
  %1 = linalg.matmul ins(%large, %v : tensor<300x300xf32>, tensor<300x4xf32>) outs(%v : tensor<300x4xf32>) -> tensor<300x4xf32>
  return %0, %1 : tensor<8x8xf32>, tensor<300x4xf32>
}
