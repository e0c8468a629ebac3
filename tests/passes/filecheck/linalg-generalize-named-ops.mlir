// A matmul's maps, iterators and body are written out.
// RUN: linalg-generalize-named-ops
func.func @main(%a: tensor<2x3xi8>, %b: tensor<3x4xi8>, %c: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x3xi8>, tensor<3x4xi8>) outs(%c : tensor<2x4xi32>) -> tensor<2x4xi32>
  return %r : tensor<2x4xi32>
}
// CHECK:         %r = linalg.generic
// CHECK-NEXT:      [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>]
// CHECK-NEXT:      iterator_types = ["parallel", "parallel", "reduction"]
// CHECK-COUNT-2:   arith.extsi %{{.+}} : i8 to i32
// CHECK-NEXT:      arith.muli
// CHECK-NEXT:      arith.addi

// -----
// A convolution's stride and dilation become factors in a subscript.
// RUN: linalg-generalize-named-ops
func.func @main(%x: memref<1x6x1xf32>, %taps: memref<2x1x1xf32>, %out: memref<1x2x1xf32>) {
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %taps : memref<1x6x1xf32>, memref<2x1x1xf32>) outs(%out : memref<1x2x1xf32>)
  return
}
// CHECK:      linalg.generic
// CHECK-NEXT:   [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1 * 2 + d3 * 3, d4)>,

// -----
// A generic stays as it is.
// RUN: linalg-generalize-named-ops
func.func @main(%m: memref<f32>, %x: f32) {
  // expected-remark @below {{generalize: it is generic already}}
  linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} outs(%m : memref<f32>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  }
  return
}
