// tensor<2x3x10xf32> and tensor<3x?xf32> must have one rank, of at least 2 (convolution C1)
func.func @f(%x0: tensor<2x3x10xf32>, %x1: tensor<3x?xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64}> : (tensor<2x3x10xf32>, tensor<3x?xf32>) -> tensor<2x3x6xf32>
  return
}
// -----
// the length of its window_strides must be 1, unlike [2, 1] (convolution C2)
func.func @f(%x0: tensor<1x6x4xf32>, %x1: tensor<3x2x8xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, f, 0]>, window_strides = array<i64: 2, 1>, padding = dense<[[1, -1]]> : tensor<1x2xi64>, lhs_dilation = array<i64: -1>, rhs_dilation = array<i64: 3>, window_reversal = array<i1: true>, batch_group_count = 1 : i64, feature_group_count = 2 : i64, precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision HIGH>]}> : (tensor<1x6x4xf32>, tensor<3x2x8xf32>) -> tensor<1x8x3xf32>
  return
}
// -----
// its padding must have the shape [0, 2], unlike tensor<0x3xi64> (convolution C4)
func.func @f(%x0: tensor<3x3xf32>, %x1: tensor<3x3xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f]x[i, o]->[b, f]>, window_strides = array<i64>, padding = dense<> : tensor<0x3xi64>, batch_group_count = 1 : i64, feature_group_count = 1 : i64}> : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}
// -----
// the length of its lhs_dilation must be 1, unlike [2, 1] (convolution C5)
func.func @f(%x0: tensor<1x6x4xf32>, %x1: tensor<3x2x8xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, f, 0]>, window_strides = array<i64: 2>, padding = dense<[[1, -1]]> : tensor<1x2xi64>, lhs_dilation = array<i64: 2, 1>, rhs_dilation = array<i64: 3>, window_reversal = array<i1: true>, batch_group_count = 1 : i64, feature_group_count = 2 : i64, precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision HIGH>]}> : (tensor<1x6x4xf32>, tensor<3x2x8xf32>) -> tensor<1x8x3xf32>
  return
}
// -----
// its lhs_dilation must be at least 1, unlike [-1] (convolution C6)
func.func @f(%x0: tensor<1x6x4xf32>, %x1: tensor<3x2x8xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, f, 0]>, window_strides = array<i64: 2>, padding = dense<[[1, -1]]> : tensor<1x2xi64>, lhs_dilation = array<i64: -1>, rhs_dilation = array<i64: 3>, window_reversal = array<i1: true>, batch_group_count = 1 : i64, feature_group_count = 2 : i64, precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision HIGH>]}> : (tensor<1x6x4xf32>, tensor<3x2x8xf32>) -> tensor<1x8x3xf32>
  return
}
// -----
// the length of its window_reversal must be 0, unlike [True] (convolution C9)
func.func @f(%x0: tensor<2x2xf32>, %x1: tensor<2x2xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<raw input_feature_dimension = 1, kernel_output_feature_dimension = 1, output_feature_dimension = 1>, feature_group_count = 1, batch_group_count = 1, window_reversal = array<i1: true>}> : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}
// -----
// its 3 batch entries do not split into 2 groups (convolution C10)
func.func @f(%x0: tensor<3x3xf32>, %x1: tensor<3x3xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f]x[i, o]->[b, f]>, window_strides = array<i64>, padding = dense<> : tensor<0x2xi64>, batch_group_count = 2 : i64, feature_group_count = 1 : i64}> : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}
// -----
// its 3 input features do not split into 2 groups (convolution C11)
func.func @f(%x0: tensor<2x3x10xf32>, %x1: tensor<3x3x5xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>, batch_group_count = 1 : i64, feature_group_count = 2 : i64}> : (tensor<2x3x10xf32>, tensor<3x3x5xf32>) -> tensor<2x3x6xf32>
  return
}
// -----
// the length of its input_spatial_dimensions must be 1, unlike [2, 3] (convolution C12)
func.func @f(%x0: tensor<2x3x10xf32>, %x1: tensor<3x3x5xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0, 1]x[o, i, 0]->[b, f, 0]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64}> : (tensor<2x3x10xf32>, tensor<3x3x5xf32>) -> tensor<2x0x6xf32>
  return
}
// -----
// the layout of its input must name each of 2 dimensions once, unlike [0, 0] (convolution C13)
func.func @f(%x0: tensor<2x2xf32>, %x1: tensor<2x2xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<raw input_feature_dimension = 0, kernel_output_feature_dimension = 1, output_feature_dimension = 1>, feature_group_count = 1, batch_group_count = 1}> : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}
// -----
// its kernel takes 3 features, but each group of its input has 6 (convolution C14)
func.func @f(%x0: tensor<2x6x10xf32>, %x1: tensor<3x3x5xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64}> : (tensor<2x6x10xf32>, tensor<3x3x5xf32>) -> tensor<2x3x6xf32>
  return
}
// -----
// its 3 output features do not split into 2 groups (convolution C15)
func.func @f(%x0: tensor<2x3x10xf32>, %x1: tensor<3x3x5xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>, batch_group_count = 2 : i64, feature_group_count = 1 : i64}> : (tensor<2x3x10xf32>, tensor<3x3x5xf32>) -> tensor<2x3x6xf32>
  return
}
// -----
// the length of its kernel_spatial_dimensions must be 1, unlike [2, 3] (convolution C17)
func.func @f(%x0: tensor<2x3x10xf32>, %x1: tensor<3x3x5xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0, 1]->[b, f, 0]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64}> : (tensor<2x3x10xf32>, tensor<3x3x5xf32>) -> tensor<2x3x6xf32>
  return
}
// -----
// the layout of its kernel must name each of 2 dimensions once, unlike [0, 2] (convolution C18)
func.func @f(%x0: tensor<2x2xf32>, %x1: tensor<2x2xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<raw input_feature_dimension = 1, kernel_output_feature_dimension = 2, output_feature_dimension = 1>, feature_group_count = 1, batch_group_count = 1}> : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}
// -----
// the length of its output_spatial_dimensions must be 1, unlike [2, 3] (convolution C19)
func.func @f(%x0: tensor<2x3x10xf32>, %x1: tensor<3x3x5xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0, 1]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64}> : (tensor<2x3x10xf32>, tensor<3x3x5xf32>) -> tensor<2x3x6xf32>
  return
}
// -----
// the layout of its output must name each of 2 dimensions once, unlike [0, -1] (convolution C20)
func.func @f(%x0: tensor<2x2xf32>, %x1: tensor<2x2xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<raw input_feature_dimension = 1, kernel_output_feature_dimension = 1, output_feature_dimension = -1>, feature_group_count = 1, batch_group_count = 1}> : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}
// -----
// its feature_group_count must be at least 1, unlike 0 (convolution C21)
func.func @f(%x0: tensor<2x3x10xf32>, %x1: tensor<3x3x5xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>, batch_group_count = 1 : i64, feature_group_count = 0 : i64}> : (tensor<2x3x10xf32>, tensor<3x3x5xf32>) -> tensor<2x3x6xf32>
  return
}
// -----
// it has two operands, but the precisions [HIGH, HIGH, HIGH] (convolution C24)
func.func @f(%x0: tensor<2x2xf32>, %x1: tensor<2x2xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<raw input_feature_dimension = 1, kernel_output_feature_dimension = 1, output_feature_dimension = 1>, feature_group_count = 1, batch_group_count = 1, precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision HIGH>, #stablehlo<precision HIGH>]}> : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}
// -----
// its result must have the shape [2, 3, 6], unlike tensor<2x4x6xi4> (convolution C25)
func.func @f(%x0: tensor<2x3x10xi4>, %x1: tensor<3x3x5xi4>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64}> : (tensor<2x3x10xi4>, tensor<3x3x5xi4>) -> tensor<2x4x6xi4>
  return
}
// -----
// its result must have the rank 3, unlike tensor<3x6xf32> (convolution C26)
func.func @f(%x0: tensor<2x3x10xf32>, %x1: tensor<3x3x5xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64}> : (tensor<2x3x10xf32>, tensor<3x3x5xf32>) -> tensor<3x6xf32>
  return
}
// -----
// tensor<2x3x10xi8> and tensor<3x3x5xf32> must have the same elements (convolution C27)
func.func @f(%x0: tensor<2x3x10xi8>, %x1: tensor<3x3x5xf32>) {
  "stablehlo.convolution"(%x0, %x1) <{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64}> : (tensor<2x3x10xi8>, tensor<3x3x5xf32>) -> tensor<3x3x6xf32>
  return
}
// -----
// its window_strides must be at least 1, unlike [4, 0] (dynamic_conv C3)
func.func @f(%x0: tensor<1x4x4x1xi64>, %x1: tensor<3x3x1x1xi64>, %x2: tensor<2x2xi64>) {
  "stablehlo.dynamic_conv"(%x0, %x1, %x2) <{window_strides = array<i64: 4, 0>, lhs_dilation = array<i64: 2, 2>, rhs_dilation = array<i64: 1, 1>, window_reversal = array<i1: false, false>, dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, feature_group_count = 1 : i64, batch_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<1x4x4x1xi64>, tensor<3x3x1x1xi64>, tensor<2x2xi64>) -> tensor<1x2x2x1xi64>
  return
}
// -----
// its padding must have the shape [1, 2], unlike tensor<2x2xi64> (dynamic_conv C4)
func.func @f(%x0: tensor<1x6x4xi1>, %x1: tensor<3x2x8xi1>, %x2: tensor<2x2xi64>) {
  "stablehlo.dynamic_conv"(%x0, %x1, %x2) <{batch_group_count = 1 : i64, dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 2 : i64}> : (tensor<1x6x4xi1>, tensor<3x2x8xi1>, tensor<2x2xi64>) -> tensor<1x?x8xi1>
  return
}
// -----
// the length of its rhs_dilation must be 2, unlike [1, 1, 1] (dynamic_conv C7)
func.func @f(%x0: tensor<1x4x4x1xi64>, %x1: tensor<3x3x1x1xi64>, %x2: tensor<2x2xi64>) {
  "stablehlo.dynamic_conv"(%x0, %x1, %x2) <{window_strides = array<i64: 4, 4>, lhs_dilation = array<i64: 2, 2>, rhs_dilation = array<i64: 1, 1, 1>, window_reversal = array<i1: false, false>, dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, feature_group_count = 1 : i64, batch_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<1x4x4x1xi64>, tensor<3x3x1x1xi64>, tensor<2x2xi64>) -> tensor<1x2x2x1xi64>
  return
}
// -----
// its rhs_dilation must be at least 1, unlike [1, 0] (dynamic_conv C8)
func.func @f(%x0: tensor<1x4x4x1xi64>, %x1: tensor<3x3x1x1xi64>, %x2: tensor<2x2xi64>) {
  "stablehlo.dynamic_conv"(%x0, %x1, %x2) <{window_strides = array<i64: 4, 4>, lhs_dilation = array<i64: 2, 2>, rhs_dilation = array<i64: 1, 0>, window_reversal = array<i1: false, false>, dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, feature_group_count = 1 : i64, batch_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<1x4x4x1xi64>, tensor<3x3x1x1xi64>, tensor<2x2xi64>) -> tensor<1x2x2x1xi64>
  return
}
// -----
// its 9 output features do not split into 2 groups (dynamic_conv C16)
func.func @f(%x0: tensor<1x6x4xf32>, %x1: tensor<3x2x9xf32>, %x2: tensor<1x2xi64>) {
  "stablehlo.dynamic_conv"(%x0, %x1, %x2) <{batch_group_count = 1 : i64, dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 2 : i64}> : (tensor<1x6x4xf32>, tensor<3x2x9xf32>, tensor<1x2xi64>) -> tensor<1x?x8xf32>
  return
}
// -----
// its batch_group_count must be at least 1, unlike 0 (dynamic_conv C22)
func.func @f(%x0: tensor<1x6x4xf32>, %x1: tensor<3x2x8xf32>, %x2: tensor<1x2xi64>) {
  "stablehlo.dynamic_conv"(%x0, %x1, %x2) <{batch_group_count = 0 : i64, dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 2 : i64}> : (tensor<1x6x4xf32>, tensor<3x2x8xf32>, tensor<1x2xi64>) -> tensor<2x?x8xf32>
  return
}
// -----
// it cannot have both 2 groups of features and 2 of the batch (dynamic_conv C23)
func.func @f(%x0: tensor<1x6x4xf32>, %x1: tensor<?x2x8xf32>, %x2: tensor<1x2xi64>) {
  "stablehlo.dynamic_conv"(%x0, %x1, %x2) <{batch_group_count = 2 : i64, dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 2 : i64}> : (tensor<1x6x4xf32>, tensor<?x2x8xf32>, tensor<1x2xi64>) -> tensor<1x?x8xf32>
  return
}
// -----
// it needs at least one input (reduce_window C1)
func.func @f() {
  "stablehlo.reduce_window"() <{window_dimensions = array<i64: 1>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : () -> tensor<f32>
  return
}
// -----
// the length of its results must be 1, unlike [tensor<2xf32>, tensor<2xf32>] (reduce_window C1)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1) <{window_dimensions = array<i64: 1>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xf32>, tensor<f32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}
// -----
// the shapes of [tensor<2xf32>, tensor<3xf32>] must be the same (reduce_window C2)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<3xf32>, %x2: tensor<f32>, %x3: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1, %x2, %x3) <{window_dimensions = array<i64: 1>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>, %a2: tensor<f32>, %a3: tensor<f32>):
    stablehlo.return %a0, %a1 : tensor<f32>, tensor<f32>
  }) : (tensor<2xf32>, tensor<3xf32>, tensor<f32>, tensor<f32>) -> (tensor<2xf32>, tensor<3xf32>)
  return
}
// -----
// its body cannot combine tensor<i4> as f64 (reduce_window C3)
func.func @f(%x0: tensor<8x2x9xf64>, %x1: tensor<i4>) {
  "stablehlo.reduce_window"(%x0, %x1) <{padding = dense<[[7, 0], [0, 0]]> : tensor<2x2xi64>, window_dimensions = array<i64: 8, 1>}> ({
  ^bb0(%arg1: tensor<f64>, %arg2: tensor<f64>):
    %2 = "stablehlo.add"(%arg1, %arg2) : (tensor<f64>, tensor<f64>) -> tensor<f64>
    stablehlo.return %2 : tensor<f64>
  }) : (tensor<8x2x9xf64>, tensor<i4>) -> tensor<8x9xf64>
  return
}
// -----
// the length of its window_dimensions must be 2, unlike [2, 3, 1] (reduce_window C4)
func.func @f(%x0: tensor<4x?xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1) <{padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 3, 1>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x?xf32>, tensor<f32>) -> tensor<2x?xf32>
  return
}
// -----
// its window_dimensions must be at least 1, unlike [-1, 3] (reduce_window C5)
func.func @f(%x0: tensor<4x?xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1) <{padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>, window_dimensions = array<i64: -1, 3>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x?xf32>, tensor<f32>) -> tensor<2x?xf32>
  return
}
// -----
// the length of its window_strides must be 2, unlike [2, 1, 1] (reduce_window C6)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1) <{padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 2, 1, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  return
}
// -----
// its window_strides must be at least 1, unlike [2, 0] (reduce_window C7)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1) <{padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 2, 0>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  return
}
// -----
// its padding must have the shape [1, 2], unlike tensor<2x2xi64> (reduce_window C12)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1) <{window_dimensions = array<i64: 1>, padding = dense<0> : tensor<2x2xi64>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}
// -----
// its body cannot combine tensor<4x3xi32> as f32 (reduce_window C13)
func.func @f(%x0: tensor<4x3xi32>, %x1: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1) <{padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xi32>, tensor<f32>) -> tensor<2x3xf32>
  return
}
// -----
// what its body returns must have the types [tensor<f32>], not [tensor<f32>, tensor<f32>] (reduce_window C13)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1) <{window_dimensions = array<i64: 1>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0, %a1 : tensor<f32>, tensor<f32>
  }) : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}
