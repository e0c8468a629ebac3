// A loop of one iteration goes. The operands are collapsed, and the result is expanded again.
// RUN: linalg-generalize-named-ops,linalg-drop-unit-dims
!t = tensor<1x4xf32>
func.func @main(%x: !t) -> !t {
  %room = tensor.empty() : !t
  %r = linalg.exp ins(%x : !t) outs(%room : !t) -> !t
  return %r : !t
}
// CHECK:      %[[X:.+]] = tensor.collapse_shape %x [[0, 1]] : tensor<1x4xf32> into tensor<4xf32>
// CHECK-NEXT: tensor.empty() : tensor<4xf32>
// CHECK-NEXT: %[[R:.+]] = linalg.generic
// CHECK:        iterator_types = ["parallel"]
// CHECK-NEXT:   ins(%[[X]] :
// CHECK:      %r = tensor.expand_shape %[[R]] [[0, 1]]

// -----
// Between two such ops, the reshapes cancel.
// RUN: linalg-generalize-named-ops,linalg-drop-unit-dims
!t = tensor<?x1xf32>
func.func @main(%x: !t, %room: !t) -> !t {
  %powers = linalg.exp ins(%x : !t) outs(%room : !t) -> !t
  %r = linalg.negf ins(%powers : !t) outs(%room : !t) -> !t
  return %r : !t
}
// CHECK:     %[[POWERS:.+]] = linalg.generic
// CHECK-NOT: tensor.expand_shape
// CHECK:     ins(%[[POWERS]] : tensor<?xf32>)

