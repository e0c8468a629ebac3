// Two transposes that undo each other leave nothing.
// RUN: linalg-generalize-named-ops,sink-transposes
!wide = tensor<2x3xf32>
!tall = tensor<3x2xf32>
func.func @main(%x: !wide) -> !wide {
  %tall = tensor.empty() : !tall
  %there = linalg.transpose ins(%x : !wide) outs(%tall : !tall) permutation = [1, 0]
  %back = linalg.transpose ins(%there : !tall) outs(%x : !wide) permutation = [1, 0]
  return %back : !wide
}
// CHECK:      func.func @main
// CHECK-NEXT:   return %x

// -----
// A transpose moves past an elementwise op, which then works in the source's order.
// RUN: linalg-generalize-named-ops,sink-transposes
!wide = tensor<2x3xf32>
!tall = tensor<3x2xf32>
func.func @main(%x: !wide, %tall: !tall) -> !tall {
  %turned = linalg.transpose ins(%x : !wide) outs(%tall : !tall) permutation = [1, 0]
  %r = linalg.exp ins(%turned : !tall) outs(%tall : !tall) -> !tall
  return %r : !tall
}
// CHECK:      %[[POWERS:.+]] = linalg.generic
// CHECK-NEXT:   [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK:        ins(%x :
// CHECK:        math.exp
// CHECK:      %r = linalg.generic
// CHECK-NEXT:   [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK:        ins(%[[POWERS]] :
// CHECK-NOT:  linalg.generic

// -----
// So transposes on both sides of it cancel.
// RUN: linalg-generalize-named-ops,sink-transposes
!wide = tensor<2x3xf32>
!tall = tensor<3x2xf32>
func.func @main(%x: !wide, %tall: !tall) -> !wide {
  %there = linalg.transpose ins(%x : !wide) outs(%tall : !tall) permutation = [1, 0]
  %powers = linalg.exp ins(%there : !tall) outs(%tall : !tall) -> !tall
  %back = linalg.transpose ins(%powers : !tall) outs(%x : !wide) permutation = [1, 0]
  return %back : !wide
}
// CHECK:      %[[POWERS:.+]] = linalg.generic
// CHECK-NEXT:   [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK:        math.exp
// CHECK-NOT:  linalg.generic
// CHECK:      return %[[POWERS]]

// -----
// A contraction takes a transpose into its indexing map.
// RUN: linalg-generalize-named-ops,sink-transposes
!t = tensor<3x3xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %turned = linalg.transpose ins(%b : !t) outs(%c : !t) permutation = [1, 0]
  %r = linalg.matmul ins(%a, %turned : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
// CHECK:      func.func @main
// CHECK-NEXT:   %r = linalg.generic
// CHECK-NEXT:     [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>,
// CHECK:          ins(%a, %b :

// -----
// A lone transpose stays, and so does a copy that compares dynamic sizes.
// RUN: linalg-generalize-named-ops,sink-transposes
!t = tensor<3x3xf32>
!any = tensor<?xf32>
func.func @main(%x: !t, %y: !any, %room: !any) -> (!t, !any) {
  // expected-remark @below {{sink_transpose: its inputs share no other order}}
  %powers = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  // expected-remark @below {{erase_copy: it is not a plain copy}}
  // expected-remark @below {{read_through_rearrangement: %powers is computed, not just moved}}
  // expected-remark @below {{sink_transpose: it is a transpose itself}}
  %turned = linalg.transpose ins(%powers : !t) outs(%x : !t) permutation = [1, 0]
  // expected-remark @below {{erase_copy: it checks a dynamic size}}
  %copy = linalg.copy ins(%y : !any) outs(%room : !any) -> !any
  return %turned, %copy : !t, !any
}
// CHECK-COUNT-3: linalg.generic

// -----
// It also moves past pads, slices, concatenations and reshapes.
// RUN: linalg-generalize-named-ops,sink-transposes
func.func @main(%x: tensor<2x3xf32>, %room: tensor<3x2xf32>) -> tensor<2x3x2xf32> {
  %one = arith.constant 1.0 : f32
  %turned = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%room : tensor<3x2xf32>) permutation = [1, 0]
  %padded = tensor.pad %turned low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<3x2xf32> to tensor<4x2xf32>
  %some = tensor.extract_slice %padded[1, 0] [2, 2] [2, 1] : tensor<4x2xf32> to tensor<2x2xf32>
  %joined = tensor.concat dim(0) %padded, %some : (tensor<4x2xf32>, tensor<2x2xf32>) -> tensor<6x2xf32>
  %r = tensor.expand_shape %joined [[0, 1], [2]] output_shape [2, 3, 2] : tensor<6x2xf32> into tensor<2x3x2xf32>
  return %r : tensor<2x3x2xf32>
}
// CHECK:     tensor.pad %x low[0, 1] high[0, 0]
// CHECK:     tensor.extract_slice %{{.+}}[0, 1] [2, 2] [1, 2]
// CHECK:     tensor.concat dim(1)
// CHECK:     tensor<2x6xf32> into tensor<2x2x3xf32>
// CHECK:     %r = linalg.generic
// CHECK-NOT: linalg.generic

// -----
// But not past a reshape that merges what it has parted.
// RUN: linalg-generalize-named-ops,sink-transposes
func.func @main(%x: tensor<2x3xf32>, %room: tensor<3x2xf32>) -> tensor<6xf32> {
  %turned = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%room : tensor<3x2xf32>) permutation = [1, 0]
  // expected-remark @below {{sink_through_reshape: the dimensions that it merges are not neighbours in %x}}
  %r = tensor.collapse_shape %turned [[0, 1]] : tensor<3x2xf32> into tensor<6xf32>
  return %r : tensor<6xf32>
}
// CHECK: tensor.collapse_shape %turned
