// its operand must be a ranked tensor of floats or complex numbers, not tensor<?x?xi8>
func.func @f(%x0: tensor<?x?xi8>) {
  "chlo.atan"(%x0) : (tensor<?x?xi8>) -> tensor<?x?xi8>
  return
}
// -----
// its operand must be a ranked tensor of floats, not tensor<2xi8>
func.func @f(%x0: tensor<2xi8>) {
  "chlo.erf"(%x0) : (tensor<2xi8>) -> tensor<2xi8>
  return
}
// -----
// its operand must be a ranked tensor of signed numbers, not tensor<i1> (abs I1)
func.func @f(%x0: tensor<i1>) {
  "stablehlo.abs"(%x0) : (tensor<i1>) -> tensor<i1>
  return
}
// -----
// its operand must be a ranked tensor of numbers, not tensor<i1> (negate I1)
func.func @f(%x0: tensor<i1>) {
  "stablehlo.negate"(%x0) : (tensor<i1>) -> tensor<8xf32>
  return
}
// -----
// its operand must be a ranked tensor of integers or booleans, not tensor<f64>
func.func @f(%x0: tensor<f64>) {
  "stablehlo.not"(%x0) : (tensor<f64>) -> tensor<f64>
  return
}
// -----
// its token must be a !stablehlo.token, not tensor<f32> (outfeed I2)
func.func @f(%x0: tensor<f32>, %x1: tensor<f32>) {
  "stablehlo.outfeed"(%x0, %x1) : (tensor<f32>, tensor<f32>) -> !stablehlo.token
  return
}
// -----
// its operand must be a ranked tensor of integers, not tensor<4xi1> (popcnt I1)
func.func @f(%x0: tensor<4xi1>) {
  "stablehlo.popcnt"(%x0) : (tensor<4xi1>) -> tensor<4xi1>
  return
}
// -----
// its result must be a ranked tensor of StableHLO's element types, not tensor<si32>
func.func @f() {
  "stablehlo.replica_id"() : () -> tensor<si32>
  return
}
// -----
// its operand must be a ranked tensor of StableHLO's element types, not tensor<1xsi32> (reshape I1)
func.func @f(%x0: tensor<1xsi32>) {
  "stablehlo.reshape"(%x0) : (tensor<1xsi32>) -> tensor<si32>
  return
}
// -----
// its b must be a 0-D tensor of booleans, integers or floats, not tensor<si32> (rng I2)
func.func @f(%x0: tensor<i64>, %x1: tensor<si32>, %x2: tensor<1xi64>) {
  "stablehlo.rng"(%x0, %x1, %x2) <{rng_distribution = #stablehlo<rng_distribution NORMAL>}> : (tensor<i64>, tensor<si32>, tensor<1xi64>) -> tensor<?xf32>
  return
}
// -----
// its pred must be a ranked tensor of booleans, not tensor<i64> (select I1)
func.func @f(%x0: tensor<i64>, %x1: tensor<f16>, %x2: tensor<f16>) {
  "stablehlo.select"(%x0, %x1, %x2) : (tensor<i64>, tensor<f16>, tensor<f16>) -> tensor<f16>
  return
}
// -----
// tensor<?xf32, #stablehlo.bounds<?, 3>> needs a bound for each dimension, which is ? where the size is static
func.func @f(%x0: tensor<2x1xf32>, %x1: tensor<i32>) {
  "stablehlo.set_dimension_size"(%x0, %x1) <{dimension = 1 : i64}> : (tensor<2x1xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<?, 3>>
  return
}
// -----
// its val must be a tensor of StableHLO's element types, a token or a tuple, not tensor<?xsi32> (tuple I1)
func.func @f(%x0: tensor<?xsi32>, %x1: !stablehlo.token) {
  "stablehlo.tuple"(%x0, %x1) : (tensor<?xsi32>, !stablehlo.token) -> tuple<tensor<4xf32>, !stablehlo.token>
  return
}