// -----
// the shapes of [tensor<2xf32>, tensor<3xf32>] must be the same (reduce_window C14)
func.func @f(%x0: tensor<?xf32>, %x1: tensor<?xf32>, %x2: tensor<f32>, %x3: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1, %x2, %x3) <{window_dimensions = array<i64: 1>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>, %a2: tensor<f32>, %a3: tensor<f32>):
    stablehlo.return %a0, %a1 : tensor<f32>, tensor<f32>
  }) : (tensor<?xf32>, tensor<?xf32>, tensor<f32>, tensor<f32>) -> (tensor<2xf32>, tensor<3xf32>)
  return
}
// -----
// its result must have the shape [2, 3], unlike tensor<2x4xf32> (reduce_window C15)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1) <{padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<f32>) -> tensor<2x4xf32>
  return
}
// -----
// its result must have elements of f32, unlike tensor<2x3xui32> (reduce_window C16)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce_window"(%x0, %x1) <{padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<f32>) -> tensor<2x3xui32>
  return
}
// -----
// tensor<0x3xf32> and tensor<2x3xf16> must have the same elements (select_and_scatter C1)
func.func @f(%x0: tensor<0x3xf32>, %x1: tensor<2x3xf16>, %x2: tensor<f32>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %keep = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %keep : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<0x3xf32>, tensor<2x3xf16>, tensor<f32>) -> tensor<4x3xf32>
  return
}
// -----
// its source must have the shape [2, 3], unlike tensor<3x3xf32> (select_and_scatter C2)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3x3xf32>, %x2: tensor<f32>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %keep = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %keep : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<3x3xf32>, tensor<f32>) -> tensor<4x3xf32>
  return
}
// -----
// its scatter cannot combine tensor<complex<f32>> as f32 (select_and_scatter C3)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<2x3xf32>, %x2: tensor<complex<f32>>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %keep = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %keep : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<2x3xf32>, tensor<complex<f32>>) -> tensor<4x3xf32>
  return
}
// -----
// the length of its window_dimensions must be 3, unlike [2, 1] (select_and_scatter C4)
func.func @f(%x0: tensor<4x2x3xf32>, %x1: tensor<2x3xf32>, %x2: tensor<f32>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %keep = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %keep : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x2x3xf32>, tensor<2x3xf32>, tensor<f32>) -> tensor<4x3xf32>
  return
}
// -----
// its window_dimensions must be at least 1, unlike [2, 0] (select_and_scatter C5)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<2x3xf32>, %x2: tensor<f32>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 2, 0>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %keep = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %keep : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<2x3xf32>, tensor<f32>) -> tensor<4x3xf32>
  return
}
// -----
// the length of its window_strides must be 1, unlike [1, 1] (select_and_scatter C6)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<2xf32>, %x2: tensor<f32>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 1>, window_strides = array<i64: 1, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %p = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %p : tensor<i1>
  }, {
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xf32>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}
// -----
// its window_strides must be at least 1, unlike [2, 0] (select_and_scatter C7)
func.func @f(%x0: tensor<?x3xf32>, %x1: tensor<2x3xf32>, %x2: tensor<f32>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: 2, 0>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %keep = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %keep : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<?x3xf32>, tensor<2x3xf32>, tensor<f32>) -> tensor<4x3xf32>
  return
}
// -----
// what its select returns must have the types [tensor<i1>], not [tensor<f32>] (select_and_scatter C9)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<2xf32>, %x2: tensor<f32>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 1>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }, {
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xf32>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}
// -----
// its scatter cannot combine tensor<2xf32> as i32 (select_and_scatter C10)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<2xf32>, %x2: tensor<f32>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %p = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %p : tensor<i1>
  }, {
  ^bb0(%a0: tensor<i32>, %a1: tensor<i32>):
    stablehlo.return %a0 : tensor<i32>
  }) : (tensor<2xf32>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}
