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
#define STEPS (WORDS / 2)

#define ROWS(n, k) vx_load_a((local INPUT *)(from_rows + 8 * (n) * PITCH + 2 * (k)), PITCH * PER_WORD)
#define COLUMNS(n, k) vx_load_b((local INPUT *)(from_columns + 8 * (n) * PITCH + 2 * (k)), PITCH * PER_WORD)

kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void gemm(global const uint *a, global const uint *b, global SUM *c) {
    local uint rows[32][PITCH], columns[32][PITCH];
    uint line = get_local_id(0) / WORDS * 4, word = get_local_id(0) % WORDS;
    uint row = vx_quad_id() / 4 * 2, column = vx_quad_id() % 4 * 2;
    a += (get_group_id(1) * 32 + line) * LENGTH + word;
    b += (get_group_id(0) * 32 + line) * LENGTH + word;
    local uint *to_rows = &rows[line][word], *to_columns = &columns[line][word];
    local uint *from_rows = rows[row], *from_columns = columns[column];

    SUM sums[4][4] = {0};
    uint next_a[4], next_b[4];
    EACH(n, 4) next_a[n] = a[n * LENGTH], next_b[n] = b[n * LENGTH];
#pragma nounroll
    for (uint done = WORDS; done <= LENGTH; done += WORDS) {
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH(n, 4) to_rows[n * PITCH] = next_a[n], to_columns[n * PITCH] = next_b[n];
        barrier(CLK_LOCAL_MEM_FENCE);
        TILE(a, INPUT) x[4];
        TILE(b, INPUT) y[4];
        EACH(n, 4) x[n] = ROWS(n, 0), y[n] = COLUMNS(n, 0);
        /* A tile is replaced as soon as it is spent, so that loads issue beside products. */
        EACH(k, STEPS) EACH(i, 4) {
            EACH(j, 4) {
                sums[i][j] = vx_mma(x[i], y[j], sums[i][j]);
                if (k + 1 < STEPS && i == 3) y[j] = COLUMNS(j, k + 1);
                /* The last trip loads words that it has no use for. */
                if (k + 1 == STEPS && j == 0) next_a[i] = (a + done % LENGTH)[i * LENGTH];
                if (k + 1 == STEPS && j == 2) next_b[i] = (b + done % LENGTH)[i * LENGTH];
            }
            if (k + 1 < STEPS) x[i] = ROWS(i, k + 1);
        }
    }
    c += (get_group_id(1) * 32 + row + vx_quad_row()) * SIZE;
    c += get_group_id(0) * 32 + column + vx_quad_column();
    EACH(i, 4) EACH(j, 4) c[8 * i * SIZE + 8 * j] = sums[i][j];
}
