kernel void lines(void) {
    printf("item %u of %u", (uint)get_global_id(0), (uint)get_global_size(0));
    printf(" says %s\n", get_global_id(0) % 2 ? "odd" : "even");
}

kernel void formats(global int *status, float x) {
    status[0] = printf("%d %5u|%-5x|%+ld %lu %hhd %hu %c%%\n", -7, 8u, 255, -5000000000L, ~0UL, 200, -1, 'z');
    printf("%f %.2e %g %a %8.3s|\n", x, x, x, x, "spir_func noundef");
    printf("%v4d %#v2hhx %v3hd %v2ld\n", (int4)(1, -2, 3, 4), (uchar2)(250, 1), (short3)(-1, 0, 1), (long2)(1L << 40));
    printf("%5.1v4hlf then %d, @printf(a) spir_func noundef\n", (float4)(x, 2, -3, INFINITY), 9);
    status[1] = printf("%v2hlf %d\n", (float2)(0));
}
