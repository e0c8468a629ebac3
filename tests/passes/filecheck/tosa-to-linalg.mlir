// An elementwise op is one generic that writes into an empty tensor.
// RUN: tosa-to-linalg
!t = tensor<2x3xf32>
func.func @main(%x: !t, %y: !t) -> !t {
  %r = tosa.sub %x, %y : (!t, !t) -> !t
  return %r : !t
}
// CHECK:      %[[EMPTY:.+]] = tensor.empty() : tensor<2x3xf32>
// CHECK-NEXT: %r = linalg.generic
// CHECK-COUNT-3: affine_map<(d0, d1) -> (d0, d1)>
// CHECK-NEXT:   iterator_types = ["parallel", "parallel"]
// CHECK-NEXT:   ins(%x, %y :
// CHECK-NEXT:   outs(%[[EMPTY]] :
// CHECK-NEXT: ^bb0(%[[X:.+]]: f32, %[[Y:.+]]: f32, %{{.+}}: f32):
// CHECK-NEXT:   %[[R:.+]] = arith.subf %[[X]], %[[Y]] : f32
// CHECK-NEXT:   linalg.yield %[[R]]
// CHECK:      return %r

// -----
// Tensors of rank 0 give a generic with no loops.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<f64>) -> tensor<f64> {
  %r = tosa.abs %x : (tensor<f64>) -> tensor<f64>
  return %r : tensor<f64>
}
// CHECK: indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>]
// CHECK: iterator_types = []
// CHECK: math.absf

