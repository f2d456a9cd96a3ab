/* C = A B for square matrices, with A by rows and B by columns. -D gives SIZE, and the types INPUT and SUM.
 *
 * A group of 16 quads computes 32 x 32 of C. It takes 32 bytes of each row and column at a time through local
 * memory, while its registers await the next 32. A quad has 4 x 4 tiles of sums, so it uses a tile that it
 * has loaded four times.
 */
#include <vortex_matrix.h>

#define JOINED(a, b) a##b
#define TILE(side, type) JOINED(vx_##side##_, type)
#define EACH(n, count) _Pragma("unroll") for (int n = 0; n < (count); n++)

/* In words: a row in global memory, its part in local memory, and a distance between those parts that keeps
 * neighbouring quads in other banks. */
#define PER_WORD (4 / sizeof(INPUT))
#define LENGTH (SIZE / PER_WORD)
#define WORDS 8
#define PITCH 10

kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void gemm(global const uint *a, global const uint *b, global SUM *c) {
    local uint rows[32][PITCH], columns[32][PITCH];
    uint line = get_local_id(0) / WORDS * 4, word = get_local_id(0) % WORDS;
    uint row = vx_quad_id() / 4 * 2, column = vx_quad_id() % 4 * 2;
    a += (get_group_id(1) * 32 + line) * LENGTH + word;
    b += (get_group_id(0) * 32 + line) * LENGTH + word;
    local uint *to_rows = &rows[line][word], *to_columns = &columns[line][word];

    SUM sums[4][4] = {0};
    uint next_a[4], next_b[4];
    EACH(n, 4) next_a[n] = a[n * LENGTH], next_b[n] = b[n * LENGTH];
#pragma nounroll
    for (uint done = WORDS; done <= LENGTH; done += WORDS) {
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH(n, 4) to_rows[n * PITCH] = next_a[n], to_columns[n * PITCH] = next_b[n];
        barrier(CLK_LOCAL_MEM_FENCE);
        /* The last trip loads words that it has no use for. */
        EACH(n, 4) next_a[n] = a[n * LENGTH + done % LENGTH], next_b[n] = b[n * LENGTH + done % LENGTH];
        EACH(k, WORDS / 2) {
            TILE(a, INPUT) x[4];
            TILE(b, INPUT) y[4];
            EACH(n, 4) {
                x[n] = vx_load_a((local INPUT *)&rows[row + 8 * n][2 * k], PITCH * PER_WORD);
                y[n] = vx_load_b((local INPUT *)&columns[column + 8 * n][2 * k], PITCH * PER_WORD);
            }
            EACH(i, 4) EACH(j, 4) sums[i][j] = vx_mma(x[i], y[j], sums[i][j]);
        }
    }
    c += (get_group_id(1) * 32 + row + vx_quad_row()) * SIZE;
    c += get_group_id(0) * 32 + column + vx_quad_column();
    EACH(i, 4) EACH(j, 4) c[8 * i * SIZE + 8 * j] = sums[i][j];
}
