// slices
func.func @main(%t: tensor<?x4xi8>, %u: tensor<5xi8>, %o: index, %n: index, %s: index) -> (tensor<?xi8>, tensor<5xi8>) {
  %row = tensor.extract_slice %t[1, %o] [1, %n] [1, %s] : tensor<?x4xi8> to tensor<?xi8>
  %r = tensor.insert_slice %row into %u[%o] [%n] [%s] : tensor<?xi8> into tensor<5xi8>
  return %row, %r : tensor<?xi8>, tensor<5xi8>
}
// -----
// reshapes
func.func @main(%t: tensor<?x6xi8>, %n: index) -> (tensor<?x2x3xi8>, tensor<?xi8>, tensor<?x?xi8>, index, index) {
  %c3 = arith.constant 3 : index
  %c0 = arith.constant 0 : index
  %d = tensor.dim %t, %c0 : tensor<?x6xi8>
  %e = tensor.expand_shape %t [[0], [1, 2]] output_shape [%d, 2, 3] : tensor<?x6xi8> into tensor<?x2x3xi8>
  %c = tensor.collapse_shape %e [[0, 1, 2]] : tensor<?x2x3xi8> into tensor<?xi8>
  %twice = arith.addi %d, %d : index
  %shape = tensor.from_elements %c3, %twice : tensor<2xindex>
  %r = tensor.reshape %t(%shape) : (tensor<?x6xi8>, tensor<2xindex>) -> tensor<?x?xi8>
  %size = tensor.dim %r, %n : tensor<?x?xi8>
  %rank = tensor.rank %e : tensor<?x2x3xi8>
  return %e, %c, %r, %size, %rank : tensor<?x2x3xi8>, tensor<?xi8>, tensor<?x?xi8>, index, index
}
// -----
// elements
func.func @main(%t: tensor<?xf32>, %i: index, %j: index) -> (tensor<?xf32>, tensor<?xi32>, tensor<?xf32>) {
  %x = tensor.extract %t[%i] : tensor<?xf32>
  %empty = tensor.empty(%j) : tensor<?xf32>
  %some = tensor.insert %x into %empty[%i] : tensor<?xf32>
  %splat = tensor.splat %x[%j] : tensor<?xf32>
  %both = tensor.concat dim(0) %t, %splat, %some : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %bits = tensor.bitcast %t : tensor<?xf32> to tensor<?xi32>
  return %some, %bits, %both : tensor<?xf32>, tensor<?xi32>, tensor<?xf32>
}
// -----
// a cast
func.func @main(%t: tensor<?xi8>, %u: tensor<?xi8>, %c: i1) -> (tensor<3xi8>, tensor<?xui8>) {
  %chosen = arith.select %c, %t, %u : tensor<?xi8>
  %r = tensor.cast %chosen : tensor<?xi8> to tensor<3xi8>
  %unsigned = builtin.unrealized_conversion_cast %t : tensor<?xi8> to tensor<?xui8>
  return %r, %unsigned : tensor<3xi8>, tensor<?xui8>
}
// -----
// bodies
func.func @main(%t: tensor<2x?xindex>, %low: index, %n: index) -> (tensor<?x?xindex>, tensor<?xindex>) {
  %padded = tensor.pad %t low[%low, 1] high[1, %n] {
  ^bb0(%i: index, %j: index):
    %x = arith.subi %i, %j : index
    tensor.yield %x : index
  } : tensor<2x?xindex> to tensor<?x?xindex>
  %made = tensor.generate %n {
  ^bb0(%i: index):
    %x = tensor.extract %t[%low, %i] : tensor<2x?xindex>
    tensor.yield %x : index
  } : tensor<?xindex>
  return %padded, %made : tensor<?x?xindex>, tensor<?xindex>
}
// -----
// constants
func.func @main(%i: index) -> (i8, index, i1, index, vector<2xi8>, i8) {
  %table = arith.constant dense<[3, 1, 4, 1]> : tensor<4xi8>
  %x = tensor.extract %table[%i] : tensor<4xi8>
  %seven = index.constant 7
  %true = index.bool.constant true
  %width = index.sizeof
  %poison = ub.poison : vector<2xi8>
  %global = memref.get_global @digits : memref<3xi8>
  %y = memref.load %global[%i] : memref<3xi8>
  return %x, %seven, %true, %width, %poison, %y : i8, index, i1, index, vector<2xi8>, i8
}
memref.global "private" constant @digits : memref<3xi8> = dense<[2, 7, 1]>
// -----
// packing
func.func @main(%t: tensor<5x3xi8>, %pad: i8) -> (tensor<2x3x2x2xi8>, tensor<5x3xi8>) {
  %room = tensor.empty() : tensor<2x3x2x2xi8>
  %packed = linalg.pack %t padding_value(%pad : i8) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 2] into %room : tensor<5x3xi8> -> tensor<2x3x2x2xi8>
  %back = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %t : tensor<2x3x2x2xi8> -> tensor<5x3xi8>
  return %packed, %back : tensor<2x3x2x2xi8>, tensor<5x3xi8>
}
// -----
// a product
func.func @main(%a: tensor<2x?xi8>, %b: tensor<?x3xi8>, %c: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x?xi8>, tensor<?x3xi8>) outs(%c : tensor<2x3xi32>) -> tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}
// -----
// odd maps
func.func @main(%a: tensor<?xi8>, %b: tensor<3x3xi8>, %c: tensor<2x3xi8>, %d: tensor<3xi8>) -> (tensor<3x3xi8>, tensor<2x3xi8>, tensor<3xi8>) {
  %diagonal = linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} ins(%a : tensor<?xi8>) outs(%b : tensor<3x3xi8>) {
  ^bb0(%x: i8, %out: i8):
    linalg.yield %x : i8
  } -> tensor<3x3xi8>
  %row = linalg.generic {indexing_maps = [affine_map<(i) -> (1, i)>], iterator_types = ["parallel"]} outs(%c : tensor<2x3xi8>) {
  ^bb0(%out: i8):
    %i = linalg.index 0 : index
    %x = arith.index_cast %i : index to i8
    linalg.yield %x : i8
  } -> tensor<2x3xi8>
  %folded = linalg.reduce ins(%b : tensor<3x3xi8>) outs(%d : tensor<3xi8>) dimensions = [0]
    (%x: i8, %total: i8) {
      %less = arith.subi %x, %total : i8
      linalg.yield %less : i8
    }
  return %diagonal, %row, %folded : tensor<3x3xi8>, tensor<2x3xi8>, tensor<3xi8>
}
// -----
// views
func.func @main(%m: memref<4x6xi8>, %x: i8, %i: index, %s: index) -> (i8, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %part = memref.subview %m[%i, 1] [2, 2] [1, %s] : memref<4x6xi8> to memref<2x2xi8, strided<[6, ?], offset: ?>>
  memref.store %x, %part[%c1, %c1] : memref<2x2xi8, strided<[6, ?], offset: ?>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x6xi8> into memref<24xi8>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 4] : memref<24xi8> into memref<2x3x4xi8>
  %turned = memref.transpose %cube (a, b, c) -> (c, a, b) : memref<2x3x4xi8> to memref<4x2x3xi8, strided<[1, 12, 4]>>
  %old = memref.atomic_rmw addi %x, %turned[%i, %c0, %c1] : (i8, memref<4x2x3xi8, strided<[1, 12, 4]>>) -> i8
  %row = memref.subview %m[3, 0] [1, 3] [1, 2] : memref<4x6xi8> to memref<3xi8, strided<[2], offset: 18>>
  linalg.fill ins(%old : i8) outs(%row : memref<3xi8, strided<[2], offset: 18>>)
  %loose = memref.cast %m : memref<4x6xi8> to memref<?x?xi8>
  %size = memref.dim %loose, %c1 : memref<?x?xi8>
  %rank = memref.rank %cube : memref<2x3x4xi8>
  return %old, %size, %rank : i8, index, index
}
// -----
// allocations
func.func @main(%m: memref<?xi8>, %x: i8, %i: index, %frees: i1) -> (i8, tensor<?xi8>, tensor<?xi8>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xi8>
  %fresh = memref.alloc(%n) : memref<?xi8>
  memref.store %x, %fresh[%i] : memref<?xi8>
  %before = bufferization.to_tensor %m : memref<?xi8> to tensor<?xi8>
  %clone = bufferization.clone %m : memref<?xi8> to memref<?xi8>
  memref.copy %fresh, %m : memref<?xi8> to memref<?xi8>
  scf.if %frees {
    memref.dealloc %clone : memref<?xi8>
  }
  %y = memref.load %clone[%c0] : memref<?xi8>
  %buffer = bufferization.to_buffer %before : tensor<?xi8> to memref<?xi8>
  %blank = bufferization.alloc_tensor(%n) : tensor<?xi8>
  bufferization.materialize_in_destination %blank in writable %buffer : (tensor<?xi8>, memref<?xi8>) -> ()
  memref.store %x, %buffer[%c0] : memref<?xi8>
  %after = bufferization.to_tensor %buffer : memref<?xi8> to tensor<?xi8>
  return %y, %before, %after : i8, tensor<?xi8>, tensor<?xi8>
}
// -----
// a reshape by a buffer
func.func @main(%m: memref<6xi8>, %i: index, %j: index) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = memref.alloca_scope -> i8 {
    %shape = memref.alloca() : memref<2xindex>
    memref.store %i, %shape[%c0] : memref<2xindex>
    memref.store %c3, %shape[%c1] : memref<2xindex>
    %table = memref.reshape %m(%shape) : (memref<6xi8>, memref<2xindex>) -> memref<?x?xi8>
    %x = memref.load %table[%c1, %j] : memref<?x?xi8>
    memref.alloca_scope.return %x : i8
  }
  return %r : i8
}
// -----
// loops
func.func @main(%m: memref<4xi8>, %from: index, %to: index, %step: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %sum = scf.for %i = %from to %to step %step iter_args(%total = %c0) -> index {
    %x = arith.index_cast %total : index to i8
    memref.store %x, %m[%i] : memref<4xi8>
    %next = arith.addi %total, %i : index
    scf.yield %next : index
  }
  %count = scf.while (%i = %from) : (index) -> index {
    %goes_on = arith.cmpi slt, %i, %to : index
    scf.condition(%goes_on) %i : index
  } do {
  ^bb0(%i: index):
    %c2 = arith.constant 2 : index
    %next = arith.addi %i, %c2 : index
    scf.yield %next : index
  }
  return %sum, %count : index, index
}
// -----
// a loop of narrow integers
func.func @main(%x: i8) -> (i8, i8) {
  %from = arith.constant 125 : i8
  %to = arith.constant -126 : i8
  %c2 = arith.constant 2 : i8
  %unsigned = scf.for unsigned %i = %from to %to step %c2 iter_args(%total = %x) -> i8 : i8 {
    %next = arith.addi %total, %i : i8
    scf.yield %next : i8
  }
  %signed = scf.for %i = %from to %to step %c2 iter_args(%total = %x) -> i8 : i8 {
    scf.yield %i : i8
  }
  return %unsigned, %signed : i8, i8
}
// -----
// parallel loops, as the first program
func.func @main(%t: tensor<4xi8>, %m: memref<3xi8>, %n: index) -> (i8, tensor<4xi8>, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %product = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%one) -> i8 {
    %x = memref.load %m[%i] : memref<3xi8>
    scf.reduce(%x : i8) {
    ^bb0(%a: i8, %b: i8):
      %c = arith.muli %a, %b : i8
      scf.reduce.return %c : i8
    }
  }
  %swapped = scf.forall (%i) = (0) to (4) step (2) shared_outs(%out = %t) -> tensor<4xi8> {
    %other = affine.apply affine_map<(i) -> (2 - i)>(%i)
    %half = tensor.extract_slice %t[%other] [2] [1] : tensor<4xi8> to tensor<2xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %half into %out[%i] [2] [1] : tensor<2xi8> into tensor<4xi8>
    }
  }
  %most = affine.parallel (%i) = (0) to (3) reduce ("maxs") -> i8 {
    %x = affine.load %m[%i] : memref<3xi8>
    affine.yield %x : i8
  }
  return %product, %swapped, %most : i8, tensor<4xi8>, i8
}
// -----
// branches
func.func @main(%i: index, %x: i8, %c: i1) -> i8 {
  %y = scf.index_switch %i -> i8
  case 1 {
    scf.yield %x : i8
  }
  case 2 {
    %twice = func.call @twice(%x) : (i8) -> i8
    scf.yield %twice : i8
  }
  default {
    cf.assert %c, "c is false"
    %seven = scf.execute_region -> i8 {
      %c7 = arith.constant 7 : i8
      scf.yield %c7 : i8
    }
    scf.yield %seven : i8
  }
  %flag = arith.index_cast %i : index to i32
  cf.switch %flag : i32, [default: ^either, 0: ^end(%x : i8), 3: ^end(%y : i8)]
^either:
  cf.cond_br %c, ^end(%y : i8), ^other
^other:
  %z = arith.xori %x, %y : i8
  cf.br ^end(%z : i8)
^end(%r: i8):
  return %r : i8
}
func.func private @twice(%x: i8) -> i8 {
  %r = arith.addi %x, %x : i8
  return %r : i8
}
// -----
// libm
func.func @main(%x: f32) -> f32 {
  %y = func.call @floorf(%x) : (f32) -> f32
  return %y : f32
}
func.func private @floorf(f32) -> f32
// -----
// affine maps
func.func @main(%i: index, %n: index) -> (index, index, index, index, index, index) {
  %a = affine.apply affine_map<(i)[n] -> ((i - 3) floordiv 2 + (i * 3 - 7) mod 4 + (i - 2) ceildiv n)>(%i)[%n]
  %least = affine.min affine_map<(i)[n] -> (i, n - 1, 2)>(%i)[%n]
  %most = affine.max affine_map<(i)[n] -> (-i, n - 3)>(%i)[%n]
  %parts:2 = affine.delinearize_index %a into (%n) : index, index
  %whole = affine.linearize_index [%i, %least, %most] by (2, %n, 5) : index
  return %a, %least, %most, %parts#0, %parts#1, %whole : index, index, index, index, index, index
}
// -----
// affine loops
func.func @main(%m: memref<6xi8>, %n: index) {
  affine.for %i = max affine_map<()[n] -> (0, n - 2)>()[%n] to min affine_map<()[n] -> (4, n + 2)>()[%n] step 2 {
    affine.if affine_set<(i)[n] : (i - 1 >= 0, n mod 2 == 0)>(%i)[%n] {
      %x = affine.load %m[%i - 1] : memref<6xi8>
      affine.store %x, %m[%i] : memref<6xi8>
    } else {
      %v = affine.vector_load %m[%i] : memref<6xi8>, vector<2xi8>
      affine.vector_store %v, %m[symbol(%n) + 1] : memref<6xi8>, vector<2xi8>
    }
  }
  return
}
// -----
// lanes
func.func @main(%m: vector<2x4xi8>, %x: i8, %i: index) -> (vector<2x4xi8>, vector<4xi8>, vector<2x4xi8>, i8, vector<4xi8>, vector<3x2x4xi8>, vector<2xi8>) {
  %c1 = arith.constant 1 : index
  %next = arith.addi %i, %c1 : index
  %row = vector.extract %m[%next] : vector<4xi8> from vector<2x4xi8>
  %changed = vector.insert %x, %m[1, %next] : i8 into vector<2x4xi8>
  %mixed = vector.shuffle %row, %row [5, -1, 3, 0] : vector<4xi8>, vector<4xi8>
  %zipped = vector.interleave %mixed, %row : vector<4xi8> -> vector<8xi8>
  %cast = vector.shape_cast %zipped : vector<8xi8> to vector<4x2xi8>
  %turned = vector.transpose %cast, [1, 0] : vector<4x2xi8> to vector<2x4xi8>
  %even, %odd = vector.deinterleave %row : vector<4xi8> -> vector<2xi8>
  %all:2 = vector.to_elements %odd : vector<2xi8>
  %made = vector.from_elements %all#1, %x, %all#0, %x : vector<4xi8>
  %corner = vector.extract_strided_slice %m {offsets = [0, 1], sizes = [2, 1], strides = [1, 1]} : vector<2x4xi8> to vector<2x1xi8>
  %wide = vector.broadcast %corner : vector<2x1xi8> to vector<3x2x4xi8>
  %patched = vector.insert_strided_slice %even, %wide {offsets = [1, 1, 2], strides = [1]} : vector<2xi8> into vector<3x2x4xi8>
  %nothing = vector.insert %x, %even[-1] : i8 into vector<2xi8>
  return %changed, %mixed, %turned, %all#1, %made, %patched, %nothing : vector<2x4xi8>, vector<4xi8>, vector<2x4xi8>, i8, vector<4xi8>, vector<3x2x4xi8>, vector<2xi8>
}
// -----
// bits and masks
func.func @main(%v: vector<2x4xi8>, %f: vector<2xf32>, %i: index, %j: index) -> (vector<2x1xi32>, vector<8xi8>, vector<3x2xi1>, vector<3x2xi1>, vector<3xindex>, vector<2xf32>) {
  %joined = vector.bitcast %v : vector<2x4xi8> to vector<2x1xi32>
  %split = vector.bitcast %f : vector<2xf32> to vector<8xi8>
  %mask = vector.create_mask %i, %j : vector<3x2xi1>
  %fixed = vector.constant_mask [2, 1] : vector<3x2xi1>
  %steps = vector.step : vector<3xindex>
  %squares = arith.muli %steps, %steps : vector<3xindex>
  %fused = vector.fma %f, %f, %f : vector<2xf32>
  return %joined, %split, %mask, %fixed, %squares, %fused : vector<2x1xi32>, vector<8xi8>, vector<3x2xi1>, vector<3x2xi1>, vector<3xindex>, vector<2xf32>
}
// -----
// reductions of vectors
func.func @main(%m: vector<2x3xi8>, %v: vector<3xi8>, %f: vector<3xf32>, %w: vector<2xi32>, %n: index) -> (f32, i8, vector<3xi8>, vector<2xi32>, vector<3x3xf32>, vector<2x3xi8>, vector<2xi8>, vector<3xi8>) {
  %c2 = arith.constant 2 : index
  %some = vector.create_mask %n : vector<3xi1>
  %block = vector.create_mask %c2, %n : vector<2x3xi1>
  %sum = vector.mask %some { vector.reduction <add>, %f : vector<3xf32> into f32 } : vector<3xi1> -> f32
  %least = vector.reduction <minui>, %v : vector<3xi8> into i8
  %columns = vector.mask %block { vector.multi_reduction <mul>, %m, %v [0] : vector<2x3xi8> to vector<3xi8> } : vector<2x3xi1> -> vector<3xi8>
  %dots = vector.mask %block { vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %v, %w : vector<2x3xi8>, vector<3xi8> into vector<2xi32> } : vector<2x3xi1> -> vector<2xi32>
  %plain = vector.outerproduct %f, %f : vector<3xf32>, vector<3xf32>
  %outer = vector.outerproduct %f, %f, %plain : vector<3xf32>, vector<3xf32>
  %first = arith.trunci %w : vector<2xi32> to vector<2xi8>
  %running, %last = vector.scan <add>, %m, %first {inclusive = false, reduction_dim = 1 : i64} : vector<2x3xi8>, vector<2xi8>
  %scaled = vector.outerproduct %v, %least, %v {kind = #vector.kind<maxsi>} : vector<3xi8>, i8
  return %sum, %least, %columns, %dots, %outer, %running, %last, %scaled : f32, i8, vector<3xi8>, vector<2xi32>, vector<3x3xf32>, vector<2x3xi8>, vector<2xi8>, vector<3xi8>
}
// -----
// rows
func.func @main(%m: memref<3x4xi8>, %i: index, %j: index) -> vector<2x2xi8> {
  %c0 = arith.constant 0 : index
  %block = vector.load %m[%c0, %j] : memref<3x4xi8>, vector<2x2xi8>
  %row = vector.load %m[%i, %j] : memref<3x4xi8>, vector<3xi8>
  vector.store %row, %m[%c0, %i] : memref<3x4xi8>, vector<3xi8>
  return %block : vector<2x2xi8>
}
// -----
// masked rows
func.func @main(%m: memref<5xi8>, %mask: vector<3xi1>, %v: vector<3xi8>, %i: index) -> (vector<3xi8>, vector<3xi8>, vector<3xi8>) {
  %c0 = arith.constant 0 : index
  %places = arith.constant dense<[2, 0, 2]> : vector<3xi32>
  %a = vector.maskedload %m[%i], %mask, %v : memref<5xi8>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  %b = vector.expandload %m[%i], %mask, %v : memref<5xi8>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  %c = vector.gather %m[%i] [%places], %mask, %v : memref<5xi8>, vector<3xi32>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  vector.maskedstore %m[%c0], %mask, %v : memref<5xi8>, vector<3xi1>, vector<3xi8>
  vector.compressstore %m[%i], %mask, %b : memref<5xi8>, vector<3xi1>, vector<3xi8>
  vector.scatter %m[%i] [%places], %mask, %v : memref<5xi8>, vector<3xi32>, vector<3xi1>, vector<3xi8>
  return %a, %b, %c : vector<3xi8>, vector<3xi8>, vector<3xi8>
}
// -----
// transfers
func.func @main(%m: memref<?x4xi8>, %t: tensor<3x4xi8>, %mask: vector<2x3xi1>, %pad: i8, %i: index, %j: index) -> (vector<3x2xi8>, vector<2x3xi8>, tensor<3x4xi8>, vector<2xi8>) {
  %turned = vector.transfer_read %m[%i, %j], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x4xi8>, vector<3x2xi8>
  %spread = vector.transfer_read %t[%i, %j], %pad {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (0, i)>} : tensor<3x4xi8>, vector<2x3xi8>
  %written = vector.transfer_write %turned, %t[%j, %i], %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<3x2xi8>, tensor<3x4xi8>
  vector.transfer_write %spread, %m[%i, %j] {in_bounds = [false, true]} : vector<2x3xi8>, memref<?x4xi8>
  %first = vector.constant_mask [1] : vector<2xi1>
  %others = vector.broadcast %pad : i8 to vector<2xi8>
  %one = vector.mask %first, %others { vector.transfer_read %t[%i, %j], %pad : tensor<3x4xi8>, vector<2xi8> } : vector<2xi1> -> vector<2xi8>
  return %turned, %spread, %written, %one : vector<3x2xi8>, vector<2x3xi8>, tensor<3x4xi8>, vector<2xi8>
}
// -----
// shapes of TOSA
func.func @main(%t: tensor<?x3xi8>) -> tensor<?x?xi8> {
  %rows = tosa.dim %t {axis = 0 : i32} : (tensor<?x3xi8>) -> !tosa.shape<1>
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %a = tosa.add_shape %rows, %two : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %b = tosa.mul_shape %a, %rows : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %c = tosa.div_ceil_shape %b, %two : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %d = tosa.mod_shape %c, %rows : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %e = tosa.div_floor_shape %a, %two : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %f = tosa.sub_shape %e, %d : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %g = tosa.max_shape %f, %two : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %h = tosa.min_shape %f, %rows : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %times = tosa.concat_shape %g, %h : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %same = tosa.identity %t : (tensor<?x3xi8>) -> tensor<?x3xi8>
  %r = tosa.tile %same, %times : (tensor<?x3xi8>, !tosa.shape<2>) -> tensor<?x?xi8>
  return %r : tensor<?x?xi8>
}
// -----
// graphs of TOSA
func.func @main(%x: tensor<i32>, %c: tensor<i1>) -> tensor<i32> {
  %step = "tosa.const"() <{values = dense<1000000000> : tensor<i32>}> : () -> tensor<i32>
  %start = tosa.cond_if %c (%a = %x) : tensor<i1> (tensor<i32>) -> tensor<i32> {
  ^bb0(%a: tensor<i32>):
    tosa.yield %a : tensor<i32>
  } else {
  ^bb0(%a: tensor<i32>):
    %b = tosa.abs %a : (tensor<i32>) -> tensor<i32>
    tosa.yield %b : tensor<i32>
  }
  %r = tosa.while_loop (%a = %start) : (tensor<i32>) -> tensor<i32> {
    %goes_on = tosa.greater %a, %step : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %goes_on : tensor<i1>
  } do {
  ^bb0(%a: tensor<i32>):
    %less = tosa.sub %a, %step : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %less : tensor<i32>
  }
  return %r : tensor<i32>
}
// -----
// scaling
func.func @main(%x: i32, %multiplier: i32, %i: index) -> i32 {
  %c13 = arith.constant 13 : index
  %wide = arith.muli %i, %c13 : index
  %shift = arith.index_cast %wide : index to i8
  %r = tosa.apply_scale %x, %multiplier, %shift {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
  return %r : i32
}
