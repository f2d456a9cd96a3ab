int *volatile nowhere;

__attribute__((noinline)) int fetch(void) {
    return nowhere[2]; /* The tests expect this on line 4. */
}

int main(void) { return fetch(); }
