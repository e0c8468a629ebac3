// maps
func.func @main() {
  %n = arith.constant 3 : index
  %total = affine.for %i = -7 to 8 step 2 iter_args(%sum = %n) -> index {
    %a = affine.apply affine_map<(d)[s] -> (d mod 3 + (d floordiv 2) * 10 + (d ceildiv s) * 100 + d * s)>(%i)[%n]
    %b = affine.min affine_map<(d) -> (d * 2, 5)>(%i)
    %c = affine.max affine_map<(d)[s] -> (-d, s)>(%i)[%n]
    %d = affine.if affine_set<(d)[s] : (d + s >= 0, d mod 3 == 0)>(%i)[%n] -> index {
      affine.yield %b : index
    } else {
      affine.yield %c : index
    }
    %e = affine.linearize_index [%sum, %d, %a] by (3, %n) : index
    affine.yield %e : index
  }
  vector.print %total : index
  %digits:3 = affine.delinearize_index %total into (7, 5) : index, index, index
  vector.print %digits#0 : index
  vector.print %digits#1 : index
  vector.print %digits#2 : index
  return
}
// -----
// loops
func.func private @printMemrefI32(memref<*xi32>)
func.func @main() {
  %n = arith.constant 6 : index
  %m = memref.alloc() : memref<6x8xi32>
  affine.parallel (%i, %j) = (0, 0) to (6, 8) {
    %k = affine.apply affine_map<(i, j) -> (i * 8 + j)>(%i, %j)
    %v = arith.index_cast %k : index to i32
    affine.store %v, %m[%i, %j] : memref<6x8xi32>
  }
  affine.for %i = 1 to %n {
    affine.prefetch %m[%i, 0], read, locality<3>, data : memref<6x8xi32>
    affine.for %j = max affine_map<(i) -> (0, i - 2)>(%i) to min affine_map<(i)[n] -> (i + 2, n)>(%i)[%n] {
      %above = affine.load %m[%i - 1, %j + 1] : memref<6x8xi32>
      affine.store %above, %m[%i, %j] : memref<6x8xi32>
    }
    %row = affine.vector_load %m[%i, 0] : memref<6x8xi32>, vector<2xi32>
    affine.vector_store %row, %m[symbol(%n) - %i, 6] : memref<6x8xi32>, vector<2xi32>
  }
  %sum, %most = affine.parallel (%i, %j) = (0, 1) to (symbol(%n), 8) step (2, 3) reduce ("addi", "ori") -> (i32, i32) {
    %v = affine.load %m[%i, %j] : memref<6x8xi32>
    affine.yield %v, %v : i32, i32
  }
  vector.print %sum : i32
  vector.print %most : i32
  %any = memref.cast %m : memref<6x8xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  memref.dealloc %m : memref<6x8xi32>
  return
}
// -----
// transfers, read only
func.func @main(%far: memref<64xf32>, %near: memref<16xf32, 2>, %tag: memref<1xi32>, %n: index) {
  affine.for %i = 0 to 4 {
    affine.dma_start %far[%i * 16], %near[0], %tag[0], %n : memref<64xf32>, memref<16xf32, 2>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
  }
  memref.dma_start %near[%n], %far[%n], %n, %tag[%n], %n, %n : memref<16xf32, 2>, memref<64xf32>, memref<1xi32>
  memref.dma_wait %tag[%n], %n : memref<1xi32>
  return
}
