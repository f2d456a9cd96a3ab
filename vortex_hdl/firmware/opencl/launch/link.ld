/* An OpenCL program is one image. It lies apart from the usual start address, so that a launch
 * leaves a program that was loaded there alone. */
ENTRY(_start)

SECTIONS {
    . = 0x90000000;
    .text : { KEEP(*(.init)) KEEP(*(.text)) *(.text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .data : {
        __variables = .;
        *(.data .data.* .sdata .sdata.* .sbss .sbss.* .bss .bss.*)
        __variables_end = .;
    }
    /* Local variables, as offsets from tp. They take no room here. */
    .tbss : { *(.tbss) }
    /DISCARD/ : { *(.eh_frame .comment) }
}
