// Two products of one operand are one, and their results are slices of it.
// RUN: linalg-generalize-named-ops,merge-matmuls
!t = tensor<2x2xf32>
!narrow = tensor<2x1xf32>
func.func @main(%x: !t, %c: !narrow) -> !narrow {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !t
  %v = arith.constant dense<[[5.0], [6.0]]> : !narrow
  %zero = arith.constant dense<0.0> : tensor<f32>
  %one = arith.constant dense<1.0> : tensor<f32>
  %room = tensor.empty() : !t
  %small = tensor.empty() : !narrow
  %zeros = linalg.broadcast ins(%zero : tensor<f32>) outs(%room : !t) dimensions = [0, 1]
  %ones = linalg.broadcast ins(%one : tensor<f32>) outs(%small : !narrow) dimensions = [0, 1]
  %queries = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %keys = linalg.matmul ins(%x, %v : !t, !narrow) outs(%ones : !narrow) -> !narrow
  %r = linalg.matmul ins(%queries, %keys : !t, !narrow) outs(%c : !narrow) -> !narrow
  return %r : !narrow
}
// CHECK-DAG: dense<[0.000000e+00, 0.000000e+00, 1.000000e+00]>
// CHECK-DAG: dense<{{\[}}[1.000000e+00, 2.000000e+00, 5.000000e+00], [3.000000e+00, 4.000000e+00, 6.000000e+00]]>
// CHECK:     %queries = tensor.extract_slice %[[BOTH:.+]][0, 0] [2, 2]
// CHECK:     %keys = tensor.extract_slice %[[BOTH]][0, 2] [2, 1]
