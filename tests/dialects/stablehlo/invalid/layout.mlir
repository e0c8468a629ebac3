// its broadcast_sizes must be at least 0, unlike [-1]
func.func @f(%x0: tensor<2x3xcomplex<f32>>) {
  "stablehlo.broadcast"(%x0) <{broadcast_sizes = array<i64: -1>}> : (tensor<2x3xcomplex<f32>>) -> tensor<4x2x3xcomplex<f32>>
  return
}
// -----
// its result must have the shape [4, 2, 3], unlike tensor<2x3xf32>
func.func @f(%x0: tensor<2x3xf32>) {
  "stablehlo.broadcast"(%x0) <{broadcast_sizes = array<i64: 4>}> : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
// tensor<2x3xi1> and tensor<4x2x3xf32> must have the same elements
func.func @f(%x0: tensor<2x3xi1>) {
  "stablehlo.broadcast"(%x0) <{broadcast_sizes = array<i64: 4>}> : (tensor<2x3xi1>) -> tensor<4x2x3xf32>
  return
}
// -----
// the length of its broadcast_dimensions must be 1, unlike [] (broadcast_in_dim C2)
func.func @f(%x0: tensor<1xi16>) {
  "stablehlo.broadcast_in_dim"(%x0) <{broadcast_dimensions = array<i64>}> : (tensor<1xi16>) -> tensor<i16>
  return
}
// -----
// its broadcast_dimensions must not repeat an entry, unlike [2, 2] (broadcast_in_dim C4)
func.func @f(%x0: tensor<2x3xf32>) {
  "stablehlo.broadcast_in_dim"(%x0) <{broadcast_dimensions = array<i64: 2, 2>}> : (tensor<2x3xf32>) -> tensor<3x4x2xf32>
  return
}
// -----
// a size of 2 cannot be broadcast to 4, in dimension 2 of its result (broadcast_in_dim C5)
func.func @f(%x0: tensor<2x3xf32>) {
  "stablehlo.broadcast_in_dim"(%x0) <{broadcast_dimensions = array<i64: 2, 0>}> : (tensor<2x3xf32>) -> tensor<3x2x4x2xf32>
  return
}
// -----
// tensor<1xf32> and tensor<1xi4> must have the same elements (concatenate C1)
func.func @f(%x0: tensor<1xf32>, %x1: tensor<1xi4>) {
  "stablehlo.concatenate"(%x0, %x1) <{dimension = 0 : i64}> : (tensor<1xf32>, tensor<1xi4>) -> tensor<2xi4>
  return
}
// -----
// the shapes of [tensor<1xui32>, tensor<ui32>] may differ only in dimension 0 (concatenate C2)
func.func @f(%x0: tensor<1xui32>, %x1: tensor<ui32>) {
  "stablehlo.concatenate"(%x0, %x1) <{dimension = 0 : i64}> : (tensor<1xui32>, tensor<ui32>) -> tensor<2xui32>
  return
}
// -----
// it needs at least one input (concatenate C3)
func.func @f() {
  "stablehlo.concatenate"() <{dimension = 0}> : () -> tensor<2xf32>
  return
}
// -----
// tensor<i32> has no dimension 0, which its dimension names (concatenate C4)
func.func @f(%x0: tensor<i32>, %x1: tensor<1xi32>) {
  "stablehlo.concatenate"(%x0, %x1) <{dimension = 0 : i64}> : (tensor<i32>, tensor<1xi32>) -> tensor<2xi32>
  return
}
// -----
// tensor<1xi32> and tensor<2xui8> must have the same elements (concatenate C5)
func.func @f(%x0: tensor<1xi32>, %x1: tensor<1xi32>) {
  "stablehlo.concatenate"(%x0, %x1) <{dimension = 0 : i64}> : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xui8>
  return
}
// -----
// its result must have the shape [2], unlike tensor<1xi32> (concatenate C6)
func.func @f(%x0: tensor<1xi32>, %x1: tensor<1xi32>) {
  "stablehlo.concatenate"(%x0, %x1) <{dimension = 0 : i64}> : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  return
}
// -----
// tensor<?x?xf32> has no dimension 2, which its broadcast_dimensions names (dynamic_broadcast_in_dim C3)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<2xi64>) {
  "stablehlo.dynamic_broadcast_in_dim"(%x0, %x1) <{broadcast_dimensions = array<i64: 0, 2>, known_nonexpanding_dimensions = array<i64: 0>}> : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}
