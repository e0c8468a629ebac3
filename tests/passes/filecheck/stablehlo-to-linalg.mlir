// Unsigned types become unsigned ops, and only the function's boundary keeps casts.
// RUN: stablehlo-to-linalg
// ARGS: %x = [200, 7, 255]; %y = [3, 0, 255]
!t = tensor<3xui8>
func.func @main(%x: !t, %y: !t) -> tensor<3xi8> {
  %big = stablehlo.constant dense<[250, 1, 2]> : !t
  %q = stablehlo.divide %x, %y : !t
  %m = stablehlo.maximum %q, %big : !t
  %r = stablehlo.convert %m : (!t) -> tensor<3xi8>
  return %r : tensor<3xi8>
}
// CHECK:     arith.constant dense<[-6, 1, 2]> : tensor<3xi8>
// CHECK:     arith.divui
// CHECK-NOT: unrealized_conversion_cast
// CHECK:     arith.maxui
// CHECK-NOT: unrealized_conversion_cast
// CHECK:     return

// -----
// A scalar is read once, outside the loops. A region may use values from outside, and ops on whole tensors.
// RUN: stablehlo-to-linalg,dce
!t = tensor<3xf32>
!s = tensor<f32>
func.func @main(%x: !t, %low: !s, %table: tensor<2xf32>) -> !t {
  %clamped = stablehlo.clamp %low, %x, %x : (!s, !t, !t) -> !t
  %r = "stablehlo.map"(%clamped) ({
  ^bb0(%a: !s):
    %both = stablehlo.broadcast_in_dim %a, dims = [] : (!s) -> tensor<2xf32>
    %d = stablehlo.dot %both, %table : (tensor<2xf32>, tensor<2xf32>) -> !s
    %sum = stablehlo.add %d, %low : !s
    stablehlo.return %sum : !s
  }) {dimensions = array<i64: 0>} : (!t) -> !t
  return %r : !t
}
// CHECK: tensor.extract %low[]
// CHECK: linalg.generic
// CHECK:   arith.maximumf
// CHECK: linalg.generic
// CHECK:   linalg.dot
// CHECK:   arith.addf

// -----
// Once the ops in a branch are lowered, the tensor and the casts that led out of it go.
// RUN: stablehlo-to-scf,stablehlo-to-linalg,dce
!n = tensor<ui8>
func.func @main(%go: tensor<i1>, %x: !n) -> !n {
  %r = "stablehlo.if"(%go) ({
    %twice = stablehlo.add %x, %x : !n
    stablehlo.return %twice : !n
  }, {
    stablehlo.return %x : !n
  }) : (tensor<i1>) -> !n
  return %r : !n
}
// CHECK:      %[[TWICE:.+]] = arith.addi
// CHECK-NEXT: scf.yield %[[TWICE]] : i8

// -----
// Bitcasts to the same width, a narrower one and a wider one.
// RUN: stablehlo-to-linalg
func.func @main(%x: tensor<2xf32>, %y: tensor<2x4xi8>) -> (tensor<2xi32>, tensor<2x2xf16>, tensor<2xui32>) {
  %same = stablehlo.bitcast_convert %x : (tensor<2xf32>) -> tensor<2xi32>
  %pieces = stablehlo.bitcast_convert %x : (tensor<2xf32>) -> tensor<2x2xf16>
  %whole = stablehlo.bitcast_convert %y : (tensor<2x4xi8>) -> tensor<2xui32>
  return %same, %pieces, %whole : tensor<2xi32>, tensor<2x2xf16>, tensor<2xui32>
}
// CHECK: arith.bitcast
// CHECK: arith.shrui
// CHECK: arith.shli

