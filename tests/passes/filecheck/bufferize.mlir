// An op writes in place where nothing needs the old contents, so a fill and a sum share one buffer.
// RUN: bufferize
!t = tensor<?xf32>
func.func @main(%x: tensor<?x3xf32>, %n: index, %start: f32) -> !t {
  %room = tensor.empty(%n) : !t
  %full = linalg.fill ins(%start : f32) outs(%room : !t) -> !t
  %r = linalg.reduce {arith.addf} ins(%x : tensor<?x3xf32>) outs(%full : !t) dimensions = [1]
  return %r : !t
}
// CHECK:      %[[X:.+]] = bufferization.to_buffer %x read_only
// CHECK-NEXT: %[[OUT:.+]] = memref.alloc(%n) : memref<?xf32>
// CHECK-NEXT: linalg.fill ins(%start : f32) outs(%[[OUT]] :
// CHECK-NEXT: linalg.reduce { arith.addf } ins(%[[X]] : {{.+}}) outs(%[[OUT]] :
// CHECK:      %r = bufferization.to_tensor %[[OUT]]

// -----
// An argument belongs to the caller. It is copied if its elements are read, and else only its shape is taken.
// RUN: bufferize
!t = tensor<2x2xf32>
func.func @main(%x: !t) -> (!t, !t) {
  // CHECK:      %[[X:.+]] = bufferization.to_buffer %x read_only
  // CHECK-NEXT: %[[SUMS:.+]] = memref.alloc
  // CHECK-NEXT: memref.copy %[[X]], %[[SUMS]]
  // CHECK-NEXT: linalg.matmul {{.+}} outs(%[[SUMS]] :
  %0 = linalg.matmul ins(%x, %x : !t, !t) outs(%x : !t) -> !t
  // CHECK:      %[[POWERS:.+]] = memref.alloc
  // CHECK-NEXT: linalg.exp {{.+}} outs(%[[POWERS]] :
  %1 = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  return %0, %1 : !t, !t
}

// -----
// An insertion is a store: in place, and then into a copy, since that tensor is returned too.
// RUN: bufferize
!t = tensor<2xf32>
func.func @main(%x: f32, %y: f32) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // CHECK:      %[[PAIR:.+]] = memref.alloc
  // CHECK-NEXT: memref.store %x, %[[PAIR]][%c0]
  // CHECK-NEXT: memref.store %x, %[[PAIR]][%c1]
  %pair = tensor.from_elements %x, %x : !t
  // CHECK-NEXT: memref.store %y, %[[PAIR]][%c0]
  %first = tensor.insert %y into %pair[%c0] : !t
  // CHECK:      memref.copy %[[PAIR]], %[[OTHER:.+]] :
  // CHECK-NEXT: memref.store %y, %[[OTHER]][%c1]
  %second = tensor.insert %y into %first[%c1] : !t
  return %first, %second : !t, !t
}

// -----
// A constant is a read-only global. Elements and sizes are read from the buffer.
// RUN: bufferize
// ARGS: %i = 1
func.func @main(%i: index, %any: tensor<2x?xf32>) -> (i32, index) {
  %table = arith.constant dense<[4, 5, 6]> : tensor<3xi32>
  %entry = tensor.extract %table[%i] : tensor<3xi32>
  %size = tensor.dim %any, %i : tensor<2x?xf32>
  return %entry, %size : i32, index
}
// CHECK:      memref.global "private" constant @[[NAME:.+]] : memref<3xi32> = dense<[4, 5, 6]>
// CHECK:      %[[TABLE:.+]] = memref.get_global @[[NAME]]
// CHECK-NEXT: %entry = memref.load %[[TABLE]][%i]
// CHECK-NEXT: %size = memref.dim

