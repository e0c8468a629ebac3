// its replica_groups must have a row of integers for each group, unlike tensor<2xi64>
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.all_gather"(%x0) <{all_gather_dim = 0, replica_groups = dense<0> : tensor<2xi64>}> : (tensor<2xf32>) -> tensor<4xf32>
  return
}
// -----
// tensor<f32> has no dimension 0, which its all_gather_dim names (all_gather C1)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.all_gather"(%x0) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>, replica_groups = dense<[[0, 1]]> : tensor<1x2xi1>, use_global_device_ids}> : (tensor<f32>) -> tensor<8xf32>
  return
}
// -----
// its replica_groups must not repeat an entry, unlike [0, 0, 0, 0, 0, 0, 0, 0] (all_gather C2)
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.all_gather"(%x0) <{all_gather_dim = 0, replica_groups = dense<0> : tensor<1000000x1000000xi64>}> : (tensor<2xf32>) -> tensor<4xf32>
  return
}
// -----
// its replica_groups must not repeat an entry, unlike [0, 0] (all_gather C2)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.all_gather"(%x0) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>, replica_groups = dense<[[0, 0]]> : tensor<1x2xi64>, use_global_device_ids}> : (tensor<4xf32>) -> tensor<f32>
  return
}
// -----
// to use global ids, it needs a channel with a positive handle (all_gather C5)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.all_gather"(%x0) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 0, type = 0>, replica_groups = dense<[[0, 1]]> : tensor<1x2xui8>, use_global_device_ids}> : (tensor<4xf32>) -> tensor<8xf32>
  return
}
// -----
// its result must have the shape [?], unlike tensor<i8> (all_gather C6)
func.func @f(%x0: tensor<4xi8>) {
  "stablehlo.all_gather"(%x0) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, use_global_device_ids}> : (tensor<4xi8>) -> tensor<i8>
  return
}
// -----
// tensor<4xi8> and tensor<8xf64> must have the same elements (all_gather C6)
func.func @f(%x0: tensor<4xi8>) {
  "stablehlo.all_gather"(%x0) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, use_global_device_ids}> : (tensor<4xi8>) -> tensor<8xf64>
  return
}
// -----
// the length of its results must be 1, unlike [tensor<4xf32>, tensor<4xf32>] (all_gather C6)
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.all_gather"(%x0) <{all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<2xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  return
}
// -----
// its computation cannot combine tensor<4xi8> as f32 (all_reduce C5)
func.func @f(%x0: tensor<4xi8>) {
  "stablehlo.all_reduce"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4xi8>) -> tensor<4xf32>
  return
}
// -----
// the arguments of its computation must have the types [tensor<i8>, tensor<i8>], not [tensor<i8>, tensor<f32>] (all_reduce C5)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.all_reduce"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<i8>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
// the length of its results must be 1, unlike [tensor<2xf32>, tensor<2xf32>] (all_reduce C6)
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.all_reduce"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}
// -----
// the shapes of [tensor<f32>, tensor<4xf32>] must be the same (all_reduce C6)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.all_reduce"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<f32>) -> tensor<4xf32>
  return
}
// -----
// its result must have elements of i1, unlike tensor<4xi64> (all_reduce C7)
func.func @f(%x0: tensor<4xi1>) {
  "stablehlo.all_reduce"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<i1>, %b: tensor<i1>):
    stablehlo.return %b : tensor<i1>
  }) : (tensor<4xi1>) -> tensor<4xi64>
  return
}
// -----
// tensor<f32> has no dimension 0, which its split_dimension names (all_to_all C1)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.all_to_all"(%x0) <{concat_dimension = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<f32>) -> tensor<4xf32>
  return
}
// -----
// a size of 1 does not split into 2 parts (all_to_all C2)
func.func @f(%x0: tensor<1xf32>) {
  "stablehlo.all_to_all"(%x0) <{concat_dimension = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi8>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<1xf32>) -> tensor<4xf32>
  return
}
// -----
// tensor<4xf32> has no dimension 1, which its concat_dimension names (all_to_all C3)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.all_to_all"(%x0) <{concat_dimension = 1 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
// its split_count must be at least 1, unlike 0 (all_to_all C4)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.all_to_all"(%x0) <{concat_dimension = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, split_count = 0 : i64, split_dimension = 0 : i64}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
// its replica_groups must not repeat an entry, unlike [1, 1] (all_to_all C5)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.all_to_all"(%x0) <{concat_dimension = 0 : i64, replica_groups = dense<[[1, 1]]> : tensor<1x2xi64>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
// its result must have the shape [4], unlike tensor<f32> (all_to_all C9)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.all_to_all"(%x0) <{concat_dimension = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<4xf32>) -> tensor<f32>
  return
}
// -----
// tensor<4xf32> and tensor<4xi1> must have the same elements (all_to_all C9)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.all_to_all"(%x0) <{concat_dimension = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<4xf32>) -> tensor<4xi1>
  return
}
// -----
// the length of its results must be 1, unlike [tensor<2xf32>, tensor<2xf32>] (all_to_all C9)
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.all_to_all"(%x0) <{split_dimension = 0, concat_dimension = 0, split_count = 2, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}
// -----
// its replica_groups must not repeat an entry, unlike [0, 0] (collective_broadcast C1)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.collective_broadcast"(%x0) <{replica_groups = dense<[[0, 0]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
// the shapes of [tensor<i1>, tensor<4xi1>] must be the same (collective_broadcast C3)
func.func @f(%x0: tensor<i1>) {
  "stablehlo.collective_broadcast"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<i1>) -> tensor<4xi1>
  return
}
// -----
// its source_target_pairs must have the shape [?, 2], unlike tensor<1x3xi64> (collective_permute C1)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.collective_permute"(%x0) <{source_target_pairs = dense<[[0, 1, 2]]> : tensor<1x3xi64>}> : (tensor<f32>) -> tensor<f32>
  return
}
// -----
// its sources must not repeat an entry, unlike [0, 0] (collective_permute C2)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.collective_permute"(%x0) <{source_target_pairs = dense<[[0, 1], [0, 2]]> : tensor<2x2xi64>}> : (tensor<f32>) -> tensor<f32>
  return
}
// -----
// its targets must not repeat an entry, unlike [2, 2] (collective_permute C3)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.collective_permute"(%x0) <{source_target_pairs = dense<[[0, 2], [1, 2]]> : tensor<2x2xi64>}> : (tensor<f32>) -> tensor<f32>
  return
}
// -----
// its source_target_pairs must be at least 0, unlike [0, -1] (collective_permute C4)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.collective_permute"(%x0) <{source_target_pairs = dense<[[0, -1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
// the shapes of [tensor<f32>, tensor<4xf32>] must be the same (collective_permute C5)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.collective_permute"(%x0) <{source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<f32>) -> tensor<4xf32>
  return
}
// -----
// its replica_groups must not repeat an entry, unlike [1, 1]
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.cross-replica-sum"(%x0) <{replica_groups = dense<[[1, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
// the shapes of [tensor<4xf32>, tensor<f32>] must be the same
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.cross-replica-sum"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<f32>
  return
}
// -----
// the last of its results [tensor<f32>] must be a token (infeed C3)
func.func @f(%x0: !stablehlo.token) {
  "stablehlo.infeed"(%x0) : (!stablehlo.token) -> tensor<f32>
  return
}
// -----
// the last of its results [tensor<f32>] must be a token
func.func @f(%x0: !stablehlo.token) {
  "stablehlo.recv"(%x0) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>}> : (!stablehlo.token) -> tensor<f32>
  return
}
// -----
// with the host, its channel's type must be 3, not 0 (recv C5)
func.func @f(%x0: !stablehlo.token) {
  "stablehlo.recv"(%x0) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>, is_host_transfer = true}> : (!stablehlo.token) -> (tensor<f32>, !stablehlo.token)
  return
}
// -----
// tensor<4xf32> has no dimension 1, which its scatter_dimension names (reduce_scatter C2)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.reduce_scatter"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, scatter_dimension = 1 : i64}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<2xf32>
  return
}
// -----
// its replica_groups must not repeat an entry, unlike [0, 0] (reduce_scatter C3)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.reduce_scatter"(%x0) <{replica_groups = dense<[[0, 0]]> : tensor<1x2xi64>, scatter_dimension = 0 : i64}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<2xf32>
  return
}
// -----
// its computation cannot combine tensor<4xi1> as f32 (reduce_scatter C7)
func.func @f(%x0: tensor<4xi1>) {
  "stablehlo.reduce_scatter"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, scatter_dimension = 0 : i64}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4xi1>) -> tensor<2xf32>
  return
}
// -----
// the arguments of its computation must have the types [tensor<i4>, tensor<i4>], not [tensor<i4>, tensor<f32>] (reduce_scatter C7)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.reduce_scatter"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, scatter_dimension = 0 : i64}> ({
  ^bb0(%a: tensor<i4>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<2xf32>
  return
}
// -----
// its result must have the shape [?], unlike tensor<f32> (reduce_scatter C8)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.reduce_scatter"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, scatter_dimension = 0 : i64}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<f32>
  return
}
// -----
// its result must have elements of f32, unlike tensor<2xi1> (reduce_scatter C9)
func.func @f(%x0: tensor<4xf32>) {
  "stablehlo.reduce_scatter"(%x0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, scatter_dimension = 0 : i64}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<2xi1>
  return
}
