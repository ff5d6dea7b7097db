// Functions of one file with features and calling conventions of their own.
// flags: -fno-math-errno
#include "check.h"

#if __aarch64__
#define RICH __attribute__((target("arch=armv8.2-a+fp16+lse")))
#define POOR __attribute__((target("no-lse")))
#define FOREIGN __attribute__((aarch64_vector_pcs))
#elif __riscv
#define RICH __attribute__((target("arch=+zbb,+zba")))
#define POOR __attribute__((target("arch=rv64ifd")))
#define FOREIGN
#else
#define RICH __attribute__((target("popcnt,lzcnt,bmi,sse4.2")))
#define POOR __attribute__((target("no-sse3")))
#define FOREIGN __attribute__((ms_abi))
#endif
// On x86-64, LLVM 22's GlobalISel restores such a function's result register as if it were preserved.
#if __aarch64__
#define PRESERVING __attribute__((preserve_most))
#else
#define PRESERVING
#endif

#define FUNCTIONS(name, attributes) \
  attributes APART long name##_integers(long a, unsigned b) { \
    return __builtin_popcountl(a) + __builtin_clzg(b, 32) + (a > 3 ? a : 3) * b + a / 10 + b % (a | 1) + __builtin_bswap64(a); \
  } \
  attributes APART double name##_floats(double x, long n, char *to, const char *from) { \
    memcpy(to, from, n), __builtin_memset(to + 32, 0, 32); \
    return __builtin_fmod(x, n) + __builtin_trunc(x) * x; \
  }
FUNCTIONS(rich, RICH) FUNCTIONS(plain, ) FUNCTIONS(poor, POOR) FUNCTIONS(small, __attribute__((minsize)))
FUNCTIONS(untouched, __attribute__((optnone))) FUNCTIONS(foreign, FOREIGN) FUNCTIONS(preserving, PRESERVING)
FUNCTIONS(own_library, __attribute__((no_builtin)))

int main(void) {
  char to[64] = "", from[32] = "a text that is copied";
  double live = HIDE(0.5);
#define RUN(name) \
  for (int i = 1; i < 20; i++) mix(name##_integers(draw() >> 36, i * 77)), MIX(live += name##_floats(i * 7.25, i, to, from)); \
  mix_bytes(to, sizeof to), report(#name);
  RUN(rich) RUN(plain) RUN(poor) RUN(small) RUN(untouched) RUN(foreign) RUN(preserving) RUN(own_library)
}
