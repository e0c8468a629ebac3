// Outer loops step from tile to tile. Inner ones stop at the end of the tile, or of the range.
// RUN: affine-loop-tile{sizes=2,3}
func.func @main(%n: index, %m: memref<5x14xindex>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 14 step 2 {
      affine.store %i, %m[%i, %j] : memref<5x14xindex>
    }
  }
  return
}
// CHECK:      affine.for %i_tile = 0 to %n step 2 {
// CHECK-NEXT:   affine.for %j_tile = 0 to 14 step 6 {
// CHECK-NEXT:     affine.for %i = {{.+}}(%i_tile) to min affine_map<(d0)[s0] -> (d0 + 2, s0)>(%i_tile)[%n] {
// CHECK-NEXT:       affine.for %j = {{.+}}(%j_tile) to min affine_map<(d0) -> (d0 + 6, 14)>(%j_tile) step 2 {
// CHECK-NEXT:         affine.store %i, %m[%i, %j]

// -----
// No dependence may point backwards in any loop, and no loop may carry a value.
// RUN: affine-loop-tile{sizes=2,2}
!m = memref<4x4xi32>
func.func @main(%m: !m, %n: index) {
  // expected-remark @below {{tile_affine_loops: Over (%i, %j), the direction is (<, >)}}
  affine.for %i = 1 to 4 {
    affine.for %j = 0 to 3 {
      %x = affine.load %m[%i - 1, %j + 1] : !m
      affine.store %x, %m[%i, %j] : !m
    }
  }
  // expected-remark @below {{tile_affine_loops: the loop over %j carries a value from one iteration to the next}}
  affine.for %i = 0 to 4 {
    %last = affine.for %j = 0 to 4 iter_args(%before = %n) -> index {
      affine.yield %j : index
    }
  }
  return
}

// -----
// A tile has at least one iteration.
// RUN: affine-loop-tile{sizes=2,0}
// expected-error {{the option sizes of affine-loop-tile must be at least 1, not 0}}
module {}

// -----
// `tile-size` tiles every loop. Only where it does not divide the trips can the range end first.
// RUN: func.func(affine-loop-tile{tile-size=4})
func.func @main(%m: memref<8x7x3xindex>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 1 to 7 {
      affine.for %k = 0 to 3 {
        affine.store %j, %m[%i, %j, %k] : memref<8x7x3xindex>
      }
    }
  }
  return
}
// CHECK:      affine.for %i_tile = 0 to 8 step 4 {
// CHECK-NEXT:   affine.for %j_tile = 1 to 7 step 4 {
// CHECK-NEXT:     affine.for %k_tile = 0 to 3 step 4 {
// CHECK-NEXT:       affine.for %i = {{.+}} to affine_map<(d0) -> (d0 + 4)>(%i_tile) {
// CHECK-NEXT:         affine.for %j = {{.+}} to min affine_map<(d0) -> (d0 + 4, 7)>(%j_tile) {
// CHECK-NEXT:           affine.for %k = {{.+}} to affine_map<(d0) -> (d0 + 3)>(%k_tile) {

// -----
// `tile-sizes` may be too short or too long for a nest. Only outermost nests are tiled.
// RUN: func.func(affine-loop-tile{tile-sizes=2,3})
func.func @main(%m: memref<5x7x9xindex>) {
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to 7 {
      affine.for %k = 0 to 9 {
        affine.store %j, %m[%i, %j, %k] : memref<5x7x9xindex>
      }
    }
  }
  affine.for %p = 0 to 5 {
    affine.store %p, %m[%p, 0, 0] : memref<5x7x9xindex>
    // expected-remark @below {{tile_affine_loops: it lies in another affine loop}}
    affine.for %q = 1 to 7 {
      affine.store %q, %m[%p, %q, 0] : memref<5x7x9xindex>
    }
  }
  return
}
// CHECK:      affine.for %i_tile = 0 to 5 step 2 {
// CHECK-NEXT:   affine.for %j_tile = 0 to 7 step 3 {
// CHECK-NEXT:     affine.for %k_tile = 0 to 9 step 4 {
// CHECK:      affine.for %p_tile = 0 to 5 step 2 {
// CHECK:        affine.for %q = 1 to 7 {

// -----
// No size is chosen for the user.
// RUN: affine-loop-tile
// expected-error {{mlirnb.external("func.func(affine-loop-tile)")}}
module {}

// -----
// What is only read may be a global, or be passed twice. Unlike in MLIR, what is written may not.
// RUN: affine-loop-tile{tile-size=2}
!m = memref<3x3xi32>
memref.global "private" @g : !m = dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]>
func.func private @apart(%a: !m, %b: !m, %out: !m) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      %x = affine.load %a[%j, %i] : !m
      affine.store %x, %out[%i, %j] : !m
    }
  }
  return
}
func.func private @in_place(%a: !m, %out: !m) {
  // expected-remark @below {{tile_affine_loops: a caller may pass overlapping buffers as %out and %a}}
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      %x = affine.load %a[%j, %i] : !m
      affine.store %x, %out[%i, %j] : !m
    }
  }
  return
}
func.func @main() -> !m {
  %g = memref.get_global @g : !m
  %out = memref.alloc() : !m
  func.call @apart(%g, %g, %out) : (!m, !m, !m) -> ()
  func.call @in_place(%out, %out) : (!m, !m) -> ()
  return %out : !m
}
// CHECK:      @apart({{.+}} {llvm.noalias})
// CHECK-NEXT:   affine.for %i_tile
// CHECK:      @in_place
// CHECK-NEXT:   affine.for %i = 0 to 3 {