// -----
// A dimension that is only read at 0 goes, though every loop stays.
// RUN: linalg-drop-unit-dims
func.func @main(%column: tensor<2x1xf32>, %room: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, 0)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%column : tensor<2x1xf32>) outs(%room : tensor<2x3xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
// CHECK:      tensor.collapse_shape %column [[0, 1]] : tensor<2x1xf32> into tensor<2xf32>
// CHECK-NEXT: %r = linalg.generic
// CHECK-NEXT:   [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>]

// -----
// A pad and a slice lose the dimensions that have size 1 before and after.
// RUN: linalg-drop-unit-dims
func.func @main(%x: tensor<1x4xf32>) -> tensor<1x3xf32> {
  %zero = arith.constant 0.0 : f32
  %wider = tensor.pad %x low[0, 2] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x4xf32> to tensor<1x7xf32>
  %r = tensor.extract_slice %wider[0, 1] [1, 3] [1, 1] : tensor<1x7xf32> to tensor<1x3xf32>
  return %r : tensor<1x3xf32>
}
// CHECK:      %[[X:.+]] = tensor.collapse_shape %x
// CHECK:      %[[WIDER:.+]] = tensor.pad %[[X]] low[2] high[1]
// CHECK:      %[[PART:.+]] = tensor.extract_slice %[[WIDER]][1] [3] [1]
// CHECK-NEXT: %r = tensor.expand_shape %[[PART]]

// -----
// Of a chain of reshapes, one is left, or none. A reshaped empty tensor is just another.
// RUN: linalg-drop-unit-dims
func.func @main(%x: tensor<2x3x4xf32>, %y: f32) -> (tensor<6x4xf32>, tensor<2x3x4xf32>, tensor<2x2xf32>) {
  %flat = tensor.collapse_shape %x [[0, 1, 2]] : tensor<2x3x4xf32> into tensor<24xf32>
  %rows = tensor.expand_shape %flat [[0, 1]] output_shape [6, 4] : tensor<24xf32> into tensor<6x4xf32>
  %back = tensor.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 4] : tensor<24xf32> into tensor<2x3x4xf32>
  %line = tensor.empty() : tensor<4xf32>
  %square = tensor.expand_shape %line [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
  %full = linalg.fill ins(%y : f32) outs(%square : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %rows, %back, %full : tensor<6x4xf32>, tensor<2x3x4xf32>, tensor<2x2xf32>
}
// CHECK:      func.func @main
// CHECK-NEXT:   %rows = tensor.collapse_shape %x [[0, 1], [2]]
// CHECK-NEXT:   tensor.empty() : tensor<2x2xf32>
// CHECK-NEXT:   linalg.fill
// CHECK-NEXT:   return %rows, %x, %full

// -----
// A size is taken from the type, or from where the tensor got it. The tensor may then be unused.
// RUN: linalg-drop-unit-dims
!t = tensor<3x?xf32>
func.func @main(%n: index, %x: f32) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %room = tensor.empty(%n) : !t
  %full = linalg.fill ins(%x : f32) outs(%room : !t) -> !t
  %height = tensor.dim %full, %c0 : !t
  %width = tensor.dim %full, %c1 : !t
  return %height, %width : index, index
}
// CHECK:      func.func @main
// CHECK-NEXT:   %[[THREE:.+]] = arith.constant 3 : index
// CHECK-NEXT:   return %[[THREE]], %n

// -----
// A single window that does not fill its input keeps its loop. Without it, the input would give the window's size.
// RUN: linalg-generalize-named-ops,linalg-drop-unit-dims
func.func @main(%x: tensor<5xf32>, %taps: tensor<3xf32>, %out: tensor<1xf32>) -> tensor<1xf32> {
  // expected-remark @below {{drop_unit_loops: it has no loop or dimension of size 1 that can go}}
  %r = linalg.conv_1d ins(%x, %taps : tensor<5xf32>, tensor<3xf32>) outs(%out : tensor<1xf32>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}
// CHECK: iterator_types = ["parallel", "reduction"]

// -----
// What stays, and why.
// RUN: linalg-drop-unit-dims
func.func @main(%m: memref<1xf32>, %x: tensor<1x4xf32>, %any: tensor<1x?xf32>, %square: tensor<2x2xf32>, %d: index)
    -> (tensor<1x2xf32>, tensor<1x2xf32>, tensor<2x1xf32>, tensor<?xf32>, tensor<4xf32>, index, index) {
  // expected-remark @below {{drop_unit_loops: it works on buffers, and this rewrite is for tensors}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%m : memref<1xf32>) {
  ^bb0(%old: f32):
    linalg.yield %old : f32
  }
  // expected-remark @below {{drop_unit_dims_of_pad_or_slice: slices with a stride}}
  %0 = tensor.extract_slice %x[0, 0] [1, 2] [1, 2] : tensor<1x4xf32> to tensor<1x2xf32>
  // expected-remark @below {{drop_unit_dims_of_pad_or_slice: it has dynamic sizes, or changes the rank}}
  %1 = tensor.extract_slice %any[0, 0] [1, 2] [1, 1] : tensor<1x?xf32> to tensor<1x2xf32>
  // expected-remark @below {{drop_unit_dims_of_pad_or_slice: it has no dimension of size 1}}
  %2 = tensor.extract_slice %square[0, 0] [2, 1] [1, 1] : tensor<2x2xf32> to tensor<2x1xf32>
  // expected-remark @below {{merge_reshapes: %any is no reshape}}
  %3 = tensor.collapse_shape %any [[0, 1]] : tensor<1x?xf32> into tensor<?xf32>
  // expected-remark @below {{merge_reshapes: no fewer reshapes lead here from %x}}
  %4 = tensor.collapse_shape %x [[0, 1]] : tensor<1x4xf32> into tensor<4xf32>
  // expected-remark @below {{size_from_source: %d is not a constant dimension}}
  %5 = tensor.dim %any, %d : tensor<1x?xf32>
  %c1 = arith.constant 1 : index
  // expected-remark @below {{size_from_source: %any does not come from an op that is given its sizes}}
  %6 = tensor.dim %any, %c1 : tensor<1x?xf32>
  return %0, %1, %2, %3, %4, %5, %6
      : tensor<1x2xf32>, tensor<1x2xf32>, tensor<2x1xf32>, tensor<?xf32>, tensor<4xf32>, index, index
}

// -----
// A pool whose one window is larger than the image sums the image. Of its four rows, the window reaches three.
// RUN: linalg-generalize-named-ops,fold-constants,linalg-drop-unit-dims
!sums = tensor<1x2x1x1xf32>
func.func @main(%x: tensor<1x2x4x3xf32>) -> !sums {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 2, 0] high[0, 0, 0, 9] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x2x4x3xf32> to tensor<1x2x6x12xf32>
  %window = tensor.empty() : tensor<5x10xf32>
  %room = tensor.empty() : !sums
  %start = linalg.fill ins(%zero : f32) outs(%room : !sums) -> !sums
  %r = linalg.pooling_nchw_sum {strides = dense<10> : vector<2xi64>}
    ins(%padded, %window : tensor<1x2x6x12xf32>, tensor<5x10xf32>) outs(%start : !sums) -> !sums
  return %r : !sums
}
// CHECK-NOT: tensor.pad
// CHECK:     tensor.extract_slice %{{.+}}[0, 0, 0] [2, 3, 3]
