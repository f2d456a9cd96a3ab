/* The layers of a BERT encoder. -D gives WIDTH, the numbers that stand for a token, and HEAD, a head's share.
 *
 * Products take halves and sum them in floats, on the matrix unit. All else is in floats.
 */
#include <vortex_matrix.h>

#define EACH(n, count) _Pragma("unroll") for (int n = 0; n < (count); n++)
/* The items of a sub-group share out a token's numbers. */
#define ACROSS(n) for (int n = get_sub_group_local_id(); n < WIDTH; n += get_sub_group_size())

/* Stores a number for `linear`, which reads 16 tokens at once: as [token / 16][n / 4][token % 16][n % 4]. */
static void store_packed(float value, global half *packed, uint length, uint token, uint n) {
    vstore_half(value, token / 16 * 16 * length + n / 4 * 64 + token % 16 * 4 + n % 4, packed);
}

kernel void look_up(global const int *tokens, global const half *words, global float *out) {
    uint n = get_global_id(0), token = get_global_id(1);
    out[token * WIDTH + n] = vload_half(tokens[token] * WIDTH + n, words);
}

/* out = in x weights + bias. A quad computes 4 outputs of 16 tokens, so it loads 10 tiles for 16 products.
 * The weights are [output / 8][input / 4][output % 8][input % 4]: 8 items read them from start to end.
 */
kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void linear(global const half *in, global const half *weights, global const float *bias, global float *out,
            uint inputs) {
    uint outputs = get_global_size(0), first_token = get_global_id(1) * 16;
    uint column = get_group_id(0) * 8 + vx_quad_id() * 2 + vx_quad_column();
    in += first_token * inputs;
    weights += get_group_id(0) * 8 * inputs + vx_quad_id() * 8;

    float sums[8][2];
    EACH(i, 8) EACH(j, 2) sums[i][j] = bias[column + 4 * j];
    for (global const half *end = in + 16 * inputs; in != end; in += 64, weights += 32) {
        vx_b_half columns[2] = {vx_load_b(weights, 4), vx_load_b(weights + 16, 4)};
        vx_a_half rows[8];
        EACH(i, 8) rows[i] = vx_load_a(in + 8 * i, 4);
        EACH(i, 8) EACH(j, 2) sums[i][j] = vx_mma(rows[i], columns[j], sums[i][j]);
    }
    out += (first_token + vx_quad_row()) * outputs + column;
    EACH(i, 8) EACH(j, 2) out[2 * i * outputs + 4 * j] = sums[i][j];
}

/* One head's attention for one token. A row of `in` has a token's query, key and value, one after another. */
kernel void attend(global const float *in, global half *packed) {
    uint token = get_global_id(0), tokens = get_global_size(0), head = get_global_id(1) * HEAD;
    float query[HEAD], mixed[HEAD] = {0}, highest = -INFINITY, total = 0;
    EACH(n, HEAD) query[n] = in[token * 3 * WIDTH + head + n] * rsqrt((float)HEAD);

    /* The softmax is taken as the scores come: a new highest one scales down what has been summed. */
    for (uint other = 0; other < tokens; other++) {
        global const float *key = in + other * 3 * WIDTH + WIDTH + head, *value = key + WIDTH;
        float score = 0;
        EACH(n, HEAD) score += query[n] * key[n];
        float top = fmax(highest, score), kept = exp(highest - top), share = exp(score - top);
        EACH(n, HEAD) mixed[n] = mixed[n] * kept + share * value[n];
        total = total * kept + share;
        highest = top;
    }
    float scale = 1 / total;
    EACH(n, HEAD) store_packed(mixed[n] * scale, packed, WIDTH, token, head + n);
}

/* The Gaussian error linear unit. */
kernel void activate(global const float *in, global half *packed) {
    uint n = get_global_id(0), length = get_global_size(0), token = get_global_id(1);
    float x = in[token * length + n];
    store_packed(0.5f * x * (1 + erf(x * M_SQRT1_2_F)), packed, length, token, n);
}

/* Adds `change` to a token's `state`, and brings that to mean 0 and variance 1 before `gain` and `bias`. */
kernel void normalise(global float *state, global const float *change, global const float *gain,
                      global const float *bias, float epsilon, global half *packed) {
    uint token = get_global_id(1);
    state += token * WIDTH;
    float sum = 0, squares = 0;
    ACROSS(n) sum += state[n] += change[token * WIDTH + n];
    float mean = sub_group_reduce_add(sum) / WIDTH;
    ACROSS(n) squares += (state[n] - mean) * (state[n] - mean);
    float scale = rsqrt(sub_group_reduce_add(squares) / WIDTH + epsilon);
    ACROSS(n) {
        state[n] = (state[n] - mean) * scale * gain[n] + bias[n];
        store_packed(state[n], packed, WIDTH, token, n);
    }
}

/* The direction of the tokens' mean. */
kernel void pool(global const float *state, uint tokens, global float *out) {
    float squares = 0;
    ACROSS(n) {
        float sum = 0;
        for (uint token = 0; token < tokens; token++)
            sum += state[token * WIDTH + n];
        out[n] = sum;
        squares += sum * sum;
    }
    float scale = rsqrt(sub_group_reduce_add(squares));
    ACROSS(n) out[n] *= scale;
}
