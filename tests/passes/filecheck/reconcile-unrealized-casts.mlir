// Casts that lead back go, however long the way. One that leads elsewhere stays.
// RUN: reconcile-unrealized-casts
func.func @main(%x: i8) -> (i8, ui8) {
  %signed = builtin.unrealized_conversion_cast %x : i8 to si8
  %unsigned = builtin.unrealized_conversion_cast %signed : si8 to ui8
  %back = builtin.unrealized_conversion_cast %unsigned : ui8 to i8
  // expected-remark @below {{remove_round_trip: %kept is used}}
  %kept = builtin.unrealized_conversion_cast %x : i8 to ui8
  %unused = builtin.unrealized_conversion_cast %x : i8 to si8
  return %back, %kept : i8, ui8
}
// CHECK: func.func
// CHECK-NEXT: %kept =
// CHECK-NEXT: return %x, %kept
