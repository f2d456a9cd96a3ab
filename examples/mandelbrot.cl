/* Neighbouring points leave the loop at different times. The hardware brings their lanes back together. */
kernel void mandelbrot(global uchar4 *picture, float2 corner, float step, int limit) {
    int column = get_global_id(0), row = get_global_id(1);
    float2 c = corner + step * (float2)(column, -row), z = 0;
    int turns = 0;
    for (; turns < limit && z.x * z.x + z.y * z.y <= 4; turns++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

    float t = sqrt((float)turns / limit), u = 1 - t;
    float3 colour = (float3)(9 * u * t * t * t, 15 * u * u * t * t, 8.5f * u * u * u * t);
    picture[row * get_global_size(0) + column] = (uchar4)(convert_uchar3(255 * colour), 255);
}
