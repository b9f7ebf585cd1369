; Names that hold the assembler's own punctuation, in every kind of place.
@"a b" = weak global ptr @"a b"
@"a\22b" = weak global ptr @"a\22b"
@"a\5Cb" = weak global ptr @"a\5Cb"
@"a;b" = weak global ptr @"a;b"
@"a,b" = weak global ptr @"a,b"
@"a@b" = weak global ptr @"a@b"
@"a(b)" = weak global ptr @"a(b)"
@"a#b" = weak global ptr @"a#b"
@"%a" = weak global ptr @"%a"
@"$a" = weak global ptr @"$a"
@"caf\C3\A9" = weak global ptr @"caf\C3\A9"
@"a//b /*" = weak global ptr @"a//b /*"
@"1" = weak global ptr @"1"
@"a+b" = weak global ptr @"a+b"
@"x0" = weak global ptr @"x0"
@"private;\22" = private global ptr @"alias,\22"
@"alias,\22" = alias void (), ptr @"defined@\22"

declare void @"declared;\22"()

define void @"defined@\22"() {
  store volatile ptr null, ptr @"a b"
  store volatile ptr null, ptr @"a\22b"
  store volatile ptr null, ptr @"a\5Cb"
  store volatile ptr null, ptr @"a;b"
  store volatile ptr null, ptr @"a,b"
  store volatile ptr null, ptr @"a@b"
  store volatile ptr null, ptr @"a(b)"
  store volatile ptr null, ptr @"a#b"
  store volatile ptr null, ptr @"%a"
  store volatile ptr null, ptr @"$a"
  store volatile ptr null, ptr @"caf\C3\A9"
  store volatile ptr null, ptr @"a//b /*"
  store volatile ptr null, ptr @"1"
  store volatile ptr null, ptr @"a+b"
  store volatile ptr null, ptr @"x0"
  store volatile ptr null, ptr @"private;\22"
  call void @"declared;\22"()
  call void @"defined@\22"()
  ret void
}
