// A repeated op gives way to the first, and then so do its users.
// RUN: cse
func.func @main(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  %same_sum = arith.addi %x, %y : i32
  %product = arith.muli %sum, %x : i32
  %same_product = arith.muli %same_sum, %x : i32
  %r = arith.ori %product, %same_product : i32
  return %r : i32
}
// CHECK:      %sum = arith.addi
// CHECK-NEXT: %product = arith.muli %sum, %x
// CHECK-NEXT: %r = arith.ori %product, %product

// -----
// A region sees what came before it, but not what the other branch computed.
// RUN: cse
// ARGS: %flag = True
// ARGS: %flag = False
func.func @main(%flag: i1, %x: f32) -> f32 {
  %outer = math.exp %x : f32
  %r = scf.if %flag -> f32 {
    // CHECK: %first = arith.negf %outer
    %inner = math.exp %x : f32
    %first = arith.negf %inner : f32
    scf.yield %first : f32
  } else {
    // CHECK: %second = arith.negf %outer
    // expected-remark @below {{reuse_earlier_result: no earlier op computes the same}}
    %second = arith.negf %outer : f32
    scf.yield %second : f32
  }
  return %r : f32
}

// -----
// Ops that only look alike.
// RUN: cse
func.func @main(%x: i32, %m: memref<i32>, %v: vector<2xi32>, %mask: vector<2xi1>) {
  %0 = arith.addi %x, %x overflow<nsw> : i32
  // expected-remark @below {{reuse_earlier_result: no earlier op computes the same}}
  %1 = arith.addi %x, %x : i32
  %2 = memref.load %m[] : memref<i32>
  memref.store %x, %m[] : memref<i32>
  // expected-remark @below {{reuse_earlier_result: only an op with results, and with no regions or effects, is merged}}
  %3 = memref.load %m[] : memref<i32>
  %4 = tensor.empty() : tensor<2xi32>
  // expected-remark @below {{reuse_earlier_result: each empty tensor is to become a buffer of its own}}
  %5 = tensor.empty() : tensor<2xi32>
  %6 = vector.reduction <add>, %v : vector<2xi32> into i32
  %7 = vector.mask %mask {
    // expected-remark @below {{reuse_earlier_result: its result depends on the mask around it}}
    vector.reduction <add>, %v : vector<2xi32> into i32
  } : vector<2xi1> -> i32
  return
}