// -----
// Reshapes, casts and slices are views. Nothing is copied.
// RUN: bufferize
// ARGS: %shape = [3, 2]
func.func @main(%x: tensor<2x3xf32>, %shape: tensor<2xindex>) -> tensor<2x1xf32> {
  // CHECK-NOT:  {{memref.alloc|memref.copy}}
  // CHECK:      %[[FLAT:.+]] = memref.collapse_shape
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  // CHECK-NEXT: %[[ANY:.+]] = memref.reshape %[[FLAT]](
  %any = tensor.reshape %flat(%shape) : (tensor<6xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  // CHECK-NEXT: %[[TALL:.+]] = memref.cast %[[ANY]]
  %tall = tensor.cast %any : tensor<?x?xf32> to tensor<3x2xf32>
  // CHECK-NEXT: %[[PART:.+]] = memref.subview %[[TALL]][0, 1] [2, 1] [2, 1]
  // CHECK-NEXT: %r = bufferization.to_tensor %[[PART]]
  %r = tensor.extract_slice %tall[0, 1] [2, 1] [2, 1] : tensor<3x2xf32> to tensor<2x1xf32>
  return %r : tensor<2x1xf32>
}

// -----
// A pad fills a larger buffer, and copies the source into a view of its middle.
// RUN: bufferize
func.func @main(%x: tensor<3xf32>, %border: f32) -> tensor<6xf32> {
  %r = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %border : f32
  } : tensor<3xf32> to tensor<6xf32>
  return %r : tensor<6xf32>
}
// CHECK:      %[[WHOLE:.+]] = memref.alloc() : memref<6xf32>
// CHECK-NEXT: linalg.fill ins(%border : f32) outs(%[[WHOLE]] :
// CHECK-NEXT: %[[MIDDLE:.+]] = memref.subview %[[WHOLE]][1] [3] [1]
// CHECK-NEXT: memref.copy %{{.+}}, %[[MIDDLE]]

