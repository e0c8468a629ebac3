// its offset_dims, collapsed_slice_dims and operand_batching_dims must together have an entry for each dimension of tensor<3xi4>, not 2 (dynamic_gather C1)
func.func @f(%x0: tensor<3xi4>, %x1: tensor<4x1xi32>, %x2: tensor<2xi64>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> : (tensor<3xi4>, tensor<4x1xi32>, tensor<2xi64>) -> tensor<4x3xf32>
  return
}
// -----
// its index_vector_dim must be from 0 to the rank of tensor<4x1xi32>, not -1 (dynamic_gather C2)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<2xi64>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = -1>}> : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<2xi64>) -> tensor<4x3xf32>
  return
}
// -----
// the length of its start_index_map must be 0, unlike [0] (dynamic_gather C3)
func.func @f(%x0: tensor<2x3xui8>, %x1: tensor<4x0xi32>, %x2: tensor<2xi64>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> : (tensor<2x3xui8>, tensor<4x0xi32>, tensor<2xi64>) -> tensor<4x3xui8>
  return
}
// -----
// its offset_dims must be ascending, unlike [1, 0] (dynamic_gather C4)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>, %x2: tensor<4xi32>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [2], index_vector_dim = 2, offset_dims = [1, 0]>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>, tensor<4xi32>) -> tensor<3x2xf32>
  return
}
// -----
// tensor<3xf32> has no dimension 1, which its offset_dims names (dynamic_gather C5)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<2xi64>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<2xi64>) -> tensor<3xf32>
  return
}
// -----
// its collapsed_slice_dims must be ascending, unlike [3, 2] (dynamic_gather C6)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>, %x2: tensor<4xi32>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [3, 2], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [2], index_vector_dim = 2>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>, tensor<4xi32>) -> tensor<3x2xf32>
  return
}
// -----
// tensor<2x3xf32> has no dimension 2, which its collapsed_slice_dims names (dynamic_gather C7)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<2xi64>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [2], start_index_map = [0], index_vector_dim = 1>}> : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<2xi64>) -> tensor<4x3xf32>
  return
}
// -----
// its start_index_map and operand_batching_dims must not repeat an entry, unlike [0, 0, 1] (dynamic_gather C9)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>, %x2: tensor<4xi32>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [0], index_vector_dim = 2>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>, tensor<4xi32>) -> tensor<3x2xf32>
  return
}
// -----
// tensor<2x3xf32> has no dimension 2, which its start_index_map names (dynamic_gather C10)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<2xi64>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [2], index_vector_dim = 1>}> : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<2xi64>) -> tensor<4x3xf32>
  return
}
// -----
// its slice_sizes must have the shape [2], unlike tensor<3xi64> (dynamic_gather C11)
func.func @f(%x0: tensor<2x3xi8>, %x1: tensor<4x1xi32>, %x2: tensor<3xi64>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> : (tensor<2x3xi8>, tensor<4x1xi32>, tensor<3xi64>) -> tensor<4x3xf32>
  return
}
// -----
// its result must have the shape [0, ?], unlike tensor<4x3xf32> (dynamic_gather C13)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<0xi32>, %x2: tensor<2xi64>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> : (tensor<2x3xf32>, tensor<0xi32>, tensor<2xi64>) -> tensor<4x3xf32>
  return
}
// -----
// tensor<3xf32> must have the rank 2, to hold every window (dynamic_gather C13)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<2xi64>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<2xi64>) -> tensor<3xf32>
  return
}
// -----
// tensor<2x3xf32> and tensor<4x3xi1> must have the same elements (dynamic_gather C14)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<2xi64>) {
  "stablehlo.dynamic_gather"(%x0, %x1, %x2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<2xi64>) -> tensor<4x3xi1>
  return
}
// -----
// its offset_dims, collapsed_slice_dims and operand_batching_dims must together have an entry for each dimension of tensor<2x3xf32>, not 3 (gather C1)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1, 1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return
}
// -----
// its index_vector_dim must be from 0 to the rank of tensor<3x2xi32>, not 3 (gather C2)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>) -> tensor<3x2xf32>
  return
}
// -----
// the length of its start_index_map must be 4, unlike [0] (gather C3)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 0>, slice_sizes = array<i64: 1, 3>}> : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return
}
// -----
// its offset_dims must be ascending, unlike [1, 1] (gather C4)
func.func @f(%x0: tensor<2x6x3xf32>, %x1: tensor<2x3xi64>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1, 1], collapsed_slice_dims = [0], start_index_map = [0, 1, 2], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3, 3>}> : (tensor<2x6x3xf32>, tensor<2x3xi64>) -> tensor<2x3x3xi1>
  return
}
// -----
// tensor<4x3xf32> has no dimension 2, which its offset_dims names (gather C5)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return
}
// -----
// its collapsed_slice_dims and operand_batching_dims must not repeat an entry, unlike [2, 1, 0, 1] (gather C6)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [2, 1], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [2], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 1, 1>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>) -> tensor<3x2xf32>
  return
}
// -----
// its collapsed_slice_dims must be ascending, unlike [3, 2] (gather C7)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [3, 2], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [2], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 1, 1>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>) -> tensor<3x2xf32>
  return
}
// -----
// tensor<2x4xf32> has no dimension -1, which its collapsed_slice_dims names (gather C8)
func.func @f(%x0: tensor<2x4xf32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [-1], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<2x4xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return
}
// -----
// its collapsed_slice_dims has 1, so its slice_sizes cannot have 3 there (gather C9)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [1], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return
}
// -----
// its operand_batching_dims must be ascending, unlike [1, 0] (gather C10)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [2, 3], operand_batching_dims = [1, 0], start_indices_batching_dims = [1, 0], start_index_map = [2], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 1, 1>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>) -> tensor<3x2xf32>
  return
}
// -----
// tensor<2x3x4x1xf32> has no dimension 4, which its operand_batching_dims names (gather C11)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 4], start_indices_batching_dims = [1, 0], start_index_map = [2], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 1, 1>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>) -> tensor<3x2xf32>
  return
}
// -----
// its operand_batching_dims has 0, so its slice_sizes cannot have 2 there (gather C12)
func.func @f(%x0: tensor<10x4xf32>, %x1: tensor<10x1x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 2, 1>}> : (tensor<10x4xf32>, tensor<10x1x1xi32>) -> tensor<10x1xf32>
  return
}
// -----
// its start_indices_batching_dims must not repeat an entry, unlike [1, 1] (gather C13)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 1], start_index_map = [2], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 2, 1>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>) -> tensor<3x2xf32>
  return
}
// -----
// tensor<3x2xi32> has no dimension 3, which its start_indices_batching_dims names (gather C14)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 3], start_index_map = [2], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 1, 1>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>) -> tensor<3x2xf32>
  return
}
// -----
// its start_indices_batching_dims must not name its index_vector_dim, 2 (gather C15)
func.func @f(%x0: tensor<10x4xf32>, %x1: tensor<10x1x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [2], start_index_map = [1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1>}> : (tensor<10x4xf32>, tensor<10x1x1xi32>) -> tensor<10x1xf32>
  return
}
// -----
// the length of its start_indices_batching_dims must be 2, unlike [1] (gather C16)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<3x2xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1], start_index_map = [2], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 1, 1>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>) -> tensor<3x2xf32>
  return
}
// -----
// its batches have the sizes [3, 3], but its indices have [2, 3] (gather C17)
func.func @f(%x0: tensor<3x3x4x1xf32>, %x1: tensor<3x2xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [2], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 1, 1>}> : (tensor<3x3x4x1xf32>, tensor<3x2xi32>) -> tensor<4x2xf32>
  return
}
// -----
// its start_index_map and operand_batching_dims must not repeat an entry, unlike [1, 1, 2] (gather C18)
func.func @f(%x0: tensor<2x6x3xf32>, %x1: tensor<2x3xi64>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1, 2], collapsed_slice_dims = [0], start_index_map = [1, 1, 2], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3, 3>}> : (tensor<2x6x3xf32>, tensor<2x3xi64>) -> tensor<2x3x3xf32>
  return
}
// -----
// tensor<2x3xf32> has no dimension -1, which its start_index_map names (gather C19)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [-1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return
}
// -----
// the length of its slice_sizes must be 2, unlike [1, 3, 1] (gather C20)
func.func @f(%x0: tensor<2x3xi8>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3, 1>}> : (tensor<2x3xi8>, tensor<4x1xi32>) -> tensor<4x3xi8>
  return
}
// -----
// its slice_sizes must be at least 0, unlike [-1, 3] (gather C21)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: -1, 3>}> : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return
}
// -----
// its slice_sizes must not exceed [1, 1], unlike [1, 3] (gather C21)
func.func @f(%x0: tensor<1x1xf32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<1x1xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return
}
// -----
// its result must have the shape [4, 0], unlike tensor<4x3xf32> (gather C22)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 0>}> : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return
}
// -----
// tensor<4x2x3xf32> must have the rank 2, to hold every window (gather C22)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<4x2x3xf32>
  return
}
// -----
// tensor<2x3xi32> and tensor<4x3xf32> must have the same elements (gather C23)
func.func @f(%x0: tensor<2x3xi32>, %x1: tensor<4x1xi32>) {
  "stablehlo.gather"(%x0, %x1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<2x3xi32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return
}
// -----
// the shapes of [tensor<2x3x4x1xf32>, tensor<4x3x4x1xf32>] must be the same (scatter C1)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<4x3x4x1xf32>, %x2: tensor<3x2xi32>, %x3: tensor<3x2xf32>, %x4: tensor<3x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2, %x3, %x4) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>, %b0: tensor<f32>, %b1: tensor<f32>):
    stablehlo.return %a0, %b1 : tensor<f32>, tensor<f32>
  }) : (tensor<2x3x4x1xf32>, tensor<4x3x4x1xf32>, tensor<3x2xi32>, tensor<3x2xf32>, tensor<3x2xf32>) -> (tensor<2x3x4x1xf32>, tensor<2x3x4x1xf32>)
  return
}
// -----
// its update_window_dims, inserted_window_dims and input_batching_dims must together have an entry for each dimension of tensor<2x3xf32>, not 3 (scatter C2)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<4x3xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
// the shapes of [tensor<3x2xf32>, tensor<4x2xf32>] must be the same (scatter C3)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<2x3x4x1xf32>, %x2: tensor<3x2xi32>, %x3: tensor<3x2xf32>, %x4: tensor<4x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2, %x3, %x4) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>, %b0: tensor<f32>, %b1: tensor<f32>):
    stablehlo.return %a0, %b1 : tensor<f32>, tensor<f32>
  }) : (tensor<2x3x4x1xf32>, tensor<2x3x4x1xf32>, tensor<3x2xi32>, tensor<3x2xf32>, tensor<4x2xf32>) -> (tensor<3x4x1xf32>, tensor<2x3x4x1xf32>)
  return
}
// -----
// its updates must have the shape [4, 4], unlike tensor<4x3xi1> (scatter C4)
func.func @f(%x0: tensor<2x3xi1>, %x1: tensor<4x1xi32>, %x2: tensor<4x3xi1>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<i1>, %new: tensor<i1>):
    stablehlo.return %new : tensor<i1>
  }) : (tensor<2x3xi1>, tensor<4x1xi32>, tensor<4x3xi1>) -> tensor<2x3xi1>
  return
}
// -----
// its windows must not exceed [0], unlike [3] (scatter C4)
func.func @f(%x0: tensor<2x0xf32>, %x1: tensor<4x1xi32>, %x2: tensor<4x3xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<2x0xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
// tensor<1xi32> must have the rank 2, to hold every window (scatter C4)
func.func @f(%x0: tensor<1x2x3xi32>, %x1: tensor<2x1xi64>, %x2: tensor<1xi32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1, 2], scatter_dims_to_operand_dims = [1, 2]>, unique_indices = true}> ({
  ^bb0(%arg0: tensor<i32>, %arg1: tensor<i32>):
    stablehlo.return %arg1 : tensor<i32>
  }) : (tensor<1x2x3xi32>, tensor<2x1xi64>, tensor<1xi32>) -> tensor<1x2x3xi32>
  return
}
// -----
// it needs at least one input (scatter C5)
func.func @f(%x0: tensor<2xi32>) {
  "stablehlo.scatter"(%x0) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xi32>) -> tensor<f32>
  return
}
// -----
// its update_computation cannot combine tensor<2x1x3xi4> as bf16 (scatter C6)
func.func @f(%x0: tensor<2x3xbf16>, %x1: tensor<1x3x1xi64>, %x2: tensor<2x1x3xi4>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1], index_vector_dim = 2>}> ({
  ^bb0(%arg0: tensor<bf16>, %arg1: tensor<bf16>):
    %3 = "stablehlo.add"(%arg0, %arg1) : (tensor<bf16>, tensor<bf16>) -> tensor<bf16>
    stablehlo.return %3 : tensor<bf16>
  }) : (tensor<2x3xbf16>, tensor<1x3x1xi64>, tensor<2x1x3xi4>) -> tensor<2x3xbf16>
  return
}
// -----
// its update_window_dims must be ascending, unlike [0, 0] (scatter C7)
func.func @f(%x0: tensor<1x1x1xi64>, %x1: tensor<1xi64>, %x2: tensor<1x1xi64>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0, 0], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
  ^bb0(%arg0: tensor<i64>, %arg1: tensor<i64>):
    stablehlo.return %arg1 : tensor<i64>
  }) : (tensor<1x1x1xi64>, tensor<1xi64>, tensor<1x1xi64>) -> tensor<1x1x1xi64>
  return
}
// -----
// tensor<4x3xf32> has no dimension 2, which its update_window_dims names (scatter C8)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<4x3xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [2], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
// its inserted_window_dims and input_batching_dims must not repeat an entry, unlike [2, 2] (scatter C9)
func.func @f(%x0: tensor<1x2x3xi32>, %x1: tensor<2xi64>, %x2: tensor<1xi32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [2, 2], scatter_dims_to_operand_dims = [1, 2]>, unique_indices = true}> ({
  ^bb0(%arg0: tensor<i32>, %arg1: tensor<i32>):
    stablehlo.return %arg1 : tensor<i32>
  }) : (tensor<1x2x3xi32>, tensor<2xi64>, tensor<1xi32>) -> tensor<1x2x4xi32>
  return
}
// -----
// its inserted_window_dims must be ascending, unlike [1, -1] (scatter C10)
func.func @f(%x0: tensor<1x2x3xi32>, %x1: tensor<2xi64>, %x2: tensor<1xi32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1, -1], scatter_dims_to_operand_dims = [1, 2]>, unique_indices = true}> ({
  ^bb0(%arg0: tensor<i32>, %arg1: tensor<i32>):
    stablehlo.return %arg1 : tensor<i32>
  }) : (tensor<1x2x3xi32>, tensor<2xi64>, tensor<1xi32>) -> tensor<1x2x3xi32>
  return
}
// -----
// tensor<2x3xf32> has no dimension -1, which its inserted_window_dims names (scatter C11)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<4x3xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [-1], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
// its input_batching_dims must be ascending, unlike [1, 0] (scatter C12)
func.func @f(%x0: tensor<2x3x4xf32>, %x1: tensor<3x2xi32>, %x2: tensor<3x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2], input_batching_dims = [1, 0], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2x3x4xf32>, tensor<3x2xi32>, tensor<3x2xf32>) -> tensor<2x3x4xf32>
  return
}
// -----
// tensor<2x3x4xf32> has no dimension 3, which its input_batching_dims names (scatter C13)
func.func @f(%x0: tensor<2x3x4xf32>, %x1: tensor<3x2xi32>, %x2: tensor<3x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2], input_batching_dims = [0, 3], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2x3x4xf32>, tensor<3x2xi32>, tensor<3x2xf32>) -> tensor<2x3x4xf32>
  return
}
// -----
// its scatter_indices_batching_dims must not repeat an entry, unlike [1, 1] (scatter C14)
func.func @f(%x0: tensor<2x3x4x?xf32>, %x1: tensor<2x3x4x?xf32>, %x2: tensor<3x2xi32>, %x3: tensor<3x2xf32>, %x4: tensor<3x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2, %x3, %x4) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 1], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>, %b0: tensor<f32>, %b1: tensor<f32>):
    stablehlo.return %a0, %b1 : tensor<f32>, tensor<f32>
  }) : (tensor<2x3x4x?xf32>, tensor<2x3x4x?xf32>, tensor<3x2xi32>, tensor<3x2xf32>, tensor<3x2xf32>) -> (tensor<2x3x4x?xf32>, tensor<2x3x4x?xf32>)
  return
}
// -----
// tensor<3x2xi32> has no dimension 2, which its scatter_indices_batching_dims names (scatter C15)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<2x3x4x1xf32>, %x2: tensor<3x2xi32>, %x3: tensor<3x2xf32>, %x4: tensor<3x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2, %x3, %x4) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 2], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>, %b0: tensor<f32>, %b1: tensor<f32>):
    stablehlo.return %a0, %b1 : tensor<f32>, tensor<f32>
  }) : (tensor<2x3x4x1xf32>, tensor<2x3x4x1xf32>, tensor<3x2xi32>, tensor<3x2xf32>, tensor<3x2xf32>) -> (tensor<2x3x4x1xf32>, tensor<2x3x4x1xf32>)
  return
}
// -----
// its scatter_indices_batching_dims must not name its index_vector_dim, 1 (scatter C16)
func.func @f(%x0: tensor<2x3x4xf32>, %x1: tensor<3x1xi32>, %x2: tensor<3xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [2], index_vector_dim = 1>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2x3x4xf32>, tensor<3x1xi32>, tensor<3xf32>) -> tensor<2x3x4xf32>
  return
}
// -----
// the length of its scatter_indices_batching_dims must be 2, unlike [1] (scatter C17)
func.func @f(%x0: tensor<2x3x4xf32>, %x1: tensor<3x2xi32>, %x2: tensor<3x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2x3x4xf32>, tensor<3x2xi32>, tensor<3x2xf32>) -> tensor<2x3x4xf32>
  return
}
// -----
// its batches have the sizes [2, 3], but its indices have [3, 2] (scatter C18)
func.func @f(%x0: tensor<2x3x4xf32>, %x1: tensor<3x2xi32>, %x2: tensor<3x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2], input_batching_dims = [0, 1], scatter_indices_batching_dims = [0, 1], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2x3x4xf32>, tensor<3x2xi32>, tensor<3x2xf32>) -> tensor<2x3x4xf32>
  return
}
// -----
// the length of its scatter_dims_to_operand_dims must be 1, unlike [1, 2] (scatter C19)
func.func @f(%x0: tensor<1x2x3xi32>, %x1: tensor<i64>, %x2: tensor<1xi32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1, 1], scatter_dims_to_operand_dims = [1, 2]>, unique_indices = true}> ({
  ^bb0(%arg0: tensor<i32>, %arg1: tensor<i32>):
    stablehlo.return %arg1 : tensor<i32>
  }) : (tensor<1x2x3xi32>, tensor<i64>, tensor<1xi32>) -> tensor<1x2x3xi32>
  return
}
// -----
// its scatter_dims_to_operand_dims and input_batching_dims must not repeat an entry, unlike [1, 1] (scatter C20)
func.func @f(%x0: tensor<1x2x3xi4>, %x1: tensor<2xi64>, %x2: tensor<1xi4>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1, 2], scatter_dims_to_operand_dims = [1, 1]>, unique_indices = true}> ({
  ^bb0(%arg0: tensor<i4>, %arg1: tensor<i4>):
    stablehlo.return %arg1 : tensor<i4>
  }) : (tensor<1x2x3xi4>, tensor<2xi64>, tensor<1xi4>) -> tensor<1x2x3xi4>
  return
}
// -----
// tensor<2x3xf32> has no dimension -1, which its scatter_dims_to_operand_dims names (scatter C21)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<4x3xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [-1], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
// its index_vector_dim must be from 0 to the rank of tensor<3x3xi32>, not 20 (scatter C22)
func.func @f(%x0: tensor<2x3x4x1xf32>, %x1: tensor<2x3x4x1xf32>, %x2: tensor<3x3xi32>, %x3: tensor<3x2xf32>, %x4: tensor<3x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2, %x3, %x4) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [2], index_vector_dim = 20>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>, %b0: tensor<f32>, %b1: tensor<f32>):
    stablehlo.return %a0, %b1 : tensor<f32>, tensor<f32>
  }) : (tensor<2x3x4x1xf32>, tensor<2x3x4x1xf32>, tensor<3x3xi32>, tensor<3x2xf32>, tensor<3x2xf32>) -> (tensor<2x3x4x1xf32>, tensor<2x3x4x1xf32>)
  return
}
// -----
// its update_computation cannot combine tensor<2x3xui8> as f32 (scatter C23)
func.func @f(%x0: tensor<2x3xui8>, %x1: tensor<4x1xi32>, %x2: tensor<4x3xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<2x3xui8>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
// the arguments of its update_computation must have the types [tensor<f32>, tensor<f32>], not [tensor<2xf32>, tensor<f32>] (scatter C23)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<4x3xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<2xf32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
// the length of its update_computation's arguments must be 2, unlike [tensor<f32>] (scatter C23)
func.func @f(%x0: tensor<2x3x4xf32>, %x1: tensor<3x2xi32>, %x2: tensor<3x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2x3x4xf32>, tensor<3x2xi32>, tensor<3x2xf32>) -> tensor<2x3x4xf32>
  return
}
// -----
// the length of its results must be 1, unlike [tensor<2x3x4xf32>, tensor<f32>] (scatter C24)
func.func @f(%x0: tensor<2x3x4xf32>, %x1: tensor<3x2xi32>, %x2: tensor<3x2xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2x3x4xf32>, tensor<3x2xi32>, tensor<3x2xf32>) -> (tensor<2x3x4xf32>, tensor<f32>)
  return
}
// -----
// the shapes of [tensor<2x3xf32>, tensor<1x3xf32>] must be the same (scatter C24)
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<4x1xi32>, %x2: tensor<4x3xf32>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<1x3xf32>
  return
}
// -----
// its result must have elements of bf16, unlike tensor<2x3xi64> (scatter C25)
func.func @f(%x0: tensor<2x3xbf16>, %x1: tensor<4x1xi32>, %x2: tensor<4x3xbf16>) {
  "stablehlo.scatter"(%x0, %x1, %x2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<bf16>, %new: tensor<bf16>):
    stablehlo.return %new : tensor<bf16>
  }) : (tensor<2x3xbf16>, tensor<4x1xi32>, tensor<4x3xbf16>) -> tensor<2x3xi64>
  return
}
// -----
// its result must have the shape [2], unlike tensor<2x2xf32>
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<i64>) {
  "stablehlo.torch_index_select"(%x0, %x1) <{batch_dims = 0 : i64, dim = 1 : i64}> : (tensor<2x3xf32>, tensor<i64>) -> tensor<2x2xf32>
  return
}
// -----
// tensor<2x3xf32> and tensor<2x2xui8> must have the same elements
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<2xi64>) {
  "stablehlo.torch_index_select"(%x0, %x1) <{batch_dims = 0 : i64, dim = 1 : i64}> : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<2x2xui8>
  return
}
// -----
// tensor<2x3xf32> and tensor<2xi64> must share its 2 batch_dims, before dimension 1
func.func @f(%x0: tensor<2x3xf32>, %x1: tensor<2xi64>) {
  "stablehlo.torch_index_select"(%x0, %x1) <{batch_dims = 2 : i64, dim = 1 : i64}> : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<2x2xf32>
  return
}
// -----
// tensor<3xf32> has no dimension 1, which its dim names
func.func @f(%x0: tensor<3xf32>, %x1: tensor<2xi64>) {
  "stablehlo.torch_index_select"(%x0, %x1) <{batch_dims = 0 : i64, dim = 1 : i64}> : (tensor<3xf32>, tensor<2xi64>) -> tensor<2x2xf32>
  return
}
