; Frames far larger than a guard page, of which only the lowest byte is used.
define void @fixed(i32 %unused) "probe-stack"="inline-asm" {
  %buffer = alloca [200000 x i8]
  store volatile i8 1, ptr %buffer
  ret void
}

define void @dynamic(i32 %bytes) "probe-stack"="inline-asm" {
  %buffer = alloca i8, i32 %bytes
  store volatile i8 1, ptr %buffer
  ret void
}

; Too small to be probed itself, but the dynamic part begins well below the last byte that was touched.
define void @fixed_then_dynamic(i32 %bytes) "probe-stack"="inline-asm" {
  %small = alloca [3800 x i8]
  %buffer = alloca i8, i32 %bytes
  store volatile ptr %small, ptr %buffer, align 1
  ret void
}

; Only aligning the frame takes it past the guard.
define void @aligned(i32 %unused) "probe-stack"="inline-asm" {
  %buffer = alloca i8, align 524288
  store volatile i8 1, ptr %buffer
  ret void
}