// -----
// tensor<2x3xf32> and tensor<?x?xi8> must have the same elements (dynamic_pad C1)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<f32>, %x2: tensor<2xi64>, %x3: tensor<2xi64>, %x4: tensor<2xi64>) {
  "stablehlo.dynamic_pad"(%x0, %x1, %x2, %x3, %x4) : (tensor<2x3xf32>, tensor<f32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> tensor<?x?xi8>
  return
}
// -----
// the length of its edge_padding_low must be 2, unlike [10] (pad C2)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<f32>) {
  "stablehlo.pad"(%x0, %x1) <{edge_padding_low = array<i64: 10>, edge_padding_high = array<i64: 0, 2>, interior_padding = array<i64: 1, 0>}> : (tensor<2x3xf32>, tensor<f32>) -> tensor<4x4xf32>
  return
}
// -----
// its interior_padding must be at least 0, unlike [-1, 0] (pad C3)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<f32>) {
  "stablehlo.pad"(%x0, %x1) <{edge_padding_low = array<i64: 1, -1>, edge_padding_high = array<i64: 2, 2>, interior_padding = array<i64: -1, 0>}> : (tensor<2x3xf32>, tensor<f32>) -> tensor<4x4xf32>
  return
}
// -----
// its padding leaves the sizes [2, -4] (pad C4)
func.func @f(%x0: tensor<2x1xf32>, %x1: tensor<f32>) {
  "stablehlo.pad"(%x0, %x1) <{edge_padding_low = array<i64: 0, -2>, edge_padding_high = array<i64: 0, -3>, interior_padding = array<i64: 0, 1>}> : (tensor<2x1xf32>, tensor<f32>) -> tensor<2x0xf32>
  return
}
// -----
// its result must have the shape [4, 5], unlike tensor<4x4xf32> (pad C4)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<f32>) {
  "stablehlo.pad"(%x0, %x1) <{edge_padding_low = array<i64: 1, 0>, edge_padding_high = array<i64: 0, 2>, interior_padding = array<i64: 1, 0>}> : (tensor<2x3xf32>, tensor<f32>) -> tensor<4x4xf32>
  return
}
// -----
// tensor<?xi1> has a dynamic size, which takes stablehlo.dynamic_reshape
func.func @f(%x0: tensor<1x2xi1>) {
  "stablehlo.reshape"(%x0) : (tensor<1x2xi1>) -> tensor<?xi1>
  return
}
// -----
// tensor<1xui8> and tensor<i1> must have the same elements (reshape C1)
func.func @f(%x0: tensor<1xui8>) {
  "stablehlo.reshape"(%x0) : (tensor<1xui8>) -> tensor<i1>
  return
}
// -----
// tensor<0xi32> has 0 elements, but tensor<i32> has 1 (reshape C2)
func.func @f(%x0: tensor<0xi32>) {
  "stablehlo.reshape"(%x0) : (tensor<0xi32>) -> tensor<i32>
  return
}
// -----
// the shapes of [tensor<5x5xi8>, tensor<4x5xi8>] must be the same (reverse C1)
func.func @f(%x0: tensor<5x5xi8>) {
  "stablehlo.reverse"(%x0) <{dimensions = array<i64: 0>}> : (tensor<5x5xi8>) -> tensor<4x5xi8>
  return
}
// -----
// its dimensions must not repeat an entry, unlike [0, 0] (reverse C2)
func.func @f(%x0: tensor<4x5xi16>) {
  "stablehlo.reverse"(%x0) <{dimensions = array<i64: 0, 0>}> : (tensor<4x5xi16>) -> tensor<4x5xi16>
  return
}
// -----
// tensor<2xf32> has no dimension 1, which its dimensions names (reverse C3)
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.reverse"(%x0) <{dimensions = array<i64: 1>}> : (tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
// the length of its start_indices must be 1, unlike [] (slice C2)
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.slice"(%x0) <{start_indices = array<i64>, limit_indices = array<i64>, strides = array<i64>}> : (tensor<2xf32>) -> tensor<f32>
  return
}
// -----
// its limit_indices must be at least 0, unlike [-1] (slice C3)
func.func @f(%x0: tensor<4xf16>) {
  "stablehlo.slice"(%x0) <{start_indices = array<i64: 0>, limit_indices = array<i64: -1>, strides = array<i64: 1>}> : (tensor<4xf16>) -> tensor<2xf16>
  return
}
// -----
// its limit_indices must not exceed [1], unlike [2] (slice C3)
func.func @f(%x0: tensor<1xf32>) {
  "stablehlo.slice"(%x0) <{start_indices = array<i64: 0>, limit_indices = array<i64: 2>, strides = array<i64: 1>}> : (tensor<1xf32>) -> tensor<2xf32>
  return
}
// -----
// its start_indices must be at least 0, unlike [-1] (slice C3)
func.func @f(%x0: tensor<4xi8>) {
  "stablehlo.slice"(%x0) <{start_indices = array<i64: -1>, limit_indices = array<i64: 2>, strides = array<i64: 1>}> : (tensor<4xi8>) -> tensor<2xi8>
  return
}
// -----
// its start_indices must not exceed [0, 3], unlike [1, 0] (slice C3)
func.func @f(%x0: tensor<2x3xf32>) {
  "stablehlo.slice"(%x0) <{start_indices = array<i64: 1, 0>, limit_indices = array<i64: 0, 3>, strides = array<i64: 1, 2>}> : (tensor<2x3xf32>) -> tensor<1x2xf32>
  return
}
// -----
// its strides must be at least 1, unlike [0] (slice C4)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.slice"(%x0) <{start_indices = array<i64: 0>, limit_indices = array<i64: 2>, strides = array<i64: 0>}> : (tensor<4xf32>) -> tensor<2xf32>
  return
}
// -----
// its result must have the shape [2], unlike tensor<0xi8> (slice C5)
func.func @f(%x0: tensor<4xi8>) {
  "stablehlo.slice"(%x0) <{start_indices = array<i64: 0>, limit_indices = array<i64: 2>, strides = array<i64: 1>}> : (tensor<4xi8>) -> tensor<0xi8>
  return
}
// -----
// its permutation must have each of [0, 1] once, unlike [1, 1] (transpose C2)
func.func @f(%x0: tensor<2x3xi8>) {
  "stablehlo.transpose"(%x0) <{permutation = array<i64: 1, 1>}> : (tensor<2x3xi8>) -> tensor<3x2xi8>
  return
}
// -----
// its result must have the shape [1, 2], unlike tensor<3x2xi8> (transpose C3)
func.func @f(%x0: tensor<2x1xi8>) {
  "stablehlo.transpose"(%x0) <{permutation = array<i64: 1, 0>}> : (tensor<2x1xi8>) -> tensor<3x2xi8>
  return
}
