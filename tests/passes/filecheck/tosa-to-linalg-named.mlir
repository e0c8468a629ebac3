// A matmul adds to an output of zeros.
// RUN: tosa-to-linalg-named
func.func @main(%a: tensor<?x2x3xf32>, %b: tensor<?x3x4xf32>) -> tensor<?x2x4xf32> {
  %zero = arith.constant dense<0.0> : tensor<1xf32>
  %r = tosa.matmul %a, %b, %zero, %zero
      : (tensor<?x2x3xf32>, tensor<?x3x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x2x4xf32>
  return %r : tensor<?x2x4xf32>
}
// CHECK:      %[[ZERO:.+]] = arith.constant 0.000000e+00 : f32
// CHECK:      %[[ZEROS:.+]] = linalg.fill ins(%[[ZERO]] :
// CHECK-NEXT: %r = linalg.batch_matmul ins(%a, %b : {{.+}}) outs(%[[ZEROS]] :

// -----
// With zero points it becomes the quantized op, unless both are 0.
// RUN: tosa-to-linalg-named
!t = tensor<1x2x2xi8>
!out = tensor<1x2x2xi32>
func.func @main(%a: !t, %b: !t) -> (!out, !out) {
  %zero = arith.constant dense<0> : tensor<1xi8>
  %three = arith.constant dense<3> : tensor<1xi8>
  // CHECK: linalg.quantized_batch_matmul ins(%a, %b, %c3_i32, %c0_i32 :
  %0 = tosa.matmul %a, %b, %three, %zero : (!t, !t, tensor<1xi8>, tensor<1xi8>) -> !out
  // CHECK: linalg.batch_matmul ins(%a, %b :
  %1 = tosa.matmul %a, %b, %zero, %zero : (!t, !t, tensor<1xi8>, tensor<1xi8>) -> !out
  return %0, %1 : !out, !out
}

// -----
// A convolution is padded with the image's zero point, and accumulates onto its bias.
// RUN: tosa-to-linalg-named
func.func @main(%image: tensor<1x3x3x2xi8>, %weights: tensor<3x2x2x2xi8>, %bias: tensor<3xi32>) -> tensor<1x2x2x3xi32> {
  %seven = arith.constant dense<7> : tensor<1xi8>
  %zero = arith.constant dense<0> : tensor<1xi8>
  %r = tosa.conv2d %image, %weights, %bias, %seven, %zero
      {acc_type = i32, pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 2, 2>, dilation = array<i64: 1, 1>}
      : (tensor<1x3x3x2xi8>, tensor<3x2x2x2xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x3xi32>
  return %r : tensor<1x2x2x3xi32>
}
// CHECK:      %[[PADDED:.+]] = tensor.pad %image low[0, 1, 0, 0] high[0, 0, 1, 0]
// CHECK:        tensor.yield %c7_i8
// CHECK:      %[[START:.+]] = linalg.generic
// CHECK-NEXT:   [affine_map<(d0, d1, d2, d3) -> (d3)>,
// CHECK:        ins(%bias :
// CHECK:      %r = linalg.conv_2d_nhwc_fhwc_q {{.+}} strides = dense<2>
// CHECK-SAME:   ins(%[[PADDED]], %weights, %c7_i32, %c0_i32 : {{.+}}) outs(%[[START]] :

// -----
// In three dimensions, linalg wants the filters last. One bias serves them all, and nothing is padded.
// RUN: tosa-to-linalg-named
func.func @main(%image: tensor<1x2x2x2x1xf32>, %weights: tensor<3x1x2x2x1xf32>, %bias: tensor<1xf32>) -> tensor<1x2x1x1x3xf32> {
  %zero = arith.constant dense<0.0> : tensor<1xf32>
  %r = tosa.conv3d %image, %weights, %bias, %zero, %zero
      {acc_type = f32, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>}
      : (tensor<1x2x2x2x1xf32>, tensor<3x1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x1x1x3xf32>
  return %r : tensor<1x2x1x1x3xf32>
}
// CHECK-NOT:  tensor.pad
// CHECK:      [affine_map<(d0, d1, d2, d3, d4) -> (0)>,
// CHECK:      %[[WEIGHTS:.+]] = linalg.transpose ins(%weights : {{.+}} permutation = [1, 2, 3, 4, 0]
// CHECK-NEXT: %r = linalg.conv_3d_ndhwc_dhwcf {{.+}} ins(%image, %[[WEIGHTS]] :

// -----
// A depthwise convolution keeps channel and filter apart, and merges them at the end.
// RUN: tosa-to-linalg-named
func.func @main(%image: tensor<1x3x3x2xf32>, %weights: tensor<2x2x2x3xf32>, %bias: tensor<6xf32>) -> tensor<1x1x1x6xf32> {
  %zero = arith.constant dense<0.0> : tensor<1xf32>
  %r = tosa.depthwise_conv2d %image, %weights, %bias, %zero, %zero
      {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 2, 2>}
      : (tensor<1x3x3x2xf32>, tensor<2x2x2x3xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x6xf32>
  return %r : tensor<1x1x1x6xf32>
}
// CHECK:      tensor.expand_shape %bias {{.+}} into tensor<2x3xf32>
// CHECK:      %[[APART:.+]] = linalg.depthwise_conv_2d_nhwc_hwcm {dilations = dense<2>
// CHECK-NEXT: %r = tensor.collapse_shape %[[APART]] [[0], [1], [2], [3, 4]]

// -----
// A transposed convolution puts the pixels a stride apart, and convolves them with the mirrored weights.
// RUN: tosa-to-linalg-named
func.func @main(%image: tensor<1x2x2x1xf32>, %weights: tensor<1x3x3x1xf32>, %bias: tensor<1xf32>) -> tensor<1x5x5x1xf32> {
  %zero = arith.constant dense<0.0> : tensor<1xf32>
  %r = tosa.transpose_conv2d %image, %weights, %bias, %zero, %zero
      {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x2x2x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x5x1xf32>
  return %r : tensor<1x5x5x1xf32>
}
// CHECK: %[[CANVAS:.+]] = linalg.fill {{.+}} -> tensor<1x7x7x1xf32>
// CHECK: %[[SPACED:.+]] = tensor.insert_slice %image into %[[CANVAS]][0, 2, 2, 0] [1, 2, 2, 1] [1, 2, 2, 1]
// CHECK: %[[MIRRORED:.+]] = linalg.generic
// CHECK:   tensor.extract %weights
// CHECK: %r = linalg.conv_2d_nhwc_fhwc {{.*}}ins(%[[SPACED]], %[[MIRRORED]] :

// -----
// A max pool pads with the least value, and starts from it.
// RUN: tosa-to-linalg-named
func.func @main(%image: tensor<1x3x3x1xi8>) -> tensor<1x2x2x1xi8> {
  %r = tosa.max_pool2d %image {kernel = array<i64: 2, 2>, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x3x3x1xi8>) -> tensor<1x2x2x1xi8>
  return %r : tensor<1x2x2x1xi8>
}
// CHECK:      %[[PADDED:.+]] = tensor.pad %image
// CHECK:        tensor.yield %c-128_i8
// CHECK:      %[[WINDOW:.+]] = tensor.empty() : tensor<2x2xi8>
// CHECK:      %[[START:.+]] = linalg.fill ins(%c-128_i8
// CHECK-NEXT: %r = linalg.pooling_nhwc_max {{.+}} ins(%[[PADDED]], %[[WINDOW]] : {{.+}}) outs(%[[START]] :

// -----
// linalg's pool passes a NaN on, so one that ignores it is a generic.
// RUN: tosa-to-linalg-named
// ARGS: %image = [[[[nan], [1], [-inf], [nan]]]]
func.func @main(%image: tensor<1x1x4x1xf32>) -> tensor<1x1x2x1xf32> {
  %r = tosa.max_pool2d %image
      {kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>, nan_mode = IGNORE}
      : (tensor<1x1x4x1xf32>) -> tensor<1x1x2x1xf32>
  return %r : tensor<1x1x2x1xf32>
}
// CHECK-NOT: linalg.pooling
// CHECK:     %r = linalg.generic
// CHECK:       arith.maxnumf

// -----
// An average pool sums, and divides by the number of pixels that are not padding.
// RUN: tosa-to-linalg-named
!t = tensor<1x3x3x1xf32>
func.func @main(%image: !t) -> !t {
  %zero = arith.constant dense<0.0> : tensor<1xf32>
  %r = tosa.avg_pool2d %image, %zero, %zero
      {acc_type = f32, kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
      : (!t, tensor<1xf32>, tensor<1xf32>) -> !t
  return %r : !t
}
// CHECK:      %[[SUMS:.+]] = linalg.pooling_nhwc_sum
// CHECK:      ins(%[[SUMS]] :
// CHECK:        linalg.index 1
// CHECK:        linalg.index 2
// CHECK:        %[[COUNT:.+]] = arith.sitofp
// CHECK-NEXT:   arith.divf %{{.+}}, %[[COUNT]]

// -----
// Bytes are summed in 32 bits, and divided by a fixed-point reciprocal.
// RUN: tosa-to-linalg-named
func.func @main(%image: tensor<1x2x4x2xi8>) -> tensor<1x1x2x2xi8> {
  %five = arith.constant dense<5> : tensor<1xi8>
  %r = tosa.avg_pool2d %image, %five, %five
      {acc_type = i32, kernel = array<i64: 2, 3>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x2x4x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x2xi8>
  return %r : tensor<1x1x2x2xi8>
}
// CHECK:      linalg.pooling_nhwc_sum {{.+}} -> tensor<1x1x2x2xi32>
// CHECK-NOT:  linalg.index
// CHECK:      %[[MEAN:.+]] = tosa.apply_scale
// CHECK-NEXT: arith.addi %[[MEAN]], %c5_i32

// -----
// A transpose keeps its permutation.
// RUN: tosa-to-linalg-named
func.func @main(%x: tensor<2x?x4xf32>) -> tensor<4x2x?xf32> {
  %r = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (tensor<2x?x4xf32>) -> tensor<4x2x?xf32>
  return %r : tensor<4x2x?xf32>
}
// CHECK:      %[[N:.+]] = tensor.dim %x, %c1
// CHECK-NEXT: %[[EMPTY:.+]] = tensor.empty(%[[N]]) : tensor<4x2x?xf32>
// CHECK-NEXT: %r = linalg.transpose ins(%x : {{.+}}) outs(%[[EMPTY]] : {{.+}}) permutation = [2, 0, 1]

// -----
// An unsigned average and an unranked operand are declined.
// RUN: tosa-to-linalg-named
!t = tensor<1x2x2x1xui8>
func.func @main(%image: !t, %zero: tensor<1xui8>, %any: tensor<*xf32>) {
  // expected-error @below {{avg_pool_to_linalg declined: %image is unsigned, and linalg's pools sum signed integers}}
  %0 = tosa.avg_pool2d %image, %zero, %zero
      {acc_type = i32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!t, tensor<1xui8>, tensor<1xui8>) -> !t
  // expected-error @below {{transpose_to_linalg declined: %any is unranked}}
  %1 = tosa.transpose %any {perms = array<i32: 1, 0>} : (tensor<*xf32>) -> tensor<*xf32>
  return
}
