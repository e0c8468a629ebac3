// Every op of the llvm dialect that has a row, with each part of its syntax.

llvm.func @integers(%a: i32, %v: vector<4xi16>, %s: vector<[2]xi64>, %p: !llvm.ptr) {
  %add = llvm.add %a, %a overflow<nsw, nuw> : i32
  %sub = llvm.sub %v, %v overflow<nuw> : vector<4xi16>
  %mul = llvm.mul %s, %s : vector<[2]xi64>
  %shl = llvm.shl %a, %a overflow<nsw> : i32
  %and = llvm.and %a, %a : i32
  %or = llvm.or disjoint %a, %a : i32
  %xor = llvm.xor %a, %a {note = 1 : i8} : i32
  %lshr = llvm.lshr exact %a, %a : i32
  %ashr = llvm.ashr %a, %a : i32
  %sdiv = llvm.sdiv exact %a, %a : i32
  %udiv = llvm.udiv %a, %a : i32
  %srem = llvm.srem %a, %a : i32
  %urem = llvm.urem %a, %a : i32
  %less = llvm.icmp "ult" %v, %v : vector<4xi16>
  %same = llvm.icmp "eq" %p, %p : !llvm.ptr
  %lanes = llvm.select %less, %v, %v : vector<4xi1>, vector<4xi16>
  %whole = llvm.select %same, %v, %v : i1, vector<4xi16>
  %frozen = llvm.freeze %a : i32
  %0 = llvm.intr.ctpop(%a) : (i32) -> i32
  %1 = llvm.intr.bitreverse(%a) : (i32) -> i32
  %2 = llvm.intr.bswap(%v) : (vector<4xi16>) -> vector<4xi16>
  %3 = llvm.intr.smax(%a, %a) : (i32, i32) -> i32
  %4 = llvm.intr.smin(%a, %a) : (i32, i32) -> i32
  %5 = llvm.intr.umax(%a, %a) : (i32, i32) -> i32
  %6 = llvm.intr.umin(%a, %a) : (i32, i32) -> i32
  %7 = llvm.intr.sadd.sat(%a, %a) : (i32, i32) -> i32
  %8 = llvm.intr.uadd.sat(%a, %a) : (i32, i32) -> i32
  %9 = llvm.intr.ssub.sat(%a, %a) : (i32, i32) -> i32
  %10 = llvm.intr.usub.sat(%a, %a) : (i32, i32) -> i32
  %11 = llvm.intr.sshl.sat(%a, %a) : (i32, i32) -> i32
  %12 = llvm.intr.ushl.sat(%a, %a) : (i32, i32) -> i32
  %13 = llvm.intr.fshl(%a, %a, %a) : (i32, i32, i32) -> i32
  %14 = llvm.intr.fshr(%a, %a, %a) : (i32, i32, i32) -> i32
  %15 = llvm.intr.scmp(%a, %a) : (i32, i32) -> i2
  %16 = llvm.intr.ucmp(%v, %v) : (vector<4xi16>, vector<4xi16>) -> vector<4xi8>
  %17 = "llvm.intr.abs"(%a) <{is_int_min_poison = true}> : (i32) -> i32
  %18 = "llvm.intr.ctlz"(%a) <{is_zero_poison = false}> : (i32) -> i32
  %19 = "llvm.intr.cttz"(%a) <{is_zero_poison = true}> : (i32) -> i32
  %20 = "llvm.intr.sadd.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %21 = "llvm.intr.uadd.with.overflow"(%v, %v) : (vector<4xi16>, vector<4xi16>) -> !llvm.struct<(vector<4xi16>, vector<4xi1>)>
  %22 = "llvm.intr.ssub.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %23 = "llvm.intr.usub.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %24 = "llvm.intr.smul.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %25 = "llvm.intr.umul.with.overflow"(%a, %a) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.return
}

// -----

