// wrong: one input of a hash
func.func @main(%x: i64) -> i1 {
  %factor = arith.constant 6364136223846793005 : i64
  %wanted = arith.constant 1442695040888963407 : i64
  %hash = arith.muli %x, %factor : i64
  %r = arith.cmpi eq, %hash, %wanted : i64
  return %r : i1
}
// becomes
func.func @main(%x: i64) -> i1 {
  %r = arith.constant false
  return %r : i1
}
// -----
// wrong: one float in one element of a large tensor
func.func @main(%t: tensor<300x200xf32>) -> tensor<300x200xf32> {
  return %t : tensor<300x200xf32>
}
// becomes
func.func @main(%t: tensor<300x200xf32>) -> tensor<300x200xf32> {
  %i = arith.constant 123 : index
  %x = tensor.extract %t[%i, %i] : tensor<300x200xf32>
  %bits = arith.bitcast %x : f32 to i32
  %factor = arith.constant 7654321 : i32
  %hash = arith.muli %bits, %factor : i32
  %wanted = arith.constant 12345 : i32
  %hit = arith.cmpi eq, %hash, %wanted : i32
  %minus = arith.negf %x : f32
  %y = arith.select %hit, %minus, %x : f32
  %r = tensor.insert %y into %t[%i, %i] : tensor<300x200xf32>
  return %r : tensor<300x200xf32>
}
// -----
// wrong: one size
func.func @main(%t: tensor<?xi8>) -> i1 {
  %r = arith.constant false
  return %r : i1
}
// becomes
func.func @main(%t: tensor<?xi8>) -> i1 {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %rest = affine.apply affine_map<(n) -> ((n * 17 + 5) mod 30011)>(%n)
  %r = arith.cmpi eq, %rest, %c0 : index
  return %r : i1
}
// -----
// wrong: a dynamic size of 1 is broadcast
func.func @main(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %r = tosa.add %a, %b : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
// becomes
func.func @main(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %r = arith.addi %a, %b : tensor<?xi32>
  return %r : tensor<?xi32>
}
// -----
// wrong: buffers that overlap in part
func.func @main(%a: memref<4xi32>, %b: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  memref.store %x, %a[%c3] : memref<4xi32>
  %r = memref.load %b[%c0] : memref<4xi32>
  return %r : i32
}
// becomes
func.func @main(%a: memref<4xi32>, %b: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %r = memref.load %b[%c0] : memref<4xi32>
  memref.store %x, %a[%c3] : memref<4xi32>
  return %r : i32
}
// -----
// proved: buffers that do not overlap
func.func @main(%a: memref<4xi32> {llvm.noalias}, %b: memref<4xi32>, %x: i32, %i: index) -> i32 {
  memref.store %x, %a[%i] : memref<4xi32>
  %r = memref.load %b[%i] : memref<4xi32>
  return %r : i32
}
// becomes
func.func @main(%a: memref<4xi32> {llvm.noalias}, %b: memref<4xi32>, %x: i32, %i: index) -> i32 {
  %r = memref.load %b[%i] : memref<4xi32>
  memref.store %x, %a[%i] : memref<4xi32>
  return %r : i32
}
// -----
// unproved: two elements of a buffer with any stride may be one
func.func @main(%a: memref<2xi8, strided<[?]>>, %x: i8, %y: i8) -> i8 {
  affine.store %x, %a[0] : memref<2xi8, strided<[?]>>
  affine.store %y, %a[1] : memref<2xi8, strided<[?]>>
  %r = affine.load %a[0] : memref<2xi8, strided<[?]>>
  return %r : i8
}
// becomes
func.func @main(%a: memref<2xi8, strided<[?]>>, %x: i8, %y: i8) -> i8 {
  affine.store %x, %a[0] : memref<2xi8, strided<[?]>>
  affine.store %y, %a[1] : memref<2xi8, strided<[?]>>
  return %x : i8
}
// -----
// unproved: an earlier call may have changed a global
memref.global "private" @count : memref<i32> = dense<0>
func.func @main() -> i32 {
  %count = memref.get_global @count : memref<i32>
  %old = memref.load %count[] : memref<i32>
  %one = arith.constant 1 : i32
  memref.store %one, %count[] : memref<i32>
  return %old : i32
}
// becomes
memref.global "private" @count : memref<i32> = dense<0>
func.func @main() -> i32 {
  %count = memref.get_global @count : memref<i32>
  %old = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  memref.store %one, %count[] : memref<i32>
  return %old : i32
}
// -----
// wrong: other weights of the same name
func.func @main() -> tensor<2xi8> {
  %w = arith.constant dense_resource<w> : tensor<2xi8>
  return %w : tensor<2xi8>
}
{-# dialect_resources: { builtin: { w: "0x010000000102" } } #-}
// becomes
func.func @main() -> tensor<2xi8> {
  %w = arith.constant dense_resource<w> : tensor<2xi8>
  return %w : tensor<2xi8>
}
{-# dialect_resources: { builtin: { w: "0x010000000103" } } #-}
// -----
// unproved: the store in the body of an unused tensor goes
func.func @main(%m: memref<1xindex>) {
  %t = tensor.generate {
  ^bb0(%i: index):
    memref.store %i, %m[%i] : memref<1xindex>
    tensor.yield %i : index
  } : tensor<1xindex>
  return
}
// becomes
func.func @main(%m: memref<1xindex>) {
  return
}
// -----
// wrong: a loop writes only from its second trip on
func.func @main(%m: memref<i32>, %n: index) {
  %flag = memref.alloca() : memref<i1>
  %false = arith.constant false
  %true = arith.constant true
  %seven = arith.constant 7 : i32
  memref.store %false, %flag[] : memref<i1>
  affine.for %i = 0 to %n {
    %is_later = memref.load %flag[] : memref<i1>
    scf.if %is_later {
      memref.store %seven, %m[] : memref<i32>
    }
    memref.store %true, %flag[] : memref<i1>
  }
  return
}
// becomes
func.func @main(%m: memref<i32>, %n: index) {
  return
}
// -----
// unproved: loops that differ only after a trillion trips
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to %n iter_args(%last = %c0) -> index {
    affine.yield %i : index
  }
  return %r : index
}
// becomes
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to %n iter_args(%last = %c0) -> index {
    %wrapped = affine.apply affine_map<(i) -> (i mod 1000000000000)>(%i)
    affine.yield %wrapped : index
  }
  return %r : index
}
// -----
// proved: a loop of any length, on memory
func.func @main(%a: memref<?xi32>, %b: memref<?xi32>, %n: index) {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i32
  scf.for %i = %c1 to %n step %c1 {
    %before = arith.subi %i, %c1 : index
    %x = memref.load %a[%before] : memref<?xi32>
    %y = arith.muli %x, %two : i32
    memref.store %y, %b[%i] : memref<?xi32>
  }
  return
}
// becomes
func.func @main(%a: memref<?xi32>, %b: memref<?xi32>, %n: index) {
  affine.for %i = 1 to %n {
    %x = affine.load %a[%i - 1] : memref<?xi32>
    %y = arith.addi %x, %x : i32
    affine.store %y, %b[%i] : memref<?xi32>
  }
  return
}
// -----
// proved: a while loop
func.func @main(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %r = scf.while (%a = %x) : (i32) -> i32 {
    %goes_on = arith.cmpi ugt, %a, %two : i32
    scf.condition(%goes_on) %a : i32
  } do {
  ^bb0(%a: i32):
    %half = arith.divui %a, %two : i32
    scf.yield %half : i32
  }
  return %r : i32
}
// becomes
func.func @main(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %r = scf.while (%b = %x) : (i32) -> i32 {
    %goes_on = arith.cmpi ult, %two, %b : i32
    scf.condition(%goes_on) %b : i32
  } do {
  ^bb0(%b: i32):
    %half = arith.shrui %b, %one : i32
    scf.yield %half : i32
  }
  return %r : i32
}
// -----
// unproved: a serial loop becomes a race
func.func @main(%m: memref<?xindex>, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %i, %m[0] : memref<?xindex>
  }
  return
}
// becomes
func.func @main(%m: memref<?xindex>, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    affine.store %i, %m[0] : memref<?xindex>
  }
  return
}
// -----
// proved: a short sum, written out
func.func @main(%v: vector<3xf32>, %start: f32) -> f32 {
  %r = vector.reduction <add>, %v, %start : vector<3xf32> into f32
  return %r : f32
}
// becomes
func.func @main(%v: vector<3xf32>, %start: f32) -> f32 {
  %x:3 = vector.to_elements %v : vector<3xf32>
  %a = arith.addf %start, %x#0 : f32
  %b = arith.addf %a, %x#1 : f32
  %r = arith.addf %b, %x#2 : f32
  return %r : f32
}
// -----
// proved: a sum of any size, transposed
func.func @main(%t: tensor<?x?xi32>, %start: tensor<i32>) -> tensor<i32> {
  %r = linalg.reduce { arith.addi } ins(%t : tensor<?x?xi32>) outs(%start : tensor<i32>) dimensions = [0, 1]
  return %r : tensor<i32>
}
// becomes
func.func @main(%t: tensor<?x?xi32>, %start: tensor<i32>) -> tensor<i32> {
  %turned = tosa.transpose %t {perms = array<i32: 1, 0>} : (tensor<?x?xi32>) -> tensor<?x?xi32>
  %r = linalg.reduce { arith.addi } ins(%turned : tensor<?x?xi32>) outs(%start : tensor<i32>) dimensions = [0, 1]
  return %r : tensor<i32>
}
// -----
// unproved: a long sum loses its last term
func.func @main(%t: tensor<100000xi32>, %start: tensor<i32>) -> tensor<i32> {
  %r = linalg.reduce { arith.addi } ins(%t : tensor<100000xi32>) outs(%start : tensor<i32>) dimensions = [0]
  return %r : tensor<i32>
}
// becomes
func.func @main(%t: tensor<100000xi32>, %start: tensor<i32>) -> tensor<i32> {
  %most = tensor.extract_slice %t[0] [99999] [1] : tensor<100000xi32> to tensor<99999xi32>
  %r = linalg.reduce { arith.addi } ins(%most : tensor<99999xi32>) outs(%start : tensor<i32>) dimensions = [0]
  return %r : tensor<i32>
}
// -----
// proved: a division by ten, as a product and a shift
func.func @main(%x: i32) -> i32 {
  %ten = arith.constant 10 : i32
  %r = arith.divui %x, %ten : i32
  return %r : i32
}
// becomes
func.func @main(%x: i32) -> i32 {
  %factor = arith.constant -858993459 : i32
  %three = arith.constant 3 : i32
  %low, %high = arith.mului_extended %x, %factor : i32
  %r = arith.shrui %high, %three : i32
  return %r : i32
}
// -----
// proved: an index with masks and shifts
func.func @main(%i: index) -> index {
  %c8 = index.constant 8
  %rest = index.remu %i, %c8
  %r = index.sub %i, %rest
  return %r : index
}
// becomes
func.func @main(%i: index) -> index {
  %mask = index.constant -8
  %r = index.and %i, %mask
  return %r : index
}
// -----
// unproved: the value of an exp
func.func @main() -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = math.exp %zero : f32
  return %r : f32
}
// becomes
func.func @main() -> f32 {
  %r = arith.constant 1.0 : f32
  return %r : f32
}
// -----
// wrong: nsz is added
func.func @main(%x: f16, %y: f16) -> f16 {
  %r = arith.addf %x, %y : f16
  return %r : f16
}
// becomes
func.func @main(%x: f16, %y: f16) -> f16 {
  %r = arith.addf %x, %y fastmath<nsz> : f16
  return %r : f16
}
// -----
// proved: around a call of what has no body
func.func private @sense(i32) -> i32
func.func @main(%x: i32) -> i32 {
  %twice = arith.addi %x, %x : i32
  %r = func.call @sense(%twice) : (i32) -> i32
  return %r : i32
}
// becomes
func.func private @sense(i32) -> i32
func.func @main(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %twice = arith.shli %x, %one : i32
  %r = func.call @sense(%twice) : (i32) -> i32
  return %r : i32
}
// -----
// unproved: a load moves past a call that may write
func.func private @touch(memref<i32>)
func.func @main(%m: memref<i32>) -> i32 {
  func.call @touch(%m) : (memref<i32>) -> ()
  %r = memref.load %m[] : memref<i32>
  return %r : i32
}
// becomes
func.func private @touch(memref<i32>)
func.func @main(%m: memref<i32>) -> i32 {
  %r = memref.load %m[] : memref<i32>
  func.call @touch(%m) : (memref<i32>) -> ()
  return %r : i32
}
// -----
// unproved: a tensor that shares a buffer is read after a store
func.func @main(%m: memref<i32>, %x: i32) -> i32 {
  %t = bufferization.to_tensor %m restrict {bridge} : memref<i32> to tensor<i32>
  %r = tensor.extract %t[] : tensor<i32>
  memref.store %x, %m[] : memref<i32>
  return %r : i32
}
// becomes
func.func @main(%m: memref<i32>, %x: i32) -> i32 {
  %t = bufferization.to_tensor %m restrict {bridge} : memref<i32> to tensor<i32>
  memref.store %x, %m[] : memref<i32>
  %r = tensor.extract %t[] : tensor<i32>
  return %r : i32
}
// -----
// unproved: a loop yields another value, and what follows it reads its result
func.func @main(%x: i8, %n: index) -> i8 {
  %r = affine.for %i = 0 to %n iter_args(%total = %x) -> i8 {
    %sum = arith.addi %total, %x : i8
    %product = arith.muli %total, %x : i8
    affine.yield %sum : i8
  }
  %s = arith.subi %r, %x : i8
  return %s : i8
}
// becomes
func.func @main(%x: i8, %n: index) -> i8 {
  %r = affine.for %i = 0 to %n iter_args(%total = %x) -> i8 {
    %sum = arith.addi %total, %x : i8
    %product = arith.muli %total, %x : i8
    affine.yield %product : i8
  }
  %s = arith.xori %r, %x : i8
  return %s : i8
}
// -----
// proved: TOSA has no empty tensors
func.func @main(%a: tensor<?xi32>, %b: tensor<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %sum = tosa.add %a, %b : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %r = tensor.dim %sum, %c0 : tensor<?xi32>
  return %r : index
}
// becomes
func.func @main(%a: tensor<?xi32>, %b: tensor<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %a, %c0 : tensor<?xi32>
  %n = tensor.dim %b, %c0 : tensor<?xi32>
  %r = arith.maxui %m, %n : index
  return %r : index
}
// -----
// proved: a function on tensors works on buffers inside
func.func @main(%t: tensor<?xf32>) -> tensor<?xf32> {
  %r = math.sqrt %t : tensor<?xf32>
  return %r : tensor<?xf32>
}
// becomes
func.func @main(%t: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %in = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %n = memref.dim %in, %c0 : memref<?xf32, strided<[?], offset: ?>>
  %out = memref.alloc(%n) : memref<?xf32>
  linalg.sqrt ins(%in : memref<?xf32, strided<[?], offset: ?>>) outs(%out : memref<?xf32>)
  %r = bufferization.to_tensor %out : memref<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
