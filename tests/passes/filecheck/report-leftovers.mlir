// With nothing foreign, it has nothing to say. tests/passes/test_stablehlo_lowering.py reads its warning.
// RUN: report-leftovers
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = math.exp %x : tensor<2xf32>
  return %y : tensor<2xf32>
}
// CHECK: math.exp %x
