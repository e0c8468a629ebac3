// A large product reads its buffers as tensors, and a small one stays.
// RUN: contractions-to-tensors
func.func @main(%a: memref<?x?xf32>, %c: memref<?x?xf32>, %small: memref<4x4xf32>, %sum: memref<4x4xf32>) {
  linalg.matmul ins(%a, %a : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  linalg.matmul ins(%small, %small : memref<4x4xf32>, memref<4x4xf32>) outs(%sum : memref<4x4xf32>)
  return
}
// CHECK: %c: memref<?x?xf32> {llvm.noalias}
// CHECK: %[[START:.+]] = bufferization.to_tensor %c
// CHECK: %[[PRODUCT:.+]] = linalg.matmul {{.*}} outs(%[[START]] : tensor<?x?xf32>)
// CHECK: bufferization.materialize_in_destination %[[PRODUCT]] in writable %c
// CHECK: linalg.matmul ins(%small, %small
