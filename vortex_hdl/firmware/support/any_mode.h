/* Library code branches on its data, which is wrong in explicit mode when lanes disagree. So the build puts
   `any_mode_entry` at the start of each exported function that branches, and `any_mode_stub` at its end. In
   explicit mode they run the function in automatic mode. */
#include <VX_types.h>

.macro any_mode_entry function
    csrr    t1, VX_CSR_RECONVERGE
    beqz    t1, .Lexplicit_\function
.endm

.macro any_mode_stub function
.Lexplicit_\function:
    lla     t2, \function
    tail    __vx_call_in_automatic_mode
.endm
