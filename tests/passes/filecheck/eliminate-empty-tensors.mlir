// A part is computed in its place in the whole, so that bufferization needs neither a buffer nor a copy for it.
// RUN: eliminate-empty-tensors,bufferize
!t = tensor<2x3xf32>
!row = tensor<3xf32>
func.func @main(%x: !row, %y: f32) -> !t {
  %whole = tensor.splat %y : !t
  %room = tensor.empty() : !row
  %full = linalg.fill ins(%y : f32) outs(%room : !row) -> !row
  %sum = linalg.add ins(%full, %x : !row, !row) outs(%full : !row) -> !row
  %r = tensor.insert_slice %sum into %whole[1, 0] [1, 3] [1, 1] : !row into !t
  return %r : !t
}
// CHECK:     memref.alloc() : memref<2x3xf32>
// CHECK-NOT: {{memref.alloc|memref.copy}}

// -----
// So it is in a forall, and where a tensor is materialized.
// RUN: eliminate-empty-tensors
!t = tensor<2x3xf32>
!row = tensor<3xf32>
func.func @main(%x: !t, %z: !t, %y: f32) -> !t {
  %filled = scf.forall (%i) in (2) shared_outs(%out = %x) -> !t {
    %room = tensor.empty() : !row
    %full = linalg.fill ins(%y : f32) outs(%room : !row) -> !row
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %full into %out[%i, 0] [1, 3] [1, 1] : !row into !t
    }
  }
  %room = tensor.empty() : !t
  %sizes = linalg.abs ins(%filled : !t) outs(%room : !t) -> !t
  %r = bufferization.materialize_in_destination %sizes in %z : (!t, !t) -> !t
  return %r : !t
}
// CHECK:      %[[ROW:.+]] = tensor.extract_slice %out[%i, 0] [1, 3] [1, 1]
// CHECK-NEXT: linalg.fill ins(%y : f32) outs(%[[ROW]] :
// CHECK-NOT:  tensor.empty
// CHECK:      linalg.abs {{.+}} outs(%z :

// -----
// The destination must be there by the time that the part is computed.
// RUN: eliminate-empty-tensors
!t = tensor<4xf32>
!half = tensor<2xf32>
func.func @main(%y: f32) -> !t {
  %room = tensor.empty() : !half
  %full = linalg.fill ins(%y : f32) outs(%room : !half) -> !half
  %whole = tensor.splat %y : !t
  // expected-remark @below {{eliminate_empty_tensor: %whole is not yet known where %full is computed}}
  %r = tensor.insert_slice %full into %whole[1] [2] [1] : !half into !t
  return %r : !t
}
