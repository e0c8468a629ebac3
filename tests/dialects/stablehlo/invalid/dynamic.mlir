// its output_dimensions must have the shape [2], unlike tensor<1xi64> (dynamic_broadcast_in_dim C7)
func.func @f(%x0: tensor<1x0xf32>, %x1: tensor<1xi64>) {
  "stablehlo.dynamic_broadcast_in_dim"(%x0, %x1) <{broadcast_dimensions = array<i64: 0, 1>, known_nonexpanding_dimensions = array<i64: 0>}> : (tensor<1x0xf32>, tensor<1xi64>) -> tensor<?x?xf32>
  return
}
// -----
// its known_expanding_dimensions and known_nonexpanding_dimensions must not repeat an entry, unlike [0, 0] (dynamic_broadcast_in_dim C8)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<2xi64>) {
  "stablehlo.dynamic_broadcast_in_dim"(%x0, %x1) <{broadcast_dimensions = array<i64: 0, 1>, known_nonexpanding_dimensions = array<i64: 0, 0>}> : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}
// -----
// tensor<2x3xf32> has no dimension 2, which its known_nonexpanding_dimensions names (dynamic_broadcast_in_dim C10)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<2xi64>) {
  "stablehlo.dynamic_broadcast_in_dim"(%x0, %x1) <{broadcast_dimensions = array<i64: 0, 1>, known_nonexpanding_dimensions = array<i64: 2>}> : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}
// -----
// tensor<?x?xf32> has no dimension 2, which its iota_dimension names (dynamic_iota C1)
func.func @f(%x0: tensor<2xi64>) {
  "stablehlo.dynamic_iota"(%x0) <{iota_dimension = 2 : i64}> : (tensor<2xi64>) -> tensor<?x?xf32>
  return
}
// -----
// its output_shape must have the shape [2], unlike tensor<4xi64> (dynamic_iota C2)
func.func @f(%x0: tensor<4xi64>) {
  "stablehlo.dynamic_iota"(%x0) <{iota_dimension = 0 : i64}> : (tensor<4xi64>) -> tensor<?x?xf32>
  return
}
// -----
// its edge_padding_low must have the shape [2], unlike tensor<1xi64> (dynamic_pad C2)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<f32>, %x2: tensor<1xi64>, %x3: tensor<2xi64>, %x4: tensor<2xi64>) {
  "stablehlo.dynamic_pad"(%x0, %x1, %x2, %x3, %x4) : (tensor<2x3xf32>, tensor<f32>, tensor<1xi64>, tensor<2xi64>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}
