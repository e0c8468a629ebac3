// A named op calls its name, mangled with its operands' types. Each buffer keeps its sizes and loses its strides.
// RUN: convert-linalg-to-std
// ARGS: %b = 3x4; %c = 2x4
func.func @main(%a: memref<2x3xf32>, %b: memref<3x?xf32>, %c: memref<2x?xf32>) {
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<3x?xf32>) outs(%c : memref<2x?xf32>)
  return
}
// CHECK:      func.func private @[[MATMUL:linalg_matmul_view2x3xf32_view3xsxf32_view2xsxf32]](
// CHECK-SAME:   attributes {llvm.emit_c_interface}
// CHECK-NEXT: func.func @main
// CHECK-NEXT:   %[[A:.+]] = memref.cast %a : memref<2x3xf32> to memref<2x3xf32, strided<[?, ?], offset: ?>>
// CHECK-NEXT:   %[[B:.+]] = memref.cast %b : memref<3x?xf32> to memref<3x?xf32, strided<[?, ?], offset: ?>>
// CHECK-NEXT:   %[[C:.+]] = memref.cast %c
// CHECK-NEXT:   call @[[MATMUL]](%[[A]], %[[B]], %[[C]])
// CHECK-NEXT:   return

// -----
// Like ops share a declaration. A scalar is passed as it is, and so is a buffer whose strides are dynamic already.
// RUN: convert-linalg-to-std
!any = memref<4xf32, strided<[?], offset: ?>>
func.func @main(%x: f32, %a: !any, %b: !any) {
  linalg.fill ins(%x : f32) outs(%a : !any)
  linalg.fill ins(%x : f32) outs(%b : !any)
  return
}
// CHECK:      func.func private @linalg_fill_f32_view4xf32(f32, memref
// CHECK-NEXT: func.func @main
// CHECK-NEXT:   call @linalg_fill_f32_view4xf32(%x, %a)
// CHECK-NEXT:   call @linalg_fill_f32_view4xf32(%x, %b)

// -----
// A generic calls its library_call, which the program may define.
// RUN: convert-linalg-to-std
!any = memref<4xf32, strided<[?], offset: ?>>
func.func private @negate(%m: !any) {
  affine.for %i = 0 to 4 {
    %x = affine.load %m[%i] : !any
    %y = arith.negf %x : f32
    affine.store %y, %m[%i] : !any
  }
  return
}
func.func @main(%m: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], library_call = "negate"}
      outs(%m : memref<4xf32>) {
  ^bb0(%x: f32):
    %y = arith.negf %x : f32
    linalg.yield %y : f32
  }
  return
}
// CHECK-NOT:  llvm.emit_c_interface
// CHECK:      func.func @main
// CHECK-NEXT:   %[[M:.+]] = memref.cast %m
// CHECK-NEXT:   call @negate(%[[M]])
// CHECK-NOT:  linalg.

// -----
// An op in a loop is called there, and declared beside its function. Strides of 1 go without saying.
// RUN: convert-linalg-to-std
func.func @main(%x: memref<1x4x1xf32>, %taps: memref<2x1x1xf32>, %out: memref<1x3x1xf32>) {
  affine.for %i = 0 to 2 {
    linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<1xi64>}
        ins(%x, %taps : memref<1x4x1xf32>, memref<2x1x1xf32>) outs(%out : memref<1x3x1xf32>)
  }
  return
}
// CHECK:      func.func private @linalg_conv_1d_nwc_wcf_view
// CHECK-NEXT: func.func @main
// CHECK-NEXT:   affine.for
// CHECK:          call @linalg_conv_1d_nwc_wcf_view
// CHECK-NEXT:   }

// -----
// A library needs a name, buffers, and strides.
// RUN: convert-linalg-to-std
!wrapped = memref<4xf32, affine_map<(i) -> (i mod 2)>>
func.func @main(%m: memref<4xf32>, %t: tensor<4xf32>, %wrapped: !wrapped, %x: f32) {
  // expected-error @below {{library_call declined: it has no library_call attribute to name a function}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%m : memref<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  }
  // expected-error @below {{library_call declined: %t is a tensor, and a library works on buffers: run bufferize first}}
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  // expected-error @below {{library_call declined: the layout of %wrapped cannot be given as strides}}
  linalg.fill ins(%x : f32) outs(%wrapped : !wrapped)
  // expected-error @below {{no pattern handles this op}}
  %1 = linalg.softmax dimension(0) ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
// A call must not lose what its name cannot say.
// RUN: convert-linalg-to-std
!m = memref<2x2xi32>
!row = memref<2xi32>
func.func @main(%a: !m, %b: !m, %c: !m, %row: !row, %long: memref<1x3x1xf32>, %short: memref<1x2x1xf32>) {
  // expected-error @below {{a library name would not carry its unsigned cast}}
  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : !m, !m) outs(%c : !m)
  // expected-error @below {{a library name would not carry its indexing maps}}
  linalg.matmul
      indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %b : !m, !m) outs(%c : !m)
  // expected-error @below {{a library name would not carry its permutation}}
  linalg.transpose ins(%a : !m) outs(%c : !m) permutation = [1, 0]
  // expected-error @below {{a library name would not carry its dimensions}}
  linalg.broadcast ins(%row : !row) outs(%c : !m) dimensions = [0]
  // expected-error @below {{a library name would not carry its dimensions and body}}
  linalg.reduce {arith.addi} ins(%a : !m) outs(%row : !row) dimensions = [0]
  // expected-error @below {{a library name would not carry its body}}
  linalg.map {arith.addi} ins(%a, %b : !m, !m) outs(%c : !m)
  %tap = memref.alloc() : memref<1x1x1xf32>
  // expected-error @below {{a library name would not carry its strides}}
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>}
      ins(%long, %tap : memref<1x3x1xf32>, memref<1x1x1xf32>) outs(%short : memref<1x2x1xf32>)
  // expected-error @below {{a library name would not carry its dilations}}
  linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>}
      ins(%short, %tap : memref<1x2x1xf32>, memref<1x1x1xf32>) outs(%short : memref<1x2x1xf32>)
  return
}

// -----
// The name must be free, or belong to another function of the right type.
// RUN: convert-linalg-to-std
!any = memref<4xf32, strided<[?], offset: ?>>
memref.global @linalg_fill_f32_view4xf32 : memref<i32>
func.func private @linalg_copy_view4xf32_view4xf32(i32)
func.func @linalg_exp_view4xf32_view4xf32(%a: !any, %b: !any) {
  %x = arith.constant 1.0 : f32
  // expected-error @below {{the name @linalg_fill_f32_view4xf32 is taken by a memref.global}}
  linalg.fill ins(%x : f32) outs(%a : !any)
  // expected-error @below {{@linalg_copy_view4xf32_view4xf32 exists with the type (i32) -> (), but the call needs}}
  linalg.copy ins(%a : !any) outs(%b : !any)
  // expected-error @below {{it stands inside @linalg_exp_view4xf32_view4xf32, which would then call itself for ever}}
  linalg.exp ins(%a : !any) outs(%b : !any)
  return
}

// -----
// Tiles on tensors get their buffers first, so that the library is called for each.
// RUN: linalg-tile{sizes=2,2},convert-linalg-to-std
!t = tensor<4x4xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
// CHECK: scf.for
// CHECK:   scf.for
// CHECK:     func.call @linalg_matmul_view2x4xf32_view4x2xf32_view2x2xf32
