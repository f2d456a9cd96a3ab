// The host has its own arithmetic, so there the tests call ours by the names that the GPU's compiler would.

double __adddf3(double, double), __subdf3(double, double), __muldf3(double, double), __divdf3(double, double);
int __eqdf2(double, double), __ltdf2(double, double), __gtdf2(double, double), __unorddf2(double, double);
double __extendsfdf2(float), __floatsidf(int32_t), __floatunsidf(uint32_t);
double __floatdidf(int64_t), __floatundidf(uint64_t);
float __truncdfsf2(double), __extendhfsf2(_Float16), __floatdisf(int64_t), __floatundisf(uint64_t);
_Float16 __truncdfhf2(double), __truncsfhf2(float);
int32_t __fixdfsi(double);
uint32_t __fixunsdfsi(double);
int64_t __fixdfdi(double), __fixsfdi(float);
uint64_t __fixunsdfdi(double), __fixunssfdi(float);
