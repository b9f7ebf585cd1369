; Frames that change under their function: by a dynamic alloca, and by a longjmp.
%block = type [14 x i32]
declare void @show(ptr)
declare i32 @_setjmp(ptr) returns_twice
declare void @jump_back(ptr)

define void @take(i32 %a, i32 %b, i32 %c, i32 %d, ptr byval(%block) align 4 %copy, ptr %buffer) {
  call void @show(ptr %copy)
  ret void
}

; The arguments of the second call go where the stack pointer is by then.
define void @around_alloca(ptr %block, i32 %bytes, i32 %x, i32 %y) {
  %u = load volatile i32, ptr %block
  %v = load volatile i32, ptr %block
  call void @take(i32 %u, i32 %v, i32 %x, i32 %y, ptr byval(%block) align 4 %block, ptr null)
  %buffer = alloca i8, i32 %bytes
  call void @take(i32 0, i32 0, i32 0, i32 0, ptr byval(%block) align 4 %block, ptr %buffer)
  ret void
}

; The next round's values are computed and spilled before the longjmp, after which this round's are read.
define void @across_setjmp(ptr %buffer, ptr %in, ptr %out) {
entry:
  %first = load <128 x i32>, ptr %in, align 4
  br label %loop
loop:
  %now = phi <128 x i32> [ %first, %entry ], [ %next, %advance ]
  %status = call i32 @_setjmp(ptr %buffer) returns_twice
  %jumped = icmp ne i32 %status, 0
  br i1 %jumped, label %caught, label %advance
caught:
  store <128 x i32> %now, ptr %out, align 4
  %done = icmp eq i32 %status, 1
  br i1 %done, label %exit, label %advance
advance:
  %next = add <128 x i32> %now, splat (i32 1)
  call void @jump_back(ptr %buffer)
  br label %loop
exit:
  ret void
}
