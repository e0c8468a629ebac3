// the shapes of [tensor<2xf32>, tensor<1xf32>] must be the same
func.func @f(%x0: tensor<2xf32>) {
  "chlo.erf"(%x0) : (tensor<2xf32>) -> tensor<1xf32>
  return
}
// -----
// the shapes of [tensor<f32>, tensor<2xi1>] must be the same
func.func @f(%x0: tensor<f32>) {
  "chlo.is_inf"(%x0) : (tensor<f32>) -> tensor<2xi1>
  return
}
// -----
// its k must be at least 0, unlike -1
func.func @f(%x0: tensor<13xf32>) {
  "chlo.top_k"(%x0) <{k = -1 : i64}> : (tensor<13xf32>) -> (tensor<3xf32>, tensor<3xi32>)
  return
}
// -----
// its k must not exceed [0], unlike [1]
func.func @f(%x0: tensor<0xf32>) {
  "chlo.top_k"(%x0) <{k = 1 : i64}> : (tensor<0xf32>) -> (tensor<1xf32>, tensor<1xi32>)
  return
}
// -----
// its result must have elements of i32, unlike tensor<1xi4>
func.func @f(%x0: tensor<2xf32>) {
  "chlo.top_k"(%x0) <{k = 1 : i64}> : (tensor<2xf32>) -> (tensor<1xf32>, tensor<1xi4>)
  return
}
// -----
// its result must have the shape [1], unlike tensor<2xi32>
func.func @f(%x0: tensor<2xf32>) {
  "chlo.top_k"(%x0) <{k = 1 : i64}> : (tensor<2xf32>) -> (tensor<1xf32>, tensor<2xi32>)
  return
}
// -----
// tensor<2xf16> and tensor<1xf32> must have the same elements
func.func @f(%x0: tensor<2xf16>) {
  "chlo.top_k"(%x0) <{k = 2 : i64}> : (tensor<2xf16>) -> (tensor<1xf32>, tensor<1xi32>)
  return
}
// -----
// tensor<f32> has no last dimension to choose from
func.func @f(%x0: tensor<f32>) {
  "chlo.top_k"(%x0) <{k = 1}> : (tensor<f32>) -> (tensor<f32>, tensor<i32>)
  return
}
