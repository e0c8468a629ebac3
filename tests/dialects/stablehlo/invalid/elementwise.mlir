// the shapes of [tensor<f16>, tensor<2xf16>] must be the same (abs C1)
func.func @f(%x0: tensor<f16>) {
  "stablehlo.abs"(%x0) : (tensor<f16>) -> tensor<2xf16>
  return
}
// -----
// its result must have elements of i8, unlike tensor<f64> (abs C2)
func.func @f(%x0: tensor<i8>) {
  "stablehlo.abs"(%x0) : (tensor<i8>) -> tensor<f64>
  return
}
// -----
// an element of tensor<i8> must split evenly into those of tensor<f6E2M3FN> (bitcast_convert C1)
func.func @f(%x0: tensor<f6E2M3FN>) {
  "stablehlo.bitcast_convert"(%x0) : (tensor<f6E2M3FN>) -> tensor<i8>
  return
}
// -----
// to hold the bits of tensor<f32>, tensor<8xui32> would need the shape [] (bitcast_convert C1)
func.func @f(%x0: tensor<8xui32>) {
  "stablehlo.bitcast_convert"(%x0) : (tensor<8xui32>) -> tensor<f32>
  return
}
// -----
// both or neither of tensor<8xui32> and tensor<8xcomplex<f32>> must be complex (bitcast_convert C2)
func.func @f(%x0: tensor<8xui32>) {
  "stablehlo.bitcast_convert"(%x0) : (tensor<8xui32>) -> tensor<8xcomplex<f32>>
  return
}
// -----
// the shapes of [tensor<2x3xi8>, tensor<3xi8>] must be the same (clamp C1)
func.func @f(%x0: tensor<2x3xi8>, %x1: tensor<3xi8>, %x2: tensor<2x3xi8>) {
  "stablehlo.clamp"(%x0, %x1, %x2) : (tensor<2x3xi8>, tensor<3xi8>, tensor<2x3xi8>) -> tensor<2x3xi8>
  return
}
// -----
// the shapes of [tensor<2x4xi8>, tensor<2x3xi8>] must be the same (clamp C2)
func.func @f(%x0: tensor<2x3xi8>, %x1: tensor<2x3xi8>, %x2: tensor<2x4xi8>) {
  "stablehlo.clamp"(%x0, %x1, %x2) : (tensor<2x3xi8>, tensor<2x3xi8>, tensor<2x4xi8>) -> tensor<2x3xi8>
  return
}
// -----
// tensor<3xi64> and tensor<ui8> must have the same elements (clamp C3)
func.func @f(%x0: tensor<ui8>, %x1: tensor<3xi64>, %x2: tensor<i64>) {
  "stablehlo.clamp"(%x0, %x1, %x2) : (tensor<ui8>, tensor<3xi64>, tensor<i64>) -> tensor<3xi64>
  return
}
// -----
// the shapes of [tensor<2xf32>, tensor<f32>] must be the same (clamp C4)
func.func @f(%x0: tensor<f32>, %x1: tensor<2xf32>, %x2: tensor<f32>) {
  "stablehlo.clamp"(%x0, %x1, %x2) : (tensor<f32>, tensor<2xf32>, tensor<f32>) -> tensor<f32>
  return
}
// -----
// tensor<f32> and tensor<i64> must have the same elements (compare C1)
func.func @f(%x0: tensor<f32>, %x1: tensor<i64>) {
  "stablehlo.compare"(%x0, %x1) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (tensor<f32>, tensor<i64>) -> tensor<i1>
  return
}
// -----
// the shapes of [tensor<f32>, tensor<1xf32>, tensor<i1>] must be the same (compare C2)
func.func @f(%x0: tensor<f32>, %x1: tensor<1xf32>) {
  "stablehlo.compare"(%x0, %x1) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (tensor<f32>, tensor<1xf32>) -> tensor<i1>
  return
}
// -----
// the parts of a complex number must be floats, unlike tensor<2x!quant.uniform<i8:f32,0.5>> (complex I1)
func.func @f(%x0: tensor<2x!quant.uniform<i8:f32,0.5>>, %x1: tensor<2x!quant.uniform<i8:f32,0.5>>) {
  "stablehlo.complex"(%x0, %x1) : (tensor<2x!quant.uniform<i8:f32,0.5>>, tensor<2x!quant.uniform<i8:f32,0.5>>) -> tensor<2xf32>
  return
}
// -----
// the shapes of [tensor<f32>, tensor<4xf32>] must be the same (complex C1)
func.func @f(%x0: tensor<f32>, %x1: tensor<4xf32>) {
  "stablehlo.complex"(%x0, %x1) : (tensor<f32>, tensor<4xf32>) -> tensor<4xcomplex<f32>>
  return
}
// -----
// the shapes of [tensor<4xf32>, tensor<complex<f32>>] must be the same (complex C2)
func.func @f(%x0: tensor<4xf32>, %x1: tensor<4xf32>) {
  "stablehlo.complex"(%x0, %x1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<complex<f32>>
  return
}
// -----
// its result must have elements of complex<f32>, unlike tensor<4xcomplex<f16>> (complex C3)
func.func @f(%x0: tensor<4xf32>, %x1: tensor<4xf32>) {
  "stablehlo.complex"(%x0, %x1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xcomplex<f16>>
  return
}
// -----
// its result must be tensor<2xi4>, as its value is, not tensor<i4> (constant C1)
func.func @f() {
  "stablehlo.constant"() <{value = dense<[-8, 7]> : tensor<2xi4>}> : () -> tensor<i4>
  return
}
// -----
// tensor<?xi32> has a dynamic size, which takes stablehlo.dynamic_iota
func.func @f() {
  "stablehlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<?xi32>
  return
}
// -----
// tensor<i32> has no dimension 0, which its iota_dimension names (iota C1)
func.func @f() {
  "stablehlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<i32>
  return
}
// -----
// the shapes of [tensor<f32>, tensor<?xf32>] must be the same (map C1)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.map"(%x0) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) : (tensor<f32>) -> tensor<?xf32>
  return
}
// -----
// it needs at least one input (map C2)
func.func @f() {
  "stablehlo.map"() <{dimensions = array<i64>}> ({
  ^bb0(%a0: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : () -> tensor<f32>
  return
}
// -----
// its dimensions must be [0], not [2] (map C3)
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.map"(%x0) <{dimensions = array<i64: 2>}> ({
  ^bb0(%a: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) : (tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
// the arguments of its computation must have the types [tensor<i4>], not [tensor<f32>] (map C4)
func.func @f(%x0: tensor<2xi4>) {
  "stablehlo.map"(%x0) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) : (tensor<2xi4>) -> tensor<2xf32>
  return
}
// -----
// tensor<i1> and tensor<i64> must have the same elements (not C1)
func.func @f(%x0: tensor<i1>) {
  "stablehlo.not"(%x0) : (tensor<i1>) -> tensor<i64>
  return
}
// -----
// its exponent_bits must be at least 1, unlike 0 (reduce_precision C2)
func.func @f(%x0: tensor<f64>) {
  "stablehlo.reduce_precision"(%x0) <{exponent_bits = 0 : i32, mantissa_bits = 10 : i32}> : (tensor<f64>) -> tensor<f64>
  return
}
// -----
// its mantissa_bits must be at least 0, unlike -1 (reduce_precision C3)
func.func @f(%x0: tensor<f64>) {
  "stablehlo.reduce_precision"(%x0) <{exponent_bits = 5 : i32, mantissa_bits = -1 : i32}> : (tensor<f64>) -> tensor<f64>
  return
}
// -----
// its result must have elements of ui32, unlike tensor<i4>
func.func @f() {
  "stablehlo.replica_id"() : () -> tensor<i4>
  return
}
// -----
// its result must have the shape [], unlike tensor<2xui32>
func.func @f() {
  "stablehlo.replica_id"() : () -> tensor<2xui32>
  return
}
// -----
// tensor<i8> and tensor<f32> must have the same elements (rng C1)
func.func @f(%x0: tensor<i8>, %x1: tensor<f32>, %x2: tensor<1xi64>) {
  "stablehlo.rng"(%x0, %x1, %x2) <{rng_distribution = #stablehlo<rng_distribution NORMAL>}> : (tensor<i8>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
  return
}
// -----
// a normal distribution needs floats, unlike tensor<i8> (rng C2)
func.func @f(%x0: tensor<i8>, %x1: tensor<i8>, %x2: tensor<1xi64>) {
  "stablehlo.rng"(%x0, %x1, %x2) <{rng_distribution = #stablehlo<rng_distribution NORMAL>}> : (tensor<i8>, tensor<i8>, tensor<1xi64>) -> tensor<?xi8>
  return
}
// -----
// its shape must have the shape [1], unlike tensor<0xi64> (rng C3)
func.func @f(%x0: tensor<f32>, %x1: tensor<f32>, %x2: tensor<0xi64>) {
  "stablehlo.rng"(%x0, %x1, %x2) <{rng_distribution = #stablehlo<rng_distribution NORMAL>}> : (tensor<f32>, tensor<f32>, tensor<0xi64>) -> tensor<?xf32>
  return
}
// -----
// its output must have a static shape, unlike tensor<?xui32>
func.func @f(%x0: tensor<2xi64>) {
  "stablehlo.rng_bit_generator"(%x0) <{rng_algorithm = #stablehlo<rng_algorithm THREE_FRY>}> : (tensor<2xi64>) -> (tensor<2xi64>, tensor<?xui32>)
  return
}
// -----
// the shapes of [tensor<2xi8>, tensor<3xi8>] must be the same (rng_bit_generator C1)
func.func @f(%x0: tensor<2xi8>) {
  "stablehlo.rng_bit_generator"(%x0) <{rng_algorithm = #stablehlo<rng_algorithm THREE_FRY>}> : (tensor<2xi8>) -> (tensor<3xi8>, tensor<3xui32>)
  return
}
// -----
// the shapes of [tensor<2xi1>, tensor<4xf32>, tensor<?xf32>, tensor<?xf32>] must be the same (select C1)
func.func @f(%x0: tensor<2xi1>, %x1: tensor<4xf32>, %x2: tensor<?xf32>) {
  "stablehlo.select"(%x0, %x1, %x2) : (tensor<2xi1>, tensor<4xf32>, tensor<?xf32>) -> tensor<?xf32>
  return
}
// -----
// tensor<i1> and tensor<ui8> must have the same elements (select C2)
func.func @f(%x0: tensor<i1>, %x1: tensor<i1>, %x2: tensor<ui8>) {
  "stablehlo.select"(%x0, %x1, %x2) : (tensor<i1>, tensor<i1>, tensor<ui8>) -> tensor<i1>
  return
}
