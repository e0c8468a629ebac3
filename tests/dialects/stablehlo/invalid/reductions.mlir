// the shapes of [tensor<4x3xf32>, tensor<4x3xf32>, tensor<4x4xf32>] must be the same (batch_norm_grad C3)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>, %x3: tensor<3xf32>, %x4: tensor<4x3xf32>) {
  "stablehlo.batch_norm_grad"(%x0, %x1, %x2, %x3, %x4) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<4x3xf32>) -> (tensor<4x4xf32>, tensor<f32>, tensor<3xf32>)
  return
}
// -----
// the shapes of [tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<4xf32>, tensor<3xf32>] must be the same (batch_norm_grad C4)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>, %x3: tensor<3xf32>, %x4: tensor<4x3xf32>) {
  "stablehlo.batch_norm_grad"(%x0, %x1, %x2, %x3, %x4) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<4x3xf32>) -> (tensor<4x3xf32>, tensor<4xf32>, tensor<3xf32>)
  return
}
// -----
// its scale must have the shape [2], unlike tensor<3xf32> (batch_norm_grad C5)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>, %x3: tensor<3xf32>, %x4: tensor<2xf32>) {
  "stablehlo.batch_norm_grad"(%x0, %x1, %x2, %x3, %x4) <{epsilon = 0.5 : f32, feature_index = 0}> : (tensor<2xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}
// -----
// its scale must have the shape [4], unlike tensor<3xf32> (batch_norm_inference C3)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>, %x3: tensor<3xf32>, %x4: tensor<3xf32>) {
  "stablehlo.batch_norm_inference"(%x0, %x1, %x2, %x3, %x4) <{epsilon = 5.000000e-01 : f32, feature_index = 0 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return
}
// -----
// its offset must have the shape [3], unlike tensor<4xf32> (batch_norm_inference C4)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<4xf32>, %x3: tensor<3xf32>, %x4: tensor<3xf32>) {
  "stablehlo.batch_norm_inference"(%x0, %x1, %x2, %x3, %x4) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<4xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return
}
// -----
// its mean must have the shape [3], unlike tensor<0xf32> (batch_norm_inference C5)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>, %x3: tensor<0xf32>, %x4: tensor<?xf32>) {
  "stablehlo.batch_norm_inference"(%x0, %x1, %x2, %x3, %x4) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<0xf32>, tensor<?xf32>) -> tensor<4x3xf32>
  return
}
// -----
// its variance must have the shape [3], unlike tensor<1xf32> (batch_norm_inference C6)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>, %x3: tensor<3xf32>, %x4: tensor<1xf32>) {
  "stablehlo.batch_norm_inference"(%x0, %x1, %x2, %x3, %x4) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<1xf32>) -> tensor<4x3xf32>
  return
}
// -----
// the shapes of [tensor<4x3xf32>, tensor<4x0xf32>] must be the same (batch_norm_inference C7)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>, %x3: tensor<3xf32>, %x4: tensor<3xf32>) {
  "stablehlo.batch_norm_inference"(%x0, %x1, %x2, %x3, %x4) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<4x0xf32>
  return
}
// -----
// tensor<3xf32> has no dimension 1, which its feature_index names (batch_norm_training C1)
func.func @f(%x0: tensor<3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>) {
  "stablehlo.batch_norm_training"(%x0, %x1, %x2) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}
// -----
// tensor<4x3xf32> and tensor<4x3xf64> must have the same elements (batch_norm_training C2)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>) {
  "stablehlo.batch_norm_training"(%x0, %x1, %x2) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<4x3xf64>, tensor<3xf32>, tensor<3xf32>)
  return
}
// -----
// its scale must have the shape [3], unlike tensor<6xf32> (batch_norm_training C3)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<6xf32>, %x2: tensor<?xf32>) {
  "stablehlo.batch_norm_training"(%x0, %x1, %x2) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<6xf32>, tensor<?xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}
