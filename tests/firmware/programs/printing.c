#include <inttypes.h>
#include <stdio.h>
#include <vx_print.h>

int main(void) {
    int length = vx_printf("%c|%3c|%-3c|%s|%6s|%-6s|%.2s|%%\n",
                           'a', 'b', 'c', "text", "text", "text", "text");
    vx_printf("%d|%*d|%*d|%.*f|%.*d\n", length, 4, 1, -4, 2, 2, 3.14159, -1, 0);
    vx_printf("%b|%#b|%08b|%p|%s|%y|%", 10, 5, 3, (void *)0x1234, (char *)0);
    vx_printf("\n%a|%A|%.1a|%#.0a|%a|%012a\n", 1.0, -0.1, 1.96875, 2.0, 0.0, 1.5);
    vx_printf("%f|%5F|%-5e|%05g|%+f\n",
              __builtin_inf(), __builtin_inf(), __builtin_nan(""), -__builtin_inf(), -0.0);
    printf("%d %d %d %d %d %d %d %d %" PRIx64 " %Lg %zu\n",
           1, 2, 3, 4, 5, 6, 7, 8, 1ull << 40, 2.5L, sizeof(int));
    printf("becomes puts\n");
    char cut[4];
    printf("%d %s\n", snprintf(cut, sizeof cut, "%d", length * 1000), cut);
    vx_putint(-42, 10);
    vx_putchar(' ');
    vx_putint(-1, 16);
    vx_putchar(' ');
    vx_putfloat(2.5f, 3);
    vx_putchar('\n');
    return 0;
}
