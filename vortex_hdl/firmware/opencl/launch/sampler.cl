/* Clang calls this for a constant sampler. A sampler is its CLK_ bits, with a pointer's type. */
__attribute__((always_inline, nodebug)) private void *__translate_sampler_initializer(uint bits) {
    return (private void *)bits;
}
