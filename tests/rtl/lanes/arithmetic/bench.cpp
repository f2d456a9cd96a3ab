// Drives the Verilated arithmetic units from a table of vectors, read from stdin and written back to stdout.
// Usage: bench UNIT ROWS SETTING, where SETTING is a lane's latency or a warp-wide unit's share of stalls.

#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "Vdivider.h"
#include "Vdivider_3.h"
#include "Vfloat_divider.h"
#include "Vfloat_divider_1.h"
#include "Vfloat_divider_3.h"
#include "Vfloat_divider_warp.h"
#include "Vfpu.h"
#include "Vmultiplier.h"
#include "Vplain_divider_1.h"
#include "Vsquare_root.h"
#include "Vsquare_root_1.h"
#include "Vsquare_root_3.h"
#include "Vsquare_root_warp.h"
#include "vector.h"
#include "verilated.h"

namespace {

enum Failure { NONE, HUNG, RESULT_CHANGED, WRONG_DESTINATION, WRONG_BUSY, BAD_USAGE };

constexpr uint32_t LONGEST_WAIT = 2000;

// A model that starts from random state, so that nothing can rely on initial values.
template <class Model>
struct Bench {
    VerilatedContext context;
    Model model;

    explicit Bench(uint32_t seed) : model(randomised(seed)) {}

