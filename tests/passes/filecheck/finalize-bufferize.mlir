// A tensor keeps what its buffer held, though that is written afterwards.
// RUN: bufferize,finalize-bufferize
func.func @main(%a: memref<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %before = bufferization.to_tensor %a : memref<?xf32> to tensor<?xf32>
  memref.store %x, %a[%c0] : memref<?xf32>
  %old = tensor.extract %before[%c0] : tensor<?xf32>
  return %old : f32
}
// CHECK: memref.copy %a, %[[COPY:.+]] :
// CHECK: memref.store %x, %a
// CHECK: memref.load %[[COPY]]

// -----

// A loop of branches carries buffers, and leaves the tensor that it started with alone.
// RUN: finalize-bufferize
// ARGS: %n = 3
func.func @main(%start: tensor<2xf32>, %n: index) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = arith.negf %start : tensor<2xf32>
  cf.br ^head(%c0, %first, %first : index, tensor<2xf32>, tensor<2xf32>)
^head(%i: index, %x: tensor<2xf32>, %y: tensor<2xf32>):
  %sum = arith.addf %x, %y : tensor<2xf32>
  %more = arith.addf %sum, %first : tensor<2xf32>
  %next = arith.addi %i, %c1 : index
  %goes_on = arith.cmpi slt, %next, %n : index
  cf.cond_br %goes_on, ^head(%next, %y, %more : index, tensor<2xf32>, tensor<2xf32>), ^done
^done:
  return %more : tensor<2xf32>
}
// CHECK: ^head(%i: index, %{{.+}}: memref<2xf32>, %{{.+}}: memref<2xf32>):

// -----

// A buffer of its own for an unranked tensor is a copy of the ranked one.
// RUN: finalize-bufferize
func.func @main(%x: tensor<2xf32>) -> index {
  %any = tensor.cast %x : tensor<2xf32> to tensor<*xf32>
  %own = bufferization.to_buffer %any : tensor<*xf32> to memref<*xf32>
  %rank = memref.rank %own : memref<*xf32>
  return %rank : index
}
// CHECK: memref.copy %{{.+}}, %[[COPY:.+]] :
// CHECK-NEXT: %own = memref.cast %[[COPY]]