// -----
// A concatenation copies each part after the one before. A splat is a fill.
// RUN: bufferize
func.func @main(%x: tensor<3xf32>, %y: f32) -> tensor<5xf32> {
  %pair = tensor.splat %y : tensor<2xf32>
  %r = tensor.concat dim(0) %x, %pair : (tensor<3xf32>, tensor<2xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}
// CHECK:      linalg.fill ins(%y : f32) outs(%[[PAIR:.+]] : memref<2xf32>)
// CHECK-NEXT: %[[WHOLE:.+]] = memref.alloc() : memref<5xf32>
// CHECK-NEXT: memref.subview %[[WHOLE]][0] [3] [1]
// CHECK-NEXT: memref.copy
// CHECK-NEXT: %[[END:.+]] = memref.subview %[[WHOLE]][3] [2] [1]
// CHECK-NEXT: memref.copy %[[PAIR]], %[[END]]

// -----
// A generated tensor and arithmetic on tensors become generics.
// RUN: bufferize
!t = tensor<4xindex>
func.func @main() -> !t {
  // CHECK:      linalg.generic
  // CHECK:        outs(%[[COUNTING:.+]] : memref<4xindex>)
  // CHECK:        linalg.index 0
  %counting = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : !t
  // CHECK:      ins(%[[COUNTING]], %[[COUNTING]] :
  // CHECK:        arith.muli %{{.+}} : index
  %r = arith.muli %counting, %counting : !t
  return %r : !t
}

// -----
// A gather loads its coordinates and then the source. A scatter stores in loops, into one copy of its destination.
// RUN: bufferize
// ARGS: %from = [[3], [0]]; %to = [[1], [2]]
!t = tensor<4x3xf32>
!rows = tensor<2x1xindex>
func.func @main(%x: !t, %from: !rows, %to: !rows) -> !t {
  // CHECK:      linalg.generic
  // CHECK:        %[[FROM:.+]] = memref.load %{{.+}} : memref<2x1xindex>
  // CHECK-NEXT:   memref.load %{{.+}}[%[[FROM]], %{{.+}}] : memref<4x3xf32>
  %picked = tensor.gather %x[%from] gather_dims([0]) : (!t, !rows) -> tensor<2x3xf32>
  // CHECK:      scf.for
  // CHECK-NOT:    memref.copy
  // CHECK:        %[[TO:.+]] = memref.load %{{.+}} : memref<2x1xindex>
  // CHECK:        memref.store %{{.+}}[%[[TO]], %{{.+}}] : memref<4x3xf32>
  // CHECK-NOT:    memref.copy
  %r = tensor.scatter %picked into %x[%to] scatter_dims([0]) unique : (tensor<2x3xf32>, !t, !rows) -> !t
  return %r : !t
}

// -----
// A softmax is four generics: the maximum, the exponentials, their sum, and the quotients.
// RUN: bufferize
// ARGS: %x = [[1000, 1001, 999], [0, -1, 2]]
!t = tensor<2x3xf32>
func.func @main(%x: !t) -> !t {
  %r = linalg.softmax dimension(1) ins(%x : !t) outs(%x : !t) -> !t
  return %r : !t
}
// CHECK:      arith.maximumf
// CHECK:      %[[LOWERED:.+]] = arith.subf
// CHECK-NEXT: math.exp %[[LOWERED]]
// CHECK:      arith.addf
// CHECK:      arith.divf

// -----
// A pack reads the source where it lies inside, and else the padding. An unpack divides by the tile's size.
// RUN: bufferize
!tiles = tensor<2x3xf32>
func.func @main(%x: tensor<5xf32>, %room: !tiles, %border: f32) -> (!tiles, tensor<5xf32>) {
  // CHECK:      %[[IS_INSIDE:.+]] = arith.cmpi slt, %[[AT:.+]], %c5
  // CHECK-NEXT: scf.if %[[IS_INSIDE]]
  // CHECK-NEXT:   memref.load %{{.+}}[%[[AT]]]
  // CHECK:        scf.yield %border
  %tiles = linalg.pack %x padding_value(%border : f32) inner_dims_pos = [0] inner_tiles = [3] into %room : tensor<5xf32> -> !tiles
  // CHECK:      %[[TILE:.+]] = arith.divsi %{{.+}}, %c3
  // CHECK-NEXT: %[[WITHIN:.+]] = arith.remsi %{{.+}}, %c3
  // CHECK-NEXT: memref.load %{{.+}}[%[[TILE]], %[[WITHIN]]]
  %back = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [3] into %x : !tiles -> tensor<5xf32>
  return %tiles, %back : !tiles, tensor<5xf32>
}

// -----
// A tensor that asks for a buffer gets one. A vector is written into it, and it is copied to where it must end up.
// RUN: bufferize
!t = tensor<4xf32>
func.func @main(%x: !t, %v: vector<2xf32>, %out: memref<4xf32>) {
  %c1 = arith.constant 1 : index
  // CHECK:      %[[OWN:.+]] = memref.alloc
  // CHECK-NEXT: memref.copy %{{.+}}, %[[OWN]]
  %own = bufferization.alloc_tensor() copy(%x) : !t
  // CHECK-NEXT: vector.transfer_write %v, %[[OWN]][%c1]
  %written = vector.transfer_write %v, %own[%c1] : vector<2xf32>, !t
  // CHECK-NEXT: memref.copy %[[OWN]], %out
  bufferization.materialize_in_destination %written in writable %out : (!t, memref<4xf32>) -> ()
  return
}

// -----
// A loop owns the buffer that it carries, and updates it in place. Then it need not carry it at all.
// RUN: bufferize
!t = tensor<4xindex>
func.func @main(%x: !t) -> !t {
  %r = affine.for %i = 1 to 3 iter_args(%so_far = %x) -> !t {
    %next = tensor.insert %i into %so_far[%i] : !t
    affine.yield %next : !t
  }
  return %r : !t
}
// CHECK:      memref.copy %{{.+}}, %[[OWN:.+]] :
// CHECK-NEXT: affine.for %i = 1 to 3 {
// CHECK-NEXT:   memref.store %i, %[[OWN]][%i]
// CHECK-NEXT: }
// CHECK-NEXT: %r = bufferization.to_tensor %[[OWN]]

// -----
// A buffer from outside a loop is needed by the next iteration, so each works on a copy.
// RUN: bufferize
!t = tensor<2xf32>
func.func @main(%x: f32, %y: f32, %out: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %pair = tensor.splat %x : !t
  affine.for %i = 0 to 2 {
    %changed = tensor.insert %y into %pair[%i] : !t
    %first = tensor.extract %changed[%c0] : !t
    affine.store %first, %out[%i] : memref<2xf32>
  }
  return
}
// CHECK:      affine.for
// CHECK-NEXT:   %[[OWN:.+]] = memref.alloc
// CHECK-NEXT:   memref.copy %{{.+}}, %[[OWN]]
// CHECK-NEXT:   memref.store %y, %[[OWN]]

// -----
// A condition gives a buffer.
// RUN: bufferize
// ARGS: %flag = True
// ARGS: %flag = False
!t = tensor<2xf32>
func.func @main(%flag: i1, %x: !t, %y: !t) -> !t {
  %r = scf.if %flag -> !t {
    scf.yield %x : !t
  } else {
    scf.yield %y : !t
  }
  return %r : !t
}
// CHECK:     %[[CHOSEN:.+]] = scf.if %flag -> (memref<2xf32>)
// CHECK-NOT: memref.copy
// CHECK:     %r = bufferization.to_tensor %[[CHOSEN]]

// -----
// A forall stays one. Each iteration copies its slice into the whole.
// RUN: bufferize
!t = tensor<3x2xf32>
func.func @main(%row: tensor<2xf32>, %x: !t) -> !t {
  %r = scf.forall (%i) in (2) shared_outs(%out = %x) -> !t {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 2] [1, 1] : tensor<2xf32> into !t
    }
  }
  return %r : !t
}
// CHECK:      scf.forall (%[[I:.+]]) in (2) {
// CHECK-NEXT:   %[[ROW:.+]] = memref.subview %{{.+}}[%[[I]], 0] [1, 2] [1, 1]
// CHECK-NEXT:   memref.copy %{{.+}}, %[[ROW]]
// CHECK-NEXT: }