// -----
// Sizes stay scalars, so a dynamic reshape is seen to split a dimension, and a broadcast to repeat nothing.
// RUN: stablehlo-to-linalg,dce
func.func @main(%x: tensor<?x6xf32>) -> tensor<?x2x3xf32> {
  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x6xf32>) -> tensor<i32>
  %first = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
  %others = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %shape = stablehlo.concatenate %first, %others, dim = 0 : (tensor<1xi32>, tensor<2xi32>) -> tensor<3xi32>
  %wide = stablehlo.convert %shape : (tensor<3xi32>) -> tensor<3xi64>
  %split = stablehlo.dynamic_reshape %x, %shape : (tensor<?x6xf32>, tensor<3xi32>) -> tensor<?x2x3xf32>
  %rows = stablehlo.dynamic_iota %first, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  %all = stablehlo.dynamic_broadcast_in_dim %rows, %wide, dims = [0] : (tensor<?xf32>, tensor<3xi64>) -> tensor<?x2x3xf32>
  %r = stablehlo.add %split, %all : tensor<?x2x3xf32>
  return %r : tensor<?x2x3xf32>
}
// CHECK-NOT: tensor.from_elements
// CHECK:     tensor.expand_shape %x
// CHECK-NOT: arith.select
// CHECK:     affine_map<(d0, d1, d2) -> (d0)>

