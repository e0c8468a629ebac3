; LLVM IR of the kinds that a C or C++ compiler writes.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
%struct.node = type { i32, ptr, [4 x double] }
%struct.p = type <{ i8, i32 }>
%struct.FILE = type opaque
$f = comdat any
@.str = private unnamed_addr constant [4 x i8] c"%d\0A\00", align 1
@g = dso_local global i32 5, align 4
@z = dso_local global [100 x i32] zeroinitializer, align 16
@zs = global [3 x %struct.node] zeroinitializer
@big = global [2 x [2 x i16]] [[2 x i16] [i16 1, i16 2], [2 x i16] [i16 3, i16 4]]
@n = global %struct.node { i32 1, ptr @n, [4 x double] [double 1.0, double 2.0, double 0.1, double 0x7FF0000000000000] }
@pk = constant %struct.p <{ i8 1, i32 2 }>
@tab = internal constant [2 x ptr] [ptr @f, ptr getelementptr inbounds (i8, ptr @z, i64 8)]
@ld = global x86_fp80 0xK3FFF8000000000000000
@q = global fp128 0xL00000000000000003FFF000000000000
@tl = thread_local global i32 0
@c = common global i32 0
@e = external global %struct.FILE
@strs = global [2 x [2 x i8]] [[2 x i8] c"a\00", [2 x i8] c"b\00"]
@av = global [2 x <2 x float>] [<2 x float> <float 1.0, float 2.0>, <2 x float> zeroinitializer]
@b = global i1 true
@w = global i128 170141183460469231731687303715884105727
@al = alias i32, ptr @g
@llvm.used = appending global [1 x ptr] [ptr @g], section "llvm.metadata"
declare i32 @printf(ptr noundef, ...) #1
declare noalias ptr @malloc(i64 noundef) allocsize(0) nounwind
declare i32 @__gxx_personality_v0(...)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @sr(ptr sret(%struct.node) align 8, ptr byval(%struct.p), i8 signext)
define linkonce_odr dso_local noundef range(i32 0, 10) i32 @f(i32 noundef %n, ptr nonnull captures(none) dereferenceable(8) %p) #0 comdat !dbg !5 {
entry:
  %a = alloca %struct.node, align 8
  call void @llvm.lifetime.start.p0(ptr %a)
    #dbg_declare(ptr %a, !9, !DIExpression(), !10)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %a, ptr align 8 @n, i64 48, i1 false)
  call void @sr(ptr sret(%struct.node) align 8 %a, ptr byval(%struct.p) @pk, i8 signext 1), !dbg !10
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
    #dbg_value(i32 %i, !9, !DIExpression(), !10)
  %j = add nuw nsw i32 %i, 1
  %q = getelementptr inbounds nuw %struct.node, ptr %a, i32 0, i32 2, i32 %i
  %d = load double, ptr %q, align 8, !tbaa !20
  %m = fmul fast double %d, 1.0e-3
  %x = fpext double %m to x86_fp80
  %y = fadd x86_fp80 %x, 0xK3FFE8000000000000000
  store x86_fp80 %y, ptr @ld
  %vv = add <2 x i32> <i32 1, i32 undef>, splat (i32 3)
  %c = icmp samesign ult i32 %j, %n
  %nul = icmp eq ptr %p, null
  br i1 %c, label %loop, label %out, !llvm.loop !23, !prof !25
out:
  %r = tail call i32 (ptr, ...) @printf(ptr noundef @.str, i32 noundef %j) #1, !dbg !10
  switch i32 %r, label %z [ i32 -1, label %u
    i32 7, label %z ]
u:
  unreachable
z:
  ret i32 %r
}
define void @cxx(ptr %fp) personality ptr @__gxx_personality_v0 {
  %r = invoke i32 @f(i32 1, ptr null) to label %ok unwind label %bad
ok:
  invoke void %fp(i32 %r) to label %done unwind label %bad
done:
  ret void
bad:
  %l = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  %t = call i32 @llvm.eh.typeid.for.p0(ptr @g)
  resume { ptr, i32 } %l
}
declare i32 @llvm.eh.typeid.for.p0(ptr)
attributes #0 = { noinline nounwind optnone uwtable memory(argmem: readwrite) "frame-pointer"="all" "min-legal-vector-width"="0" "target-cpu"="x86-64" "target-features"="+cmov,+sse2" "tune-cpu"="generic" }
attributes #1 = { nounwind }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!llvm.ident = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "cc", isOptimized: false, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 8, !"PIC Level", i32 2}
!4 = !{!"cc 1"}
!5 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DISubroutineType(types: !{!8})
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !DILocalVariable(name: "a", scope: !5, file: !1, line: 2, type: !11)
!10 = !DILocation(line: 2, column: 3, scope: !5)
!11 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "node", size: 64, elements: !{!12})
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !11, size: 64)
!20 = !{!21, !21, i64 0}
!21 = !{!"double", !22, i64 0}
!22 = !{!"Simple C/C++ TBAA"}
!23 = distinct !{!23, !24}
!24 = !{!"llvm.loop.mustprogress"}
!25 = !{!"branch_weights", i32 3, i32 1}
