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
// CHECK-NEXT: linalg.reduce ins(%[[X]] : {{.+}}) outs(%[[OUT]] :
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
// CHECK:      %[[OWN:.+]] = bufferization.to_buffer %x :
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
// CHECK:     %[[CHOSEN:.+]] = scf.if %flag -> memref<2xf32>
// CHECK-NOT: memref.copy
// CHECK:     %r = bufferization.to_tensor %[[CHOSEN]]

// -----
// A forall runs its iterations in turn, and each copies its slice into the whole.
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
// CHECK:      scf.for %[[I:.+]] = %c0 to %c2 step %c1 {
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
func.func @main(%x: tensor<4xf32>, %mask: vector<4xi1>, %i: index, %border: f32) {
  %v = vector.mask %mask {
    // expected-remark @below {{vector_access_to_buffer: the vector.mask around it has no room for more ops}}
    vector.transfer_read %x[%i], %border : tensor<4xf32>, vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  // expected-remark @below {{fold_round_trip: %x does not come from a ranked buffer}}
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