llvm.func @floats(%x: f32, %v: vector<2xf64>, %n: i32) {
  %add = llvm.fadd %x, %x {fastmathFlags = #llvm.fastmath<reassoc, nnan, afn>} : f32
  %sub = llvm.fsub %x, %x {fastmathFlags = #llvm.fastmath<fast>} : f32
  %mul = llvm.fmul %v, %v : vector<2xf64>
  %div = llvm.fdiv %x, %x : f32
  %rem = llvm.frem %x, %x : f32
  %neg = llvm.fneg %x : f32
  %always = llvm.fcmp "_true" %x, %x {fastmathFlags = #llvm.fastmath<ninf>} : f32
  %nan = llvm.fcmp "uno" %v, %v : vector<2xf64>
  %either = llvm.select %always, %x, %neg {fastmathFlags = #llvm.fastmath<nsz>} : i1, f32
  %0 = llvm.intr.fabs(%x) {fastmathFlags = #llvm.fastmath<nnan>} : (f32) -> f32
  %sqrt = llvm.intr.sqrt(%x) : (f32) -> f32
  %exp = llvm.intr.exp(%x) : (f32) -> f32
  %exp2 = llvm.intr.exp2(%x) : (f32) -> f32
  %exp10 = llvm.intr.exp10(%x) : (f32) -> f32
  %log = llvm.intr.log(%x) : (f32) -> f32
  %log2 = llvm.intr.log2(%x) : (f32) -> f32
  %log10 = llvm.intr.log10(%x) : (f32) -> f32
  %sin = llvm.intr.sin(%x) : (f32) -> f32
  %cos = llvm.intr.cos(%x) : (f32) -> f32
  %tan = llvm.intr.tan(%x) : (f32) -> f32
  %asin = llvm.intr.asin(%x) : (f32) -> f32
  %acos = llvm.intr.acos(%x) : (f32) -> f32
  %atan = llvm.intr.atan(%x) : (f32) -> f32
  %sinh = llvm.intr.sinh(%x) : (f32) -> f32
  %cosh = llvm.intr.cosh(%x) : (f32) -> f32
  %tanh = llvm.intr.tanh(%x) : (f32) -> f32
  %ceil = llvm.intr.ceil(%x) : (f32) -> f32
  %floor = llvm.intr.floor(%x) : (f32) -> f32
  %trunc = llvm.intr.trunc(%x) : (f32) -> f32
  %round = llvm.intr.round(%x) : (f32) -> f32
  %roundeven = llvm.intr.roundeven(%x) : (f32) -> f32
  %rint = llvm.intr.rint(%x) : (f32) -> f32
  %nearbyint = llvm.intr.nearbyint(%x) : (f32) -> f32
  %pow = llvm.intr.pow(%x, %x) : (f32, f32) -> f32
  %atan2 = llvm.intr.atan2(%x, %x) : (f32, f32) -> f32
  %copysign = llvm.intr.copysign(%x, %x) : (f32, f32) -> f32
  %maxnum = llvm.intr.maxnum(%x, %x) : (f32, f32) -> f32
  %minnum = llvm.intr.minnum(%x, %x) : (f32, f32) -> f32
  %maximum = llvm.intr.maximum(%x, %x) : (f32, f32) -> f32
  %minimum = llvm.intr.minimum(%x, %x) : (f32, f32) -> f32
  %lrint = llvm.intr.lrint(%x) : (f32) -> i64
  %llrint = llvm.intr.llrint(%x) : (f32) -> i64
  %lround = llvm.intr.lround(%x) : (f32) -> i64
  %llround = llvm.intr.llround(%x) : (f32) -> i64
  %1 = llvm.intr.fma(%x, %x, %x) : (f32, f32, f32) -> f32
  %2 = llvm.intr.fmuladd(%v, %v, %v) : (vector<2xf64>, vector<2xf64>, vector<2xf64>) -> vector<2xf64>
  %3 = llvm.intr.powi(%v, %n) : (vector<2xf64>, i32) -> vector<2xf64>
  %4 = llvm.intr.ldexp(%x, %n) : (f32, i32) -> f32
  %5 = llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f32)>
  %6 = llvm.intr.frexp(%x) : (f32) -> !llvm.struct<(f32, i32)>
  %7 = "llvm.intr.is.fpclass"(%v) <{bit = 3 : i32}> : (vector<2xf64>) -> vector<2xi1>
  llvm.return
}

// -----

llvm.func @casts(%n: i32, %x: f32, %p: !llvm.ptr, %v: vector<2xi16>) {
  %0 = llvm.trunc %n overflow<nsw> : i32 to i8
  %1 = llvm.sext %v : vector<2xi16> to vector<2xi64>
  %2 = llvm.zext nneg %n : i32 to i128
  %3 = llvm.sitofp %n : i32 to bf16
  %4 = llvm.uitofp nneg %n : i32 to f80
  %5 = llvm.fptosi %x : f32 to i8
  %6 = llvm.fptoui %x : f32 to i64
  %7 = llvm.fpext %x : f32 to f128
  %8 = llvm.fptrunc %x : f32 to f16
  %9 = llvm.bitcast %v : vector<2xi16> to f32
  %10 = llvm.ptrtoint %p : !llvm.ptr to i64
  %11 = llvm.inttoptr %n dereferenceable<bytes = 8, mayBeNull = true> : i32 to !llvm.ptr<1>
  %12 = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<3>
  %13 = llvm.intr.experimental.constrained.fptrunc %x towardzero ignore : f32 to f16
  %14 = llvm.intr.experimental.constrained.fpext %x strict : f32 to f64
  %15 = llvm.intr.experimental.constrained.sitofp %n dynamic maytrap : i32 to f32
  %16 = llvm.intr.experimental.constrained.uitofp %n upward ignore : i32 to f32
  llvm.return
}

// -----

!row = !llvm.struct<"row", (i8, array<3 x struct<packed (i8, ptr<3>)>>, vector<2x!llvm.ptr>)>

llvm.func @aggregates(%row: !row, %v: vector<4xf32>, %n: i32, %s: vector<[4]xf32>, %packed: !llvm.struct<"tight", packed (i8, i32)>) {
  %0 = llvm.extractvalue %row[1, 2, 0] : !row
  %1 = llvm.insertvalue %0, %row[0] : !row
  %2 = llvm.extractelement %v[%n : i32] : vector<4xf32>
  %3 = llvm.insertelement %2, %v[%0 : i8] : vector<4xf32>
  %4 = llvm.shufflevector %v, %3 [7, -1, 0] : vector<4xf32>
  %5 = llvm.shufflevector %s, %s [0, 0, 0, 0] : vector<[4]xf32>
  %6 = llvm.mlir.undef : !llvm.struct<()>
  %7 = llvm.mlir.poison : !llvm.array<0 x i8>
  %8 = llvm.mlir.zero : !llvm.ptr
  %9 = llvm.mlir.constant(-1 : i64) : i64
  %10 = llvm.mlir.constant(true) : i1
  %11 = llvm.mlir.constant(1.0e-6 : f32) : f32
  %12 = llvm.mlir.constant(1.5 : f8E5M2) : i8
  %13 = llvm.mlir.constant(dense<[[1, 2], [3, 4]]> : vector<2x2xi32>) : !llvm.array<2 x vector<2xi32>>
  %14 = llvm.mlir.constant(dense<0.5> : vector<[4]xf32>) : vector<[4]xf32>
  %15 = llvm.mlir.constant([1.0, 2.0]) : !llvm.struct<(f64, f64)>
  %16 = llvm.mlir.constant([[1 : i32], #llvm.zero]) : !llvm.array<2 x struct<(i32)>>
  %long = llvm.mlir.constant(1.5 : f80) : f80
  %quad = llvm.mlir.constant(0x7FFF0000000000000000000000000000 : f128) : f128
  %17 = llvm.mlir.constant("hi\00") : !llvm.array<3 x i8>
  llvm.return
}

// -----

#domain = #llvm.alias_scope_domain<id = distinct[0]<>, description = "kernel">
#scope = #llvm.alias_scope<id = distinct[1]<>, domain = #domain>
#root = #llvm.tbaa_root<id = "types">
#int = #llvm.tbaa_type_desc<id = "int", members = {<#root, 0>}>
#tag = #llvm.tbaa_tag<base_type = #int, access_type = #int, offset = 0>

llvm.func @memory(%p: !llvm.ptr, %n: i32, %x: f32, %lanes: vector<2xi64>, %byte: i8) {
  %0 = llvm.alloca %n x !llvm.array<4 x f32> {alignment = 16 : i64} : (i32) -> !llvm.ptr
  %1 = llvm.alloca inalloca %n x !llvm.ptr : (i32) -> !llvm.ptr<5>
  %2 = llvm.getelementptr inbounds|nuw %p[%n, 1, %n] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.struct<(i8, array<4 x f32>)>
  %3 = llvm.getelementptr nusw %p[-1] : (!llvm.ptr) -> !llvm.ptr, i8
  %4 = llvm.getelementptr %p[%lanes] : (!llvm.ptr, vector<2xi64>) -> vector<2x!llvm.ptr>, f32
  %5 = llvm.load %p {alias_scopes = [#scope], alignment = 4 : i64, nontemporal, tbaa = [#tag]} : !llvm.ptr -> i32
  %6 = llvm.load volatile %p atomic syncscope("agent") acquire invariant invariant_group {alignment = 4 : i64} : !llvm.ptr -> f32
  %7 = llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> !llvm.ptr
  llvm.store %n, %p {noalias_scopes = [#scope]} : i32, !llvm.ptr
  llvm.store volatile %n, %p atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  %8 = llvm.atomicrmw volatile _and %p, %n syncscope("agent") acq_rel {alignment = 4 : i64} : !llvm.ptr, i32
  %9 = llvm.atomicrmw fmaximum %p, %x monotonic : !llvm.ptr, f32
  %10 = llvm.cmpxchg weak volatile %p, %n, %5 seq_cst monotonic : !llvm.ptr, i32
  llvm.fence syncscope("agent") seq_cst
  llvm.fence acquire
  "llvm.intr.memcpy"(%p, %0, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memmove"(%p, %0, %n) <{arg_attrs = [{llvm.align = 4 : i64}, {}, {}], isVolatile = true}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memcpy.inline"(%p, %0) <{isVolatile = false, len = 8 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memset"(%p, %byte, %n) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
  "llvm.intr.memset.inline"(%p, %byte) <{isVolatile = false, len = 8 : i32}> : (!llvm.ptr, i8) -> ()
  "llvm.intr.prefetch"(%p) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
  %11 = llvm.intr.stacksave : !llvm.ptr
  llvm.intr.stackrestore %11 : !llvm.ptr
  llvm.intr.lifetime.start %0 : !llvm.ptr
  llvm.intr.lifetime.end %0 : !llvm.ptr
  %12 = llvm.intr.invariant.start 4, %p : !llvm.ptr
  llvm.intr.invariant.end %12, 4, %p : !llvm.ptr
  %13 = llvm.intr.launder.invariant.group %p : !llvm.ptr
  %14 = "llvm.intr.threadlocal.address"(%p) : (!llvm.ptr) -> !llvm.ptr
  %15 = llvm.intr.ptrmask %p, %n : (!llvm.ptr, i32) -> !llvm.ptr
  llvm.intr.experimental.noalias.scope.decl #scope
  llvm.return
}

// -----

llvm.func @only_in_mlir_22(%p: !llvm.ptr) {
  %0 = llvm.intr.strip.invariant.group %p : !llvm.ptr
  %1 = llvm.mlir.none : !llvm.token
  %2 = llvm.mlir.constant(4 : index) : i32
  %3 = llvm.mlir.constant(dense<[1, 2]> : vector<2xindex>) : vector<2xi64>
  llvm.return
}

// -----

llvm.func @vectors(%p: !llvm.ptr, %ps: vector<4x!llvm.ptr>, %m: vector<4xi1>, %v: vector<4xf32>, %i: vector<4xi8>, %x: f32, %n: i64) {
  %add = "llvm.intr.vector.reduce.add"(%i) : (vector<4xi8>) -> i8
  %mul = "llvm.intr.vector.reduce.mul"(%i) : (vector<4xi8>) -> i8
  %and = "llvm.intr.vector.reduce.and"(%i) : (vector<4xi8>) -> i8
  %or = "llvm.intr.vector.reduce.or"(%i) : (vector<4xi8>) -> i8
  %xor = "llvm.intr.vector.reduce.xor"(%i) : (vector<4xi8>) -> i8
  %smax = "llvm.intr.vector.reduce.smax"(%i) : (vector<4xi8>) -> i8
  %smin = "llvm.intr.vector.reduce.smin"(%i) : (vector<4xi8>) -> i8
  %umax = "llvm.intr.vector.reduce.umax"(%i) : (vector<4xi8>) -> i8
  %umin = "llvm.intr.vector.reduce.umin"(%i) : (vector<4xi8>) -> i8
  %fmax = llvm.intr.vector.reduce.fmax(%v) : (vector<4xf32>) -> f32
  %fmin = llvm.intr.vector.reduce.fmin(%v) : (vector<4xf32>) -> f32
  %fmaximum = llvm.intr.vector.reduce.fmaximum(%v) : (vector<4xf32>) -> f32
  %fminimum = llvm.intr.vector.reduce.fminimum(%v) : (vector<4xf32>) -> f32
  %fadd = "llvm.intr.vector.reduce.fadd"(%x, %v) <{fastmathFlags = #llvm.fastmath<reassoc>}> : (f32, vector<4xf32>) -> f32
  %fmul = "llvm.intr.vector.reduce.fmul"(%x, %v) : (f32, vector<4xf32>) -> f32
  %length = llvm.trunc %n : i64 to i32
  %vp.add = "llvm.intr.vp.reduce.add"(%add, %i, %m, %length) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %vp.and = "llvm.intr.vp.reduce.and"(%add, %i, %m, %length) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %vp.fadd = "llvm.intr.vp.reduce.fadd"(%x, %v, %m, %length) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %vp.fmax = "llvm.intr.vp.reduce.fmax"(%x, %v, %m, %length) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %vp.fmin = "llvm.intr.vp.reduce.fmin"(%x, %v, %m, %length) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %vp.fmul = "llvm.intr.vp.reduce.fmul"(%x, %v, %m, %length) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %vp.mul = "llvm.intr.vp.reduce.mul"(%add, %i, %m, %length) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %vp.or = "llvm.intr.vp.reduce.or"(%add, %i, %m, %length) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %vp.smax = "llvm.intr.vp.reduce.smax"(%add, %i, %m, %length) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %vp.smin = "llvm.intr.vp.reduce.smin"(%add, %i, %m, %length) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %vp.umax = "llvm.intr.vp.reduce.umax"(%add, %i, %m, %length) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %vp.umin = "llvm.intr.vp.reduce.umin"(%add, %i, %m, %length) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %vp.xor = "llvm.intr.vp.reduce.xor"(%add, %i, %m, %length) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %0 = llvm.intr.vector.extract %v[2] : vector<2xf32> from vector<4xf32>
  %1 = llvm.intr.vector.insert %0, %v[0] : vector<2xf32> into vector<4xf32>
  %2 = "llvm.intr.vector.interleave2"(%v, %v) : (vector<4xf32>, vector<4xf32>) -> vector<8xf32>
  %3 = "llvm.intr.vector.deinterleave2"(%v) : (vector<4xf32>) -> !llvm.struct<(vector<2xf32>, vector<2xf32>)>
  %4 = llvm.intr.stepvector : vector<[4]xi32>
  %5 = "llvm.intr.vscale"() : () -> i64
  %6 = llvm.intr.get.active.lane.mask %n, %5 : i64, i64 to vector<4xi1>
  %7 = llvm.intr.masked.load %p, %m, %v {alignment = 4 : i32, nontemporal} : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  %8 = llvm.intr.masked.load %p, %m {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  llvm.intr.masked.store %v, %p, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  %9 = llvm.intr.masked.gather %ps, %m, %v {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  llvm.intr.masked.scatter %v, %ps, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
  %10 = "llvm.intr.masked.expandload"(%p, %m, %v) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  "llvm.intr.masked.compressstore"(%v, %p, %m) <{arg_attrs = [{}, {llvm.align = 4 : i64}, {}]}> : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  %11 = llvm.intr.matrix.multiply %v, %0 {lhs_columns = 2 : i32, lhs_rows = 2 : i32, rhs_columns = 1 : i32} : (vector<4xf32>, vector<2xf32>) -> vector<2xf32>
  %12 = llvm.intr.matrix.transpose %v {columns = 4 : i32, rows = 1 : i32} : vector<4xf32> into vector<4xf32>
  %13 = llvm.intr.matrix.column.major.load %p, <stride = %n> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> from !llvm.ptr stride i64
  llvm.intr.matrix.column.major.store %v, %p, <stride = %n> {columns = 2 : i32, isVolatile = true, rows = 2 : i32} : vector<4xf32> to !llvm.ptr stride i64
  llvm.return
}

// -----

#loop = #llvm.loop_annotation<unroll = <disable = true>, mustProgress = true>

llvm.func @branches(%n: i8, %c: i1) -> i8 {
  llvm.switch %n : i8, ^again(%n : i8) [
    255: ^never,
    2: ^done(%n, %c : i8, i1)
  ] {branch_weights = array<i32: 1, 2, 3>}
^again(%i: i8):
  llvm.cond_br %c weights([1, 2]), ^again(%i : i8), ^on {loop_annotation = #loop}
^on:
  llvm.switch %c : i1, ^last [1: ^never]
^last:
  llvm.switch %n : i8, ^leave []
^leave:
  llvm.br ^done(%i, %c : i8, i1) {loop_annotation = #loop}
^never:
  llvm.intr.debugtrap
  llvm.intr.ubsantrap <{failureKind = 3 : i8}>
  llvm.intr.trap
  llvm.unreachable
^done(%r: i8, %unused: i1):
  llvm.return %r : i8
}

// -----

llvm.comdat @groups {
  llvm.comdat_selector @any any
}
llvm.func @printf(!llvm.ptr {llvm.noundef}, ...) -> (i32 {llvm.noundef})
llvm.func extern_weak x86_stdcallcc @anything(...)

llvm.func linkonce_odr hidden unnamed_addr fastcc @calls(%p: !llvm.ptr {llvm.align = 16 : i64, llvm.noalias}, %n: i32, %c: i1, ...) vscale_range(1, 16) comdat(@groups::@any)
    attributes {frame_pointer = #llvm.framePointerKind<"non-leaf">, no_inline, note, passthrough = [["key", "value"]], sym_visibility = "private", target_features = #llvm.target_features<["+neon"]>} {
  %0 = llvm.call tail @printf(%p, %n) vararg(!llvm.func<i32 (ptr, ...)>) ["deopt"(%n, %c : i32, i1), "cold"()] {no_unwind} : (!llvm.ptr {llvm.noundef}, i32) -> (i32 {llvm.noundef})
  llvm.call fastcc %p(%n) : !llvm.ptr, (i32) -> ()
  %1 = llvm.call %p() vararg(!llvm.func<f32 (...)>) {fastmathFlags = #llvm.fastmath<contract>} : !llvm.ptr, () -> f32
  %2 = llvm.call_intrinsic "llvm.canonicalize.f32"(%1) {fastmathFlags = #llvm.fastmath<fast>} : (f32) -> f32
  llvm.call_intrinsic "llvm.donothing"() ["tag"()] : () -> ()
  %3 = llvm.inline_asm has_side_effects is_align_stack tail_call_kind = <tail> asm_dialect = intel operand_attrs = [{}] "mov $0, $1", "=r,r" %n : (i32) -> i32
  llvm.inline_asm "nop", "" : () -> ()
  llvm.intr.assume %c : i1
  llvm.intr.assume %c ["align"(%p, %n : !llvm.ptr, i32)] : i1
  %4 = llvm.intr.expect %n, %0 : i32
  %5 = llvm.intr.expect.with.probability %n, %0, 0.75 : i32
  %6 = "llvm.intr.is.constant"(%n) : (i32) -> i1
  %7 = llvm.intr.ssa.copy %n : i32
  llvm.intr.vastart %p : !llvm.ptr
  %8 = llvm.va_arg %p : (!llvm.ptr) -> f64
  llvm.intr.vacopy %p to %p : !llvm.ptr, !llvm.ptr
  llvm.intr.vaend %p : !llvm.ptr
  llvm.return
}

// -----

llvm.comdat @groups {
  llvm.comdat_selector @largest largest
}
llvm.mlir.global private unnamed_addr constant @text("caf\C3\A9\0A\00") {alignment = 1 : i64}
llvm.mlir.global internal constant @bytes("\FF\00")
llvm.mlir.global @count(3 : i32) : i32
llvm.mlir.global weak_odr protected local_unnamed_addr constant @table(dense<[[1, 2]]> : tensor<1x2xi32>) comdat(@groups::@largest) {addr_space = 4 : i32, dso_local, section = ".rodata"} : !llvm.array<1 x array<2 x i32>>
llvm.mlir.global external @handle() : !llvm.struct<"FILE", opaque>
llvm.mlir.global internal @pointers() : !llvm.struct<(ptr, ptr<4>)> {
  %0 = llvm.mlir.poison : !llvm.struct<(ptr, ptr<4>)>
  %1 = llvm.mlir.addressof @start : !llvm.ptr
  %2 = llvm.mlir.addressof @table : !llvm.ptr<4>
  %3 = llvm.insertvalue %1, %0[0] : !llvm.struct<(ptr, ptr<4>)>
  %4 = llvm.insertvalue %2, %3[1] : !llvm.struct<(ptr, ptr<4>)>
  llvm.return %4 : !llvm.struct<(ptr, ptr<4>)>
}
llvm.mlir.alias internal @begin {dso_local} : !llvm.func<void ()> {
  %0 = llvm.mlir.addressof @start : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @start() {
  llvm.return
}
llvm.mlir.global_ctors ctors = [@start], priorities = [0 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@start], priorities = [1 : i32], data = [#llvm.zero]
llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>]
llvm.linker_options ["-lm"]

// -----

llvm.func @personality(...) -> i32
llvm.func @may_throw(i32) -> i32

llvm.func @exceptions(%n: i32, %f: !llvm.ptr) attributes {personality = @personality} {
  %any = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.undef : !llvm.array<0 x ptr>
  %0 = llvm.invoke @may_throw(%n) to ^on(%n : i32) unwind ^caught : (i32) -> i32
^on(%m: i32):
  llvm.invoke fastcc %f(%0) to ^done unwind ^caught : !llvm.ptr, (i32) -> ()
^done:
  llvm.return
^caught:
  %1 = llvm.landingpad cleanup (catch %any : !llvm.ptr) (filter %none : !llvm.array<0 x ptr>) : !llvm.struct<(ptr, i32)>
  %2 = llvm.intr.eh.typeid.for %any : (!llvm.ptr) -> i32
  llvm.resume %1 : !llvm.struct<(ptr, i32)>
}

// -----

llvm.mlir.global external thread_local @own(0 : i32) : i32

// -----

#file = #llvm.di_file<"a.c" in "src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = true, emissionKind = Full>
#function = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "debugged", file = #file, subprogramFlags = Definition>
#variable = #llvm.di_local_variable<scope = #function, name = "n">
#label = #llvm.di_label<scope = #function, name = "end">

llvm.func @debugged(%n: i32, %p: !llvm.ptr) {
  llvm.intr.dbg.value #variable = %n : i32
  llvm.intr.dbg.declare #variable #llvm.di_expression<[DW_OP_deref]> = %p : !llvm.ptr
  llvm.intr.dbg.label #label
  llvm.return
}
