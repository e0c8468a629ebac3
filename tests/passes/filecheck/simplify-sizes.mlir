// An exporter's reshape by a list of sizes, with its tests, is one expansion.
// RUN: simplify-sizes
func.func @main(%x: tensor<?x6xf32>) -> tensor<?x2x3xf32> {
  %c0 = arith.constant 0 : index
  %minus_one = arith.constant -1 : i64
  %two = arith.constant 2 : i64
  %three = arith.constant 3 : i64
  %six = arith.constant 6 : i64
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<?x6xf32> into tensor<?xf32>
  %all = tensor.dim %flat, %c0 : tensor<?xf32>
  %count = arith.index_cast %all : index to i64
  %rows = arith.divsi %count, %six : i64
  %is_inferred = arith.cmpi eq, %rows, %minus_one : i64
  %first = arith.select %is_inferred, %two, %rows : i64
  %own = tensor.dim %x, %c0 : tensor<?x6xf32>
  %again = arith.index_cast %first : i64 to index
  %agree = arith.cmpi eq, %own, %again : index
  cf.assert %agree, "mismatched size"
  %sizes = tensor.from_elements %first, %two, %three : tensor<3xi64>
  %r = tensor.reshape %x(%sizes) : (tensor<?x6xf32>, tensor<3xi64>) -> tensor<?x2x3xf32>
  return %r : tensor<?x2x3xf32>
}
// CHECK-NOT: cf.assert
// CHECK:     %r = tensor.expand_shape %x {{\[}}[0], [1, 2]]

// -----
// A broadcast that might repeat a dimension of size 1, but does not, is an indexing map.
// RUN: simplify-sizes
func.func @main(%x: tensor<?xf32>) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.addi %c0, %c1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %room = tensor.empty(%n) : tensor<?x4xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%room : tensor<?x4xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %is_one = arith.cmpi eq, %n, %one : index
    %at = arith.select %is_one, %c0, %i : index
    %e = tensor.extract %x[%at] : tensor<?xf32>
    linalg.yield %e : f32
  } -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}
// CHECK:     ins(%x : tensor<?xf32>)
// CHECK-NOT: tensor.extract

// -----
// The sizes of two arguments may differ, and a size may be 0. Those tests stay.
// RUN: simplify-sizes
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %m = tensor.dim %y, %c0 : tensor<?xf32>
  // expected-remark @below {{decide_comparison: its outcome depends on the sizes}}
  %agree = arith.cmpi eq, %n, %m : index
  cf.assert %agree, "mismatched size"
  // expected-remark @below {{decide_comparison: its outcome depends on the sizes}}
  %has_some = arith.cmpi sgt, %n, %c0 : index
  cf.assert %has_some, "empty"
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : tensor<?xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    // expected-remark @below {{extract_to_input: %i is not a loop that runs over all of its dimension}}
    %e = tensor.extract %y[%i] : tensor<?xf32>
    linalg.yield %e : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}