// -----
// A program's own snapshot of a buffer is read from that buffer, unless the buffer changes in between.
// RUN: bufferize
func.func @main(%m: memref<f32>, %x: f32) -> (f32, f32) {
  // CHECK:      %early = memref.load %m[]
  %fresh = bufferization.to_tensor %m : memref<f32> to tensor<f32>
  %early = tensor.extract %fresh[] : tensor<f32>
  // CHECK-NEXT: %stale = bufferization.to_tensor %m
  // CHECK-NEXT: %[[OLD:.+]] = bufferization.to_buffer %stale
  // CHECK:      %late = memref.load %[[OLD]][]
  %stale = bufferization.to_tensor %m : memref<f32> to tensor<f32>
  memref.store %x, %m[] : memref<f32>
  // expected-remark @below {{fold_round_trip: may write %m while %stale is still needed}}
  %late = tensor.extract %stale[] : tensor<f32>
  return %early, %late : f32, f32
}

// -----
// What can still run on tensors stays there, if no pattern takes it.
// RUN: bufferize
func.func @main(%x: tensor<4xf32>) {
  // expected-remark @below {{fold_round_trip: %x does not come from a buffer}}
  %m = bufferization.to_buffer %x : tensor<4xf32> to memref<4xf32>
  return
}

// -----
// Any other op on tensors that is left is an error.
// RUN: bufferize
func.func @main(%any: tensor<*xf32>) {
  // expected-error @below {{arithmetic_to_generic declined: its tensors are unranked}}
  %0 = math.exp %any : tensor<*xf32>
  return
}

