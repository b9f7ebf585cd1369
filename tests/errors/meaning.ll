; IR that is ill-typed or ill-formed.

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add i32 %n, %missing
;                  ^ use of undefined value '%missing'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br label %nowhere
;          ^ use of undefined block '%nowhere'
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  call void @missing()
;           ^ use of undefined value '@missing'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = alloca %missing
;      ^ use of undefined type '%missing'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %n = add i32 1, 1
; ^ redefinition of '%n'
  ret void
}

@g = global i8 0
@g = global i8 1
;< redefinition of '@g'

%t = type { i8 }
%t = type { i8 }
;< redefinition of type '%t'

%t = type opaque
@g = global %t zeroinitializer
;< type '%t' has no size

@a = alias i8, ptr @b
;< the aliases from '@a' on form a cycle, or are more than 256
@b = alias i8, ptr @a

@g = external global i8
@a = alias i8, ptr @g
;< the alias '@a' must name a definition

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add i32 %n, %x
;                  ^ '%x' has type 'float', but 'i32' is expected here
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add i32 %n, %b
;                  ^ '%b' has type 'float', but 'i32' is expected here
  %b = fadd float %x, %x
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add float %x, %x
;      ^ 'add' needs integer operands, but found 'float'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = fmul <4 x i32> %v, %v
;      ^ 'fmul' needs floating-point operands, but found '<4 x i32>'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = trunc i32 %n to i64
;      ^ 'trunc' cannot convert 'i32' to 'i64'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = bitcast <4 x i32> %v to <4 x i16>
;      ^ 'bitcast' cannot convert '<4 x i32>' to '<4 x i16>'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = ptrtoint i32 %n to i64
;      ^ 'ptrtoint' cannot convert 'i32' to 'i64'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = select <2 x i1> zeroinitializer, <4 x i32> %v, <4 x i32> %v
;      ^ expected a value of type '<4 x i1>', but found '<2 x i1>'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = insertelement <4 x i32> %v, float %x, i32 0
;      ^ expected a value of type 'i32', but found 'float'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = extractelement i32 %n, i32 0
;      ^ 'extractelement' needs a vector, but found 'i32'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = shufflevector <4 x i32> %v, <4 x i32> %v, <2 x i32> <i32 0, i32 8>
;                                                ^ lane 1 of the shuffle mask is out of range: the operands have lanes 0 to 7
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = shufflevector <4 x i32> %v, <4 x i32> %v, <4 x i32> %v
;                                                          ^ the mask of a 'shufflevector' must be a constant
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = extractvalue { i8, [2 x i8] } zeroinitializer, 1, 2
;      ^ index 2 is out of range for '[2 x i8]'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = getelementptr { i8, i8 }, ptr %p, i32 0, i32 %n
;      ^ an index into '{ i8, i8 }' must be a constant below 2
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = load i32, i32 %n
;      ^ 'load' needs a pointer, but found 'i32'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = atomicrmw fadd ptr %p, i32 1 seq_cst
;      ^ 'atomicrmw' needs a floating-point operand, but found 'i32'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  ret i32 %n
;     ^ expected a value of type 'void', but found 'i32'
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  call void (i32, ...) %p()
;                      ^ the function type has 1 parameters, but the call passes 0
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = call float @llvm.ctpop.f32(float %x)
;                 ^ intrinsic 'llvm.ctpop.f32' has no form of type 'float (float)'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  call void @llvm.prefetch.p0(ptr %p, i32 %n, i32 0, i32 1)
;           ^ operand 2 of 'llvm.prefetch.p0' must be a constant
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 4, i32 1)
;           ^ operand 3 of 'llvm.prefetch.p0' must be a constant from 0 to 3
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  call void @llvm.va_start.p0(ptr %p)
;           ^ 'llvm.va_start.p0' is called in a function that is not variadic
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  switch i32 %n, label %end [ i32 1, label %end i32 1, label %end ]
;                                               ^ duplicate case value in 'switch'
end:
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br label %0
; ^ the entry block cannot be the target of a branch
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add i32 %a, 1
;      ^ this instruction uses a value whose definition does not dominate it
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br i1 true, label %one, label %end
one:
  %a = add i32 %n, 1
  br label %end
