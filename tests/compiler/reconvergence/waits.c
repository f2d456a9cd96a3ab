// Warps that wait on memory in the ways that people write, each followed by a vote or a shuffle.
#include <stdio.h>
#include <vx_spawn.h>

int n = 20, histogram[4], lock, next, count, seen[16];
volatile int flag, turn, mailbox;

static int warp_sum(int value) {
    for (int step = 2; step; step /= 2)
        value += vx_shfl_bfly(value, step, 3, 0);
    return value;
}

static void acquire(int *word) { while (__atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE)) {} }
static void release(int *word) { __atomic_store_n(word, 0, __ATOMIC_RELEASE); }
static void delay(int trips) { for (volatile int i = 0; i < trips; i++) {} }

static int uneven_atomics(int me) {
    int sum = 0;
    for (int i = me & 3; i < n - 1; i += 4) {
        __atomic_fetch_add(&histogram[i & 3], 1, __ATOMIC_RELAXED);
        sum += i;
    }
    return warp_sum(sum);
}

static int long_loop(int me) {
    delay(me == 1 ? 1500 : 0);
    return warp_sum(1);
}

static int after_a_lock(int me) {
    acquire(&lock);
    count++;
    release(&lock);
    return warp_sum(1);
}

static int within_a_lock(int me) {
    acquire(&lock);
    int alone = vx_vote_ballot(1) == 1u << (me & 3);
    release(&lock);
    return alone + warp_sum(10);
}

static int one_lane_locks_for_all(int me) {
    if (me % 4 == 0)
        acquire(&lock);
    int sum = warp_sum(1);
    delay(30);
    if (me % 4 == 0)
        release(&lock);
    return sum;
}

static int work_queue(int me) {
    int done = 0;
    while (me < 4 && __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED) < 9)
        done++;
    return me < 4 ? warp_sum(done) : 9;
}

static int flag_within_a_warp(int me) {
    if (me == 0)
        while (!flag) {}
    else if (vx_vote_any(me == 3))
        flag = 1;
    return warp_sum(1);
}

static int flag_in_a_structure(int me) {
    static volatile struct state { int ready, more[8]; } shared;
    struct state copy;
    if (me == 0)
        do copy = shared; while (!copy.ready);
    if (me == 1)
        shared.ready = 1;
    return warp_sum(1);
}

static int taking_turns(int me) {
    while (turn != me) {}
    turn = me + 1;
    return warp_sum(1);
}

static int mail_from_another_warp(int me) {
    int mail = 7;
    if (me == 15) {
        delay(300);
        mailbox = 7;
    }
    if (me == 2)
        while (!(mail = mailbox)) {}
    mail = warp_sum(mail);
    if (me == 2)
        mailbox = 0;
    return mail;
}

static void kernel(void *function) { seen[threadIdx.x] = ((int (*)(int))function)(threadIdx.x); }

#define RUN(function) run(#function, function)

static void run(const char *name, int (*function)(int)) {
    uint32_t block = 16;
    vx_spawn_threads(1, 0, &block, kernel, function);
    for (int i = 1; i < 16; i++)
        seen[0] = seen[0] == seen[i] ? seen[0] : -1;
    printf("%s %d\n", name, seen[0]);
}

int main(void) {
    RUN(uneven_atomics);
    RUN(long_loop);
    RUN(after_a_lock);
    RUN(within_a_lock);
    RUN(one_lane_locks_for_all);
    RUN(work_queue);
    RUN(flag_within_a_warp);
    RUN(flag_in_a_structure);
    RUN(taking_turns);
    RUN(mail_from_another_warp);
    return count != 16;
}
