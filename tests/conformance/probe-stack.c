// With "probe-stack", a variable-length array touches the guard page that it would otherwise jump.
// targets: aarch64
// flags: -fstack-clash-protection
// link: -pthread
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
enum { K = 1024 };
static char spare[64 * K];
volatile long size = 512 * K;
static void on_guard(int signal) { _exit(0); }
__attribute__((noinline)) void touch(volatile char *p) { *p = 1; }
__attribute__((noinline)) void leap(long n) { char array[n]; touch(array); }
static void *thread(void *p) {
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
  leap(size);
  return p;
}
int main(void) {
  // From low to high: other data, a guard, and the thread's stack.
  char *memory = mmap(0, 1024 * K, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + 704 * K, 64 * K, PROT_NONE);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_guard, .sa_flags = SA_ONSTACK}, 0);
  pthread_attr_t attributes;
  pthread_t id;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, memory + 768 * K, 256 * K);
  pthread_create(&id, &attributes, thread, 0);
  pthread_join(id, 0);
  puts("jumped the guard, want a fault in it");
  return 1;
}
