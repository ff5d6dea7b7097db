// Every atomic operation at every size, with and without the features that change how it is done.
// link: -latomic -pthread
// flavours: o2
// also: -O0
// also(aarch64): -mno-outline-atomics
// also(aarch64): -march=armv8.1-a
// also(aarch64): -march=armv8.4-a
// also-legalize(x86_64): -DWIDE
// also-legalize(x86_64): -DWIDE -mcx16
#include "check.h"
#include <pthread.h>

#define UPDATE(T, operation, order) \
  APART T operation##_##T(T *p, T v) { return __atomic_##operation(p, v, order); }
#define INTEGER(T) \
  UPDATE(T, exchange_n, __ATOMIC_ACQ_REL) UPDATE(T, fetch_add, __ATOMIC_RELAXED) UPDATE(T, sub_fetch, __ATOMIC_SEQ_CST) \
  UPDATE(T, fetch_and, __ATOMIC_ACQUIRE) UPDATE(T, or_fetch, __ATOMIC_RELEASE) UPDATE(T, fetch_xor, __ATOMIC_SEQ_CST) \
  UPDATE(T, fetch_nand, __ATOMIC_SEQ_CST) UPDATE(T, fetch_min, __ATOMIC_RELAXED) UPDATE(T, fetch_max, __ATOMIC_SEQ_CST) \
  APART T load_##T(T *p) { return __atomic_load_n(p, __ATOMIC_ACQUIRE) ^ __atomic_load_n(p + 1, __ATOMIC_RELAXED); } \
  APART void store_##T(T *p, T v) { __atomic_store_n(p, v, __ATOMIC_SEQ_CST), __atomic_store_n(p + 1, 0, __ATOMIC_RELEASE); } \
  APART int replace_##T(T *p, T *old, T v) { return __atomic_compare_exchange_n(p, old, v, 0, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE); } \
  APART void test_##T(void) { \
    T (*const updates[])(T *, T) = {exchange_n_##T, fetch_add_##T, sub_fetch_##T, fetch_and_##T, or_fetch_##T, \
                                    fetch_xor_##T, fetch_nand_##T, fetch_min_##T, fetch_max_##T}; \
    T cells[4], v, old; \
    for (int i = 0; i < 90; i++) { \
      fill(cells, sizeof cells), fill(&v, sizeof v); \
      MIX(updates[i % 9](cells + i % 4, v)), MIX(load_##T(cells + i % 3)); \
      old = cells[i % 2]; \
      mix(replace_##T(cells + 1, &old, v)), MIX(old), mix_bytes(cells, sizeof cells); \
      store_##T(cells + i % 3, v), mix_bytes(cells, sizeof cells); \
    } \
    report(#T); \
  }
typedef __int128 int128_t;
INTEGER(int8_t) INTEGER(uint8_t) INTEGER(int16_t) INTEGER(uint16_t) INTEGER(int32_t) INTEGER(uint32_t) INTEGER(int64_t)
INTEGER(int128_t)

#define FLOAT(T) \
  APART void test_##T(T v) { \
    static T cell = 2; \
    MIX(__atomic_fetch_add(&cell, v, __ATOMIC_SEQ_CST)), MIX(__atomic_fetch_sub(&cell, v * 3, __ATOMIC_RELAXED)); \
    MIX(__atomic_fetch_max(&cell, v, __ATOMIC_SEQ_CST)), MIX(__atomic_fetch_min(&cell, -v, __ATOMIC_SEQ_CST)); \
    static _Atomic T other = 3; \
    other *= v; \
    MIX((T)other), MIX(cell); \
    report(#T); \
  }
FLOAT(float) FLOAT(double)

APART void *swap_pointer(void **p, void *v) { return __sync_val_compare_and_swap(p, __atomic_exchange_n(p + 1, v, __ATOMIC_SEQ_CST), v); }

// Updates of one object by different operations, from two threads, are lost unless all use the same means.
static struct { uint8_t byte, neighbour; uint16_t half; uint64_t word; int128_t wide; } shared;
static int message, is_ready;
enum { ROUNDS = 5000 };
static void *count(void *by_replacing) {
  for (int i = 0; i < ROUNDS; i++) {
    __atomic_fetch_add(by_replacing ? &shared.byte : &shared.neighbour, 1, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&shared.half, 1, __ATOMIC_RELAXED), __sync_fetch_and_add(&shared.word, 3);
#ifdef WIDE
    int128_t old = 0;
    if (by_replacing) while (!replace_int128_t(&shared.wide, &old, old + UINT64_MAX));
    else fetch_add_int128_t(&shared.wide, UINT64_MAX);
#endif
  }
  if (by_replacing) message = 42, __atomic_thread_fence(__ATOMIC_RELEASE), __atomic_store_n(&is_ready, 1, __ATOMIC_RELAXED);
  return 0;
}

int main(void) {
  test_int8_t(), test_uint8_t(), test_int16_t(), test_uint16_t(), test_int32_t(), test_uint32_t(), test_int64_t();
#ifdef WIDE
  test_int128_t();
#endif
  test_float(HIDE(1.5f)), test_double(HIDE(-2.25));
  void *pointers[2] = {&seed, &seed};
  CHECK(swap_pointer(pointers, &shared) == &seed && pointers[0] == &shared && pointers[1] == &shared);
  pthread_t thread;
  message = 1;
  CHECK(!pthread_create(&thread, 0, count, &thread));
  count(0);
  while (!__atomic_load_n(&is_ready, __ATOMIC_ACQUIRE)) __atomic_signal_fence(__ATOMIC_SEQ_CST);
  CHECK(message == 42 && !pthread_join(thread, 0));
  CHECK(shared.byte == ROUNDS % 256 && shared.neighbour == shared.byte && shared.half == 65536 - 2 * ROUNDS);
  CHECK(shared.word == 6 * ROUNDS);
#ifdef WIDE
  CHECK(shared.wide == (int128_t)UINT64_MAX * 2 * ROUNDS);
#endif
}
