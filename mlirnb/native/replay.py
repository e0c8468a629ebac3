"""The machine code that calls the kernels of a plan, one after the other, without Python's lock."""

from collections.abc import Callable
from functools import cache

from mlirnb.native import machine
from mlirnb.native.cache import cached

NUMBER, TEAM, TABLE, ARENA = range(4)
"""What an argument of a kernel counts from: 0, two fresh zeros, and then each array that the replay is called with."""
MOST_ARGUMENTS = 4096
"""Of one kernel, and of a replay. They lie on the stack."""

# A table has a step for each kernel: its address, the number of its arguments, and a base and an offset for each.
# An address of 0 ends it. The arena's first word says where the step starts that ran last.
# In NumPy's C interface, the data pointer is an array's first field after the object header.
LLVM_TEXT = f"""
declare ptr @PyEval_SaveThread()
declare void @PyEval_RestoreThread(ptr)
declare void @Py_IncRef(ptr)

define ptr @{machine.ENTRY}(ptr %none, ptr %arrays, i64 %count) {{
start:
  %places = add i64 %count, {TABLE}
  %bases = alloca ptr, i64 %places
  %arguments = alloca ptr, i64 {MOST_ARGUMENTS}
  %team = alloca <2 x i64>
  store ptr null, ptr %bases
  %team.place = getelementptr ptr, ptr %bases, i64 {TEAM}
  store ptr %team, ptr %team.place
  %given = getelementptr ptr, ptr %bases, i64 {TABLE}
  br label %each_array

each_array:
  %a = phi i64 [0, %start], [%a.next, %each_array]
  %array.place = getelementptr ptr, ptr %arrays, i64 %a
  %array = load ptr, ptr %array.place
  %data.field = getelementptr i8, ptr %array, i64 {object.__basicsize__}
  %data = load ptr, ptr %data.field
  %data.place = getelementptr ptr, ptr %given, i64 %a
  store ptr %data, ptr %data.place
  %a.next = add i64 %a, 1
  %more_arrays = icmp slt i64 %a.next, %count
  br i1 %more_arrays, label %each_array, label %ready

ready:
  %table = load ptr, ptr %given
  %arena.place = getelementptr ptr, ptr %bases, i64 {ARENA}
  %arena = load ptr, ptr %arena.place
  %thread = call ptr @PyEval_SaveThread()
  br label %each_step

each_step:
  %at = phi i64 [0, %ready], [%entry.at, %run]
  store i64 %at, ptr %arena
  %step = getelementptr i64, ptr %table, i64 %at
  %kernel = load ptr, ptr %step
  %is_end = icmp eq ptr %kernel, null
  br i1 %is_end, label %done, label %prepare

prepare:
  %length.place = getelementptr i64, ptr %step, i64 1
  %length = load i64, ptr %length.place
  %first.at = add i64 %at, 2
  store <2 x i64> zeroinitializer, ptr %team
  br label %each_argument

each_argument:
  %i = phi i64 [0, %prepare], [%i.next, %resolve]
  %entry.at = phi i64 [%first.at, %prepare], [%entry.next, %resolve]
  %more_arguments = icmp slt i64 %i, %length
  br i1 %more_arguments, label %resolve, label %run

resolve:
  %entry.place = getelementptr i64, ptr %table, i64 %entry.at
  %entry = load [2 x i64], ptr %entry.place
  %which = extractvalue [2 x i64] %entry, 0
  %offset = extractvalue [2 x i64] %entry, 1
  %base.place = getelementptr ptr, ptr %bases, i64 %which
  %base = load i64, ptr %base.place
  %argument = add i64 %base, %offset
  %argument.place = getelementptr i64, ptr %arguments, i64 %i
  store i64 %argument, ptr %argument.place
  %i.next = add i64 %i, 1
  %entry.next = add i64 %entry.at, 2
  br label %each_argument

run:
  %has_raised = call i1 %kernel(ptr %arguments)
  br i1 %has_raised, label %failed, label %each_step

failed:
  call void @PyEval_RestoreThread(ptr %thread)
  ret ptr null

done:
  call void @PyEval_RestoreThread(ptr %thread)
  call void @Py_IncRef(ptr %none)
  ret ptr %none
}}
"""


@cache
def replayer() -> Callable[..., None]:
    """It takes a table, the arena, and then the function's arguments and results."""
    return machine.loaded(cached(LLVM_TEXT, lambda: machine.object_code(machine.parsed(LLVM_TEXT))))
