// lanes
func.func @main() {
  %c1 = arith.constant 1 : index
  %x = arith.constant 9 : i32
  %m = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : vector<2x4xi32>
  %row = vector.extract %m[1] : vector<4xi32> from vector<2x4xi32>
  %changed = vector.insert %x, %row[%c1] : i32 into vector<4xi32>
  %mixed = vector.shuffle %row, %changed [5, 0, 3, 3] : vector<4xi32>, vector<4xi32>
  %zipped = vector.interleave %mixed, %row : vector<4xi32> -> vector<8xi32>
  %cast = vector.shape_cast %zipped : vector<8xi32> to vector<4x2xi32>
  %flipped = vector.transpose %cast, [1, 0] : vector<4x2xi32> to vector<2x4xi32>
  %corner = vector.extract_strided_slice %flipped {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x4xi32> to vector<2x2xi32>
  %patched = vector.insert_strided_slice %corner, %m {offsets = [0, 2], strides = [1, 1]} : vector<2x2xi32> into vector<2x4xi32>
  vector.print %patched : vector<2x4xi32>
  %even, %odd = vector.deinterleave %zipped : vector<8xi32> -> vector<4xi32>
  %lanes:4 = vector.to_elements %even : vector<4xi32>
  %pair = vector.from_elements %lanes#2, %lanes#0 : vector<2xi32>
  %halves = vector.bitcast %pair : vector<2xi32> to vector<4xi16>
  %spread = vector.broadcast %halves : vector<4xi16> to vector<2x4xi16>
  vector.print %spread : vector<2x4xi16>
  %count = vector.step : vector<3xindex>
  vector.print %count : vector<3xindex>
  %mask = vector.create_mask %c1, %c1 : vector<2x2xi1>
  vector.print %mask : vector<2x2xi1>
  vector.print str "done\n"
  return
}
// -----
// products
func.func @main() {
  %one = arith.constant 1.0 : f32
  %a = arith.constant dense<[1.0, 2.5, -3.0]> : vector<3xf32>
  %b = arith.constant dense<[0.5, 4.0]> : vector<2xf32>
  %c = arith.constant dense<1.0> : vector<3x2xf32>
  %outer = vector.outerproduct %a, %b, %c : vector<3xf32>, vector<2xf32>
  %fused = vector.fma %outer, %outer, %c : vector<3x2xf32>
  %sums = vector.multi_reduction <add>, %fused, %b [0] : vector<3x2xf32> to vector<2xf32>
  %product = vector.contract {
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]} %outer, %sums, %a : vector<3x2xf32>, vector<2xf32> into vector<3xf32>
  vector.print %product : vector<3xf32>
  %most = vector.reduction <maximumf>, %product : vector<3xf32> into f32
  vector.print %most : f32
  %two = vector.constant_mask [2] : vector<3xi1>
  %some = vector.mask %two { vector.reduction <mul>, %a, %one : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %some : f32
  return
}
// -----
// memory
memref.global "private" @data : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
func.func private @printMemrefI32(memref<*xi32>)
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %m = memref.get_global @data : memref<3x4xi32>
  %edge = vector.transfer_read %m[%c1, %c2], %pad : memref<3x4xi32>, vector<3x3xi32>
  vector.print %edge : vector<3x3xi32>
  %turned = vector.transfer_read %m[%c0, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xi32>, vector<2x4xi32>
  vector.print %turned : vector<2x4xi32>
  vector.transfer_write %turned, %m[%c2, %c1] : vector<2x4xi32>, memref<3x4xi32>
  %row = vector.load %m[%c1, %c0] : memref<3x4xi32>, vector<4xi32>
  %mask = vector.create_mask %c2 : vector<4xi1>
  %tail = vector.maskedload %m[%c2, %c2], %mask, %row : memref<3x4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.store %tail, %m[%c0, %c0] : memref<3x4xi32>, vector<4xi32>
  vector.maskedstore %m[%c2, %c2], %mask, %row : memref<3x4xi32>, vector<4xi1>, vector<4xi32>
  %places = arith.constant dense<[3, 0, 99, 1]> : vector<4xi32>
  %some = arith.constant dense<[true, true, false, true]> : vector<4xi1>
  %picked = vector.gather %m[%c1, %c0] [%places], %some, %tail : memref<3x4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %picked : vector<4xi32>
  vector.scatter %m[%c0, %c0] [%places], %some, %row : memref<3x4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  %spaced = vector.expandload %m[%c0, %c1], %some, %row : memref<3x4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.compressstore %m[%c1, %c1], %some, %spaced : memref<3x4xi32>, vector<4xi1>, vector<4xi32>
  %any = memref.cast %m : memref<3x4xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}
// -----
// scalable, read only
func.func @main(%long: vector<[4]xf32>, %m: vector<2x4xf32>, %start: vector<2xf32>) {
  %scale = vector.vscale
  %part = vector.scalable.extract %long[0] : vector<4xf32> from vector<[4]xf32>
  %whole = vector.scalable.insert %part, %long[0] : vector<4xf32> into vector<[4]xf32>
  %running:2 = vector.scan <add>, %m, %start {inclusive = true, reduction_dim = 1 : i64} : vector<2x4xf32>, vector<2xf32>
  return
}
