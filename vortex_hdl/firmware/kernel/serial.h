/* Running code for one lane at a time, in either mode of divergence. */
#pragma once

void vx_serial(void (*callback)(void *), const void *argument);
