// Pointers in memory: a linked list on the heap, whose nodes hold padding and a pointer to a function.
!node = !llvm.struct<(i8, i64, ptr, ptr)>
llvm.mlir.global private constant @format("%d %5.2f %s %lu %x%%\0A\00")
llvm.mlir.global private constant @word("caf\C3\A9\00")
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @twice(%x: i64) -> i64 {
  %y = llvm.add %x, %x : i64
  llvm.return %y : i64
}
llvm.func @main() {
  %null = llvm.mlir.zero : !llvm.ptr
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %five = llvm.mlir.constant(5 : i64) : i64
  %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !node
  %size = llvm.ptrtoint %end : !llvm.ptr to i64
  %function = llvm.mlir.addressof @twice : !llvm.ptr
  llvm.br ^push(%zero, %null : i64, !llvm.ptr)
^push(%i: i64, %head: !llvm.ptr):
  %new = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %blank = llvm.mlir.poison : !node
  %a = llvm.insertvalue %i, %blank[1] : !node
  %b = llvm.insertvalue %head, %a[2] : !node
  %c = llvm.insertvalue %function, %b[3] : !node
  llvm.store %c, %new : !node, !llvm.ptr
  %next = llvm.add %i, %one : i64
  %more = llvm.icmp "slt" %next, %five : i64
  llvm.cond_br %more, ^push(%next, %new : i64, !llvm.ptr), ^walk(%size, %new : i64, !llvm.ptr)
^walk(%total: i64, %at: !llvm.ptr):
  %copy = llvm.alloca %one x !node : (i64) -> !llvm.ptr
  "llvm.intr.memcpy"(%copy, %at, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.call @free(%at) : (!llvm.ptr) -> ()
  %node = llvm.load %copy : !llvm.ptr -> !node
  %number = llvm.extractvalue %node[1] : !node
  %callee = llvm.extractvalue %node[3] : !node
  %doubled = llvm.call %callee(%number) : !llvm.ptr, (i64) -> i64
  %sum = llvm.add %total, %doubled : i64
  %link = llvm.getelementptr inbounds %copy[0, 2] : (!llvm.ptr) -> !llvm.ptr, !node
  %rest = llvm.load %link : !llvm.ptr -> !llvm.ptr
  %is_last = llvm.icmp "eq" %rest, %null : !llvm.ptr
  llvm.cond_br %is_last, ^done, ^walk(%sum, %rest : i64, !llvm.ptr)
^done:
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %negated = llvm.sub %zero, %sum : i64
  %short = llvm.trunc %negated : i64 to i32
  %float = llvm.sitofp %sum : i64 to f64
  %count = llvm.call @printf(%format, %short, %float, %word, %negated, %short) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64, !llvm.ptr, i64, i32) -> i32
  vector.print %count : i32
  llvm.return
}