// -----
// A cast from another type to a tensor belongs to some other conversion, and stays.
// RUN: bufferize
// NO-VALUES: an argument of that type cannot be made up
func.func @main(%x: !other.number) -> f32 {
  // CHECK:      %t = builtin.unrealized_conversion_cast %x
  // CHECK-NEXT: %[[BUFFER:.*]] = bufferization.to_buffer %t
  // CHECK-NEXT: memref.load %[[BUFFER]][]
  %t = builtin.unrealized_conversion_cast %x : !other.number to tensor<f32>
  %e = tensor.extract %t[] : tensor<f32>
  return %e : f32
}

// -----
// A snapshot stays if it is not known for how long it is needed.
// RUN: bufferize
!m = memref<f32>
func.func @main(%m: !m) -> (!m, f32) {
  %first = bufferization.to_tensor %m : !m to tensor<f32>
  %second = bufferization.to_tensor %m : !m to tensor<f32>
  // expected-remark @below {{fold_round_trip: passes %first on, so it is not known how long that is needed}}
  %returned = bufferization.to_buffer %first read_only : tensor<f32> to !m
  // expected-remark @below {{fold_round_trip: %second is needed in another block}}
  %read = bufferization.to_buffer %second read_only : tensor<f32> to !m
  cf.br ^later
^later:
  %x = memref.load %read[] : !m
  return %returned, %x : !m, f32
}

// -----
// Ragged tiles within tiles are views. The argument is copied once, before the loops, which stay independent.
// RUN: bufferize
// ARGS: %x = 7x3
!t = tensor<?x3xf32>
!row = tensor<3xf32>
func.func @main(%x: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %x, %c0 : !t
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%whole = %x) -> !t {
    %size = affine.min affine_map<(i, n) -> (4, n - i)>(%i, %n)
    %tile = tensor.extract_slice %whole[%i, 0] [%size, 3] [1, 1] : !t to !t
    %done = scf.for %j = %c0 to %size step %c1 iter_args(%rows = %tile) -> !t {
      %row = tensor.extract_slice %rows[%j, 0] [1, 3] [1, 1] : !t to !row
      %twice = linalg.add ins(%row, %row : !row, !row) outs(%row : !row) -> !row
      %next = tensor.insert_slice %twice into %rows[%j, 0] [1, 3] [1, 1] : !row into !t
      scf.yield %next : !t
    } {independent}
    %next = tensor.insert_slice %done into %whole[%i, 0] [%size, 3] [1, 1] : !t into !t
    scf.yield %next : !t
  } {independent}
  return %r : !t
}
// CHECK:      %[[OWN:.+]] = memref.alloc
// CHECK-NEXT: memref.copy %{{.+}}, %[[OWN]]
// CHECK-NEXT: scf.for %i = %c0 to %n step %c4 {
// CHECK-NEXT:   affine.min
// CHECK-NEXT:   %[[TILE:.+]] = memref.subview %[[OWN]][%i, 0]
// CHECK-NEXT:   scf.for %j = %c0 to %size step %c1 {
// CHECK-NEXT:     %[[ROW:.+]] = memref.subview %[[TILE]][%j, 0] {{.+}} to memref<3xf32, strided<[1], offset: ?>>
// CHECK-NEXT:     linalg.add {{.+}} outs(%[[ROW]] :
// CHECK-NEXT:   } {independent}
// CHECK-NEXT: } {independent}
// CHECK-NEXT: %r = bufferization.to_tensor %[[OWN]]

