// A chain becomes one op, with its fill and its splat inside. The tensors in between need not serve as outputs.
// RUN: linalg-fuse-elementwise-ops
#same = affine_map<(i, j) -> (i, j)>
#unary = {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
!t = tensor<2x3xf32>
func.func @main(%x: !t, %s: f32) -> !t {
  %twos = arith.constant dense<2.0> : !t
  %filled = linalg.fill ins(%s : f32) outs(%x : !t) -> !t
  %e = linalg.generic #unary ins(%x : !t) outs(%x : !t) {
  ^bb0(%a: f32, %out: f32):
    %b = math.exp %a : f32
    linalg.yield %b : f32
  } -> !t
  %r = linalg.generic {indexing_maps = [#same, #same, #same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%e, %twos, %filled : !t, !t, !t) outs(%e : !t) {
  ^bb0(%a: f32, %two: f32, %shift: f32, %out: f32):
    %b = arith.mulf %a, %two : f32
    %c = arith.addf %b, %shift : f32
    linalg.yield %c : f32
  } -> !t
  return %r : !t
}
// CHECK:      %[[EMPTY:.+]] = tensor.empty
// CHECK:      linalg.generic
// CHECK:      ins(%x : tensor<2x3xf32>)
// CHECK:      outs(%[[EMPTY]]
// CHECK:      math.exp
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.addf %{{.+}}, %s
// CHECK-NOT:  linalg.generic

// -----
// Dynamic sizes are asked of the source, and a reduction takes in what it sums.
// RUN: linalg-fuse-elementwise-ops
#same = affine_map<(i, j) -> (i, j)>
#unary = {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
!t = tensor<?x3xf32>
func.func @main(%x: !t, %start: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %e = linalg.generic #unary ins(%x : !t) outs(%x : !t) {
  ^bb0(%a: f32, %out: f32):
    %b = math.exp %a : f32
    linalg.yield %b : f32
  } -> !t
  %n = tensor.dim %e, %c0 : !t
  %room = tensor.empty(%n) : !t
  %f = linalg.generic #unary ins(%e : !t) outs(%room : !t) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> !t
  %r = linalg.generic {indexing_maps = [#same, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%f : !t) outs(%start : tensor<?xf32>) {
  ^bb0(%a: f32, %sum: f32):
    %b = arith.addf %sum, %a : f32
    linalg.yield %b : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}
// CHECK:      linalg.generic
// CHECK:      math.exp
// CHECK-NEXT: arith.negf
// CHECK-NEXT: arith.addf
// CHECK-NOT:  linalg.generic

// -----
// A named op stays, and so does one whose result is needed elsewhere too.
// RUN: linalg-fuse-elementwise-ops
#same = affine_map<(i, j) -> (i, j)>
#unary = {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
!t = tensor<2x3xf32>
func.func @main(%x: !t) -> (!t, !t) {
  %room = tensor.empty() : !t
  %named = linalg.abs ins(%x : !t) outs(%room : !t) -> !t
  // expected-remark @below {{fuse_elementwise: %named comes from a named op}}
  %e = linalg.generic #unary ins(%named : !t) outs(%room : !t) {
  ^bb0(%a: f32, %out: f32):
    %b = math.exp %a : f32
    linalg.yield %b : f32
  } -> !t
  // expected-remark @below {{fuse_elementwise: %e is needed elsewhere too}}
  %f = linalg.generic #unary ins(%e : !t) outs(%room : !t) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> !t
  return %e, %f : !t, !t
}

// -----
// Reshapes move out of the way, by splitting the loops of the op with fewer.
// RUN: linalg-fuse-elementwise-ops
#same = affine_map<(i, j) -> (i, j)>
#unary = {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
#flat = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
!t = tensor<2x3xf32>
!flat = tensor<6xf32>
func.func @main(%x: !flat) -> !flat {
  %room = tensor.empty() : !t
  %line = tensor.empty() : !flat
  %e = linalg.generic #flat ins(%x : !flat) outs(%line : !flat) {
  ^bb0(%a: f32, %out: f32):
    %b = math.exp %a : f32
    linalg.yield %b : f32
  } -> !flat
  %rows = tensor.expand_shape %e [[0, 1]] output_shape [2, 3] : !flat into !t
  %f = linalg.generic #unary ins(%rows : !t) outs(%room : !t) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> !t
  %flat = tensor.collapse_shape %f [[0, 1]] : !t into !flat
  %g = linalg.generic #flat ins(%flat : !flat) outs(%line : !flat) {
  ^bb0(%a: f32, %out: f32):
    %b = math.sin %a : f32
    linalg.yield %b : f32
  } -> !flat
  return %g : !flat
}
// CHECK:      tensor.expand_shape %x
// CHECK:      math.exp
// CHECK-NEXT: arith.negf
// CHECK-NEXT: math.sin
// CHECK:      tensor.collapse_shape

// -----
// Inputs that the body ignores go, and so do results that nothing uses.
// RUN: linalg-fuse-elementwise-ops
#same = affine_map<(i, j) -> (i, j)>
!t = tensor<2x3xf32>
func.func @main(%x: !t, %y: !t) -> (!t, index) {
  %c1 = arith.constant 1 : index
  %room = tensor.empty() : !t
  %r:2 = linalg.generic {indexing_maps = [#same, #same, #same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : !t, !t) outs(%room, %room : !t, !t) {
  ^bb0(%a: f32, %b: f32, %first: f32, %second: f32):
    %c = math.exp %a : f32
    %d = math.sin %b : f32
    linalg.yield %c, %d : f32, f32
  } -> (!t, !t)
  %width = tensor.dim %r#1, %c1 : !t
  return %r#0, %width : !t, index
}
// CHECK:     ins(%x : tensor<2x3xf32>)
// CHECK-NOT: math.sin
