// Only a function with a body is marked.
// RUN: llvm-request-c-wrappers
// expected-remark @below {{request_c_interface: it is defined elsewhere}}
func.func private @expf(f32) -> f32
func.func @main(%x: f32) -> f32 {
  return %x : f32
}
// CHECK: @main(%x: f32) -> f32 attributes {llvm.emit_c_interface}
