; Many kinds of global, for comparing with llc. Each has a name that the linker sees.
$group = comdat any
$kept_group = comdat any

@mentions = global [2 x ptr] [ptr @set_last, ptr @set_middle]
@set_start = global [0 x ptr] zeroinitializer, section "set"
@set_first = global i64 1, section "set"
@set_empty = global {} zeroinitializer, section "set", align 1
@set_middle = global [2 x i64] [i64 2, i64 3], section "set"
@set_kept = global i64 4, section "set"
@set_constant = constant i64 5, section "set"
@set_last = global i64 0, section "set"
@set_kept_too = internal global i64 6, section "set"

@odd_byte = global i8 1, section "odd"
@odd_second_byte = global i8 1, section "odd"
@odd_bit = global i1 true, section "odd"
@odd_half = global i16 1, section "odd"
@odd_text = global [3 x i8] c"abc", section "odd"
@odd_struct = global { i8 } { i8 1 }, section "odd"
@odd_packed = global <{ i8, i32 }> <{ i8 1, i32 2 }>, section "odd"
@odd_structs = global [3 x { i8 }] zeroinitializer, section "odd"
@odd_unaligned = global i64 1, section "odd", align 1
@odd_long = global [17 x i8] zeroinitializer, section "odd"
@odd_short_vector = global <2 x i8> zeroinitializer, section "odd"
@odd_float = global half 1.0, section "odd"
@odd_vector = global <4 x i32> zeroinitializer, section "odd"
@odd_wide = global i24 1, section "odd"
@odd_widest = global i128 1, section "odd"
@odd_aligned = global i8 1, section "odd", align 256

@table_of_numbers = constant i32 1, section "numbers"
@table_of_addresses = constant ptr @plain, section "addresses"
@in_bss = global i32 0, section ".bss.mine"
@in_small_bss = global i32 0, section ".sbss"
@in_old_bss = global i32 0, section ".gnu.linkonce.b.x"
@not_in_bss = global i32 0, section ".bssish"
@in_data = global i32 0, section ".data.mine"
@in_rodata = constant i32 0, section ".rodata.mine"
@in_relro = constant ptr @plain, section ".data.rel.ro.mine"
@in_tbss = thread_local global i32 0, section ".tbss.mine"
@in_tdata = thread_local global i32 0, section ".tdata.mine"
@in_thread_section = thread_local global i32 0, section "threads"
@in_note = constant [3 x i32] zeroinitializer, section ".note.mine", align 4
@in_notes = constant [3 x i32] zeroinitializer, section ".notes", align 4
@in_init = global ptr @function, section ".init_array"
@in_early_init = global ptr @function, section ".init_array.5"
@in_fini = global ptr @function, section ".fini_array"
@in_preinit = global ptr @function, section ".preinit_array"
@beside_code = global i32 1, section "mixed"
@constant_beside_code = constant i32 1, section "mixed"

@plain = global i32 1
@zero = global i32 0
@undefined = global i32 undef
@empty = global {} zeroinitializer
@number = constant i32 1
@constant_zeros = constant [2000000 x i8] zeroinitializer
@underaligned = global i64 1, align 1
@thread = thread_local global i32 1
@thread_zero = thread_local global i32 0
@thread_constant = thread_local constant i32 1
@shared = common global [3 x i32] zeroinitializer, align 32
@shared_empty = common global {} zeroinitializer, align 4
@weak = weak hidden global i32 1
@protected = protected global i32 1
@local = internal global i32 1
@once = linkonce_odr global i32 1, comdat($group)
@once_zero = linkonce_odr global i32 0, comdat($group)
@once_named = linkonce_odr global i32 1, section "grouped", comdat($group)
@kept = internal global i32 1
@kept_zero = global i32 0
@kept_constant = constant i32 1
@kept_group = linkonce_odr global i32 1, comdat
@only_for_compiler = internal global i32 1
@remark = global [3 x i8] c"abc", section "llvm.metadata"
@secret = private global [4 x i32] [i32 1, i32 2, i32 3, i32 4]

@same = alias i32, ptr @plain
@weak_same = weak hidden alias i32, ptr @same
@inside = alias i64, getelementptr (i8, ptr @set_middle, i32 8)
@inside_secret = alias i32, getelementptr (i8, ptr @secret, i32 8)
@start_of_secret = alias i64, ptr @secret
@same_thread = thread_local alias i32, ptr @thread
@same_function = alias void (), ptr @function

@outside = external global i32
@maybe = extern_weak global i32
@hidden_outside = extern_weak hidden global i32
@thread_outside = external thread_local global i32
@uses = global [3 x ptr] [ptr @outside, ptr @maybe, ptr @hidden_outside]

@llvm.used = appending global [11 x ptr] [ptr @set_kept, ptr @set_kept_too, ptr @kept, ptr @kept_zero,
  ptr @kept_constant, ptr @kept_group, ptr @kept_function, ptr @kept_named, ptr @same, ptr @kept_thread,
  ptr getelementptr (i8, ptr @outside, i32 0)], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @only_for_compiler], section "llvm.metadata"
@kept_thread = thread_local global i32 1

define void @function() { ret void }
define internal void @kept_function() { ret void }
define void @kept_named() section "code" { ret void }
define void @named() section "other_code" { ret void }
define void @beside_data() section "mixed" { ret void }
define linkonce_odr hidden void @group() comdat { ret void }
define i32 @read_thread() {
  %value = load i32, ptr @thread_outside
  ret i32 %value
}