    VerilatedContext* randomised(uint32_t seed) {
        context.threads(1);
        context.randReset(2);
        context.randSeed(static_cast<int>(seed) + 1);
        return &context;
    }
    void settle() {
        model.clk = 0;
        model.eval();
    }
    void edge() {
        model.clk = 1;
        model.eval();
    }
    void reset() {
        model.rst = 1;
        settle();
        edge();
        model.rst = 0;
    }
};

// Feeds a pipelined lane one row a cycle. Rows that are not active are bubbles.
template <class Model, class Drive, class Sample>
void pipeline(Vector* rows, uint32_t count, uint32_t latency, Drive drive, Sample sample) {
    Bench<Model> bench(count);
    Model& lane = bench.model;
    bench.reset();
    const auto announce = [&](uint32_t row) {
        lane.valid = row < count && rows[row].active;
        if (row < count) lane.operation = rows[row].operation;
    };
    announce(0);
    bench.settle();
    bench.edge();
    for (uint32_t cycle = 0; cycle < count + latency; cycle++) {
        announce(cycle + 1);
        if (cycle < count) {
            lane.a = rows[cycle].a;
            lane.b = rows[cycle].b;
            drive(lane, rows[cycle]);
        }
        bench.settle();
        if (cycle >= latency) {
            rows[cycle - latency].result = lane.result;
            sample(lane, rows[cycle - latency]);
        }
        bench.edge();
    }
}

template <class Model, unsigned LANES>
struct LanePorts;

template <class Model>
struct LanePorts<Model, 1> {
    IData *a[1], *b[1], *data[1];
    explicit LanePorts(Model& m) : a{&m.job_a_0}, b{&m.job_b_0}, data{&m.result_data_0} {}
};

template <class Model>
struct LanePorts<Model, 4> {
    IData *a[4], *b[4], *data[4];
    explicit LanePorts(Model& m)
        : a{&m.job_a_0, &m.job_a_1, &m.job_a_2, &m.job_a_3},
          b{&m.job_b_0, &m.job_b_1, &m.job_b_2, &m.job_b_3},
          data{&m.result_data_0, &m.result_data_1, &m.result_data_2, &m.result_data_3} {}
};

// Runs each LANES rows as one job. In `stalls` cycles of 100 no job is offered, and no result is taken.
template <class Model, unsigned LANES>
int stream(Vector* rows, uint32_t count, uint32_t stalls) {
    Bench<Model> bench(count + stalls);
    Model& unit = bench.model;
    LanePorts<Model, LANES> ports(unit);
    std::mt19937 random(count);
    const auto stalled = [&] { return stalls && random() % 100 < stalls; };
    const auto destination = [&](uint32_t job) {
        uint32_t bits = job % 64 << LANES;
        for (unsigned lane = 0; lane < LANES; lane++) bits |= rows[job * LANES + lane].active << lane;
        return bits;
    };

    unit.job_valid = 0;
    bench.reset();
    const uint32_t jobs = count / LANES;
    uint32_t taken = 0, done = 0, waited = 0;
    bool offered = false, held = false;
    for (uint32_t cycle = 0; done < jobs; cycle++) {
        if (!offered) {
            offered = taken < jobs && !stalled();
            const uint32_t job = offered ? taken : random() % jobs;
            const Vector* row = rows + job * LANES;
            unit.job_valid = offered;
            unit.job_destination = destination(job);
            unit.job_rounding = row->rounding;
            unit.job_operation = row->operation;
            for (unsigned lane = 0; lane < LANES; lane++) {
                *ports.a[lane] = row[lane].a;
                *ports.b[lane] = row[lane].b;
            }
        }
        unit.result_ready = !stalled();
        bench.settle();

        if (taken > done ? !unit.busy : unit.busy && !offered) return WRONG_BUSY;
        if (held && !unit.result_valid) return RESULT_CHANGED;
        if (unit.result_valid) {
            if (unit.result_destination != destination(done) || !unit.result_last) return WRONG_DESTINATION;
            for (unsigned lane = 0; lane < LANES; lane++) {
                Vector& row = rows[done * LANES + lane];
                if (held && (row.result != *ports.data[lane] || row.flags != unit.result_flags))
                    return RESULT_CHANGED;
                row.result = *ports.data[lane];
                row.flags = unit.result_flags;
                row.cycle = cycle;
            }
            held = !unit.result_ready;
            if (!held) done++, waited = 0;
        }
        if (offered && unit.job_ready) taken++, offered = false;
        if (++waited > LONGEST_WAIT) return HUNG;
        bench.edge();
    }
    return NONE;
}

int run(const std::string& unit, Vector* rows, uint32_t count, uint32_t setting) {
    if (unit == "divider") return stream<Vdivider, 4>(rows, count, setting);
    if (unit == "divider_3") return stream<Vdivider_3, 4>(rows, count, setting);
    if (unit == "plain_divider_1") return stream<Vplain_divider_1, 4>(rows, count, setting);
    if (unit == "float_divider") return stream<Vfloat_divider, 1>(rows, count, setting);
    if (unit == "float_divider_1") return stream<Vfloat_divider_1, 1>(rows, count, setting);
    if (unit == "float_divider_3") return stream<Vfloat_divider_3, 1>(rows, count, setting);
    if (unit == "float_divider_warp") return stream<Vfloat_divider_warp, 4>(rows, count, setting);
    if (unit == "square_root") return stream<Vsquare_root, 1>(rows, count, setting);
    if (unit == "square_root_1") return stream<Vsquare_root_1, 1>(rows, count, setting);
    if (unit == "square_root_3") return stream<Vsquare_root_3, 1>(rows, count, setting);
    if (unit == "square_root_warp") return stream<Vsquare_root_warp, 4>(rows, count, setting);
    if (unit == "fpu") {
        pipeline<Vfpu>(
            rows, count, setting, [](Vfpu& lane, Vector& row) { lane.c = row.c, lane.rounding = row.rounding; },
            [](Vfpu& lane, Vector& row) { row.flags = lane.flags; });
        return NONE;
    }
    if (unit == "multiplier") {
        const auto nothing_more = [](Vmultiplier&, Vector&) {};
        pipeline<Vmultiplier>(rows, count, setting, nothing_more, nothing_more);
        return NONE;
    }
    return BAD_USAGE;
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 4) return BAD_USAGE;
    std::vector<Vector> rows(std::stoul(arguments[2]));
    if (std::fread(rows.data(), sizeof(Vector), rows.size(), stdin) != rows.size()) return BAD_USAGE;
    const int failure = run(arguments[1], rows.data(), rows.size(), std::stoul(arguments[3]));
    std::fwrite(rows.data(), sizeof(Vector), rows.size(), stdout);
    return failure;
}
