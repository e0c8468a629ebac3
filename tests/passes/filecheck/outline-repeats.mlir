// Two steps of a recurrence are calls of one function, which is told where its slice starts.
// RUN: outline-repeats
!row = tensor<4xf32>
!square = tensor<4x4xf32>
func.func @main(%inputs: tensor<2x4xf32>, %w: !square, %h0: !row) -> !row {
  %zero = arith.constant 0.0 : f32
  %room = tensor.empty() : !row
  %zeros = linalg.fill ins(%zero : f32) outs(%room : !row) -> !row
  %x0 = tensor.extract_slice %inputs[0, 0] [1, 4] [1, 1] : tensor<2x4xf32> to !row
  %x1 = tensor.extract_slice %inputs[1, 0] [1, 4] [1, 1] : tensor<2x4xf32> to !row
  %p0 = linalg.vecmat ins(%h0, %w : !row, !square) outs(%zeros : !row) -> !row
  %h1 = linalg.add ins(%p0, %x0 : !row, !row) outs(%room : !row) -> !row
  %p1 = linalg.vecmat ins(%h1, %w : !row, !square) outs(%zeros : !row) -> !row
  %h2 = linalg.add ins(%p1, %x1 : !row, !row) outs(%room : !row) -> !row
  return %h2 : !row
}
// CHECK:      func.func private @layer(
// CHECK:        linalg.vecmat
// CHECK:        tensor.extract_slice %inputs[%start, 0]
// CHECK:        linalg.add
// CHECK:      func.func @main
// CHECK-NOT:    linalg
// CHECK:        %h1 = {{.*}}call @layer(%h0, %w, %inputs, %c0)
// CHECK:        %h2 = {{.*}}call @layer(%h1, %w, %inputs, %c1)

// -----
// Ops that differ in a number are not the same.
// RUN: outline-repeats
!row = tensor<4xf32>
func.func @main(%x: !row, %y: !row) -> (!row, !row) {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  // expected-remark @below {{outline: no other ops are the same as these}}
  %0 = linalg.map ins(%x : !row) outs(%x : !row) (%e: f32, %old: f32) {
    %sum = arith.addf %e, %one : f32
    linalg.yield %sum : f32
  }
  %1 = linalg.map ins(%y : !row) outs(%y : !row) (%e: f32, %old: f32) {
    %sum = arith.addf %e, %two : f32
    linalg.yield %sum : f32
  }
  return %0, %1 : !row, !row
}
