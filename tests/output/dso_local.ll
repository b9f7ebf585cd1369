; Exported symbols that are dso_local, as -fno-semantic-interposition makes them. main returns 0.
@value = dso_local global i32 -7

define dso_local i32 @get() noinline {
  %value = load volatile i32, ptr @value
  ret i32 %value
}

define dso_local i32 @main() {
  %value = call i32 @get()
  %status = add i32 %value, 7
  ret i32 %status
}
