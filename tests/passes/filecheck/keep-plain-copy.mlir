// A function that writes one argument and reads another gets a private copy, and names it.
// RUN: keep-plain-copy
!m = memref<4xf32>
func.func @main(%x: !m, %out: !m) {
  linalg.exp ins(%x : !m) outs(%out : !m)
  return
}
// CHECK:      func.func @main({{.+}}) attributes {mlirnb.if_arguments_overlap = @main_as_written}
// CHECK-NEXT:   linalg.exp
// CHECK:      func.func private @main_as_written({{.+}}) attributes {mlirnb.as_written}
// CHECK-NEXT:   linalg.exp

// -----
// An affine loop counts too. A second run makes no second copy.
// RUN: keep-plain-copy,keep-plain-copy
!m = memref<4xf32>
// expected-remark @below {{copy_function: it has a copy, is one, or has no body}}
func.func @main(%x: !m, %out: !m) {
  affine.for %i = 0 to 4 {
    %a = affine.load %x[3 - %i] : !m
    affine.store %a, %out[%i] : !m
  }
  return
}
// CHECK:     func.func private @main_as_written
// CHECK-NOT: func.func

// -----
// Later passes mark the arguments of the function, and leave its copy as it is written.
// RUN: keep-plain-copy,linalg-tile{sizes=2}
!m = memref<4xf32>
func.func @main(%x: !m, %out: !m) {
  // expected-remark @below {{tile_loops: a caller may pass overlapping buffers as %out and %x}}
  linalg.exp ins(%x : !m) outs(%out : !m)
  return
}
// CHECK:      func.func @main(%x: memref<4xf32>, %out: memref<4xf32> {llvm.noalias})
// CHECK:        scf.for
// CHECK:      func.func private @main_as_written(%x: memref<4xf32>, %out: memref<4xf32>)
// CHECK-NEXT:   linalg.exp ins(%x :

// -----
// No copy is made where nothing will be assumed.
// RUN: keep-plain-copy
!m = memref<4xf32>
// expected-remark @below {{copy_function: it has a copy, is one, or has no body}}
func.func private @declared(!m, !m)
// expected-remark @below {{copy_function: a call within the module may pass it overlapping buffers}}
func.func private @called(%x: !m, %out: !m) {
  linalg.exp ins(%x : !m) outs(%out : !m)
  return
}
// expected-remark @below {{copy_function: no linalg op or affine loop in it writes to one of its arguments and touches another}}
func.func @main(%m: !m) {
  linalg.exp ins(%m : !m) outs(%m : !m)
  call @called(%m, %m) : (!m, !m) -> ()
  return
}
