// calls
func.func private @factorial(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %done = arith.cmpi sle, %n, %one : i64
  %0 = scf.if %done -> i64 {
    scf.yield %one : i64
  } else {
    %less = arith.subi %n, %one : i64
    %rest = func.call @factorial(%less) : (i64) -> i64
    %product = arith.muli %n, %rest : i64
    scf.yield %product : i64
  }
  return %0 : i64
}
func.func @main() {
  %n = arith.constant 20 : i64
  %f = func.constant @factorial : (i64) -> i64
  %0 = func.call_indirect %f(%n) : (i64) -> i64
  vector.print %0 : i64
  return
}
// -----
// branches
func.func private @collatz(%start: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  cf.br ^test(%start, %c0 : i32, i32)
^test(%n: i32, %steps: i32):
  %next = arith.addi %steps, %c1 : i32
  %done = arith.cmpi eq, %n, %c1 : i32
  cf.cond_br %done, ^exit, ^step
^step:
  %low = arith.trunci %n : i32 to i1
  %half = arith.shrui %n, %c1 : i32
  %triple = arith.muli %n, %c3 : i32
  %more = arith.addi %triple, %c1 : i32
  cf.cond_br %low, ^test(%more, %next : i32, i32), ^test(%half, %next : i32, i32)
^exit:
  return %steps : i32
}
func.func @main() {
  %c1 = arith.constant 1 : i32
  %c99 = arith.constant 99 : i32
  %longest = scf.for %n = %c1 to %c99 step %c1 iter_args(%best = %c1) -> i32 : i32 {
    %steps = func.call @collatz(%n) : (i32) -> i32
    %larger = arith.maxsi %best, %steps : i32
    scf.yield %larger : i32
  }
  %positive = arith.cmpi sgt, %longest, %c1 : i32
  cf.assert %positive, "no steps"
  cf.switch %longest : i32, [default: ^show(%c1 : i32), 118: ^show(%longest : i32), 5: ^never]
^never:
  ub.unreachable
^show(%shown: i32):
  vector.print %shown : i32
  return
}
// -----
// structured
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %gcd:2 = scf.while (%a = %c9, %b = %c3) : (index, index) -> (index, index) {
    %go = arith.cmpi ne, %b, %c0 : index
    scf.condition(%go) %a, %b : index, index
  } do {
  ^bb0(%a: index, %b: index):
    %r = arith.remui %a, %b : index
    scf.yield %b, %r : index, index
  }
  vector.print %gcd#0 : index
  %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c9, %c9) step (%c1, %c3) init (%c1) -> index {
    %term = scf.index_switch %i -> index
    case 2 { scf.yield %c9 : index }
    case 5 { scf.yield %j : index }
    default {
      %inner = scf.execute_region -> index {
        %product = index.mul %i, %j
        scf.yield %product : index
      }
      scf.yield %inner : index
    }
    scf.reduce(%term : index) {
    ^bb0(%x: index, %y: index):
      %both = arith.addi %x, %y : index
      scf.reduce.return %both : index
    }
  }
  vector.print %sum : index
  %small = arith.constant 120 : i8
  %large = arith.constant -120 : i8
  %seven = arith.constant 7 : i8
  scf.for unsigned %k = %small to %large step %seven : i8 {
    vector.print %k : i8
  }
  %undefined = ub.poison : index
  %yes = index.bool.constant true
  %size = index.sizeof
  %five = index.constant 5
  %chosen = arith.select %yes, %size, %undefined : index
  %narrow = index.casts %chosen : index to i16
  %wide = index.castu %narrow : i16 to index
  %less = index.cmp ult(%five, %wide)
  vector.print %less : i1
  return
}
// -----
// forall
func.func private @printMemrefF32(tensor<*xf32>)
func.func @main() {
  %zeros = arith.constant dense<0.0> : tensor<4x2xf32>
  %0 = scf.forall (%i) in (4) shared_outs(%out = %zeros) -> tensor<4x2xf32> {
    %n = arith.index_cast %i : index to i32
    %x = arith.sitofp %n : i32 to f32
    %row = tensor.splat %x : tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 2] [1, 1] : tensor<2xf32> into tensor<4x2xf32>
    }
  }
  %any = tensor.cast %0 : tensor<4x2xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}
