// A scale goes into the weights, and a shift into the start of the sums. Nothing is left of the op.
// RUN: linalg-generalize-named-ops,fold-into-weights
#each = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
         iterator_types = ["parallel", "parallel"]}
!t = tensor<3x2xf32>
func.func @main(%x: !t) -> !t {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %scale = arith.constant dense<[10.0, 100.0]> : tensor<2xf32>
  %ones = arith.constant dense<1.0> : tensor<f32>
  %half = arith.constant 0.5 : f32
  %room = tensor.empty() : !t
  %start = linalg.broadcast ins(%ones : tensor<f32>) outs(%room : !t) dimensions = [0, 1]
  %product = linalg.matmul ins(%x, %w : !t, tensor<2x2xf32>) outs(%start : !t) -> !t
  %r = linalg.generic #each ins(%product, %scale : !t, tensor<2xf32>) outs(%room : !t) {
  ^bb0(%e: f32, %s: f32, %old: f32):
    %centred = arith.subf %e, %half : f32
    %scaled = arith.mulf %s, %centred : f32
    linalg.yield %scaled : f32
  } -> !t
  return %r : !t
}
// CHECK-DAG: dense<[5.000000e+00, 5.000000e+01]>
// CHECK-DAG: dense<{{\[}}[1.000000e+01, 2.000000e+02], [3.000000e+01, 4.000000e+02]]>
// CHECK-NOT: arith.subf

// -----
// A factor of 0 would turn an infinite sum into a number, and a negative one would change the sign of a zero.
// RUN: linalg-generalize-named-ops,fold-constants,fold-into-weights
!t = tensor<2x2xf32>
func.func @main(%x: !t) -> (!t, !t) {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !t
  %v = arith.constant dense<[[5.0, 6.0], [7.0, 8.0]]> : !t
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : !t
  %negative = arith.constant dense<-2.0> : !t
  %room = tensor.empty() : !t
  %start = linalg.fill ins(%zero : f32) outs(%room : !t) -> !t
  %p = linalg.matmul ins(%x, %w : !t, !t) outs(%start : !t) -> !t
  // expected-remark @below {{fold_into_weights: it does not begin by scaling or shifting %p by moderate constants}}
  %r = linalg.mul ins(%p, %zeros : !t, !t) outs(%room : !t) -> !t
  %q = linalg.matmul ins(%x, %v : !t, !t) outs(%start : !t) -> !t
  // expected-remark @below {{fold_into_weights: it does not begin by scaling or shifting %q by moderate constants}}
  %s = linalg.mul ins(%q, %negative : !t, !t) outs(%room : !t) -> !t
  return %r, %s : !t, !t
}
// CHECK: return %r, %s
