// What MLIR prints otherwise than it may be written, or in a way of its own.

func.func @types(%a: memref<4xf32, 1 : i64>, %b: memref<*xf32, 2>, %c: memref<f32, 3 : i32>, %d: memref<4xf32, strided<[2], offset: 0>, "fast">, %e: tensor<4xf32, 1>) attributes {z, a = [1, 2.0, 3 : i8], m = {b, a}} {
  return
}

// -----

func.func @transfers(%far: memref<4x2xf32>, %near: memref<f32, 1>, %tag: memref<1xi32>, %i: index) {
  "memref.dma_start"(%far, %i, %i, %near, %i, %tag, %i) : (memref<4x2xf32>, index, index, memref<f32, 1>, index, memref<1xi32>, index) -> ()
  "memref.dma_start"(%near, %far, %i, %i, %i, %tag, %i, %i, %i) : (memref<f32, 1>, memref<4x2xf32>, index, index, index, memref<1xi32>, index, index, index) -> ()
  return
}

// -----

func.func @bodies(%m: tensor<2x3xf32>, %v: tensor<2xf32>, %n: tensor<2xi32>) {
  %sum = linalg.reduce ins(%m : tensor<2x3xf32>) outs(%v : tensor<2xf32>) dimensions = [1] (%x: f32, %total: f32) {
    %0 = arith.addf %total, %x fastmath<nnan> : f32
    linalg.yield %0 : f32
  }
  %swapped = linalg.reduce ins(%m : tensor<2x3xf32>) outs(%v : tensor<2xf32>) dimensions = [1] (%x: f32, %total: f32) {
    %0 = arith.subf %x, %total : f32
    linalg.yield %0 : f32
  }
  %twice = linalg.map { arith.addi } ins(%n, %n : tensor<2xi32>, tensor<2xi32>) outs(%n : tensor<2xi32>)
  %floats = linalg.map { arith.sitofp } ins(%n : tensor<2xi32>) outs(%v : tensor<2xf32>)
  %zeros = linalg.map outs(%v : tensor<2xf32>) (%old: f32) {
    %0 = arith.constant 0.0 : f32
    linalg.yield %0 : f32
  }
  %exp = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%v : tensor<2xf32>) outs(%v : tensor<2xf32>) -> tensor<2xf32>
  %same = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], library_call = "f", doc = "same"} outs(%v : tensor<2xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<2xf32>
  return
}

// -----

func.func @scalars(%x: f32, %n: i32, %i: index) {
  %0:2 = arith.mulsi_extended %n, %n : i32
  %1 = arith.fptosi %x : f32 to i8
  %2 = math.clampf %x to [%x, %x] fastmath<fast> : f32
  %3:2 = math.sincos %x : f32
  %4 = math.isnan %x : f32
  %5 = index.add %i, %i
  %6 = builtin.unrealized_conversion_cast %x : f32 to i32
  scf.parallel (%j) = (%i) to (%i) step (%i) {
  }
  return
}

// -----

tosa.variable @state : tensor<?x2xf32>
tosa.variable @count = dense<0> : tensor<1xi32>

func.func @tosa(%x: tensor<2xf32>) {
  %0 = tosa.maximum %x, %x {nan_mode = PROPAGATE} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.minimum %x, %x {nan_mode = IGNORE} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = tosa.variable_read @count : tensor<1xi32>
  tosa.variable_write @count, %2 : tensor<1xi32>
  return
}