// -----
// A static size of 1 is broadcast by the indexing map, with no copy and no check.
// RUN: tosa-to-linalg
func.func @main(%column: tensor<2x1xf32>, %row: tensor<1x3xf32>) -> tensor<2x3xf32> {
  %r = tosa.add %column, %row : (tensor<2x1xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
// CHECK-NOT: {{scf.if|cf.assert}}
// CHECK:     [affine_map<(d0, d1) -> (d0, 0)>, affine_map<(d0, d1) -> (0, d1)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK:     ins(%column, %row :

// -----
// A dynamic size that alone decides the result's needs no check either.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<?xf32>, %one: tensor<1xf32>) -> tensor<?xf32> {
  %r = tosa.add %x, %one : (tensor<?xf32>, tensor<1xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
// CHECK:     %[[N:.+]] = tensor.dim %x
// CHECK-NOT: {{scf.if|cf.assert}}
// CHECK:     tensor.empty(%[[N]])
// CHECK:     ins(%x, %one :

// -----
// Either of two dynamic sizes may be 1, so each is checked, and its operand stretched under a condition.
// RUN: tosa-to-linalg
// ARGS: %x = 4x; %y = 4x
// ARGS: %x = 1x; %y = 4x
// ARGS: %x = 4x; %y = 1x
!t = tensor<?xf32>
func.func @main(%x: !t, %y: !t) -> !t {
  %r = tosa.add %x, %y : (!t, !t) -> !t
  return %r : !t
}
// CHECK:      %[[M:.+]] = tensor.dim %x
// CHECK:      %[[N:.+]] = tensor.dim %y
// CHECK:      %[[SIZE:.+]] = arith.select %{{.+}}, %[[N]], %[[M]]
// CHECK-NEXT: %[[IS_ONE:.+]] = arith.cmpi eq, %[[M]], %c1
// CHECK-NEXT: %[[IS_FULL:.+]] = arith.cmpi eq, %[[M]], %[[SIZE]]
// CHECK-NEXT: %[[FITS:.+]] = arith.ori %[[IS_ONE]], %[[IS_FULL]]
// CHECK-NEXT: cf.assert %[[FITS]], "the sizes of dimension 0 do not broadcast"
// CHECK-NEXT: %[[X:.+]] = scf.if %[[IS_ONE]]
// CHECK-NEXT:   tensor.empty(%[[SIZE]])
// CHECK:        [affine_map<(d0) -> (0)>, affine_map<(d0) -> (d0)>]
// CHECK:      } else {
// CHECK-NEXT:   scf.yield %x
// CHECK:      cf.assert
// CHECK-NEXT: %[[Y:.+]] = scf.if
// CHECK:      ins(%[[X]], %[[Y]] :

// -----
// Beside a static size, a dynamic one must be that or 1.
// RUN: tosa-to-linalg
// ARGS: %x = 1x
// ARGS: %x = 4x
func.func @main(%x: tensor<?xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %r = tosa.add %x, %y : (tensor<?xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}
// CHECK:      %[[N:.+]] = tensor.dim %x
// CHECK:      arith.cmpi eq, %[[N]], %c4
// CHECK:      cf.assert
// CHECK-NEXT: %[[X:.+]] = scf.if
// CHECK:      tensor.empty() : tensor<4xi32>
// CHECK:      ins(%[[X]], %y :

// -----
// The functions of one float that have an op of their own in the math dialect.
// RUN: tosa-to-linalg
// ARGS: %x = [0.25, 1.5, 7.0]
!t = tensor<3xf32>
func.func @main(%x: !t) -> (!t, !t, !t, !t, !t, !t, !t, !t, !t, !t) {
  // CHECK: math.ceil
  %0 = tosa.ceil %x : (!t) -> !t
  // CHECK: math.floor
  %1 = tosa.floor %x : (!t) -> !t
  // CHECK: math.cos
  %2 = tosa.cos %x : (!t) -> !t
  // CHECK: math.sin
  %3 = tosa.sin %x : (!t) -> !t
  // CHECK: math.erf
  %4 = tosa.erf %x : (!t) -> !t
  // CHECK: math.exp
  %5 = tosa.exp %x : (!t) -> !t
  // CHECK: math.log
  %6 = tosa.log %x : (!t) -> !t
  // CHECK: math.rsqrt
  %7 = tosa.rsqrt %x : (!t) -> !t
  // CHECK: math.tanh
  %8 = tosa.tanh %x : (!t) -> !t
  // CHECK: math.powf
  %9 = tosa.pow %x, %2 : (!t, !t) -> !t
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : !t, !t, !t, !t, !t, !t, !t, !t, !t, !t
}

// -----
// A reciprocal divides 1, and a half-precision sigmoid is computed in f32.
// RUN: tosa-to-linalg
!t = tensor<4xf16>
func.func @main(%x: !t) -> (!t, !t) {
  // CHECK:      %[[ONE:.+]] = arith.constant 1.000000e+00 : f16
  // CHECK:      arith.divf %[[ONE]], %{{.+}} : f16
  %0 = tosa.reciprocal %x : (!t) -> !t
  // CHECK:      %[[WIDE:.+]] = arith.extf %{{.+}} : f16 to f32
  // CHECK-NEXT: %[[MINUS:.+]] = arith.negf %[[WIDE]]
  // CHECK-NEXT: math.exp %[[MINUS]]
  // CHECK-NEXT: arith.addf
  // CHECK-NEXT: %[[SHARE:.+]] = arith.divf
  // CHECK-NEXT: arith.truncf %[[SHARE]] : f32 to f16
  %1 = tosa.sigmoid %x : (!t) -> !t
  return %0, %1 : !t, !t
}

// -----
// The integer ops that are one arith or math op each.
// RUN: tosa-to-linalg
// ARGS: %y = [1, 3, 7, 30]
!t = tensor<4xi32>
func.func @main(%x: !t, %y: !t) -> (!t, !t, !t, !t, !t, !t, !t, !t, !t) {
  // CHECK: math.absi
  %0 = tosa.abs %x : (!t) -> !t
  // CHECK: math.ctlz
  %1 = tosa.clz %x : (!t) -> !t
  // CHECK: arith.andi
  %2 = tosa.bitwise_and %x, %y : (!t, !t) -> !t
  // CHECK: arith.ori
  %3 = tosa.bitwise_or %x, %y : (!t, !t) -> !t
  // CHECK: arith.xori
  %4 = tosa.bitwise_xor %x, %y : (!t, !t) -> !t
  // CHECK: %[[ONES:.+]] = arith.constant -1 : i32
  // CHECK: arith.xori %{{.+}}, %[[ONES]]
  %5 = tosa.bitwise_not %x : (!t) -> !t
  // CHECK: arith.divsi
  %6 = tosa.intdiv %x, %y : (!t, !t) -> !t
  // CHECK: arith.shli
  %7 = tosa.logical_left_shift %x, %y : (!t, !t) -> !t
  // CHECK: arith.shrui
  %8 = tosa.logical_right_shift %x, %y : (!t, !t) -> !t
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : !t, !t, !t, !t, !t, !t, !t, !t, !t
}

// -----
// Logical ops are bitwise ops on i1.
// RUN: tosa-to-linalg
// ARGS: %x = [0, 0, 1, 1]; %y = [0, 1, 0, 1]
!t = tensor<4xi1>
func.func @main(%x: !t, %y: !t) -> (!t, !t, !t, !t) {
  // CHECK: arith.andi
  %0 = tosa.logical_and %x, %y : (!t, !t) -> !t
  // CHECK: arith.ori
  %1 = tosa.logical_or %x, %y : (!t, !t) -> !t
  // CHECK: arith.xori
  %2 = tosa.logical_xor %x, %y : (!t, !t) -> !t
  // CHECK: %[[TRUE:.+]] = arith.constant true
  // CHECK: arith.xori %{{.+}}, %[[TRUE]]
  %3 = tosa.logical_not %x : (!t) -> !t
  return %0, %1, %2, %3 : !t, !t, !t, !t
}

// -----
// Comparisons of floats are ordered, so false for a NaN. A select takes three operands.
// RUN: tosa-to-linalg
// ARGS: %x = [1, 2, 3, nan]; %y = [2, 2, 2, 2]
!t = tensor<4xf32>
!b = tensor<4xi1>
func.func @main(%x: !t, %y: !t) -> (!b, !b, !t) {
  // CHECK: arith.cmpf oeq
  %0 = tosa.equal %x, %y : (!t, !t) -> !b
  // CHECK: arith.cmpf oge
  %1 = tosa.greater_equal %x, %y : (!t, !t) -> !b
  // CHECK: arith.cmpf ogt
  %more = tosa.greater %x, %y : (!t, !t) -> !b
  // CHECK:      ins(%more, %x, %y :
  // CHECK:      ^bb0(%[[IF:.+]]: i1, %[[X:.+]]: f32, %[[Y:.+]]: f32, %{{.+}}: f32):
  // CHECK-NEXT:   arith.select %[[IF]], %[[X]], %[[Y]]
  %2 = tosa.select %more, %x, %y : (!b, !t, !t) -> !t
  return %0, %1, %2 : !b, !b, !t
}

// -----
// nan_mode chooses between the extremes that pass a NaN on and those that ignore it.
// RUN: tosa-to-linalg
// ARGS: %x = [nan, 1, 5]; %y = [2, nan, 3]
!t = tensor<3xf32>
func.func @main(%x: !t, %y: !t) -> (!t, !t, !t, !t) {
  // CHECK: arith.maximumf
  %0 = tosa.maximum %x, %y : (!t, !t) -> !t
  // CHECK: arith.maxnumf
  %1 = tosa.maximum %x, %y {nan_mode = IGNORE} : (!t, !t) -> !t
  // CHECK: arith.minimumf
  %2 = tosa.minimum %x, %y : (!t, !t) -> !t
  // CHECK: arith.minnumf
  %3 = tosa.minimum %x, %y {nan_mode = IGNORE} : (!t, !t) -> !t
  return %0, %1, %2, %3 : !t, !t, !t, !t
}

// -----
// Unsigned tensors cross to signless ones and back, and the op in between reads them as unsigned.
// RUN: tosa-to-linalg
!t = tensor<8xui8>
func.func @main(%x: !t, %y: !t) -> !t {
  %r = tosa.maximum %x, %y : (!t, !t) -> !t
  return %r : !t
}
// CHECK: %[[X:.+]] = builtin.unrealized_conversion_cast %x : tensor<8xui8> to tensor<8xi8>
// CHECK: %[[Y:.+]] = builtin.unrealized_conversion_cast %y : tensor<8xui8> to tensor<8xi8>
// CHECK: %[[R:.+]] = linalg.generic
// CHECK:   ins(%[[X]], %[[Y]] :
// CHECK:   arith.maxui
// CHECK: %r = builtin.unrealized_conversion_cast %[[R]] : tensor<8xi8> to tensor<8xui8>

// -----
// A clamp is a maximum and then a minimum.
// RUN: tosa-to-linalg
!t = tensor<8xi8>
func.func @main(%x: !t) -> !t {
  %r = tosa.clamp %x {min_val = -5 : i8, max_val = 50 : i8} : (!t) -> !t
  return %r : !t
}
// CHECK-DAG:  %[[LOW:.+]] = arith.constant -5 : i8
// CHECK-DAG:  %[[HIGH:.+]] = arith.constant 50 : i8
// CHECK:      %[[RAISED:.+]] = arith.maxsi %{{.+}}, %[[LOW]]
// CHECK-NEXT: arith.minsi %[[RAISED]], %[[HIGH]]

// -----
// A product with a shift of 0 is just a product. With another, it is rounded in 64 bits.
// RUN: tosa-to-linalg
!t = tensor<8xi32>
func.func @main(%x: !t, %y: !t) -> (!t, !t) {
  %none = arith.constant dense<0> : tensor<1xi8>
  %three = arith.constant dense<3> : tensor<1xi8>
  // CHECK:      %[[PLAIN:.+]] = arith.muli %{{.+}} : i32
  // CHECK-NEXT: linalg.yield %[[PLAIN]]
  %0 = tosa.mul %x, %y, %none : (!t, !t, tensor<1xi8>) -> !t
  // CHECK:      %[[SHIFT:.+]] = arith.constant 3 : i64
  // CHECK:      %[[WIDE:.+]] = arith.muli %{{.+}} : i64
  // CHECK-NEXT: %[[ROUNDED:.+]] = arith.addi %[[WIDE]],
  // CHECK-NEXT: %[[SHIFTED:.+]] = arith.shrsi %[[ROUNDED]], %[[SHIFT]]
  // CHECK-NEXT: arith.trunci %[[SHIFTED]] : i64 to i32
  %1 = tosa.mul %x, %y, %three : (!t, !t, tensor<1xi8>) -> !t
  return %0, %1 : !t, !t
}

// -----
// A negation with zero points subtracts from their sum in a wider type, and saturates.
// RUN: tosa-to-linalg
// ARGS: %x = [-128, -1, 0, 127]
!t = tensor<4xi8>
func.func @main(%x: !t) -> !t {
  %from = arith.constant dense<3> : tensor<1xi8>
  %to = arith.constant dense<-9> : tensor<1xi8>
  %r = tosa.negate %x, %from, %to : (!t, tensor<1xi8>, tensor<1xi8>) -> !t
  return %r : !t
}
// CHECK:      %[[SUM:.+]] = arith.addi %c3_i32, %c-9_i32
// CHECK-NEXT: %[[WIDE:.+]] = arith.extsi %{{.+}} : i8 to i32
// CHECK-NEXT: arith.subi %[[SUM]], %[[WIDE]]
// CHECK-NEXT: arith.maxsi %{{.+}}, %c-128_i32
// CHECK-NEXT: arith.minsi %{{.+}}, %c127_i32
// CHECK-NEXT: arith.trunci

// -----
// A rounding shift adds the last bit that it shifted out, unless it shifts by 0.
// RUN: tosa-to-linalg
// ARGS: %x = [7, 7, -7, 6]; %by = [0, 1, 2, 2]
!t = tensor<4xi32>
func.func @main(%x: !t, %by: !t) -> (!t, !t) {
  // CHECK:      %[[PLAIN:.+]] = arith.shrsi
  // CHECK-NEXT: linalg.yield %[[PLAIN]]
  %0 = tosa.arithmetic_right_shift %x, %by {round = false} : (!t, !t) -> !t
  // CHECK:      %[[SHIFTED:.+]] = arith.shrsi
  // CHECK:      %[[BIT:.+]] = arith.andi %{{.+}}, %c1_i32
  // CHECK:      %[[UP:.+]] = arith.select %{{.+}}, %[[BIT]], %c0_i32
  // CHECK-NEXT: arith.addi %[[SHIFTED]], %[[UP]]
  %1 = tosa.arithmetic_right_shift %x, %by {round = true} : (!t, !t) -> !t
  return %0, %1 : !t, !t
}

// -----
// A cast of a float to an integer rounds to even and saturates. To i1, it compares with 0.
// RUN: tosa-to-linalg
// ARGS: %x = [0, 0.5, 1.5, -2.5, 1e9, -1e9]
!t = tensor<6xf32>
func.func @main(%x: !t) -> (tensor<6xi8>, tensor<6xi1>, tensor<6xf32>) {
  // CHECK:      %[[ROUNDED:.+]] = math.roundeven
  // CHECK:      %[[BYTE:.+]] = arith.fptosi %{{.+}} : f32 to i8
  // CHECK-NEXT: %[[IS_OVER:.+]] = arith.cmpf oge, %[[ROUNDED]],
  // CHECK-NEXT: arith.select %[[IS_OVER]], %c127_i8, %[[BYTE]]
  %0 = tosa.cast %x : (!t) -> tensor<6xi8>
  // CHECK:      arith.cmpf une
  %1 = tosa.cast %x : (!t) -> tensor<6xi1>
  // CHECK:      arith.uitofp %{{.+}} : i1 to f32
  %2 = tosa.cast %1 : (tensor<6xi1>) -> !t
  return %0, %1, %2 : tensor<6xi8>, tensor<6xi1>, !t
}

// -----
// A sum fills with 0, reduces, and puts the axis back with size 1.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<?x3x4xf32>) -> tensor<?x1x4xf32> {
  %r = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<?x3x4xf32>) -> tensor<?x1x4xf32>
  return %r : tensor<?x1x4xf32>
}
// CHECK:      %[[N:.+]] = tensor.dim %x
// CHECK:      %[[ZERO:.+]] = arith.constant 0.000000e+00 : f32
// CHECK:      %[[START:.+]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK-NEXT: %[[SUMS:.+]] = linalg.reduce ins(%x : {{.+}}) outs(%[[START]] : tensor<?x4xf32>) dimensions = [1]
// CHECK:        arith.addf
// CHECK:      %r = tensor.expand_shape %[[SUMS]] {{.+}} output_shape [%[[N]], 1, 4]

// -----
// Each other reduction starts from its own identity: infinity for floats' extremes, or NaN if that is ignored.
// RUN: tosa-to-linalg
// ARGS: %x = [2, 3, 4]; %flags = [1, 1, 1]
// ARGS: %x = [-inf, -inf, -inf]; %flags = [0, 0, 0]
// ARGS: %x = [nan, 3, inf]; %flags = [0, 1, 0]
!t = tensor<3xf32>
!one = tensor<1xf32>
func.func @main(%x: !t, %flags: tensor<3xi1>) -> (!one, !one, !one, !one, tensor<1xi1>, tensor<1xi1>) {
  // CHECK: arith.constant 1.000000e+00 : f32
  // CHECK: arith.mulf
  %0 = tosa.reduce_product %x {axis = 0 : i32} : (!t) -> !one
  // CHECK: arith.constant 0xFF800000 : f32
  // CHECK: arith.maximumf
  %1 = tosa.reduce_max %x {axis = 0 : i32} : (!t) -> !one
  // CHECK: arith.constant 0x7F800000 : f32
  // CHECK: arith.minimumf
  %2 = tosa.reduce_min %x {axis = 0 : i32} : (!t) -> !one
  // CHECK: arith.constant 0x7FC00000 : f32
  // CHECK: arith.maxnumf
  %3 = tosa.reduce_max %x {axis = 0 : i32, nan_mode = IGNORE} : (!t) -> !one
  // CHECK: arith.constant true
  // CHECK: arith.andi
  %4 = tosa.reduce_all %flags {axis = 0 : i32} : (tensor<3xi1>) -> tensor<1xi1>
  // CHECK: arith.constant false
  // CHECK: arith.ori
  %5 = tosa.reduce_any %flags {axis = 0 : i32} : (tensor<3xi1>) -> tensor<1xi1>
  return %0, %1, %2, %3, %4, %5 : !one, !one, !one, !one, tensor<1xi1>, tensor<1xi1>
}

// -----
// A half-precision sum runs in f32, and is rounded once at the end.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<2x9xf16>) -> tensor<2x1xf16> {
  %r = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<2x9xf16>) -> tensor<2x1xf16>
  return %r : tensor<2x1xf16>
}
// CHECK:      %[[SUMS:.+]] = linalg.reduce {{.+}} : tensor<2xf32>) dimensions = [1]
// CHECK:        arith.extf
// CHECK-NEXT:   arith.addf %{{.+}} : f32
// CHECK:      ins(%[[SUMS]] :
// CHECK:        arith.truncf

