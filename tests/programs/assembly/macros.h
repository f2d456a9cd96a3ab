// What the assembly tests share. The encodings are written out here, apart from the package's tables,
// so that a wrong table fails a test. LOGS, LOG_SHIFT, INPUTS and DATA come from cases.py.

#define WARP s9
#define LANE s10
#define CURSOR s11
#define LOCAL 0xFFFF0000

.option norelax

.macro tmc mask;              .insn r 0x0B, 0, 0, x0, \mask, x0; .endm
.macro wspawn count, pc;      .insn r 0x0B, 1, 0, x0, \count, \pc; .endm
.macro split token, test;     .insn r 0x0B, 2, 0, \token, \test, x0; .endm
.macro split_n token, test;   .insn r 0x0B, 2, 0, \token, \test, x1; .endm
.macro join token;            .insn r 0x0B, 3, 0, x0, \token, x0; .endm
.macro bar number, count;     .insn r 0x0B, 4, 0, x0, \number, \count; .endm
.macro pred test, mask;       .insn r 0x0B, 5, 0, x0, \test, \mask; .endm
.macro pred_n test, mask;     .insn r 0x0B, 5, 0, x1, \test, \mask; .endm
.macro sync;                  .insn r 0x0B, 7, 0, x0, x0, x0; .endm
.macro yield;                 .insn r 0x0B, 7, 0x40, x0, x0, x0; .endm
.macro vote kind, to, test;   .insn r 0x0B, \kind, 1, \to, \test, x0; .endm
.macro shfl kind, to, from, control; .insn r 0x0B, \kind, 1, \to, \from, \control; .endm

.macro tmc20 count;           .insn r 0x6B, 0, 0, x0, \count, x0; .endm
.macro wspawn20 count, pc;    .insn r 0x6B, 1, 0, x0, \count, \pc; .endm
.macro split20 test;          .insn r 0x6B, 2, 0, x0, \test, x0; .endm
.macro join20;                .insn r 0x6B, 3, 0, x0, x0, x0; .endm
.macro bar20 number, count;   .insn r 0x6B, 4, 0, x0, \number, \count; .endm

.macro amocas to, value, base; .insn r 0x2F, 2, 0x14, \to, \base, \value; .endm

// The macros below use t5 and t6.

.macro mark name
    .globl \name
\name:
.endm

.macro lanes mask
    li t6, \mask
    tmc t6
.endm

// Widens the mask to every lane, and points each thread at its log.
.macro begin
    lanes -1
    csrr LANE, 0xCC0
    csrr WARP, 0xCC1
    csrr t6, mhartid
    slli t6, t6, LOG_SHIFT
    li CURSOR, LOGS
    add CURSOR, CURSOR, t6
.endm

// A case for all lanes of warp 0.
.macro one_warp name
    mark \name
    begin
.endm

// A case for all lanes of all warps.
.macro all_warps name
    mark \name
    csrr t5, 0xFC1
    la t6, .Lspawned\@
    wspawn t5, t6
.Lspawned\@:
    begin
.endm

.macro automatic
    csrwi 0x800, 1
.endm

.macro end
    tmc zero
.endm

// Appends a word to the log of each active thread.
.macro log register
    sw \register, 0(CURSOR)
    addi CURSOR, CURSOR, 4
.endm

.macro log_value value
    li t6, \value
    log t6
.endm

.macro log_csr number
    csrr t6, \number
    log t6
.endm

.macro log_mask
    log_csr 0xCC4
.endm

.macro log_word base, offset=0
    lw t6, \offset(\base)
    log t6
.endm

.macro log_float register
    fsw \register, 0(CURSOR)
    addi CURSOR, CURSOR, 4
.endm

// Loads one of the words that the test gave this thread.
.macro input register, index
    csrr t6, mhartid
    slli t6, t6, LOG_SHIFT
    li \register, INPUTS
    add t6, t6, \register
    lw \register, 4 * \index(t6)
.endm

// Spins for as many rounds as a register says, which becomes 0.
.macro delay register
.Ldelay\@:
    addi \register, \register, -1
    bgtz \register, .Ldelay\@
.endm

.text
mark _start
    end

// Logs how many paths came here before this one, through a counter in memory.
.macro take_ticket
    li a5, DATA
    lw a6, 0(a5)
    log a6
    addi a6, a6, 1
    sw a6, 0(a5)
.endm
