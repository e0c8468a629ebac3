// it needs at least one branch (case C1)
func.func @f(%x0: tensor<i32>) {
  "stablehlo.case"(%x0) : (tensor<i32>) -> tensor<f32>
  return
}
// -----
// its index must be a tensor<i32>, not tensor<i4> (case I1)
func.func @f(%x0: tensor<i4>) {
  "stablehlo.case"(%x0) ({%a = "x.y"() : () -> tensor<2xf32>
  stablehlo.return %a : tensor<2xf32>}, {%a = "x.y"() : () -> tensor<2xf32>
  stablehlo.return %a : tensor<2xf32>}) : (tensor<i4>) -> tensor<2xf32>
  return
}
// -----
// a branch takes no arguments, but one has [tensor<f32>] (case C2)
func.func @f(%x0: tensor<i32>) {
  "stablehlo.case"(%x0) ({
  ^bb0(%a0: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<i32>) -> tensor<f32>
  return
}
// -----
// what each branch returns must have the types [tensor<2xf32>], not [tensor<2xi32>] (case C3)
func.func @f(%x0: tensor<i32>) {
  "stablehlo.case"(%x0) ({
    %c = stablehlo.iota dim = 0 : tensor<2xf32>
    stablehlo.return %c : tensor<2xf32>
  }, {
    %c = stablehlo.iota dim = 0 : tensor<2xi32>
    stablehlo.return %c : tensor<2xi32>
  }) : (tensor<i32>) -> tensor<2xf32>
  return
}
// -----
// its results must have the types [tensor<2xf32>], not [tensor<f32>] (case C4)
func.func @f(%x0: tensor<i32>) {
  "stablehlo.case"(%x0) ({%a = "x.y"() : () -> tensor<2xf32>
  stablehlo.return %a : tensor<2xf32>}, {%a = "x.y"() : () -> tensor<2xf32>
  stablehlo.return %a : tensor<2xf32>}) : (tensor<i32>) -> tensor<f32>
  return
}
// -----
// its name must be like an op's, as "my.op" is, unlike "plain" (composite C1)
func.func @f() {
  "stablehlo.composite"() <{name = "plain", decomposition = @f}> : () -> ()
  return
}
// -----
// @g takes [], not [tensor<f32>] (composite C3)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.composite"(%x0) <{name = "my.op", decomposition = @g}> : (tensor<f32>) -> ()
  return
}
func.func private @g()
// -----
// @f gives [], not [tensor<f32>] (composite C4)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.composite"(%x0) <{name = "my.op", decomposition = @f}> : (tensor<f32>) -> tensor<f32>
  return
}
// -----
// it has no operand 2, which an alias names
func.func @f(%x0: tensor<2xf32>) {
  "stablehlo.custom_call"(%x0) <{call_target_name = "any name", api_version = 4 : i32, backend_config = {k = 1 : i32}, called_computations = [@same], has_side_effect = true, operand_layouts = [dense<0> : tensor<index>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 2, operand_tuple_indices = []>], result_layouts = [dense<0> : tensor<1xindex>]}> : (tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
// its api_version must be from 0 to 4, not -1
func.func @f(%x0: tensor<2xi8>) {
  "stablehlo.custom_call"(%x0) <{call_target_name = "any name", api_version = -1 : i32, backend_config = {k = 1 : i32}, called_computations = [@same], has_side_effect = true, operand_layouts = [dense<0> : tensor<1xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<0> : tensor<1xindex>]}> : (tensor<2xi8>) -> tensor<2xi8>
  return
}
// -----
// its operand must be a tuple, not tensor<f32> (get_tuple_element I1)
func.func @f(%x0: tensor<f32>) {
  "stablehlo.get_tuple_element"(%x0) <{index = 0 : i32}> : (tensor<f32>) -> tensor<f32>
  return
}
// -----
// tuple<tensor<4xui8>, !stablehlo.token> has no element 2 (get_tuple_element C1)
func.func @f(%x0: tuple<tensor<4xui8>, !stablehlo.token>) {
  "stablehlo.get_tuple_element"(%x0) <{index = 2 : i32}> : (tuple<tensor<4xui8>, !stablehlo.token>) -> tensor<4xui8>
  return
}
// -----
// its results must have the types [!stablehlo.token], not [tensor<f32>] (get_tuple_element C2)
func.func @f(%x0: tuple<tensor<4xf32>, !stablehlo.token>) {
  "stablehlo.get_tuple_element"(%x0) <{index = 1 : i32}> : (tuple<tensor<4xf32>, !stablehlo.token>) -> tensor<f32>
  return
}
// -----
// a branch takes no arguments, but one has [tensor<f32>] (if C1)
func.func @f(%x0: tensor<i1>) {
  "stablehlo.if"(%x0) ({
  ^bb0(%a0: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }, {
  ^bb0(%a0: tensor<f32>):
    stablehlo.return %a0 : tensor<f32>
  }) : (tensor<i1>) -> tensor<f32>
  return
}
// -----
// what each branch returns must have the types [tensor<2xf32>], not [tensor<3xf32>] (if C2)
func.func @f(%x0: tensor<i1>) {
  "stablehlo.if"(%x0) ({
    %c = stablehlo.iota dim = 0 : tensor<2xf32>
    stablehlo.return %c : tensor<2xf32>
  }, {
    %c = stablehlo.iota dim = 0 : tensor<3xf32>
    stablehlo.return %c : tensor<3xf32>
  }) : (tensor<i1>) -> tensor<2xf32>
  return
}
// -----
// its results must have the types [tensor<0xf32>], not [tensor<f32>] (if C3)
func.func @f(%x0: tensor<i1>) {
  "stablehlo.if"(%x0) ({%a = "x.y"() : () -> tensor<0xf32>
  stablehlo.return %a : tensor<0xf32>}, {%a = "x.y"() : () -> tensor<0xf32>
  stablehlo.return %a : tensor<0xf32>}) : (tensor<i1>) -> tensor<f32>
  return
}
// -----
// its results must have the types [tensor<2xi1>, tensor<i1>], not [tensor<?xi1>, tensor<i1>] (optimization_barrier C1)
func.func @f(%x0: tensor<2xi1>, %x1: tensor<i1>) {
  "stablehlo.optimization_barrier"(%x0, %x1) {note = "kept"} : (tensor<2xi1>, tensor<i1>) -> (tensor<?xi1>, tensor<i1>)
  return
}
// -----
// its function returns [tensor<2xf32>], not [tensor<f32>]
func.func @f(%x: tensor<f32>) -> tensor<2xf32> {
  stablehlo.return %x : tensor<f32>
}
// -----
// its results must have the types [tuple<tensor<f32>, !stablehlo.token>], not [tuple<tensor<5xf32>, !stablehlo.token>] (tuple C1)
func.func @f(%x0: tensor<f32>, %x1: !stablehlo.token) {
  "stablehlo.tuple"(%x0, %x1) : (tensor<f32>, !stablehlo.token) -> tuple<tensor<5xf32>, !stablehlo.token>
  return
}
// -----
// the arguments of its cond must have the types [tensor<2xi4>, tensor<i1>], not [tensor<3xi4>, tensor<i1>] (while C1)
func.func @f(%x0: tensor<2xi4>, %x1: tensor<i1>) {
  "stablehlo.while"(%x0, %x1) ({
  ^bb0(%a: tensor<3xi4>, %go: tensor<i1>):
    stablehlo.return %go : tensor<i1>
  }, {
  ^bb0(%a: tensor<2xi4>, %go: tensor<i1>):
    stablehlo.return %a, %go : tensor<2xi4>, tensor<i1>
  }) {note = "kept"} : (tensor<2xi4>, tensor<i1>) -> (tensor<2xi4>, tensor<i1>)
  return
}
// -----
// the arguments of its body must have the types [tensor<1xf32>, tensor<i1>], not [tensor<2xf32>, tensor<i1>] (while C2)
func.func @f(%x0: tensor<1xf32>, %x1: tensor<i1>) {
  "stablehlo.while"(%x0, %x1) ({
  ^bb0(%a: tensor<?xf32>, %go: tensor<i1>):
    stablehlo.return %go : tensor<i1>
  }, {
  ^bb0(%a: tensor<2xf32>, %go: tensor<i1>):
    stablehlo.return %a, %go : tensor<2xf32>, tensor<i1>
  }) {note = "kept"} : (tensor<1xf32>, tensor<i1>) -> (tensor<2xf32>, tensor<i1>)
  return
}
// -----
// its results must have the types [tensor<2xf32>, tensor<i1>], not [tensor<f32>, tensor<i1>] (while C3)
func.func @f(%x0: tensor<2xf32>, %x1: tensor<i1>) {
  "stablehlo.while"(%x0, %x1) ({
  ^bb0(%a: tensor<2xf32>, %go: tensor<i1>):
    stablehlo.return %go : tensor<i1>
  }, {
  ^bb0(%a: tensor<2xf32>, %go: tensor<i1>):
    stablehlo.return %a, %go : tensor<2xf32>, tensor<i1>
  }) {note = "kept"} : (tensor<2xf32>, tensor<i1>) -> (tensor<f32>, tensor<i1>)
  return
}