end:
  store i32 %a, ptr %p
; ^ this instruction uses a value whose definition does not dominate it
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br i1 true, label %one, label %two
one:
  %a = add i32 %n, 1
  br label %end
two:
  br label %end
; ^ this instruction uses a value whose definition does not dominate it
end:
  %b = phi i32 [ %a, %one ], [ %a, %two ]
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br label %loop
loop:
  %a = add i32 %b, 1
;      ^ this instruction uses a value whose definition does not dominate it
  %b = add i32 %n, 1
  br label %loop
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br i1 true, label %use, label %define
use:
  store i32 %a, ptr %p
; ^ this instruction uses a value whose definition does not dominate it
  ret void
define:
  %a = add i32 %n, 1
  br label %use
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br i1 true, label %one, label %end
one:
  %a = load i32, ptr %p
  %pair = insertvalue { i32, i32 } zeroinitializer, i32 %a, 1
  br label %end
end:
  store { i32, i32 } %pair, ptr %p
; ^ this instruction uses a value whose definition does not dominate it
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br label %loop
dead:
  %copy = bitcast i32 %b to i32
  ret void
loop:
  %a = add i32 %copy, 1
;      ^ this instruction uses a value whose definition does not dominate it
  %b = add i32 %n, 1
  br label %loop
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br i1 true, label %one, label %end
one:
  br label %end
end:
  %a = phi i32 [ 1, %one ]
;      ^ the 'phi' lacks a value for one of the blocks that branch here
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br label %end
end:
  %a = phi i32 [ 1, %0 ], [ 2, %end ]
;                              ^ this block does not branch to the 'phi'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br i1 true, label %end, label %end
end:
  %a = phi i32 [ 1, %0 ], [ 2, %0 ]
;                              ^ the 'phi' has two different values for this block
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  br label %end
end:
  store i32 0, ptr %p
  %a = phi i32 [ 1, %0 ]
;      ^ a 'phi' must come first in its block
  ret void
}

define void @f(ptr %p) {
  invoke void %p() to label %end unwind label %caught
; ^ 'invoke' needs a function with a 'personality'
caught:
  %e = landingpad { ptr, i32 } cleanup
  br label %end
end:
  ret void
}

declare i32 @personality(...)
define i32 @f(ptr %p) personality ptr @personality {
  %r = invoke i32 %p() to label %end unwind label %caught
caught:
  %e = landingpad { ptr, i32 } cleanup
  br label %end
end:
  ret i32 %r
; ^ this instruction uses a value whose definition does not dominate it
}

declare i32 @personality(...)
define i32 @f(ptr %p) personality ptr @personality {
  %r = invoke i32 %p() to label %end unwind label %caught
;      ^ an 'invoke' must unwind to a 'landingpad'
caught:
  ret i32 0
end:
  ret i32 %r
}

declare i32 @personality(...)
define i32 @f(ptr %p) personality ptr @personality {
  %r = invoke i32 %p() to label %end unwind label %caught
caught:
  %e = landingpad { ptr, i32 } cleanup
;      ^ only an exception can lead to a 'landingpad'
  ret i32 0
end:
  br label %caught
}

declare i32 @personality(...)
define i32 @f(ptr %p) personality ptr @personality {
  %r = invoke i32 %p() to label %end unwind label %caught
caught:
  store i8 0, ptr %p
  %e = landingpad { ptr, i32 } cleanup
;      ^ a 'landingpad' must open a block that an 'invoke' unwinds to
  ret i32 0
end:
  ret i32 %r
}

@address = global ptr blockaddress(@f, %missing)
;                                      ^ use of undefined block '%missing'
define void @f() {
  ret void
}

declare void @f()
@address = global ptr blockaddress(@f, %block)
;                                      ^ 'blockaddress' needs '@f' to be a function with a body

define ptr @f() {
entry:
  ret ptr blockaddress(@f, %entry)
;                          ^ the entry block has no address
}
