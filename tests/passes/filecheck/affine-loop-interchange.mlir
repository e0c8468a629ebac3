// New loop i is old loop order[i], with its bounds and its step.
// RUN: affine-loop-interchange{order=1,2,0}
!m = memref<2x3x4xi32>
func.func @main(%x: !m, %out: !m) {
  affine.for %i = 0 to 2 {
    affine.for %j = 1 to 3 {
      affine.for %k = 0 to 4 step 2 {
        %a = affine.load %x[%i, %j, %k] : !m
        affine.store %a, %out[%i, %j, %k + 1] : !m
      }
    }
  }
  return
}
// CHECK:      %out: memref<2x3x4xi32> {llvm.noalias})
// CHECK-NEXT: affine.for %j = 1 to 3 {
// CHECK-NEXT:   affine.for %k = 0 to 4 step 2 {
// CHECK-NEXT:     affine.for %i = 0 to 2 {
// CHECK-NEXT:       affine.load %x[%i, %j, %k]

// -----
// A dependence that points forwards in both loops does so in either order.
// RUN: affine-loop-interchange{order=1,0}
!m = memref<4x4xi32>
func.func @main(%m: !m) {
  affine.for %i = 1 to 4 {
    affine.for %j = 1 to 4 {
      %x = affine.load %m[%i - 1, %j - 1] : !m
      affine.store %x, %m[%i, %j] : !m
    }
  }
  return
}
// CHECK:      affine.for %j
// CHECK-NEXT:   affine.for %i

// -----
// Nests that keep their order.
// RUN: affine-loop-interchange{order=1,0}
!m = memref<4x4xi32>
func.func @main(%m: !m, %y: i32) {
  // expected-remark @below {{interchange_loops: they touch the same element of %m. Over (%i, %j), the direction is (<, >)}}
  affine.for %i = 1 to 4 {
    // expected-remark @below {{interchange_loops: it is an inner loop of a nest, which is rewritten from its outermost loop}}
    affine.for %j = 0 to 3 {
      %x = affine.load %m[%i - 1, %j + 1] : !m
      affine.store %x, %m[%i, %j] : !m
    }
  }
  // expected-remark @below {{interchange_loops: it heads 1 perfectly nested loop, but the option lists 2}}
  affine.for %i = 0 to 4 {
    affine.store %y, %m[%i, 0] : !m
    affine.for %j = 0 to 4 {}
  }
  // expected-remark @below {{interchange_loops: the bounds of %j depend on %i}}
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to affine_map<(d) -> (d)>(%i) {}
  }
  // expected-remark @below {{interchange_loops: touches cannot be analysed}}
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      %old = memref.atomic_rmw addi %y, %m[%i, %j] : (i32, !m) -> i32
    }
  }
  return
}

// -----
// The identity makes no step.
// RUN: affine-loop-interchange{order=0}
func.func @main() {
  // expected-remark @below {{interchange_loops: this order leaves every loop where it is}}
  affine.for %i = 0 to 4 {}
  return
}

// -----
// The order must be a permutation.
// RUN: affine-loop-interchange{order=1,1}
// expected-error {{the order of affine-loop-interchange must be a permutation of the loops}}
module {}
