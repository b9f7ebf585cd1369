; Reads and writes each control register, for control_registers.c. With no triple, it is at home on no target and on all.
define i32 @get_rounding() {
  %mode = call i32 @llvm.get.rounding()
  ret i32 %mode
}
define void @set_rounding(i32 %mode) {
  call void @llvm.set.rounding(i32 %mode)
  ret void
}
define i32 @get_mxcsr() {
  %slot = alloca i32
  call void @llvm.x86.sse.stmxcsr(ptr %slot)
  %bits = load i32, ptr %slot
  ret i32 %bits
}
define void @set_mxcsr(i32 %bits) {
  %slot = alloca i32
  store i32 %bits, ptr %slot
  call void @llvm.x86.sse.ldmxcsr(ptr %slot)
  ret void
}
define i32 @get_fpcr() {
  %wide = call i64 @llvm.read_volatile_register.i64(metadata !0)
  %bits = trunc i64 %wide to i32
  ret i32 %bits
}
define void @set_fpcr(i32 %bits) {
  %wide = zext i32 %bits to i64
  call void @llvm.aarch64.set.fpcr(i64 %wide)
  ret void
}
define i32 @get_fpsr() {
  %wide = call i64 @llvm.aarch64.get.fpsr()
  %bits = trunc i64 %wide to i32
  ret i32 %bits
}
define void @set_fpsr(i32 %bits) {
  %wide = zext i32 %bits to i64
  call void @llvm.write_register.i64(metadata !1, i64 %wide)
  ret void
}
define i32 @get_arm_fpscr() {
  %bits = call i32 @llvm.arm.get.fpscr()
  ret i32 %bits
}
define void @set_arm_fpscr(i32 %bits) {
  call void @llvm.write_register.i32(metadata !{!"fpscr"}, i32 %bits)
  ret void
}
define i32 @get_power_fpscr() {
  %double = call double @llvm.ppc.readflm()
  %wide = bitcast double %double to i64
  %bits = trunc i64 %wide to i32
  ret i32 %bits
}
define void @set_power_fpscr(i32 %bits) {
  %wide = zext i32 %bits to i64
  %double = bitcast i64 %wide to double
  call double @llvm.ppc.setflm(double %double)
  ret void
}

; Each stores FPSCR's rounding bits and its flag for overflow, after a change by parts.
define void @change_fpscr_by_parts(ptr %out) {
  call double @llvm.ppc.setrnd(i32 2)
  call void @note_fpscr(ptr %out, i32 0)
  call void @llvm.ppc.mtfsb1(i32 31)
  call void @llvm.ppc.mtfsb1(i32 3)
  call void @note_fpscr(ptr %out, i32 1)
  call void @llvm.ppc.mtfsb0(i32 30)
  call void @note_fpscr(ptr %out, i32 2)
  call void @llvm.ppc.mtfsf(i32 128, double 0.0)
  call void @note_fpscr(ptr %out, i32 3)
  call void @llvm.ppc.mtfsfi(i32 7, i32 0)
  call void @note_fpscr(ptr %out, i32 4)
  ret void
}
define internal void @note_fpscr(ptr %out, i32 %index) {
  %all = call i32 @get_power_fpscr()
  %bits = and i32 %all, u0x10000003
  %at = getelementptr i32, ptr %out, i32 %index
  store i32 %bits, ptr %at
  ret void
}

; The same quotient three times, and once of constants: none may be shared, moved or folded.
define void @divide_in_three_modes(ptr %out, float %x, float %y, i1 zeroext %stores) {
  call void @llvm.set.rounding(i32 2)
  %up = fdiv float %x, %y
  call void @llvm.set.rounding(i32 3)
  %down = fdiv float %x, %y
  %constant = fdiv float 1.0, 3.0
  call void @llvm.set.rounding(i32 1)
  %nearest = fdiv float %x, %y
  br i1 %stores, label %store, label %done
store:
  %at1 = getelementptr float, ptr %out, i32 1
  %at2 = getelementptr float, ptr %out, i32 2
  %at3 = getelementptr float, ptr %out, i32 3
  store float %up, ptr %out
  store float %down, ptr %at1
  store float %constant, ptr %at2
  store float %nearest, ptr %at3
  ret void
done:
  ret void
}

; The quotient looks the same in every round.
define void @divide_in_every_mode(ptr %out, float %x, float %y) {
entry:
  br label %loop
loop:
  %mode = phi i32 [0, %entry], [%next, %loop]
  call void @llvm.set.rounding(i32 %mode)
  %quotient = fdiv float %x, %y
  %at = getelementptr float, ptr %out, i32 %mode
  store float %quotient, ptr %at
  %next = add i32 %mode, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  call void @llvm.set.rounding(i32 1)
  ret void
}

!0 = !{!"FPCR"}
!1 = !{!"3:3:4:4:1"}
