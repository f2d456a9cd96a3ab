/* The layout of a program. The linker's command line gives __vx_link_address. */
OUTPUT_ARCH(riscv)
ENTRY(_start)

SECTIONS {
    . = __vx_link_address;

    /* A flat image starts at its lowest address, so the places where _start may be come first. */
    .text : {
        KEEP(*(.init .text.init .text.start .text._start))
        KEEP(*(.text))
        *(.text.*)
    }

    /* The libraries have a section for each variable. The plain ones are the user's, and a host may look for
       variables there that the program never names. */
    .rodata : {
        KEEP(*(.rodata .srodata))
        *(.rodata.* .srodata.*)

        . = ALIGN(4);
        __init_array_start = .;
        KEEP(*(.preinit_array))
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        __init_array_end = .;
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
        KEEP(*(.fini_array))
        __fini_array_end = .;
    }

    .data : ALIGN(64) {
        KEEP(*(.data .sdata))
        *(.data.* .sdata.*)
    }

    .tdata : ALIGN(64) {
        *(.tdata .tdata.*)
        . = ALIGN(4);
    }
    .tbss : {
        *(.tbss .tbss.*)
    }
    __vx_tls_image = ADDR(.tdata);
    __vx_tls_image_size = SIZEOF(.tdata);
    __vx_tls_used = ADDR(.tbss) + SIZEOF(.tbss) - ADDR(.tdata);
    __vx_tls_size = ALIGN(__vx_tls_used, MAX(64, MAX(ALIGNOF(.tdata), ALIGNOF(.tbss))));

    .bss : ALIGN(64) {
        __bss_start = .;
        KEEP(*(.bss .sbss COMMON))
        *(.bss.* .sbss.*)
        . = ALIGN(4);
        __bss_end = .;
    }
    _end = .;

    PROVIDE(__global_pointer$ = ADDR(.data) + 0x800);
    /DISCARD/ : { *(.eh_frame .comment) }
}
