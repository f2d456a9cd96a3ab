/* Everything but the stack is in the main RAM, since the GPU cannot reach the CPU's SRAM. */
INCLUDE generated/output_format.ld
INCLUDE generated/regions.ld
ENTRY(_start)

SECTIONS {
    .text : { KEEP(*crt0*(.text)) *(.text .text.*) } > main_ram
    .data : { *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*) } > main_ram
    .bss : ALIGN(4) { _fbss = .; *(.bss .bss.* .sbss .sbss.* COMMON) . = ALIGN(4); _ebss = .; } > main_ram
}

/* The data are loaded where they are used, so LiteX's start-up code has none to copy. */
_fdata = 0;
_edata = 0;
_fdata_rom = 0;
_fstack = ORIGIN(sram) + LENGTH(sram);
