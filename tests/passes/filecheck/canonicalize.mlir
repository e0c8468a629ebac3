// Arithmetic on constants is done now, wrapping as the type does. The constants that it used go.
// RUN: canonicalize
func.func @main() -> (i8, i1, vector<2xi32>) {
  %hundred = arith.constant 100 : i8
  %sum = arith.addi %hundred, %hundred : i8
  %is_more = arith.cmpi ugt, %sum, %hundred : i8
  %v = arith.constant dense<[2, -3]> : vector<2xi32>
  %squares = arith.muli %v, %v : vector<2xi32>
  return %sum, %is_more, %squares : i8, i1, vector<2xi32>
}
// CHECK:      func.func @main
// CHECK-NEXT:   arith.constant -56 : i8
// CHECK-NEXT:   arith.constant true
// CHECK-NEXT:   arith.constant dense<[4, 9]>
// CHECK-NEXT:   return

// -----
// A static size is a constant.
// RUN: canonicalize
func.func @main(%m: memref<?x7xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{fold_static_size: the type of %m does not give the size of dimension %c0}}
  %height = memref.dim %m, %c0 : memref<?x7xf32>
  %width = memref.dim %m, %c1 : memref<?x7xf32>
  return %height, %width : index, index
}
// CHECK:      %height = memref.dim
// CHECK-NEXT: %[[SEVEN:.+]] = arith.constant 7 : index
// CHECK-NEXT: return %height, %[[SEVEN]]

// -----
// A loop stops carrying a value that it never changes.
// RUN: canonicalize
func.func @main(%x: i32, %y: i32) -> (i32, i32) {
  // expected-remark @below {{stop_carrying_unchanged: the body changes every value that the loop carries}}
  %same, %sum = affine.for %i = 0 to 3 iter_args(%term = %x, %total = %y) -> (i32, i32) {
    %next = arith.addi %total, %term : i32
    affine.yield %term, %next : i32, i32
  }
  return %same, %sum : i32, i32
}
// CHECK:      %sum = affine.for %i = 0 to 3 iter_args(%total = %y) -> (i32) {
// CHECK-NEXT:   %next = arith.addi %total, %x
// CHECK:      return %x, %sum

// -----
// Adding 0, multiplying by 1, and a choice that is none all give the operand.
// RUN: canonicalize
func.func @main(%x: i32, %y: i32, %flag: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %false = arith.constant false
  %plus = arith.addi %x, %zero : i32
  %times = arith.muli %plus, %one : i32
  %second = arith.select %false, %y, %times : i32
  %either = arith.select %flag, %second, %x : i32
  return %either : i32
}
// CHECK:      func.func @main
// CHECK-NEXT:   return %x

// -----
// A constant condition leaves one branch.
// RUN: canonicalize
func.func @main(%x: f32) -> f32 {
  %true = arith.constant true
  %r = scf.if %true -> f32 {
    %power = math.exp %x : f32
    scf.yield %power : f32
  } else {
    scf.yield %x : f32
  }
  return %r : f32
}
// CHECK:      func.func @main
// CHECK-NEXT:   %[[POWER:.+]] = math.exp %x
// CHECK-NEXT:   return %[[POWER]]

// -----
// What is undefined is not folded, nor is a float plus 0, since that turns -0 into 0.
// RUN: canonicalize
func.func @main(%x: f32) -> (i32, i32, i128, i32, f32) {
  %zero = arith.constant 0 : i32
  %forty = arith.constant 40 : i32
  // expected-remark @below {{fold_constants: the division is undefined, which is for the running program to report}}
  %0 = arith.divsi %forty, %zero : i32
  // expected-remark @below {{fold_constants: it shifts by more than the width}}
  %1 = arith.shli %forty, %forty : i32
  %odd = arith.constant 40 : i128
  // expected-remark @below {{fold_constants: NumPy does not compute in i128}}
  %2 = arith.addi %odd, %odd : i128
  %large = arith.constant 3.0e9 : f32
  // expected-remark @below {{fold_constants: the number does not fit i32}}
  %3 = arith.fptosi %large : f32 to i32
  %nothing = arith.constant 0.0 : f32
  // expected-remark @below {{fold_constants: %x is not a constant}}
  %4 = arith.addf %x, %nothing : f32
  return %0, %1, %2, %3, %4 : i32, i32, i128, i32, f32
}

// -----
// An unknown op may be cut off from the values around it, so it keeps its own constants.
// RUN: canonicalize
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  "my.kernel"() ({
    // expected-remark @below {{reuse_constant: the my.kernel around it may need a constant of its own}}
    %own = arith.constant 1 : i32
    "my.end"(%own) : (i32) -> ()
  }) : () -> ()
  return %one : i32
}