// -----
// An empty tensor is never copied. Each chain of slices that starts from it gets memory of its own.
// RUN: bufferize,dce
!t = tensor<4xf32>
!half = tensor<2xf32>
func.func @main(%x: f32, %y: f32) -> (!t, !t) {
  %room = tensor.empty() : !t
  %low = tensor.extract_slice %room[0] [2] [1] : !t to !half
  %xs = linalg.fill ins(%x : f32) outs(%low : !half) -> !half
  %begun = tensor.insert_slice %xs into %room[0] [2] [1] : !half into !t
  %high = tensor.extract_slice %begun[2] [2] [1] : !t to !half
  %ys = linalg.fill ins(%y : f32) outs(%high : !half) -> !half
  %both = tensor.insert_slice %ys into %begun[2] [2] [1] : !half into !t
  %other = linalg.fill ins(%y : f32) outs(%room : !t) -> !t
  return %both, %other : !t, !t
}
// CHECK:      %[[OTHER:.+]] = memref.alloc() : memref<4xf32>
// CHECK-NEXT: %[[BOTH:.+]] = memref.alloc() : memref<4xf32>
// CHECK-NEXT: memref.subview %[[BOTH]][0]
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: memref.subview %[[BOTH]][2]
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: %both = bufferization.to_tensor %[[BOTH]]
// CHECK-NEXT: linalg.fill ins(%y : f32) outs(%[[OTHER]] :

// -----
// A tile is read, and then written row by row, also under a mask. The loop goes on carrying its vector.
// RUN: bufferize
!t = tensor<4x2xf32>
!tile = tensor<2x2xf32>
!v = vector<2xf32>
func.func @main(%x: !t, %mask: vector<2xi1>, %first: !v) -> (!t, !v) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %r:2 = scf.for %i = %c0 to %c4 step %c2 iter_args(%whole = %x, %last = %first) -> (!t, !v) {
    %tile = tensor.extract_slice %whole[%i, 0] [2, 2] [1, 1] : !t to !tile
    %top = vector.transfer_read %tile[%c0, %c0], %zero {kept} : !tile, !v
    %bottom = vector.mask %mask { vector.transfer_read %tile[%c1, %c0], %zero : !tile, !v } : vector<2xi1> -> !v
    %one = vector.transfer_write %last, %tile[%c0, %c0] {kept} : !v, !tile
    %two = vector.mask %mask { vector.transfer_write %top, %one[%c1, %c0] : !v, !tile } : vector<2xi1> -> !tile
    %next = tensor.insert_slice %two into %whole[%i, 0] [2, 2] [1, 1] : !tile into !t
    scf.yield %next, %bottom : !t, !v
  }
  return %r#0, %r#1 : !t, !v
}
// CHECK:      scf.for %i = %c0 to %c4 step %c2 iter_args(%last = %first)
// CHECK-NEXT:   %[[TILE:.+]] = memref.subview
// CHECK-NEXT:   %top = vector.transfer_read %[[TILE]][%c0, %c0], %zero {{.*}}kept
// CHECK-NOT:    {{memref.alloc|memref.copy}}
// CHECK:        vector.transfer_write %last, %[[TILE]][%c0, %c0] {{.*}}kept
// CHECK-NEXT:   vector.mask %mask
// CHECK-NOT:    {{memref.alloc|memref.copy}}
// CHECK:        scf.yield %bottom

// -----
// Of a padded empty tensor, only the border is stored. Its middle is then computed in place.
// RUN: bufferize,dce
!t = tensor<2x3xf32>
!padded = tensor<4x6xf32>
func.func @main(%x: !t, %border: f32) -> !padded {
  %room = tensor.empty() : !t
  %p = tensor.pad %room low[1, 1] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %border : f32
  } : !t to !padded
  %middle = tensor.extract_slice %p[1, 1] [2, 3] [1, 1] : !padded to !t
  %done = linalg.abs ins(%x : !t) outs(%middle : !t) -> !t
  %r = tensor.insert_slice %done into %p[1, 1] [2, 3] [1, 1] : !t into !padded
  return %r : !padded
}
// CHECK:      %[[WHOLE:.+]] = memref.alloc
// CHECK-SAME: memref<4x6xf32>
// CHECK-NOT:  {{memref.alloc|memref.copy|linalg.fill}}
// CHECK:      %[[MIDDLE:.+]] = memref.subview %[[WHOLE]][1, 1]
// CHECK-NEXT: linalg.abs {{.+}} outs(%[[MIDDLE]] :
// CHECK-NEXT: %r = bufferization.to_tensor %[[WHOLE]]