// -----
// An argmax carries the index and the maximum. Only a greater value wins, so a tie keeps the first.
// RUN: tosa-to-linalg
// ARGS: %x = [[1, 7, 7], [-9, -9, -9]]
func.func @main(%x: tensor<2x3xi8>) -> tensor<2xi32> {
  %r = tosa.argmax %x {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
// CHECK:      %[[INDICES:.+]] = linalg.fill ins(%c0_i32
// CHECK:      %[[MAXIMA:.+]] = linalg.fill ins(%c-128_i8
// CHECK:      iterator_types = ["parallel", "reduction"]
// CHECK:      outs(%[[INDICES]], %[[MAXIMA]] :
// CHECK-NEXT: ^bb0(%[[X:.+]]: i8, %[[INDEX:.+]]: i32, %[[BEST:.+]]: i8):
// CHECK-NEXT:   %[[WINS:.+]] = arith.cmpi sgt, %[[X]], %[[BEST]]
// CHECK-NEXT:   linalg.index 1
// CHECK:        arith.select %[[WINS]], %{{.+}}, %[[INDEX]]
// CHECK-NEXT:   arith.select %[[WINS]], %[[X]], %[[BEST]]

// -----
// An argmax that ignores NaN starts from NaN, so that it still finds a -inf.
// RUN: tosa-to-linalg
// ARGS: %x = [[nan, -inf, -inf], [1, nan, 2]]
func.func @main(%x: tensor<2x3xf32>) -> tensor<2xi32> {
  %r = tosa.argmax %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<2x3xf32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
// CHECK:      arith.constant 0x7FC00000 : f32
// CHECK:      ^bb0(%[[X:.+]]: f32, %{{.+}}: i32, %[[BEST:.+]]: f32):
// CHECK-NEXT:   arith.cmpf ugt, %[[X]], %[[BEST]]
// CHECK-NEXT:   arith.cmpf uno, %[[X]], %[[X]]

// -----
// A rescale subtracts a zero point, scales, adds the other, and clips. The scaling is left to tosa-to-arith.
// RUN: tosa-to-linalg
!t = tensor<8xi8>
func.func @main(%x: !t) -> !t {
  %multiplier = arith.constant dense<1500000000> : tensor<1xi32>
  %shift = arith.constant dense<30> : tensor<1xi8>
  %from = arith.constant dense<3> : tensor<1xi8>
  %to = arith.constant dense<-7> : tensor<1xi8>
  %r = tosa.rescale %x, %multiplier, %shift, %from, %to
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (!t, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> !t
  return %r : !t
}
// CHECK:      ins(%x : tensor<8xi8>)
// CHECK:      %[[WIDE:.+]] = arith.extsi
// CHECK-NEXT: %[[CENTRED:.+]] = arith.subi %[[WIDE]], %c3_i32
// CHECK-NEXT: %[[SCALED:.+]] = tosa.apply_scale %[[CENTRED]], %c1500000000_i32, %c30_i8 {rounding_mode = DOUBLE_ROUND}
// CHECK-NEXT: arith.addi %[[SCALED]], %c-7_i32
// CHECK-NEXT: arith.maxsi %{{.+}}, %c-128_i32
// CHECK-NEXT: arith.minsi %{{.+}}, %c127_i32
// CHECK-NEXT: arith.trunci

// -----
// Per channel, the scales are inputs along the last loop. Zero points of 0 cost nothing, and the input is unsigned.
// RUN: tosa-to-linalg
// ARGS: %multipliers = [16384, 20000, 32767]; %shifts = [14, 15, 13]
!t = tensor<4x3xi8>
func.func @main(%x: !t, %multipliers: tensor<3xi16>, %shifts: tensor<3xi8>) -> !t {
  %zero = arith.constant dense<0> : tensor<1xi8>
  %r = tosa.rescale %x, %multipliers, %shifts, %zero, %zero
      {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = true, input_unsigned = true, output_unsigned = false}
      : (!t, tensor<3xi16>, tensor<3xi8>, tensor<1xi8>, tensor<1xi8>) -> !t
  return %r : !t
}
// CHECK-COUNT-2: affine_map<(d0, d1) -> (d1)>
// CHECK:      ins(%x, %multipliers, %shifts :
// CHECK:      %[[WIDE:.+]] = arith.extui %{{.+}} : i8 to i32
// CHECK-NEXT: %[[BY:.+]] = arith.extsi %{{.+}} : i16 to i32
// CHECK-NEXT: %[[SCALED:.+]] = tosa.apply_scale %[[WIDE]], %[[BY]],
// CHECK-NEXT: arith.maxsi %[[SCALED]],

// -----
// One pixel stays as it is, but for integer interpolation, which multiplies it by both numerators.
// RUN: tosa-to-linalg
!t = tensor<2x1x1x3xi8>
func.func @main(%x: !t) -> (!t, tensor<2x1x1x3xi32>) {
  %scale = tosa.const_shape {values = dense<[2, 1, 3, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %same = tosa.resize %x, %scale, %none, %none {mode = NEAREST_NEIGHBOR}
      : (!t, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> !t
  %scaled = tosa.resize %x, %scale, %none, %none {mode = BILINEAR}
      : (!t, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x1x1x3xi32>
  return %same, %scaled : !t, tensor<2x1x1x3xi32>
}
// CHECK-NOT: tensor.extract
// CHECK:     arith.muli %{{.+}}, %c6_i32
// CHECK:     return %x, %scaled

// -----
// An image of one row is resized as one row, and then broadcast.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<1x1x3x2xf32>) -> tensor<1x4x5x2xf32> {
  %scale = tosa.const_shape {values = dense<[4, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[3, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-remark @below {{resize_one_pixel: it resizes 1x3 to 4x5, not one pixel to one pixel}}
  %r = tosa.resize %x, %scale, %offset, %border {mode = NEAREST_NEIGHBOR}
      : (tensor<1x1x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x5x2xf32>
  return %r : tensor<1x4x5x2xf32>
}
// CHECK:      %[[ROW:.+]] = linalg.generic
// CHECK:        tensor.extract %x
// CHECK:      } -> tensor<1x1x5x2xf32>
// CHECK:      %r = linalg.generic
// CHECK-NEXT:   [affine_map<(d0, d1, d2, d3) -> (d0, 0, d2, d3)>,
// CHECK:        ins(%[[ROW]] :

// -----
// In general, the nearest pixel is one extraction, at a position that is rounded and then clipped.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<1x2x3x1xf32>) -> tensor<1x3x5x1xf32> {
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-remark @below {{resize_one_pixel: it resizes 2x3 to 3x5}}
  // expected-remark @below {{resize_then_broadcast: neither side of the 2x3 image has size 1 and grows}}
  %r = tosa.resize %x, %scale, %none, %none {mode = NEAREST_NEIGHBOR}
      : (tensor<1x2x3x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x5x1xf32>
  return %r : tensor<1x3x5x1xf32>
}
// CHECK:      linalg.index 1
// CHECK:      arith.select
// CHECK:      %[[ROW:.+]] = arith.minsi %{{.+}}, %c1
// CHECK-NEXT: linalg.index 2
// CHECK:      arith.select
// CHECK:      %[[COLUMN:.+]] = arith.minsi %{{.+}}, %c2
// CHECK:      %[[PIXEL:.+]] = tensor.extract %x[%{{.+}}, %[[ROW]], %[[COLUMN]], %{{.+}}]
// CHECK-NEXT: linalg.yield %[[PIXEL]]

// -----
// Interpolation mixes four pixels. A negative offset gives negative positions, which are floored.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<1x2x2x1xi8>) -> tensor<1x4x4x1xi32> {
  %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x2x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x1xi32>
  return %r : tensor<1x4x4x1xi32>
}
// CHECK-COUNT-2: arith.floordivsi
// CHECK-COUNT-4: tensor.extract %x
// CHECK-NOT:     {{tensor.extract|arith.div}}

// -----
// Interpolation of floats has weights that add up to 1.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<1x2x2x1xf32>) -> tensor<1x4x4x1xf32> {
  %scale = tosa.const_shape {values = dense<[3, 1, 3, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %scale, %none, %none {mode = BILINEAR}
      : (tensor<1x2x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x1xf32>
  return %r : tensor<1x4x4x1xf32>
}
// CHECK-DAG:     %[[THREE:.+]] = arith.constant 3.000000e+00
// CHECK-DAG:     %[[ONE:.+]] = arith.constant 1.000000e+00
// CHECK:         %[[WEIGHT:.+]] = arith.divf %{{.+}}, %[[THREE]]
// CHECK:         arith.subf %[[ONE]], %[[WEIGHT]]
// CHECK-COUNT-4: tensor.extract %x

// -----
// An identity is its operand.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %r = tosa.identity %x : (tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
// CHECK:      func.func @main
// CHECK-NEXT: return %x

// -----
// A reversal reads at the last position less its own.
// RUN: tosa-to-linalg
!t = tensor<2x?xf32>
func.func @main(%x: !t) -> !t {
  %r = tosa.reverse %x {axis = 1 : i32} : (!t) -> !t
  return %r : !t
}
// CHECK:      %[[N:.+]] = tensor.dim %x, %c1
// CHECK-NEXT: %[[LAST:.+]] = arith.subi %[[N]], %c1
// CHECK:      %[[I:.+]] = linalg.index 0
// CHECK-NEXT: %[[J:.+]] = linalg.index 1
// CHECK-NEXT: %[[MIRRORED:.+]] = arith.subi %[[LAST]], %[[J]]
// CHECK-NEXT: tensor.extract %x[%[[I]], %[[MIRRORED]]]

// -----
// A tile broadcasts over a new dimension before each old one, and merges each pair.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<2x3xf32>) -> tensor<8x15xf32> {
  %counts = tosa.const_shape {values = dense<[4, 5]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.tile %x, %counts : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<8x15xf32>
  return %r : tensor<8x15xf32>
}
// CHECK:      %[[COPIES:.+]] = linalg.generic
// CHECK-NEXT:   [affine_map<(d0, d1, d2, d3) -> (d1, d3)>,
// CHECK:      %r = tensor.collapse_shape %[[COPIES]] [[0, 1], [2, 3]] : tensor<4x2x5x3xf32> into tensor<8x15xf32>

// -----
// A gather loops over the indices, and extracts from the values.
// RUN: tosa-to-linalg
// ARGS: %rows = [[3, 0], [1, 1]]
func.func @main(%values: tensor<2x4x3xf32>, %rows: tensor<2x2xi32>) -> tensor<2x2x3xf32> {
  %r = tosa.gather %values, %rows : (tensor<2x4x3xf32>, tensor<2x2xi32>) -> tensor<2x2x3xf32>
  return %r : tensor<2x2x3xf32>
}
// CHECK:      [affine_map<(d0, d1, d2) -> (d0, d1)>,
// CHECK:      ins(%rows :
// CHECK:      %[[N:.+]] = linalg.index 0
// CHECK-NEXT: %[[ROW:.+]] = arith.index_cast
// CHECK-NEXT: %[[C:.+]] = linalg.index 2
// CHECK-NEXT: tensor.extract %values[%[[N]], %[[ROW]], %[[C]]]

// -----
// A table of bytes is one lookup, counted from -128.
// RUN: tosa-to-linalg
// ARGS: %x = [-128, 0, 127]
func.func @main(%x: tensor<3xi8>, %table: tensor<256xi8>) -> tensor<3xi8> {
  %r = tosa.table %x, %table : (tensor<3xi8>, tensor<256xi8>) -> tensor<3xi8>
  return %r : tensor<3xi8>
}
// CHECK:      %[[AT:.+]] = arith.addi %{{.+}}, %c128
// CHECK-NEXT: %[[ENTRY:.+]] = tensor.extract %table[%[[AT]]]
// CHECK-NEXT: linalg.yield %[[ENTRY]]

// -----
// A table of 16 bits looks up two neighbours, and interpolates by the low 7 bits. A dynamic length is checked.
// RUN: tosa-to-linalg
// ARGS: %x = [-32768, -1, 200, 32767]; %table = 513x
func.func @main(%x: tensor<4xi16>, %table: tensor<?xi16>) -> tensor<4xi32> {
  %r = tosa.table %x, %table : (tensor<4xi16>, tensor<?xi16>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}
// CHECK:      cf.assert %{{.+}}, "the table has the wrong size"
// CHECK:      arith.shrsi %{{.+}}, %c7_i16
// CHECK:      %[[AT:.+]] = arith.addi %{{.+}}, %c256
// CHECK-NEXT: tensor.extract %table[%[[AT]]]
// CHECK:      %[[NEXT:.+]] = arith.addi %[[AT]], %c1
// CHECK-NEXT: tensor.extract %table[%[[NEXT]]]
// CHECK:      arith.andi %{{.+}}, %c127_i16

// -----
// A real transform sums over the whole image, for half of the columns and one more.
// RUN: tosa-to-linalg
!half = tensor<1x2x3xf32>
func.func @main(%x: tensor<1x2x4xf32>) -> (!half, !half) {
  %real, %imaginary = tosa.rfft2d %x : (tensor<1x2x4xf32>) -> (!half, !half)
  return %real, %imaginary : !half, !half
}
// CHECK-COUNT-2: linalg.fill {{.+}} -> tensor<1x2x3xf32>
// CHECK:      [affine_map<(d0, d1, d2, d3, d4) -> (d0, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2)>,
// CHECK-NEXT: iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]
// CHECK:      math.cos %[[ANGLE:.+]] : f32
// CHECK-NEXT: math.sin %[[ANGLE]] : f32

// -----
// The complex transform and its inverse differ in the sign of the angle.
// RUN: tosa-to-linalg
!t = tensor<1x2x4xf32>
func.func @main(%re: !t, %im: !t) -> (!t, !t, !t, !t) {
  // CHECK: %[[BACK:.+]] = arith.constant -6.28318
  // CHECK: ins(%re, %im :
  // CHECK: arith.mulf %{{.+}}, %[[BACK]]
  %0, %1 = tosa.fft2d %re, %im {inverse = false} : (!t, !t) -> (!t, !t)
  // CHECK: %[[FORTH:.+]] = arith.constant 6.28318
  // CHECK: ins(%re, %im :
  // CHECK: arith.mulf %{{.+}}, %[[FORTH]]
  %2, %3 = tosa.fft2d %re, %im {inverse = true} : (!t, !t) -> (!t, !t)
  return %0, %1, %2, %3 : !t, !t, !t, !t
}

// -----
// The conversion is partial: the TOSA ops of other passes stay.
// RUN: tosa-to-linalg
func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %r = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
// CHECK: %r = tosa.transpose %x

// -----
// The error lists each op that is left, with its reason.
// RUN: tosa-to-linalg
func.func @main(%any: tensor<*xf32>, %z: tensor<2xcomplex<f32>>, %x: tensor<2xf32>) {
  // expected-error @below {{elementwise_to_generic declined: %any is unranked, so the number of loops is unknown}}
  %0 = tosa.exp %any : (tensor<*xf32>) -> tensor<*xf32>
  // expected-error @below {{remove_identity declined: %z holds complex<f32>, which arith cannot compute with}}
  %1 = tosa.identity %z : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %open = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @below {{tile_to_broadcast declined: the multiples [-1] leave a count open}}
  %2 = tosa.tile %x, %open : (tensor<2xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return
}
