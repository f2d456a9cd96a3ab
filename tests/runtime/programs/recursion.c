/* Needs more than a thread's 8 KiB of stack. */
__attribute__((noinline)) int descend(int depth) {
    volatile char frame[1000];
    frame[depth] = depth;
    return depth ? descend(depth - 1) + frame[depth] : 0;
}

int main(void) { return descend(12); }
