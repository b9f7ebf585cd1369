/* 64 KiB that end at the first megabyte, where the CPU starts. Variables lie in the RAM below, which starts as zeros. */
OUTPUT_FORMAT(binary)
SECTIONS {
    .bss 0xFFFFFFFF80010000 (NOLOAD) : { *(.bss*) *(COMMON) }
    .text 0xFFFFFFFF800F0000 : { *(.start) *(.text*) *(.rodata*) . = 0xFFF0; *(.reset) . = 0x10000; }
    .data : { *(.data*) }
    /DISCARD/ : { *(*) }
    ASSERT(SIZEOF(.data) == 0, "a ROM has no initialized variables")
}