// -----
// its offset must have the shape [3], unlike tensor<0xf32> (batch_norm_training C4)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<0xf32>) {
  "stablehlo.batch_norm_training"(%x0, %x1, %x2) <{epsilon = 5.000000e-0 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<0xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}
// -----
// its batch_mean must have the shape [3], unlike tensor<4xf32> (batch_norm_training C5)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>) {
  "stablehlo.batch_norm_training"(%x0, %x1, %x2) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<3xf32>, tensor<4xf32>, tensor<3xf32>)
  return
}
// -----
// its batch_var must have the shape [3], unlike tensor<f32> (batch_norm_training C6)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>) {
  "stablehlo.batch_norm_training"(%x0, %x1, %x2) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<f32>)
  return
}
// -----
// the shapes of [tensor<4x3xf32>, tensor<3xf32>] must be the same (batch_norm_training C7)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>) {
  "stablehlo.batch_norm_training"(%x0, %x1, %x2) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}
// -----
// the shapes of [tensor<1x3xf32>, tensor<4x3xi8>] must be the same (reduce C1)
func.func @f(%x0: tensor<1x3xf32>, %x1: tensor<4x3xi8>, %x2: tensor<f32>, %x3: tensor<i8>) {
  "stablehlo.reduce"(%x0, %x1, %x2, %x3) <{dimensions = array<i64: 1>}> ({
  ^bb0(%a: tensor<f32>, %c: tensor<i32>, %b: tensor<f32>, %d: tensor<i32>):
    stablehlo.return %a, %d : tensor<f32>, tensor<i32>
  }) : (tensor<1x3xf32>, tensor<4x3xi8>, tensor<f32>, tensor<i8>) -> (tensor<4xf32>, tensor<4xi32>)
  return
}
// -----
// its body cannot combine tensor<i4> as f32 (reduce C2)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<4x3xi8>, %x2: tensor<i4>, %x3: tensor<i8>) {
  "stablehlo.reduce"(%x0, %x1, %x2, %x3) <{dimensions = array<i64: 1>}> ({
  ^bb0(%a: tensor<f32>, %c: tensor<i32>, %b: tensor<f32>, %d: tensor<i32>):
    stablehlo.return %a, %d : tensor<f32>, tensor<i32>
  }) : (tensor<4x3xf32>, tensor<4x3xi8>, tensor<i4>, tensor<i8>) -> (tensor<4xf32>, tensor<4xi32>)
  return
}
// -----
// it needs at least one input (reduce C3)
func.func @f() {
  "stablehlo.reduce"() <{dimensions = array<i64: 0>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : () -> tensor<f32>
  return
}
// -----
// the length of its results must be 1, unlike [tensor<f32>, tensor<f32>] (reduce C3)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce"(%x0, %x1) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xf32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return
}
// -----
// tensor<4x3xi8> has no dimension -1, which its dimensions names (reduce C4)
func.func @f(%x0: tensor<4x3xi8>, %x1: tensor<i8>) {
  "stablehlo.reduce"(%x0, %x1) <{dimensions = array<i64: -1>}> ({
  ^bb0(%4: tensor<i8>, %5: tensor<i8>):
    %6 = "stablehlo.add"(%4, %5) : (tensor<i8>, tensor<i8>) -> tensor<i8>
    stablehlo.return %6 : tensor<i8>
  }) {note = "kept"} : (tensor<4x3xi8>, tensor<i8>) -> tensor<3xi8>
  return
}
// -----
// its dimensions must not repeat an entry, unlike [0, 0] (reduce C5)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce"(%x0, %x1) <{dimensions = array<i64: 0, 0>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
  return
}
// -----
// its body cannot combine tensor<4x3xi8> as i1 (reduce C6)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<4x3xi8>, %x2: tensor<f32>, %x3: tensor<i8>) {
  "stablehlo.reduce"(%x0, %x1, %x2, %x3) <{dimensions = array<i64: 1>}> ({
  ^bb0(%a: tensor<f32>, %c: tensor<i1>, %b: tensor<f32>, %d: tensor<i1>):
    stablehlo.return %a, %d : tensor<f32>, tensor<i1>
  }) : (tensor<4x3xf32>, tensor<4x3xi8>, tensor<f32>, tensor<i8>) -> (tensor<4xf32>, tensor<4xi1>)
  return
}
// -----
// the arguments of its body must have the types [tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>], not [tensor<f32>, tensor<i32>, tensor<si32>, tensor<i32>] (reduce C6)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<4x3xi8>, %x2: tensor<f32>, %x3: tensor<i8>) {
  "stablehlo.reduce"(%x0, %x1, %x2, %x3) <{dimensions = array<i64: 1>}> ({
  ^bb0(%a: tensor<f32>, %c: tensor<i32>, %b: tensor<si32>, %d: tensor<i32>):
    stablehlo.return %a, %d : tensor<f32>, tensor<i32>
  }) : (tensor<4x3xf32>, tensor<4x3xi8>, tensor<f32>, tensor<i8>) -> (tensor<4xf32>, tensor<4xi32>)
  return
}
// -----
// the length of its body's arguments must be 2, unlike [tensor<f32>] (reduce C6)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce"(%x0, %x1) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a0: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
  return
}
// -----
// its result must have the shape [3], unlike tensor<1xf32> (reduce C7)
func.func @f(%x0: tensor<5x3xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce"(%x0, %x1) <{dimensions = array<i64: 0>}> ({
  ^bb0(%4: tensor<f32>, %5: tensor<f32>):
    %6 = "stablehlo.add"(%4, %5) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    stablehlo.return %6 : tensor<f32>
  }) {note = "kept"} : (tensor<5x3xf32>, tensor<f32>) -> tensor<1xf32>
  return
}
// -----
// its result must have elements of f32, unlike tensor<3xi32> (reduce C8)
func.func @f(%x0: tensor<4x3xf32>, %x1: tensor<f32>) {
  "stablehlo.reduce"(%x0, %x1) <{dimensions = array<i64: 0>}> ({
  ^bb0(%4: tensor<f32>, %5: tensor<f32>):
    %6 = "stablehlo.add"(%4, %5) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    stablehlo.return %6 : tensor<f32>
  }) {note = "kept"} : (tensor<4x3xf32>, tensor<f32>) -> tensor<3xi32>
  return
}
// -----
// it needs at least one input (sort C1)
func.func @f() {
  "stablehlo.sort"() ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : () -> ()
  return
}
// -----
// its results must have the types [tensor<2x3xf32>], not [tensor<2x3xui8>] (sort C2)
func.func @f(%x0: tensor<2x3xf32>) {
  "stablehlo.sort"(%x0) <{dimension = 0 : i64, is_stable = true}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    %less = "stablehlo.compare"(%a, %new) <{comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<2x3xf32>) -> tensor<2x3xui8>
  return
}
// -----
// the shapes of [tensor<2xf32>, tensor<3xf32>, tensor<2xf32>, tensor<3xf32>] must be the same (sort C3)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<3xf32>) {
  "stablehlo.sort"(%x0, %x1) ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xf32>, tensor<3xf32>) -> (tensor<2xf32>, tensor<3xf32>)
  return
}
// -----
// tensor<2x3xf32> has no dimension 2 to sort along (sort C4)
func.func @f(%x0: tensor<2x3xf32>) {
  "stablehlo.sort"(%x0) <{dimension = 2 : i64, is_stable = true}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    %less = "stablehlo.compare"(%a, %new) <{comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
// what its comparator returns must have the types [tensor<i1>], not [tensor<f32>] (sort C5)
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.sort"(%x0) ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xf32>) -> tensor<2xf32>
  return
}
