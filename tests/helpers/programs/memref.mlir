// views
memref.global "private" @grid : memref<3x4xf32> = dense<[[0.0, 1.0, 2.0, 3.0], [4.0, 5.0, 6.0, 7.0], [8.0, 9.0, 10.0, 11.5]]>
memref.global "private" constant @shape : memref<2xindex> = dense<[2, 6]>
func.func private @printMemrefF32(memref<*xf32>)
func.func @main() {
  %c1 = arith.constant 1 : index
  %grid = memref.get_global @grid : memref<3x4xf32>
  %part = memref.subview %grid[%c1, 1] [2, 2] [1, 2] : memref<3x4xf32> to memref<2x2xf32, strided<[4, 2], offset: ?>>
  %0 = memref.cast %part : memref<2x2xf32, strided<[4, 2], offset: ?>> to memref<*xf32>
  call @printMemrefF32(%0) : (memref<*xf32>) -> ()
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %part
    : memref<2x2xf32, strided<[4, 2], offset: ?>> -> memref<f32>, index, index, index, index, index
  vector.print %offset : index
  vector.print %strides#1 : index
  %diagonal = memref.reinterpret_cast %base to offset: [1], sizes: [3], strides: [5]
    : memref<f32> to memref<3xf32, strided<[5], offset: 1>>
  %1 = memref.cast %diagonal : memref<3xf32, strided<[5], offset: 1>> to memref<*xf32>
  call @printMemrefF32(%1) : (memref<*xf32>) -> ()
  %flipped = memref.transpose %grid (i, j) -> (j, i) : memref<3x4xf32> to memref<4x3xf32, strided<[1, 4]>>
  %copy = memref.alloca() : memref<4x3xf32>
  memref.copy %flipped, %copy : memref<4x3xf32, strided<[1, 4]>> to memref<4x3xf32>
  %flat = memref.collapse_shape %copy [[0, 1]] : memref<4x3xf32> into memref<12xf32>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 2] : memref<12xf32> into memref<2x3x2xf32>
  %shape = memref.get_global @shape : memref<2xindex>
  %wide = memref.reshape %cube(%shape) : (memref<2x3x2xf32>, memref<2xindex>) -> memref<?x?xf32>
  %columns = memref.dim %wide, %c1 : memref<?x?xf32>
  vector.print %columns : index
  %2 = memref.cast %wide : memref<?x?xf32> to memref<*xf32>
  %rank = memref.rank %2 : memref<*xf32>
  vector.print %rank : index
  call @printMemrefF32(%2) : (memref<*xf32>) -> ()
  return
}
// -----
// bytes
func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %word = arith.constant 0x01020304 : i32
  %raw = memref.alloc() {alignment = 16} : memref<16xi8>
  %bytes = memref.assume_alignment %raw, 16 : memref<16xi8>
  %words = memref.view %bytes[%c4][] : memref<16xi8> to memref<2xi32>
  memref.prefetch %words[%c0], write, locality<1>, data : memref<2xi32>
  memref.store %word, %words[%c0] : memref<2xi32>
  %old = memref.atomic_rmw addi %word, %words[%c0] : (i32, memref<2xi32>) -> i32
  memref.generic_atomic_rmw %words[%c0] : memref<2xi32> {
  ^bb0(%now: i32):
    %more = arith.addi %now, %old : i32
    memref.atomic_yield %more : i32
  }
  %low = memref.alloca_scope -> i8 {
    %loaded = memref.load %bytes[%c4] : memref<16xi8>
    memref.alloca_scope.return %loaded : i8
  }
  vector.print %low : i8
  %address = memref.extract_aligned_pointer_as_index %words : memref<2xi32> -> index
  %misfit = arith.remui %address, %c4 : index
  vector.print %misfit : index
  memref.dealloc %raw : memref<16xi8>
  return
}
// -----
// ownership, read only
func.func @main(%a: memref<4xf32>, %b: memref<4xf32, 1>, %t: tensor<4xf32>, %own: i1) -> memref<8xf32> {
  %near = memref.memory_space_cast %b : memref<4xf32, 1> to memref<4xf32>
  %apart:2 = memref.distinct_objects %a, %near : memref<4xf32>, memref<4xf32>
  %twin = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  %kept = bufferization.dealloc (%twin : memref<4xf32>) if (%own) retain (%a : memref<4xf32>)
  bufferization.dealloc_tensor %t : tensor<4xf32>
  %rows = vector.type_cast %near : memref<4xf32> to memref<vector<4xf32>>
  %bits = builtin.unrealized_conversion_cast %own : i1 to ui1
  %longer = memref.realloc %a : memref<4xf32> to memref<8xf32>
  return %longer : memref<8xf32>
}
