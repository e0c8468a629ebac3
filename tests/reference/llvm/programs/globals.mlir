// Initializers of each kind, layouts with and without padding, atomics, a switch and a copy by value.
!packed = !llvm.struct<packed (i8, i32, i16)>
llvm.mlir.global internal @table(dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>) : !llvm.array<2 x array<3 x i16>>
llvm.mlir.global internal @splat(dense<7.0> : tensor<5000xf32>) : !llvm.array<5000 x f32>
llvm.mlir.global internal @counter(12 : i32) : i32
llvm.mlir.global internal @cursor() : !llvm.ptr {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %at = llvm.getelementptr %table[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x array<3 x i16>>
  llvm.return %at : !llvm.ptr
}
llvm.mlir.global internal @record() : !packed {
  %blank = llvm.mlir.zero : !packed
  %number = llvm.mlir.constant(16909060 : i32) : i32
  %filled = llvm.insertvalue %number, %blank[1] : !packed
  llvm.return %filled : !packed
}
llvm.mlir.global_ctors ctors = [@second, @first], priorities = [9 : i32, 3 : i32], data = [#llvm.zero, #llvm.zero]
llvm.func internal @first() {
  %counter = llvm.mlir.addressof @counter : !llvm.ptr
  %two = llvm.mlir.constant(2 : i32) : i32
  %old = llvm.atomicrmw add %counter, %two monotonic : !llvm.ptr, i32
  llvm.return
}
llvm.func internal @second() {
  %counter = llvm.mlir.addressof @counter : !llvm.ptr
  %two = llvm.mlir.constant(2 : i32) : i32
  %old = llvm.atomicrmw _xor %counter, %two monotonic : !llvm.ptr, i32
  llvm.call @clear(%counter) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func internal @clear(%copy: !llvm.ptr {llvm.byval = i32}) {
  %zero = llvm.mlir.zero : i32
  llvm.store %zero, %copy : i32, !llvm.ptr
  llvm.return
}
llvm.func @main() {
  %cursor = llvm.mlir.addressof @cursor : !llvm.ptr
  %at = llvm.load %cursor : !llvm.ptr -> !llvm.ptr
  %five = llvm.load %at : !llvm.ptr -> i16
  vector.print %five : i16
  %splat = llvm.mlir.addressof @splat : !llvm.ptr
  %last = llvm.getelementptr %splat[4999] : (!llvm.ptr) -> !llvm.ptr, f32
  %seven = llvm.load %last : !llvm.ptr -> f32
  vector.print %seven : f32
  %record = llvm.mlir.addressof @record : !llvm.ptr
  %bytes = llvm.load %record {alignment = 1 : i64} : !llvm.ptr -> vector<7xi8>
  vector.print %bytes : vector<7xi8>
  %narrow = llvm.mlir.constant(-2 : i24) : i24
  llvm.store %narrow, %record {alignment = 1 : i64} : i24, !llvm.ptr
  %changed = llvm.load %record {alignment = 1 : i64} : !llvm.ptr -> vector<7xi8>
  vector.print %changed : vector<7xi8>

  %counter = llvm.mlir.addressof @counter : !llvm.ptr
  %three = llvm.mlir.constant(3 : i32) : i32
  %a = llvm.atomicrmw nand %counter, %three monotonic : !llvm.ptr, i32
  %b = llvm.atomicrmw umin %counter, %three monotonic : !llvm.ptr, i32
  %c = llvm.atomicrmw uinc_wrap %counter, %three monotonic : !llvm.ptr, i32
  %d = llvm.atomicrmw sub %counter, %three monotonic : !llvm.ptr, i32
  %e = llvm.atomicrmw xchg %counter, %three monotonic : !llvm.ptr, i32
  %pair = llvm.cmpxchg %counter, %three, %a acq_rel monotonic : !llvm.ptr, i32
  %swapped = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
  %f = llvm.load %counter : !llvm.ptr -> i32
  %olds = vector.from_elements %a, %b, %c, %d, %e, %f : vector<6xi32>
  vector.print %olds : vector<6xi32>
  vector.print %swapped : i1
  llvm.switch %e : i32, ^shown(%a : i32) [3: ^shown(%b : i32), -3: ^shown(%c : i32)]
^shown(%chosen: i32):
  vector.print %chosen : i32
  llvm.return
}
