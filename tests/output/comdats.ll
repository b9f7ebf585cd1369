; What C cannot say: comdats, and names that need quotes. Two copies of this file link together.
$shared = comdat any
$"no symbol has this name" = comdat any

@counter = linkonce_odr global i32 39, comdat($shared)
@"two words" = weak_odr global i32 2, comdat($"no symbol has this name")
@"a \22quoted\22 name" = internal global ptr @"two words"
@.text.of.a.string = private constant [3 x i8] c"ab\00"
@nothing = weak global [0 x i8] zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @count, ptr @counter }]

; As for a C++ inline variable: it runs once, whichever copy is kept.
define internal void @count() comdat($shared) {
  %before = load i32, ptr @counter
  %after = add i32 %before, 1
  store i32 %after, ptr @counter
  ret void
}

define linkonce_odr i32 @shared(i32 %which) uwtable comdat {
  switch i32 %which, label %other [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e]
a:
  %count = load volatile i32, ptr @counter
  ret i32 %count
b:
  %address = load volatile ptr, ptr @"a \22quoted\22 name"
  %two = load i32, ptr %address
  ret i32 %two
c:
  %letter = load volatile i8, ptr @.text.of.a.string
  %wide = zext i8 %letter to i32
  ret i32 %wide
d:
  store volatile i32 1, ptr @counter
  ret i32 0
e:
  %called = call i32 @"1st; function"()
  ret i32 %called
other:
  ret i32 -1
}

define internal i32 @"1st; function"() nounwind {
  ret i32 1000
}

define weak i32 @main() {
  %a = call i32 @shared(i32 0)
  %b = call i32 @shared(i32 1)
  %c = call i32 @shared(i32 2)
  %e = call i32 @shared(i32 4)
  %ab = add i32 %a, %b
  %ce = add i32 %c, %e
  %sum = add i32 %ab, %ce
  %wrong = icmp ne i32 %sum, 1139
  %status = zext i1 %wrong to i32
  ret i32 %status
}