// -----
// Sizes that are data.
// RUN: stablehlo-to-linalg
// ARGS: %x = 1x; %shape = [2, 3]; %other = [3, 2]
// ARGS: %x = 3x; %shape = [2, 3]; %other = [1, 6]
func.func @main(%x: tensor<?xf32>, %shape: tensor<2xi64>, %other: tensor<2xi64>) -> tensor<?x?xf32> {
  %all = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [1] : (tensor<?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  %r = stablehlo.dynamic_reshape %all, %other : (tensor<?x?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// CHECK: cf.assert
// CHECK: arith.select
// CHECK: tensor.reshape

// -----
// Ops that only move elements.
// RUN: stablehlo-to-linalg
func.func @main(%x: tensor<2x1xf32>) -> (tensor<3x4xf32>, tensor<2x2x1xf32>, tensor<0xf32>, tensor<ui32>) {
  %kept = stablehlo.optimization_barrier %x : tensor<2x1xf32>
  %wide = stablehlo.broadcast_in_dim %kept, dims = [0, 1] : (tensor<2x1xf32>) -> tensor<2x3xf32>
  %columns = stablehlo.iota dim = 1 : tensor<2x3xf32>
  %both = stablehlo.concatenate %wide, %columns, dim = 0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %mirrored = stablehlo.reverse %both, dims = [0] : tensor<4x3xf32>
  %turned = stablehlo.transpose %mirrored, dims = [1, 0] : (tensor<4x3xf32>) -> tensor<3x4xf32>
  %flat = stablehlo.reshape %turned : (tensor<3x4xf32>) -> tensor<12xf32>
  %none = stablehlo.slice %flat [2:2] : (tensor<12xf32>) -> tensor<0xf32>
  %twice = stablehlo.broadcast %x, sizes = [2] : (tensor<2x1xf32>) -> tensor<2x2x1xf32>
  %device = stablehlo.replica_id : tensor<ui32>
  return %turned, %twice, %none, %device : tensor<3x4xf32>, tensor<2x2x1xf32>, tensor<0xf32>, tensor<ui32>
}
// CHECK: affine_map<(d0, d1) -> (d0, 0)>
// CHECK: linalg.index 1
// CHECK: tensor.concat dim(0)
// CHECK: linalg.transpose
// CHECK: tensor.collapse_shape
// CHECK: tensor.empty() : tensor<0xf32>

// -----
// Slices clamp their starts, and a pad may cut.
// RUN: stablehlo-to-linalg
// ARGS: %i = 1
// ARGS: %i = -7
// ARGS: %i = 100
func.func @main(%x: tensor<7xf32>, %i: tensor<i32>, %border: tensor<f32>) -> tensor<7xf32> {
  %some = stablehlo.slice %x [1:6:2] : (tensor<7xf32>) -> tensor<3xf32>
  %spread = stablehlo.pad %some, %border, low = [-1], high = [2], interior = [1] : (tensor<3xf32>, tensor<f32>) -> tensor<6xf32>
  %part = stablehlo.dynamic_slice %spread, %i, sizes = [4] : (tensor<6xf32>, tensor<i32>) -> tensor<4xf32>
  %r = stablehlo.dynamic_update_slice %x, %part, %i : (tensor<7xf32>, tensor<4xf32>, tensor<i32>) -> tensor<7xf32>
  return %r : tensor<7xf32>
}
// CHECK: tensor.extract_slice %x[1] [3] [2]
// CHECK: tensor.insert_slice %some into %{{.+}}[0] [3] [2] : tensor<3xf32> into tensor<7xf32>
// CHECK: tensor.extract_slice %{{.+}}[1] [6] [1]
// CHECK: arith.minsi %{{.+}}, %c2
// CHECK: arith.minsi %{{.+}}, %c3

// -----
// A product gets linalg's name for it, also where a transpose follows. Half precision sums in f32.
// RUN: stablehlo-to-linalg
func.func @main(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %h: tensor<2x3xbf16>) -> (tensor<2x4xf32>, tensor<4x2xf32>, tensor<3x3xbf16>, tensor<3xf32>) {
  %plain = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %again = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %turned = stablehlo.transpose %again, dims = [1, 0] : (tensor<2x4xf32>) -> tensor<4x2xf32>
  %gram = stablehlo.dot_general %h, %h, contracting_dims = [0] x [0] : (tensor<2x3xbf16>, tensor<2x3xbf16>) -> tensor<3x3xbf16>
  %sums = stablehlo.einsum %a, %a, config = "ij,ij->j" : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<3xf32>
  return %plain, %turned, %gram, %sums : tensor<2x4xf32>, tensor<4x2xf32>, tensor<3x3xbf16>, tensor<3xf32>
}
// CHECK:     linalg.matmul ins(%a, %b
// CHECK:     linalg.generic
// CHECK:       outs(%{{.+}} : tensor<4x2xf32>)
// CHECK-NOT: linalg.transpose
// CHECK:       outs(%{{.+}} : tensor<3x3xf32>)
// CHECK:     arith.truncf

// -----
// An image is padded and a kernel reversed before they meet.
// RUN: stablehlo-to-linalg
func.func @main(%x: tensor<1x4x4x2xf32>, %k: tensor<3x3x2x5xf32>) -> tensor<1x4x4x5xf32> {
  // expected-remark @below {{reverse_kernel: it reverses no window}}
  %plain = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x2x2x5xf32>
  %r = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
    window = {stride = [2, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [2, 1], reverse = [true, false]}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x4x4x5xf32>
  return %r : tensor<1x4x4x5xf32>
}
// CHECK: linalg.conv_2d_nhwc_hwcf
// CHECK: tensor.insert_slice %x {{.+}} into tensor<1x9x6x2xf32>
// CHECK: tensor.extract %k
// CHECK: linalg.conv_2d_nhwc_hwcf {{.+}}strides = dense<[2, 1]>

// -----
// Groups of features, and of the batch.
// RUN: stablehlo-to-linalg
func.func @main(%x: tensor<2x4x5xf32>, %k: tensor<6x2x3xf32>, %l: tensor<6x4x3xf32>) -> (tensor<2x6x3xf32>, tensor<1x6x3xf32>) {
  %r = stablehlo.convolution(%x, %k) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {}
    {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<2x4x5xf32>, tensor<6x2x3xf32>) -> tensor<2x6x3xf32>
  %s = stablehlo.convolution(%x, %l) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {}
    {batch_group_count = 2 : i64, feature_group_count = 1 : i64} : (tensor<2x4x5xf32>, tensor<6x4x3xf32>) -> tensor<1x6x3xf32>
  return %r, %s : tensor<2x6x3xf32>, tensor<1x6x3xf32>
}
// CHECK: tensor.expand_shape %x {{.+}} into tensor<2x2x2x5xf32>
// CHECK: tensor.collapse_shape {{.+}} tensor<2x2x3x3xf32> into tensor<2x6x3xf32>
// CHECK: tensor.expand_shape %x {{.+}} into tensor<2x1x4x5xf32>

// -----
// Reductions, a pool, and cumulative sums.
// RUN: stablehlo-to-linalg
!s = tensor<f32>
func.func @main(%x: tensor<2x4xf32>, %start: !s) -> (tensor<2xf32>, tensor<2x2xf32>, tensor<2x4xf32>, tensor<2x4xf32>) {
  %zero = stablehlo.constant dense<0.0> : !s
  %sums = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [1] : (tensor<2x4xf32>, !s) -> tensor<2xf32>
  // expected-remark @below {{cumulative_window_to_loop: its windows do not each run from one end of a row}}
  %pooled = "stablehlo.reduce_window"(%x, %start) <{window_dimensions = array<i64: 1, 2>, window_strides = array<i64: 1, 2>}> ({
  ^bb0(%a: !s, %b: !s):
    %c = stablehlo.maximum %a, %b : !s
    stablehlo.return %c : !s
  }) : (tensor<2x4xf32>, !s) -> tensor<2x2xf32>
  %backwards = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 1, 4>, padding = dense<[[0, 0], [0, 3]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: !s, %b: !s):
    %c = stablehlo.add %a, %b : !s
    stablehlo.return %c : !s
  }) : (tensor<2x4xf32>, !s) -> tensor<2x4xf32>
  %tested = "stablehlo.reduce_window"(%x, %start) <{window_dimensions = array<i64: 1, 4>, padding = dense<[[0, 0], [3, 0]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: !s, %b: !s):
    %c = stablehlo.add %a, %b : !s
    stablehlo.return %c : !s
  }) : (tensor<2x4xf32>, !s) -> tensor<2x4xf32>
  return %sums, %pooled, %backwards, %tested : tensor<2xf32>, tensor<2x2xf32>, tensor<2x4xf32>, tensor<2x4xf32>
}
// ARGS: %start = 0
// ARGS: %start = 1.5
// CHECK:     iterator_types = ["parallel", "reduction"]
// CHECK:     (d0, d1 * 2 + d2)
// CHECK-NOT: scf.if
// CHECK:     scf.for
// CHECK:     scf.if
// CHECK:       scf.for
// CHECK:     } else {
// CHECK:       tensor.pad

// -----
// JAX's cumsum of any length.
// RUN: stablehlo-to-linalg
// ARGS: %x = 5x; %window = [5]; %padding = [[4, 0]]
// ARGS: %x = 5x; %window = [5]; %padding = [[0, 4]]
// ARGS: %x = 5x; %window = [2]; %padding = [[1, 2]]
!s = tensor<f32>
!one = tensor<1xi32>
func.func private @add(%a: !s, %b: !s) -> !s {
  %c = stablehlo.add %a, %b : !s
  return %c : !s
}
func.func @main(%x: tensor<?xf32>, %window: !one, %padding: tensor<1x2xi32>) -> tensor<?xf32> {
  %zero = stablehlo.constant dense<0.0> : !s
  %one = stablehlo.constant dense<1> : !one
  %r = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %zero, %window, %one, %one, %one, %padding)
    {called_computations = [@add]} : (tensor<?xf32>, !s, !one, !one, !one, !one, tensor<1x2xi32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
// CHECK: scf.if
// CHECK:   scf.for
// CHECK: } else {
// CHECK:   linalg.generic

// -----
// A gather clamps its indices, and a scatter drops what falls outside.
// RUN: stablehlo-to-linalg
// ARGS: %rows = [[1], [-3], [9], [1]]; %chosen = [2, 0]
!s = tensor<f32>
func.func @main(%x: tensor<3x2xf32>, %rows: tensor<4x1xi32>, %chosen: tensor<2xi32>) -> tensor<2x2xf32> {
  %taken = "stablehlo.gather"(%x, %rows) <{slice_sizes = array<i64: 1, 2>, dimension_numbers = #stablehlo.gather<
    offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}>
    : (tensor<3x2xf32>, tensor<4x1xi32>) -> tensor<4x2xf32>
  %added = "stablehlo.scatter"(%x, %rows, %taken) <{scatter_dimension_numbers = #stablehlo.scatter<
    update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: !s, %b: !s):
    %c = stablehlo.add %a, %b : !s
    stablehlo.return %c : !s
  }) : (tensor<3x2xf32>, tensor<4x1xi32>, tensor<4x2xf32>) -> tensor<3x2xf32>
  %r = "stablehlo.torch_index_select"(%added, %chosen) <{dim = 0 : i64, batch_dims = 0 : i64}>
    : (tensor<3x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
// CHECK: arith.minsi %{{.+}}, %c2
// CHECK: tensor.extract %x
// CHECK: arith.cmpi ult, %{{.+}}, %c3
// CHECK: scf.if
// CHECK:   tensor.insert

// -----
// The gradient of a max pool.
// RUN: stablehlo-to-linalg
!s = tensor<f32>
func.func @main(%x: tensor<5xf32>, %gradient: tensor<3xf32>) -> tensor<5xf32> {
  %zero = stablehlo.constant dense<0.0> : !s
  %r = "stablehlo.select_and_scatter"(%x, %gradient, %zero)
    <{window_dimensions = array<i64: 3>, window_strides = array<i64: 2>, padding = dense<1> : tensor<1x2xi64>}> ({
  ^bb0(%a: !s, %b: !s):
    %c = stablehlo.compare GE, %a, %b : (!s, !s) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }, {
  ^bb0(%a: !s, %b: !s):
    %c = stablehlo.add %a, %b : !s
    stablehlo.return %c : !s
  }) : (tensor<5xf32>, tensor<3xf32>, !s) -> tensor<5xf32>
  return %r : tensor<5xf32>
}
// CHECK: scf.for
// CHECK:   scf.for
// CHECK:     arith.cmpf oge
// CHECK:   arith.addf

// -----
// The inputs of a sort may know their size to different degrees.
// RUN: stablehlo-to-linalg
// ARGS: %keys = [3, 1, 3, 0, 1]
!k = tensor<i32>
func.func @main(%keys: tensor<?xi32>, %x: tensor<5xf32>) -> (tensor<?xi32>, tensor<5xf32>) {
  %r:2 = "stablehlo.sort"(%keys, %x) ({
  ^bb0(%a: !k, %b: !k, %c: tensor<f32>, %d: tensor<f32>):
    %less = stablehlo.compare LT, %a, %b : (!k, !k) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<?xi32>, tensor<5xf32>) -> (tensor<?xi32>, tensor<5xf32>)
  return %r#0, %r#1 : tensor<?xi32>, tensor<5xf32>
}
// CHECK: scf.for %round
// CHECK:   scf.for %start
// CHECK:     scf.for %k

// -----
// Forty bytes have ties.
// RUN: stablehlo-to-linalg
func.func @main(%x: tensor<2x40xi8>) -> (tensor<2x9xi32>, tensor<2x33xi32>) {
  %few:2 = chlo.top_k(%x, k = 9) : tensor<2x40xi8> -> (tensor<2x9xi8>, tensor<2x9xi32>)
  // expected-remark @below {{top_k_by_insertion: k is not from 1 to 32}}
  %many:2 = chlo.top_k(%x, k = 33) : tensor<2x40xi8> -> (tensor<2x33xi8>, tensor<2x33xi32>)
  return %few#1, %many#1 : tensor<2x9xi32>, tensor<2x33xi32>
}
// CHECK: scf.if
// CHECK: scf.for %round

// -----
// Batch normalization, and its gradient.
// RUN: stablehlo-to-linalg
!t = tensor<4x2x3xf32>
!f = tensor<2xf32>
func.func @main(%x: !t, %scale: !f, %offset: !f, %g: !t) -> (!t, !t, !t, !f, !f) {
  %y, %mean, %variance = "stablehlo.batch_norm_training"(%x, %scale, %offset)
    <{epsilon = 0.1 : f32, feature_index = 1 : i64}> : (!t, !f, !f) -> (!t, !f, !f)
  %z = "stablehlo.batch_norm_inference"(%g, %scale, %offset, %mean, %variance)
    <{epsilon = 0.1 : f32, feature_index = 1 : i64}> : (!t, !f, !f, !f, !f) -> !t
  %d:3 = "stablehlo.batch_norm_grad"(%x, %scale, %mean, %variance, %g)
    <{epsilon = 0.1 : f32, feature_index = 1 : i64}> : (!t, !f, !f, !f, !t) -> (!t, !f, !f)
  return %y, %z, %d#0, %d#1, %d#2 : !t, !t, !t, !f, !f
}
// CHECK: iterator_types = ["parallel", "reduction", "reduction"]
// CHECK: math.sqrt

// -----
// What only reads and prints says why it is not lowered.
// RUN: stablehlo-to-linalg
func.func @main(%x: tensor<2xf32>, %z: tensor<2xcomplex<f32>>) {
  // expected-error @below {{%z holds complex<f32>, which arith cannot compute with}}
  %twice = stablehlo.add %z, %z : tensor<2xcomplex<f32>>
  // expected-error @below {{is a tuple<tensor<2xf32>>, and only plain, ranked tensors are lowered}}
  %packed = stablehlo.tuple %x : tuple<tensor<2xf32>>
  // expected-error @below {{it needs several devices or a host}}
  %moved = "stablehlo.collective_permute"(%x) <{source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error @below {{no pattern handles this op}}
  %new = "stablehlo.of_the_future"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return
}