// -----
// An update under a condition is in place too. An iteration that needs the old tensor afterwards copies it,
// and is then not independent of the others.
// RUN: bufferize
// ARGS: %flag = True
// ARGS: %flag = False
!t = tensor<3xf32>
func.func @main(%x: !t, %flag: i1, %y: f32, %out: memref<3xf32>) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %x) -> !t {
    %maybe = scf.if %flag -> !t {
      %changed = tensor.insert %y into %t[%i] : !t
      scf.yield %changed : !t
    } else {
      scf.yield %t : !t
    }
    %next = tensor.insert %y into %maybe[%i] : !t
    %old = tensor.extract %maybe[%i] : !t
    memref.store %old, %out[%i] : memref<3xf32>
    scf.yield %next : !t
  } {independent}
  return %r : !t
}
// CHECK:      scf.if %flag {
// CHECK-NEXT:   memref.store %y, %[[OWN:.+]][%i]
// CHECK-NOT:    memref.copy
// CHECK:      %[[NEXT:.+]] = memref.alloc
// CHECK-NEXT: memref.copy %[[OWN]], %[[NEXT]]
// CHECK:      memref.copy %[[NEXT]], %[[OWN]]
// CHECK-NOT:  independent

// -----
// A loop that swaps its tensors sets both aside before it writes either. What it only updates is not copied.
// RUN: bufferize
!t = tensor<3xindex>
func.func @main(%x: !t, %y: !t, %z: !t) -> (!t, !t, !t) {
  %r:3 = affine.for %i = 0 to 3 iter_args(%a = %x, %b = %y, %c = %z) -> (!t, !t, !t) {
    %new_a = tensor.insert %i into %a[%i] : !t
    %new_c = tensor.insert %i into %c[%i] : !t
    affine.yield %b, %new_a, %new_c : !t, !t, !t
  }
  return %r#0, %r#1, %r#2 : !t, !t, !t
}
// CHECK:      affine.for %i = 0 to 3 {
// CHECK-NEXT:   memref.store %i, %[[A:.+]][%i]
// CHECK-NEXT:   memref.store
// CHECK-NEXT:   memref.alloc
// CHECK-NEXT:   memref.copy %[[B:.+]], %[[OLD_B:.+]] :
// CHECK-NEXT:   memref.alloc
// CHECK-NEXT:   memref.copy %[[A]], %[[OLD_A:.+]] :
// CHECK-NEXT:   memref.copy %[[OLD_B]], %[[A]] :
// CHECK-NEXT:   memref.copy %[[OLD_A]], %[[B]] :
// CHECK-NEXT: }

// -----
// A tensor that grows needs a new buffer in each iteration, so the loop carries it. It need not carry the other.
// RUN: bufferize
!t = tensor<?xindex>
func.func @main(%x: !t, %z: !t) -> (!t, !t) {
  // expected-remark @below {{update_in_loop: may have other sizes than the tensor that it got}}
  %r:2 = affine.for %i = 0 to 3 iter_args(%a = %x, %c = %z) -> (!t, !t) {
    %longer = tensor.concat dim(0) %a, %a : (!t, !t) -> !t
    %new_c = tensor.insert %i into %c[%i] : !t
    affine.yield %longer, %new_c : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}
// CHECK: affine.for {{.+}} -> (memref<?xindex>) {

// -----
// A while loop updates in place too, and a choice within it gets one buffer.
// RUN: bufferize
!t = tensor<3xindex>
func.func @main(%x: !t, %y: !t) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:3 = scf.while (%n = %c0, %a = %x, %b = %y) : (index, !t, !t) -> (index, !t, !t) {
    %goes_on = arith.cmpi slt, %n, %c3 : index
    scf.condition(%goes_on) %n, %a, %b : index, !t, !t
  } do {
  ^body(%i: index, %a: !t, %b: !t):
    %new_a = tensor.insert %i into %a[%i] : !t
    %chosen = scf.index_switch %i -> !t
    case 1 { scf.yield %x : !t }
    default { scf.yield %b : !t }
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %new_a, %chosen : index, !t, !t
  }
  return %r#1, %r#2 : !t, !t
}
// CHECK:      scf.while (%n = %c0) : (index) -> index {
// CHECK-NEXT:   arith.cmpi
// CHECK-NEXT:   scf.condition
// CHECK:        memref.store
// CHECK-NEXT:   %[[CHOSEN:.+]] = memref.alloc
// CHECK-NEXT:   scf.index_switch %i{{$}}
// CHECK:          memref.copy %{{.+}}, %[[CHOSEN]]
// CHECK:          memref.copy %{{.+}}, %[[CHOSEN]]

