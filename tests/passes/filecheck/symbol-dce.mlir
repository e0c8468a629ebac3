// What is private and leads from nothing public goes: a chain, a cycle, a declaration and a global.
// RUN: symbol-dce
memref.global "private" constant @lost : memref<i32> = dense<1>
// expected-remark @below {{erase_dead_symbol: memref.get_global}}
memref.global "private" constant @kept : memref<i32> = dense<2>
// expected-remark @below {{erase_dead_symbol: it is not a private symbol}}
memref.global @exported : memref<i32> = dense<3>
func.func private @declared()
func.func private @ping() {
  func.call @pong() : () -> ()
  %m = memref.get_global @lost : memref<i32>
  return
}
func.func private @pong() {
  func.call @ping() : () -> ()
  func.call @declared() : () -> ()
  %r = func.call @read() : () -> i32
  return
}
func.func private @entry() {
  func.call @pong() : () -> ()
  return
}
func.func private @read() -> i32 {
  %m = memref.get_global @kept : memref<i32>
  %r = memref.load %m[] : memref<i32>
  return %r : i32
}
func.func @main() -> i32 {
  %r = func.call @read() : () -> i32
  return %r : i32
}
// CHECK:      module {
// CHECK-NEXT:   @kept
// CHECK-NEXT:   @exported
// CHECK-NEXT:   func.func private @read
// CHECK-NOT:    private

// -----
// A reference counts in any attribute of any op, and names the symbol of its own module.
// RUN: symbol-dce
// NO-VALUES: an unknown op has no meaning
func.func private @f()
func.func private @listed()
func.func private @marked()
func.func private @in_region()
module @inner {
  func.func private @f()
  func.func nested @reached()
  func.func nested @missed()
  func.func @entry() {
    func.call @f() : () -> ()
    return
  }
}
module @hidden attributes {sym_visibility = "private"} {
  func.func @public_inside() {
    return
  }
}
func.func @main() attributes {my.twin = @marked} {
  "my.launch"() {targets = [{first = @listed}, @inner::@reached]} : () -> ()
  "my.both"() ({
    "my.use"() {what = @in_region} : () -> ()
  }, {
    "my.end"() : () -> ()
  }) : () -> ()
  return
}
// CHECK:      module {
// CHECK-NEXT:   @listed
// CHECK-NEXT:   @marked
// CHECK-NEXT:   @in_region
// CHECK-NEXT:   module @inner {
// CHECK-NEXT:     @f
// CHECK-NEXT:     @reached
// CHECK-NEXT:     @entry
// CHECK-NOT:    @hidden
