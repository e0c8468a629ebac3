// Lanes that are masked off may lie out of bounds.
llvm.mlir.global internal @row(dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>) : !llvm.array<6 x i32>
llvm.func @show() {
  %row = llvm.mlir.addressof @row : !llvm.ptr
  %all = llvm.load %row {alignment = 4 : i64} : !llvm.ptr -> vector<6xi32>
  vector.print %all : vector<6xi32>
  llvm.return
}
llvm.func @main() {
  %row = llvm.mlir.addressof @row : !llvm.ptr
  %tail = llvm.getelementptr %row[3] : (!llvm.ptr) -> !llvm.ptr, i32
  %mask = llvm.mlir.constant(dense<[true, false, true, false]> : vector<4xi1>) : vector<4xi1>
  %other = llvm.mlir.constant(dense<[-1, -2, -3, -4]> : vector<4xi32>) : vector<4xi32>
  %places = llvm.mlir.constant(dense<[2, 900, -3, -900]> : vector<4xi32>) : vector<4xi32>
  %pointers = llvm.getelementptr %tail[%places] : (!llvm.ptr, vector<4xi32>) -> vector<4x!llvm.ptr>, i32
  %a = llvm.intr.masked.load %tail, %mask, %other {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  %b = llvm.intr.masked.gather %pointers, %mask, %other {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  %c = "llvm.intr.masked.expandload"(%tail, %mask, %other) : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  vector.print %a : vector<4xi32>
  vector.print %b : vector<4xi32>
  vector.print %c : vector<4xi32>
  llvm.intr.masked.store %other, %tail, %mask {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into !llvm.ptr
  llvm.call @show() : () -> ()
  llvm.intr.masked.scatter %a, %pointers, %mask {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into vector<4x!llvm.ptr>
  llvm.call @show() : () -> ()
  "llvm.intr.masked.compressstore"(%b, %row, %mask) : (vector<4xi32>, !llvm.ptr, vector<4xi1>) -> ()
  llvm.call @show() : () -> ()
  %stride = llvm.mlir.constant(3 : i64) : i64
  %matrix = llvm.intr.matrix.column.major.load %row, <stride = %stride> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : vector<4xi32> from !llvm.ptr stride i64
  vector.print %matrix : vector<4xi32>
  llvm.intr.matrix.column.major.store %other, %row, <stride = %stride> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : vector<4xi32> to !llvm.ptr stride i64
  llvm.call @show() : () -> ()
  %twelve = llvm.mlir.constant(12 : i64) : i64
  %second = llvm.getelementptr %row[1] : (!llvm.ptr) -> !llvm.ptr, i32
  "llvm.intr.memmove"(%second, %row, %twelve) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.call @show() : () -> ()
  %byte = llvm.mlir.constant(-2 : i8) : i8
  "llvm.intr.memset"(%tail, %byte, %stride) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.call @show() : () -> ()
  llvm.return
}