// -----
// its result must have the shape [?], unlike tensor<?x?xf32> (dynamic_pad C4)
func.func @f(%x0: tensor<3xf32>, %x1: tensor<f32>, %x2: tensor<2xi64>, %x3: tensor<2xi64>, %x4: tensor<2xi64>) {
  "stablehlo.dynamic_pad"(%x0, %x1, %x2, %x3, %x4) : (tensor<3xf32>, tensor<f32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}
// -----
// its output_shape must have the shape [2], unlike tensor<0xi64> (dynamic_reshape C4)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<0xi64>) {
  "stablehlo.dynamic_reshape"(%x0, %x1) : (tensor<2x3xf32>, tensor<0xi64>) -> tensor<?x?xf32>
  return
}
// -----
// the length of its slice_sizes must be 1, unlike [1, 1] (dynamic_slice C2)
func.func @f(%x0: tensor<3xi1>, %x1: tensor<i64>) {
  "stablehlo.dynamic_slice"(%x0, %x1) <{slice_sizes = array<i64: 1, 1>}> : (tensor<3xi1>, tensor<i64>) -> tensor<1xi1>
  return
}
// -----
// the length of its start_indices must be 1, unlike [] (dynamic_slice C2)
func.func @f(%x0: tensor<1xf32>) {
  "stablehlo.dynamic_slice"(%x0) <{slice_sizes = array<i64>}> : (tensor<1xf32>) -> tensor<f32>
  return
}
// -----
// tensor<i32> and tensor<ui8> must have the same elements (dynamic_slice C3)
func.func @f(%x0: tensor<2x4xf32>, %x1: tensor<i32>, %x2: tensor<ui8>) {
  "stablehlo.dynamic_slice"(%x0, %x1, %x2) <{slice_sizes = array<i64: 1, 2>}> : (tensor<2x4xf32>, tensor<i32>, tensor<ui8>) -> tensor<1x2xf32>
  return
}
// -----
// its slice_sizes must be at least 0, unlike [-1] (dynamic_slice C4)
func.func @f(%x0: tensor<3xf32>, %x1: tensor<ui8>) {
  "stablehlo.dynamic_slice"(%x0, %x1) <{slice_sizes = array<i64: -1>}> : (tensor<3xf32>, tensor<ui8>) -> tensor<2xf32>
  return
}
// -----
// its slice_sizes must not exceed [0], unlike [1] (dynamic_slice C4)
func.func @f(%x0: tensor<0xi8>, %x1: tensor<i64>) {
  "stablehlo.dynamic_slice"(%x0, %x1) <{slice_sizes = array<i64: 1>}> : (tensor<0xi8>, tensor<i64>) -> tensor<1xi8>
  return
}
// -----
// its result must have the shape [], unlike tensor<2xf32> (dynamic_slice C5)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.dynamic_slice"(%x0) <{slice_sizes = array<i64>}> : (tensor<f32>) -> tensor<2xf32>
  return
}
// -----
// the shapes of [tensor<3xi8>, tensor<i8>] must be the same (dynamic_update_slice C1)
func.func @f(%x0: tensor<3xi8>, %x1: tensor<1xi8>, %x2: tensor<i64>) {
  "stablehlo.dynamic_update_slice"(%x0, %x1, %x2) : (tensor<3xi8>, tensor<1xi8>, tensor<i64>) -> tensor<i8>
  return
}
// -----
// tensor<3xf32> and tensor<1xi32> must have the same elements (dynamic_update_slice C2)
func.func @f(%x0: tensor<3xf32>, %x1: tensor<1xi32>, %x2: tensor<i32>) {
  "stablehlo.dynamic_update_slice"(%x0, %x1, %x2) : (tensor<3xf32>, tensor<1xi32>, tensor<i32>) -> tensor<3xf32>
  return
}
// -----
// its update must have the shape [?], unlike tensor<f64> (dynamic_update_slice C3)
func.func @f(%x0: tensor<3xf64>, %x1: tensor<f64>, %x2: tensor<i64>) {
  "stablehlo.dynamic_update_slice"(%x0, %x1, %x2) : (tensor<3xf64>, tensor<f64>, tensor<i64>) -> tensor<3xf64>
  return
}
// -----
// the length of its start_indices must be 1, unlike [] (dynamic_update_slice C4)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<1xf32>) {
  "stablehlo.dynamic_update_slice"(%x0, %x1) : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  return
}
// -----
// tensor<i32> and tensor<ui8> must have the same elements (dynamic_update_slice C5)
func.func @f(%x0: tensor<2x?xf32>, %x1: tensor<1x2xf32>, %x2: tensor<i32>, %x3: tensor<ui8>) {
  "stablehlo.dynamic_update_slice"(%x0, %x1, %x2, %x3) : (tensor<2x?xf32>, tensor<1x2xf32>, tensor<i32>, tensor<ui8>) -> tensor<2x3xf32>
  return
}
// -----
// its update's sizes must not exceed [0], unlike [1] (dynamic_update_slice C6)
func.func @f(%x0: tensor<0xf16>, %x1: tensor<1xf16>, %x2: tensor<i64>) {
  "stablehlo.dynamic_update_slice"(%x0, %x1, %x2) : (tensor<0xf16>, tensor<1xf16>, tensor<i64>) -> tensor<0xf16>
  return
}
// -----
// its result must have elements of i32, unlike tensor<f64>
func.func @f(%x0: tensor<2x3xi8>) {
  "stablehlo.get_dimension_size"(%x0) <{dimension = 1 : i64}> : (tensor<2x3xi8>) -> tensor<f64>
  return
}
// -----
// its result must have the shape [], unlike tensor<1xi32>
func.func @f(%x0: tensor<2x?xf32>) {
  "stablehlo.get_dimension_size"(%x0) <{dimension = 1 : i64}> : (tensor<2x?xf32>) -> tensor<1xi32>
  return
}
// -----
// tensor<3xf32> has no dimension 1, which its dimension names (get_dimension_size C1)
func.func @f(%x0: tensor<3xf32>) {
  "stablehlo.get_dimension_size"(%x0) <{dimension = 1 : i64}> : (tensor<3xf32>) -> tensor<f64>
  return
}
// -----
// its result must have the shape [?], unlike tensor<?x?xf32>
func.func @f(%x0: tensor<3xf32>, %x1: tensor<2xi64>, %x2: tensor<2xi64>, %x3: tensor<2xi64>) {
  "stablehlo.real_dynamic_slice"(%x0, %x1, %x2, %x3) : (tensor<3xf32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}
// -----
// its start_indices must have the shape [2], unlike tensor<1xi64>
func.func @f(%x0: tensor<1x3xf32>, %x1: tensor<1xi64>, %x2: tensor<1xi64>, %x3: tensor<1xi64>) {
  "stablehlo.real_dynamic_slice"(%x0, %x1, %x2, %x3) : (tensor<1x3xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<?x?xf32>
  return
}
// -----
// tensor<2x3xf32> and tensor<?x?xi1> must have the same elements
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<2xi64>, %x2: tensor<2xi64>, %x3: tensor<4xi64>) {
  "stablehlo.real_dynamic_slice"(%x0, %x1, %x2, %x3) : (tensor<2x3xf32>, tensor<2xi64>, tensor<2xi64>, tensor<4xi64>) -> tensor<?x?xi1>
  return
}
// -----
// its result must have the shape [3, ?], unlike tensor<2x?xf32, #stablehlo.bounds<?, 3>>
func.func @f(%x0: tensor<3x3xf32>, %x1: tensor<i32>) {
  "stablehlo.set_dimension_size"(%x0, %x1) <{dimension = 1 : i64}> : (tensor<3x3xf32>, tensor<i32>) -> tensor<2x?xf32, #stablehlo.bounds<?, 3>>
  return
}
// -----
// tensor<2x3xi1> and tensor<2x?xf32, #stablehlo.bounds<?, 3>> must have the same elements
func.func @f(%x0: tensor<2x3xi1>, %x1: tensor<i32>) {
  "stablehlo.set_dimension_size"(%x0, %x1) <{dimension = 1 : i64}> : (tensor<2x3xi1>, tensor<i32>) -> tensor<2x?xf32, #stablehlo.bounds<?, 3>>
  return
}
// -----
// tensor<3xf32> has no dimension 1, which its dimension names
func.func @f(%x0: tensor<3xf32>, %x1: tensor<i32>) {
  "stablehlo.set_dimension_size"(%x0, %x1) <{dimension = 1 : i64}> : (tensor<3xf32>, tensor<i32>) -> tensor<2x?xf32, #stablehlo.bounds<?, 3>>
  return
}
