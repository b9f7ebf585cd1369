; RUN: riffle -mtriple=aarch64-linux-gnu -mattr=+fix-cortex-a53-835769 %s -o - | FileCheck %s
; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefix=PLAIN
; PLAIN-NOT: nop

; CHECK-LABEL: wide:
; CHECK: ldr
; CHECK-NEXT: nop
; CHECK-NEXT: madd x
define i64 @wide(ptr %p, i64 %x, i64 %y) {
  %loaded = load i64, ptr %p
  %product = mul i64 %loaded, %x
  %sum = add i64 %product, %y
  ret i64 %sum
}

; CHECK-LABEL: narrow:
; CHECK: ldr
; CHECK-NEXT: madd w
define i32 @narrow(ptr %p, i32 %x, i32 %y) {
  %loaded = load i32, ptr %p
  %product = mul i32 %loaded, %x
  %sum = add i32 %product, %y
  ret i32 %sum
}

; CHECK-LABEL: across_a_label:
; CHECK: str
; CHECK-NEXT: {{^}}.L
; CHECK-NEXT: nop
; CHECK-NEXT: smsubl
define i64 @across_a_label(ptr %p, i32 %x, i64 %y) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %done, label %store
store:
  store i32 %x, ptr %p
  br label %done
done:
  %wide = sext i32 %x to i64
  %square = mul i64 %wide, %wide
  %difference = sub i64 %y, %square
  ret i64 %difference
}