// -----
// The iterations of a forall see the tensor that it started with, wherever they look beyond their own slice.
// RUN: bufferize
!t = tensor<4xf32>
!one = tensor<1xf32>
func.func @main(%x: !t) -> !t {
  %own = linalg.abs ins(%x : !t) outs(%x : !t) -> !t
  %r = scf.forall (%i) = (1) to (4) step (1) shared_outs(%out = %own) -> !t {
    %before = affine.apply affine_map<(i) -> (i - 1)>(%i)
    %left = tensor.extract_slice %out[%before] [1] [1] : !t to !one
    %here = tensor.extract_slice %out[%i] [1] [1] : !t to !one
    %sum = linalg.add ins(%left, %here : !one, !one) outs(%here : !one) -> !one
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %out[%i] [1] [1] : !one into !t
    }
  }
  return %r : !t
}
// CHECK:      memref.copy %[[OLD:.+]], %[[NEW:.+]] :
// CHECK:      scf.forall
// CHECK:        memref.subview %[[OLD]][%before]
// CHECK-NEXT:   %[[HERE:.+]] = memref.subview %[[NEW]][%i]
// CHECK-NEXT:   linalg.add {{.+}} outs(%[[HERE]] :
// CHECK-NOT:    memref.copy

// -----
// Iterations whose slices overlap run in turn.
// RUN: bufferize
!t = tensor<4xf32>
!two = tensor<2xf32>
func.func @main(%x: !t) -> !t {
  %r = scf.forall (%i) in (3) shared_outs(%out = %x) -> !t {
    %pair = tensor.extract_slice %out[%i] [2] [1] : !t to !two
    %twice = linalg.add ins(%pair, %pair : !two, !two) outs(%pair : !two) -> !two
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %twice into %out[%i] [2] [1] : !two into !t
    }
  }
  return %r : !t
}
// CHECK-NOT: scf.forall
// CHECK:     scf.for %

// -----
// With whole tiles, a pack and an unpack are plain copies by indexing maps, straight into their destinations.
// RUN: bufferize
!plain = tensor<4x6xf32>
!tiles = tensor<2x2x3x2xf32>
func.func @main(%x: !plain) -> (!tiles, !plain) {
  %room = tensor.empty() : !tiles
  %tiles = linalg.pack %x outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %room : !plain -> !tiles
  %other = tensor.empty() : !plain
  %back = linalg.unpack %tiles inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %other : !tiles -> !plain
  return %tiles, %back : !tiles, !plain
}
// CHECK:     memref.alloc() : memref<2x2x3x2xf32>
// CHECK-NOT: {{memref.copy|memref.load}}
// CHECK:     memref.alloc() : memref<4x6xf32>
// CHECK-NOT: {{memref.alloc|memref.copy|memref.load}}

// -----
// A view of one dimension from the start has the identity layout, and so has what it expands to.
// RUN: bufferize
func.func @main(%t: tensor<8xf32>) -> tensor<2x3xf32> {
  %part = tensor.extract_slice %t[0] [6] [1] : tensor<8xf32> to tensor<6xf32>
  %r = tensor.expand_shape %part [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
// CHECK: memref.expand_shape {{.+}} : memref<6xf32, strided<[1]>> into memref<2x3xf32>
