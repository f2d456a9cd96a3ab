/* A failed assertion prints its place, and ends the program with status 134. Each inclusion heeds NDEBUG. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...)                                                                                          \
    ((__VA_ARGS__) ? (void)0 : __vx_assertion_failed(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif

#if !defined(__cplusplus) && __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif

#ifdef __cplusplus
extern "C"
#endif
__attribute__((noreturn)) void __vx_assertion_failed(const char *condition, const char *file, int line,
                                                     const char *function);
