// Runs a kernel of group.cl on the host: arguments are its number, the lanes of a warp, and both sizes in 3 dimensions.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "threads.h"

static uint lanes, global_size[3], local_size[3], group;

static uint digit(uint number, uint dimension, const uint* bases) {
    for (uint lower = 0; lower < dimension; lower++) number /= bases[lower];
    return number % bases[dimension];
}

static uint get_local_size(uint dimension) { return local_size[dimension]; }
static uint get_global_size(uint dimension) { return global_size[dimension]; }
static uint get_local_id(uint dimension) { return digit(threads::current, dimension, local_size); }
static uint get_group_id(uint dimension) {
    const uint groups[] = {global_size[0] / local_size[0], global_size[1] / local_size[1], global_size[2] / local_size[2]};
    return digit(group, dimension, groups);
}
static uint get_global_id(uint dimension) { return get_group_id(dimension) * local_size[dimension] + get_local_id(dimension); }
static uint atomic_xchg(uint* word, uint value) { return std::exchange(*word, value); }

static uint SHUFFLE(Place place, uint x, uint lane) {
    threads::meet(place, x);
    const uint first = threads::current / lanes * lanes;
    return threads::all[first + lane % std::min<uint>(lanes, threads::all.size() - first)].value;
}

#define BARRIER(place) threads::meet(place 0)
#define kernel
#define global
#define local
#include "group.cl"

static decltype(&program0) const programs[] = {PROGRAMS};
static std::vector<uint> out;
static uint chosen, total[2], scratch[1024];

int main(int, char** arguments) {
    for (uint* number : {&chosen, &lanes, global_size, global_size + 1, global_size + 2, local_size, local_size + 1, local_size + 2})
        *number = atoi(*++arguments);
    const uint items = local_size[0] * local_size[1] * local_size[2];
    out.resize(global_size[0] * global_size[1] * global_size[2]);
    for (group = 0; group < out.size() / items; group++)
        threads::run(items, [] { programs[chosen](out.data(), total, scratch); });
    out.push_back(total[0]);
    fwrite(out.data(), 4, out.size(), stdout);
}
