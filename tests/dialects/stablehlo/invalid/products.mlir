// the shapes of [tensor<3x3xf32>, tensor<3xf32>] must be the same (cholesky C1)
func.func @f(%x0: tensor<3x3xf32>) {
  "stablehlo.cholesky"(%x0) : (tensor<3x3xf32>) -> tensor<3xf32>
  return
}
// -----
// it takes matrices, unlike tensor<2xf32> (cholesky C2)
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.cholesky"(%x0) : (tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
// its matrices must be square, unlike tensor<2x3xf32> (cholesky C3)
func.func @f(%x0: tensor<2x3xf32>) {
  "stablehlo.cholesky"(%x0) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
// it has two operands, but the precisions [HIGH, HIGH, HIGH]
func.func @f(%x0: tensor<2xf32>, %x1: tensor<2xf32>) {
  "stablehlo.dot"(%x0, %x1) <{precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision HIGH>, #stablehlo<precision HIGH>]}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}
// -----
// it takes vectors and matrices, unlike [tensor<3x3xf32>, tensor<3x2x3xf32>]
func.func @f(%x0: tensor<3x3xf32>, %x1: tensor<3x2x3xf32>) {
  "stablehlo.dot"(%x0, %x1) : (tensor<3x3xf32>, tensor<3x2x3xf32>) -> tensor<3x3xf32>
  return
}
// -----
// its result must have the shape [3], unlike tensor<3x3xf32>
func.func @f(%x0: tensor<3xf32>, %x1: tensor<3x3xf32>) {
  "stablehlo.dot"(%x0, %x1) : (tensor<3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}
// -----
// the last size of tensor<3x3xf32> must be the first of tensor<0x3xf32>
func.func @f(%x0: tensor<3x3xf32>, %x1: tensor<0x3xf32>) {
  "stablehlo.dot"(%x0, %x1) : (tensor<3x3xf32>, tensor<0x3xf32>) -> tensor<3x3xf32>
  return
}
// -----
// the length of its rhs_batching_dimensions must be 2, unlike [0] (dot_general C1)
func.func @f(%x0: tensor<2x3x3xf32>, %x1: tensor<2x3x3xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0, 0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x3xf32>, tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  return
}
// -----
// the length of its rhs_contracting_dimensions must be 1, unlike [0, 1] (dot_general C2)
func.func @f(%x0: tensor<4x3xi8>, %x1: tensor<3x6xi8>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0, 1]>}> : (tensor<4x3xi8>, tensor<3x6xi8>) -> tensor<4x6xi8>
  return
}
// -----
// its lhs's batching and contracting dimensions must not repeat an entry, unlike [0, 0] (dot_general C3)
func.func @f(%x0: tensor<2x3x3xf32>, %x1: tensor<2x3x3xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x3xf32>, tensor<2x3x3xf32>) -> tensor<2x2x3x3xf32>
  return
}
// -----
// its rhs's batching and contracting dimensions must not repeat an entry, unlike [1, 1] (dot_general C4)
func.func @f(%x0: tensor<2x3x3xf32>, %x1: tensor<2x3x3xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [1], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x3xf32>, tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  return
}
// -----
// tensor<2x3x3xf32> has no dimension -1, which its lhs_batching_dimensions names (dot_general C5)
func.func @f(%x0: tensor<2x3x3xf32>, %x1: tensor<2x3x3xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [-1], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x3xf32>, tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  return
}
// -----
// tensor<4x3xi8> has no dimension 2, which its lhs_contracting_dimensions names (dot_general C6)
func.func @f(%x0: tensor<4x3xi8>, %x1: tensor<3x6xi8>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [0]>}> : (tensor<4x3xi8>, tensor<3x6xi8>) -> tensor<4x6xi8>
  return
}
// -----
// tensor<2xf32> has no dimension 1, which its rhs_batching_dimensions names (dot_general C7)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<2xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [1]>}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
// tensor<3x6xi1> has no dimension -1, which its rhs_contracting_dimensions names (dot_general C8)
func.func @f(%x0: tensor<4x3xi1>, %x1: tensor<3x6xi1>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [-1]>}> : (tensor<4x3xi1>, tensor<3x6xi1>) -> tensor<4x6xi1>
  return
}
// -----
// its batching dimensions have the sizes [2] in lhs, but [3] in rhs (dot_general C9)
func.func @f(%x0: tensor<2x?x3xf32>, %x1: tensor<2x3x3xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [2], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x?x3xf32>, tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  return
}
// -----
// its contracting dimensions have the sizes [3] in lhs, but [6] in rhs (dot_general C10)
func.func @f(%x0: tensor<1x3xi8>, %x1: tensor<6xi8>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>}> : (tensor<1x3xi8>, tensor<6xi8>) -> tensor<4x6xi8>
  return
}
// -----
// it has two operands, but the precisions [HIGH, HIGH, HIGH] (dot_general C11)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<2xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>, precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision HIGH>, #stablehlo<precision HIGH>]}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}
// -----
// its result must have the shape [4, 1], unlike tensor<4x6xi8> (dot_general C12)
func.func @f(%x0: tensor<4x3xi8>, %x1: tensor<3x1xi8>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>}> : (tensor<4x3xi8>, tensor<3x1xi8>) -> tensor<4x6xi8>
  return
}
// -----
// it has an algorithm, so its precisions cannot be [HIGH, HIGH] (dot_general C21)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<2xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>, precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision HIGH>], algorithm = #stablehlo.dot_algorithm<lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false>}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}
// -----
// its lhs_component_count must be at least 1, unlike -1 (dot_general C22)
func.func @f(%x0: tensor<3x3xf32>, %x1: tensor<3x3xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<>, algorithm = #stablehlo.dot_algorithm<lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = -1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false>}> : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3x3x3xf32>
  return
}
// -----
// its rhs_component_count must be at least 1, unlike 0 (dot_general C23)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<2xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>, algorithm = #stablehlo.dot_algorithm<lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 0, num_primitive_operations = 1, allow_imprecise_accumulation = false>}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}
// -----
// its num_primitive_operations must be at least 1, unlike 0 (dot_general C24)
func.func @f(%x0: tensor<3x3xui32>, %x1: tensor<3x3xf32>) {
  "stablehlo.dot_general"(%x0, %x1) <{dot_dimension_numbers = #stablehlo.dot<>, algorithm = #stablehlo.dot_algorithm<lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 0, allow_imprecise_accumulation = false>}> : (tensor<3x3xui32>, tensor<3x3xf32>) -> tensor<3x3x3x3xf32>
  return
}
// -----
// "ij" must have a letter for each dimension of tensor<3xf32>
func.func @f(%x0: tensor<3xf32>, %x1: tensor<3x3xf32>) {
  "stablehlo.einsum"(%x0, %x1) <{einsum_config = "ij,jk->ik"}> : (tensor<3xf32>, tensor<3x3xf32>) -> tensor<?x3xf32>
  return
}
// -----
// each letter after the arrow of "i,i->j" must be there once, and also before it
func.func @f(%x0: tensor<2xf32>, %x1: tensor<2xf32>) {
  "stablehlo.einsum"(%x0, %x1) <{einsum_config = "i,i->j"}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
// i in "ij,jk->ik" has the sizes [3, 4]
func.func @f(%x0: tensor<3x3xf32>, %x1: tensor<0x3xf32>) {
  "stablehlo.einsum"(%x0, %x1) <{einsum_config = "ij,jk->ik"}> : (tensor<3x3xf32>, tensor<0x3xf32>) -> tensor<4x3xf32>
  return
}
// -----
// tensor<f32> has too few dimensions for [4] (fft C1)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.fft"(%x0) <{fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 4>}> : (tensor<f32>) -> tensor<3xcomplex<f32>>
  return
}
// -----
// an RFFT cannot turn tensor<4xf32> into tensor<3xcomplex<f64>> (fft C2)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.fft"(%x0) <{fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 4>}> : (tensor<4xf32>) -> tensor<3xcomplex<f64>>
  return
}
// -----
// it takes one to three lengths, not [] (fft C3)
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.fft"(%x0) <{fft_type = #stablehlo<fft_type FFT>, fft_length = array<i64>}> : (tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
// the last sizes of tensor<4xf32> must be its lengths, [3] (fft C4)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.fft"(%x0) <{fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 3>}> : (tensor<4xf32>) -> tensor<6xcomplex<f32>>
  return
}
// -----
// its frequencies must have the shape [3], unlike tensor<complex<f32>> (fft C5)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.fft"(%x0) <{fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 4>}> : (tensor<4xf32>) -> tensor<complex<f32>>
  return
}
// -----
// tensor<3x3xf64> and tensor<3x3xf32> must have the same elements (triangular_solve C1)
func.func @f(%x0: tensor<3x3xf64>, %x1: tensor<3x3xf32>) {
  "stablehlo.triangular_solve"(%x0, %x1) <{left_side = true, lower = true, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<3x3xf64>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}
// -----
// it takes matrices of one rank, unlike [tensor<3x3xf32>, tensor<1xf32>] (triangular_solve C2)
func.func @f(%x0: tensor<3x3xf32>, %x1: tensor<1xf32>) {
  "stablehlo.triangular_solve"(%x0, %x1) <{left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose TRANSPOSE>}> : (tensor<3x3xf32>, tensor<1xf32>) -> tensor<3x1xf32>
  return
}
// -----
// its a must have the shape [4, 4], unlike tensor<3x3xf32> (triangular_solve C3)
func.func @f(%x0: tensor<3x3xf32>, %x1: tensor<4x3xf32>) {
  "stablehlo.triangular_solve"(%x0, %x1) <{left_side = true, lower = true, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<3x3xf32>, tensor<4x3xf32>) -> tensor<3x3xf32>
  return
}
// -----
// its matrices must be square, unlike tensor<0x3xf32> (triangular_solve C3)
func.func @f(%x0: tensor<0x3xf32>, %x1: tensor<3x3xf32>) {
  "stablehlo.triangular_solve"(%x0, %x1) <{left_side = true, lower = true, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<0x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}
// -----
// the shapes of [tensor<3x3xf32>, tensor<3xf32>] must be the same (triangular_solve C4)
func.func @f(%x0: tensor<3x3xf32>, %x1: tensor<3x3xf32>) {
  "stablehlo.triangular_solve"(%x0, %x1) <{left_side = true, lower = true, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3xf32>
  return
}
// -----
// its transpose_a cannot be TRANSPOSE_INVALID (triangular_solve I6)
func.func @f(%x0: tensor<2x2xf32>, %x1: tensor<2x2xf32>) {
  "stablehlo.triangular_solve"(%x0, %x1) <{left_side = true, lower = true, unit_diagonal = true, transpose_a = #stablehlo<transpose TRANSPOSE_INVALID>}> : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}
