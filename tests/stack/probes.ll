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
