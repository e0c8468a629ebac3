func.func @main(%image: tensor<1x4x4x1xi8>) -> tensor<1x16x16x1xi32> {
  %scale = tosa.const_shape {values = dense<[8, 2, 8, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[-3, -3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[3, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %larger = tosa.resize %image, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x4x4x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x16x16x1xi32>
  return %larger : tensor<1x16x16x1xi32>
}
