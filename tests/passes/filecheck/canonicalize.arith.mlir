// The identities that every tutorial shows. Unlike in MLIR, the constants of splats combine too.
// RUN: canonicalize
!v = vector<4xi8>
!t = tensor<2xi64>
func.func @main(%x: i32, %i: index, %v: !v, %t: !t) -> (i32, i32, index, !v, !t, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %again = arith.constant 1 : i32
  %a = arith.addi %zero, %x : i32
  %b = arith.muli %one, %a : i32
  %c = arith.addi %b, %one : i32
  %d = arith.addi %again, %c : i32
  %none = arith.subi %x, %b : i32
  %nowhere = arith.xori %i, %i : index
  %zeros = arith.constant dense<0> : !v
  %w = arith.muli %zeros, %v : !v
  %threes = arith.constant dense<3> : !t
  %u = arith.muli %threes, %t : !t
  %nines = arith.muli %u, %threes : !t
  return %d, %none, %nowhere, %w, %nines, %again : i32, i32, index, !v, !t, i32
}
// CHECK: %[[TWO:.+]] = arith.constant 2 : i32
// CHECK: %d = arith.addi %x, %[[TWO]]
// CHECK: %[[NINES:.+]] = arith.constant dense<9>
// CHECK: %nines = arith.muli %t, %[[NINES]]
// CHECK: return %d, %{{.+}}, %nines, %one

// -----
// Constants move right, ops cancel, and comparisons, selects and casts get shorter.
// RUN: canonicalize
func.func @main(%x: i8, %y: i8, %c: i1) -> (i1, i8, i1, i8, i32, i8, i1) {
  %five = arith.constant 5 : i8
  %true = arith.constant true
  %is_large = arith.cmpi ult, %five, %x : i8
  %sum = arith.addi %x, %y : i8
  %back = arith.subi %sum, %y : i8
  %is_less = arith.cmpi slt, %x, %y : i8
  %is_not = arith.xori %is_less, %true : i1
  %not_c = arith.xori %c, %true : i1
  %chosen = arith.select %not_c, %x, %y : i8
  %half = arith.extui %x : i8 to i16
  %wide = arith.extsi %half : i16 to i32
  %narrow = arith.trunci %wide : i32 to i8
  %always = arith.cmpi sle, %x, %x : i8
  return %is_large, %back, %is_not, %chosen, %wide, %narrow, %always : i1, i8, i1, i8, i32, i8, i1
}
// CHECK:      %is_large = arith.cmpi ugt, %x, %five
// CHECK-NEXT: %is_not = arith.cmpi sge, %x, %y
// CHECK-NEXT: %chosen = arith.select %c, %y, %x
// CHECK-NEXT: %wide = arith.extui %x : i8 to i32
// CHECK:      return %is_large, %x, %is_not, %chosen, %wide, %x, %always

// -----
// A flag stays only where the new constant has not overflowed.
// RUN: canonicalize
// ARGS: %x = -120; %y = 3
func.func @main(%x: i8, %y: i8) -> (i8, i8) {
  %hundred = arith.constant 100 : i8
  %a = arith.addi %x, %hundred overflow<nsw> : i8
  %b = arith.addi %a, %hundred overflow<nsw> : i8
  %c = arith.addi %y, %hundred overflow<nuw> : i8
  %d = arith.addi %c, %hundred overflow<nuw> : i8
  return %b, %d : i8, i8
}
// CHECK: %b = arith.addi %x, %{{[^ ]+}} : i8
// CHECK: %d = arith.addi %y, %{{.+}} overflow<nuw> : i8

// -----
// Floats have two zeros and NaN. Unlike in MLIR, flags let `0.0 + x` and `x - x` fold.
// RUN: canonicalize
func.func @main(%x: f32) -> (f32, f32, f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  // expected-remark @below {{drop_neutral_operand: addf(x, 0.0) -> x if nsz, but it lacks the flag nsz}}
  %a = arith.addf %zero, %x : f32
  // expected-remark @below {{fold_equal_operands: it lacks the flag nnan}}
  %b = arith.subf %x, %x : f32
  // expected-remark @below {{fold_absorbing_operand: it lacks the flag nsz}}
  %c = arith.mulf %x, %zero fastmath<nnan> : f32
  %d = arith.addf %minus, %x : f32
  %e = arith.addf %zero, %x fastmath<nsz> : f32
  %f = arith.subf %x, %x fastmath<fast> : f32
  return %a, %b, %c, %d, %e, %f : f32, f32, f32, f32, f32, f32
}
// CHECK: %a = arith.addf %x, %zero
// CHECK: return %a, %b, %c, %x, %x, %zero

// -----
// No constant has a dynamic size. Unlike in MLIR, a cast that loses bits is not undone.
// RUN: canonicalize
func.func @main(%t: tensor<?xi32>, %i: index) -> (tensor<?xi32>, index) {
  // expected-remark @below {{fold_equal_operands: subi(x, x) -> 0 cannot give a tensor<?xi32>}}
  %r = arith.subi %t, %t : tensor<?xi32>
  %byte = arith.index_cast %i : index to i8
  // expected-remark @below {{merge_arith_casts: does not hold for these types}}
  %back = arith.index_cast %byte : i8 to index
  return %r, %back : tensor<?xi32>, index
}

// -----
// What an `affine.apply` took as a symbol may turn out to be a dimension.
// RUN: canonicalize
func.func @main(%m: memref<9xindex>) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %same = arith.addi %i, %c0 : index
    %at = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%same]
    memref.store %i, %m[%at] : memref<9xindex>
  }
  return
}
// CHECK: affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
