// A reshape merges neighbouring dimensions, or else flattens them all and splits again.
// RUN: tosa-to-tensor
func.func @main(%x: tensor<2x3x4xf32>) -> (tensor<2x2x2x3xf32>, tensor<6x4xf32>) {
  %rows = tosa.const_shape {values = dense<[6, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %cubes = tosa.const_shape {values = dense<[2, 2, 2, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  // CHECK:      %merged = tensor.collapse_shape %x [[0, 1], [2]]
  %merged = tosa.reshape %x, %rows : (tensor<2x3x4xf32>, !tosa.shape<2>) -> tensor<6x4xf32>
  // CHECK-NEXT: %[[FLAT:.+]] = tensor.collapse_shape %x [[0, 1, 2]]
  // CHECK-NEXT: %both = tensor.expand_shape %[[FLAT]] [[0, 1, 2, 3]]
  %both = tosa.reshape %x, %cubes : (tensor<2x3x4xf32>, !tosa.shape<4>) -> tensor<2x2x2x3xf32>
  return %both, %merged : tensor<2x2x2x3xf32>, tensor<6x4xf32>
}

// -----
// A size of -1 is what the others leave.
// RUN: tosa-to-tensor
func.func @main(%x: tensor<?x4xf32>) -> tensor<?x2xf32> {
  %pairs = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %x, %pairs : (tensor<?x4xf32>, !tosa.shape<2>) -> tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}
// CHECK: %[[ROWS:.+]] = arith.divsi %{{.+}}, %c2
// CHECK: %r = tensor.expand_shape %{{.+}} [[0, 1]] output_shape [%[[ROWS]], 2]

// -----
// Arithmetic on shapes is done now.
// RUN: tosa-to-tensor
!s = !tosa.shape<2>
func.func @main(%x: tensor<12xf32>) -> tensor<3x4xf32> {
  %a = tosa.const_shape {values = dense<[1, 8]> : tensor<2xindex>} : () -> !s
  %b = tosa.const_shape {values = dense<[2, -4]> : tensor<2xindex>} : () -> !s
  %sum = tosa.add_shape %a, %b : (!s, !s) -> !s
  %r = tosa.reshape %x, %sum : (tensor<12xf32>, !s) -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}
// CHECK:      %sum = tosa.const_shape {values = dense<[3, 4]>
// CHECK-NEXT: %r = tensor.expand_shape %x [[0, 1]] output_shape [3, 4]

// -----
// A slice has strides of 1, and a size of -1 reaches to the end.
// RUN: tosa-to-tensor
!s = !tosa.shape<2>
func.func @main(%x: tensor<?x4xf32>) -> tensor<?x2xf32> {
  %start = tosa.const_shape {values = dense<[3, 1]> : tensor<2xindex>} : () -> !s
  %size = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !s
  %r = tosa.slice %x, %start, %size : (tensor<?x4xf32>, !s, !s) -> tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}
// CHECK:      %[[REST:.+]] = arith.subi %{{.+}}, %c3
// CHECK-NEXT: %r = tensor.extract_slice %x[3, 1] [%[[REST]], 2] [1, 1]

// -----
// A pad's pairs become two lists, and its value a scalar.
// RUN: tosa-to-tensor
func.func @main(%x: tensor<2x2xi32>, %value: tensor<1xi32>) -> tensor<5x5xi32> {
  %widths = tosa.const_shape {values = dense<[1, 2, 3, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %r = tosa.pad %x, %widths, %value : (tensor<2x2xi32>, !tosa.shape<4>, tensor<1xi32>) -> tensor<5x5xi32>
  return %r : tensor<5x5xi32>
}
// CHECK:      %[[VALUE:.+]] = tensor.extract %value[%c0]
// CHECK-NEXT: %r = tensor.pad %x low[1, 3] high[2, 0]
// CHECK:        tensor.yield %[[VALUE]]

// -----
// A concatenation keeps its axis.
// RUN: tosa-to-tensor
func.func @main(%x: tensor<2x1xf32>, %y: tensor<2x3xf32>) -> tensor<2x4xf32> {
  %r = tosa.concat %x, %y {axis = 1 : i32} : (tensor<2x1xf32>, tensor<2x3xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
// CHECK: %r = tensor.concat dim(1) %x, %y

// -----
// A shape must be known before the program runs.
// RUN: tosa-to-tensor
!t = tensor<?xf32>
func.func @main(%x: !t) {
  // expected-error @below {{fold_shape declined: the shape %size is not known until the program runs}}
  %size = tosa.dim %x {axis = 0 : i32} : (!t) -> !tosa.shape<1>
  // expected-error @below {{reshape_to_tensor declined: the shape %size is not known}}
  %r = tosa.reshape %x, %size : (!t, !tosa.shape<1>) -> !t
  return
}
