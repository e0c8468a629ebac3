// pieces
func.func private @printMemrefF32(tensor<*xf32>)
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %half = arith.constant 0.5 : f32
  %grid = tensor.generate %c3 {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> (i * 4 + j)>(%i, %j)
    %n = arith.index_cast %k : index to i32
    %x = arith.sitofp %n : i32 to f32
    tensor.yield %x : f32
  } : tensor<?x4xf32>
  %marked = tensor.insert %half into %grid[%c1, %c3] : tensor<?x4xf32>
  %old = tensor.extract %grid[%c1, %c3] : tensor<?x4xf32>
  %pair = tensor.from_elements %old, %half : tensor<2xf32>
  %column = tensor.extract_slice %marked[0, 3] [2, 1] [1, 1] : tensor<?x4xf32> to tensor<2xf32>
  %sum = arith.addf %pair, %column : tensor<2xf32>
  %patched = tensor.insert_slice %sum into %marked[2, 0] [1, 2] [1, 2] : tensor<2xf32> into tensor<?x4xf32>
  %padded = tensor.pad %patched low[%c1, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %half : f32
  } : tensor<?x4xf32> to tensor<?x6xf32>
  %fixed = tensor.cast %padded : tensor<?x6xf32> to tensor<4x6xf32>
  %flat = tensor.collapse_shape %fixed [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
  %longer = tensor.concat dim(0) %flat, %pair : (tensor<24xf32>, tensor<2xf32>) -> tensor<26xf32>
  %rows = tensor.expand_shape %longer [[0, 1]] output_shape [2, 13] : tensor<26xf32> into tensor<2x13xf32>
  %shape = arith.constant dense<[13, 2]> : tensor<2xindex>
  %tall = tensor.reshape %rows(%shape) : (tensor<2x13xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %width = tensor.dim %tall, %c1 : tensor<?x?xf32>
  vector.print %width : index
  %any = tensor.cast %tall : tensor<?x?xf32> to tensor<*xf32>
  %rank = tensor.rank %any : tensor<*xf32>
  vector.print %rank : index
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}
// -----
// linalg
func.func private @printMemrefF32(tensor<*xf32>)
func.func @main() {
  %x = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 6.0, 9.0]]> : tensor<2x3xf32>
  %tall = tensor.empty() : tensor<3x2xf32>
  %flipped = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%tall : tensor<3x2xf32>) permutation = [1, 0]
  %start = arith.constant dense<1.0> : tensor<2xf32>
  %sums = linalg.reduce { arith.addf } ins(%flipped : tensor<3x2xf32>) outs(%start : tensor<2xf32>) dimensions = [0]
  %room = bufferization.alloc_tensor() : tensor<2x3xf32>
  %spread = linalg.broadcast ins(%sums : tensor<2xf32>) outs(%room : tensor<2x3xf32>) dimensions = [1]
  %shares = linalg.map { arith.divf } ins(%x, %spread : tensor<2x3xf32>, tensor<2x3xf32>) outs(%room : tensor<2x3xf32>)
  %shifted = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%shares : tensor<2x3xf32>) {
  ^bb0(%out: f32):
    %j = linalg.index 1 : index
    %n = arith.index_cast %j : index to i32
    %f = arith.sitofp %n : i32 to f32
    %y = arith.addf %out, %f : f32
    linalg.yield %y : f32
  } -> tensor<2x3xf32>
  %buffer = bufferization.to_buffer %shifted read_only : tensor<2x3xf32> to memref<2x3xf32>
  %again = bufferization.to_tensor %buffer restrict : memref<2x3xf32> to tensor<2x3xf32>
  %placed = bufferization.materialize_in_destination %again in %room : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %any = tensor.cast %placed : tensor<2x3xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}
// -----
// beyond upstream's runner, read only
func.func @main(%x: tensor<4x6xf32>, %at: tensor<2x1xindex>, %tiles: tensor<2x2x2x3xf32>) {
  %rows = tensor.gather %x[%at] gather_dims([0]) : (tensor<4x6xf32>, tensor<2x1xindex>) -> tensor<2x6xf32>
  %back = tensor.scatter %rows into %x[%at] scatter_dims([0]) unique
    : (tensor<2x6xf32>, tensor<4x6xf32>, tensor<2x1xindex>) -> tensor<4x6xf32>
  %bits = tensor.bitcast %x : tensor<4x6xf32> to tensor<4x6xi32>
  %soft = linalg.softmax dimension(1) ins(%x : tensor<4x6xf32>) outs(%back : tensor<4x6xf32>) -> tensor<4x6xf32>
  %packed = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %tiles : tensor<4x6xf32> -> tensor<2x2x2x3xf32>
  %plain = linalg.unpack %packed inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %x : tensor<2x2x2x3xf32> -> tensor<4x6xf32>
  return
}
func.func @winograd(%filter: tensor<2x3x3x5xf32>, %f: tensor<6x6x5x2xf32>, %image: tensor<2x6x6x5xf32>,
                    %i: tensor<6x6x1x1x2x5xf32>, %product: tensor<6x6x1x1x2x2xf32>, %o: tensor<2x4x4x2xf32>) {
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter : tensor<2x3x3x5xf32>) outs(%f : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  %1 = linalg.winograd_input_transform fmr(F_4_3) ins(%image : tensor<2x6x6x5xf32>) outs(%i : tensor<6x6x1x1x2x5xf32>) -> tensor<6x6x1x1x2x5xf32>
  %2 = linalg.winograd_output_transform fmr(F_4_3) ins(%product : tensor<6x6x1x1x2x2xf32>) outs(%o : tensor<2x4x4x2xf32>) -> tensor<2x4x4x2xf32>
  return
}
func.func @scaled(%x: f4E2M1FN, %scale: f8E8M0FNU) {
  %wide = arith.scaling_extf %x, %scale : f4E2M1FN, f8E8M0FNU to f32
  %narrow = arith.scaling_truncf %wide, %scale : f32, f8E8M0FNU to f4E2M1FN
  return
}
