; The corners of LLVM's syntax that clang's output does not reach. `show` prints memory, byte by byte.
source_filename = "syntax"

%pair = type { i8, %later }
%later = type <{ i16, [2 x i32] }>
%word = type i32
$shared = comdat any

@0 = private constant %pair { i8 -1, %later <{ i16 u0x1234, [2 x i32] [i32 7, i32 4294967295] }> }
@"quoted name" = global [6 x i8] c"a\00\\\FFz\0A", comdat($shared)
@floats = global { float, float, double, half, half, bfloat, bfloat } { float 0x36A0000000000000, float -2.5e-01, double 1.0e-310, half 0xH3C01, half 6.103515625e-05, bfloat 0xR3F81, bfloat 2.0 }
@long = global { fp128, ppc_fp128 } { fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@wide = global i128 -170141183460469231731687303715884105727
@odd = global i24 66051
@lanes = global <3 x i16> <i16 1, i16 2, i16 -3>
@bits = global <8 x i1> <i1 true, i1 false, i1 true, i1 true, i1 false, i1 false, i1 false, i1 false>
@splat = global <4 x float> splat (float 1.5)
@addresses = global <2 x ptr> <ptr @odd, ptr getelementptr (i8, ptr @wide, i32 3)>
@size = global i32 ptrtoint (ptr getelementptr (%pair, ptr null, i32 3, i32 1) to i32)
@middle = alias i8, getelementptr inbounds (i8, ptr @wide, i32 8)
@llvm.used = appending global [1 x ptr] [ptr @odd], section "llvm.metadata"

declare void @show(ptr, i32 signext)

define internal void @show_word(%word %value) {
  %cell = alloca %word
  store %word %value, ptr %cell
  call void @show(ptr %cell, i32 4)
  ret void
}

define internal void @typed_pointers(%pair* %pair) {
  %element = getelementptr inbounds %pair, %pair* %pair, i64 0, i32 1, i32 1, i8 1
  %word = load i32, i32* %element, align 1
  call void bitcast (void (i32)* @show_word to void (i32)*)(i32 %word)
  ret void
}

; Its blocks are out of order, one cannot be reached, and its phis have aggregates and expressions.
define internal i32 @"out of order"(i32 %0) #0 {
  switch i32 %0, label %first [
    i32 1, label %join
    i32 2, label %join
  ]
join:
  %address = phi ptr [ inttoptr (i64 add (i64 ptrtoint (ptr @wide to i64), i64 15) to ptr), %1 ], [ inttoptr (i64 add (i64 ptrtoint (ptr @wide to i64), i64 15) to ptr), %1 ], [ %picked, %second ]
  %both = phi { i32, [1 x i8] } [ { i32 5, [1 x i8] c"x" }, %1 ], [ { i32 5, [1 x i8] c"x" }, %1 ], [ %changed, %second ]
  %byte = load i8, ptr %address
  %number = extractvalue { i32, [1 x i8] } %both, 0
  %extended = sext i8 %byte to i32
  %sum = add i32 %extended, %number, !note !0
  ret i32 %sum
second:
  %copy = bitcast i32 %tripled to i32
  %changed = insertvalue { i32, [1 x i8] } zeroinitializer, i32 %copy, 0
  %picked = extractelement <2 x ptr> %vector, i32 1
  br label %join
dead:
  %ring = bitcast i32 %other to i32
  %other = bitcast i32 %ring to i32
  br label %dead
first:
  %tripled = mul i32 %0, 3
  %vector = getelementptr i8, <2 x ptr> <ptr @wide, ptr @odd>, <2 x i8> <i8 5, i8 2>
  br label %second
}

define void @run() {
  call void @show(ptr @0, i32 11)
  call void @show(ptr @"quoted name", i32 6)
  call void @show(ptr @floats, i32 24)
  call void @show(ptr @long, i32 32)
  call void @show(ptr @wide, i32 16)
  call void @show(ptr @odd, i32 3)
  call void @show(ptr @lanes, i32 6)
  call void @show(ptr @bits, i32 1)
  call void @show(ptr @splat, i32 16)
  call void @show(ptr @size, i32 4)
  call void @show(ptr @middle, i32 8)
  %1 = load ptr, ptr getelementptr (ptr, ptr @addresses, i32 1)
  call void @show(ptr %1, i32 13)
  call void @typed_pointers(ptr @0)
  call i32 @"out of order"(i32 2)
  call void @show_word(i32 %2)
  %7 = call i32 @"out of order"(i32 9)
  call void @show_word(i32 %7) /* a comment of the other kind */
  ret void
}

attributes #0 = { noinline "frame-pointer"="all" }

!0 = !{!"a string with ) and } in it",
       !{i32 1}}
