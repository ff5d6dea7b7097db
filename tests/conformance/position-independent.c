// Thread-locals, globals and tables in position-independent code, where an address may take a call.
// flags: -fPIC
// llc-flags: -relocation-model=pic
// llc-flags(riscv64): -mattr=+m,+a,+f,+d,+c
// link: -pthread
// also: -ftls-model=initial-exec -fno-plt
// also: -O0
#include "check.h"
#include <pthread.h>

_Thread_local long counter = 3, table[8] = {1, 2, 3};
static _Thread_local char private[5];
long global[4] = {5, 6, 7, 8};

APART long many(long a, long *b, long c, char *d, long e, long f, long g, long h, long i, long *j) { return a + *b + c + *d + i + *j; }
APART long as_arguments(long v) { return many(v, &counter, v * 2, private + 1, 0, 0, 0, 0, v * 3, &table[2]); }
APART long in_branches(int c) { long *p = c ? &counter : &table[1]; for (int i = 0; i < c; i++) private[i % 5] += *p; return *p; }
APART long with_libcall(__int128 w) { return many(w / counter, &global[1], 0, private, 0, 0, 0, 0, w % table[1], &counter); }
APART void copy_in(const long *from, size_t n) { memcpy(table + 3, from, n); }
APART long on_table(int c) {
  switch (c) { case 0: return counter++; case 1: return global[2]--; case 2: mix(2); case 3: return table[4]; case 4: mix(4); }
  return 0;
}

static void *work(void *by) {
  counter += (long)by;
  copy_in(global, HIDE(16));
  for (int c = 0; c < 6; c++) mix(in_branches(c)), mix(as_arguments(c)), mix(with_libcall(c * 1000)), mix(on_table(c));
  return &counter;
}

int main(void) {
  pthread_t thread;
  void *theirs;
  CHECK(!pthread_create(&thread, 0, work, (void *)100) && !pthread_join(thread, &theirs));
  CHECK(counter == 3 && work(0) != theirs);
  report("thread-locals");
}