// -----
// the arguments of its scatter must have the types [tensor<f32>, tensor<f32>], not [tensor<2xf32>, tensor<f32>] (select_and_scatter C10)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<2x3xf32>, %x2: tensor<f32>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %keep = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %keep : tensor<i1>
  }, {
  ^bb0(%a: tensor<2xf32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<2x3xf32>, tensor<f32>) -> tensor<4x3xf32>
  return
}
// -----
// the shapes of [tensor<4x3xf32>, tensor<4x0xf32>] must be the same (select_and_scatter C11)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<2x3xf32>, %x2: tensor<f32>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %keep = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %keep : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<2x3xf32>, tensor<f32>) -> tensor<4x0xf32>
  return
}
// -----
// its result must have elements of i1, unlike tensor<?x4x6xi64> (select_and_scatter C12)
func.func @f(%x0: tensor<?x4x6xi1>, %x1: tensor<1x3x5xi1>, %x2: tensor<i1>) {
  "stablehlo.select_and_scatter"(%x0, %x1, %x2) <{window_dimensions = array<i64: 2, 2, 2>}> ({
  ^bb0(%arg0: tensor<i1>, %arg1: tensor<i1>):
    %5 = "stablehlo.compare"(%arg0, %arg1) <{comparison_direction = #stablehlo<comparison_direction GE>, compare_type = #stablehlo<comparison_type UNSIGNED>}> : (tensor<i1>, tensor<i1>) -> tensor<i1>
    stablehlo.return %5 : tensor<i1>
  }, {
  ^bb0(%arg0: tensor<i1>, %arg1: tensor<i1>):
    %5 = "stablehlo.or"(%arg0, %arg1) : (tensor<i1>, tensor<i1>) -> tensor<i1>
    stablehlo.return %5 : tensor<i1>
  }) : (tensor<?x4x6xi1>, tensor<1x3x5xi1>, tensor<i1>) -> tensor<?x4x6xi64>
  return
}
