int input[4];

/* Its result counts the runs since it was loaded, in thousands. */
int main(void) {
    static int runs;
    return 1000 * ++runs + input[0] + input[1] + input[2] + input[3];
}
