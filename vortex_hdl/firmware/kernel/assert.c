#include <assert.h>
#include <stdlib.h>
#include <vx_print.h>

void __vx_assertion_failed(const char *condition, const char *file, int line, const char *function) {
    vx_printf("%s:%d: %s: assertion `%s' failed\n", file, line, function, condition);
    abort();
}
