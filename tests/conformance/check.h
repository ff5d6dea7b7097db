// What the programs share. A program exits with 0 and prints what its reference build prints.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

// LLVM 22 inverts the carry of an addition that its x86 legalizer has split. There, integers of over 64 bits are
// left to a build with -DWIDE, which only gmir legalizes.
#if !__x86_64__
#define WIDE
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

// The value of `x`, which no compiler knows.
#define HIDE(x) ({ volatile __typeof__((x) + 0) hidden = (x); hidden; })

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static uint64_t checksum, seed = 1;

static APART void mix(uint64_t value) { checksum = (checksum ^ value) * 0x100000001b3 + (checksum >> 29); }

static APART void mix_bytes(const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) mix(((const unsigned char *)bytes)[i]);
}

// Mixes in the bytes of a value that has no padding.
#define MIX(x) ({ __typeof__(x) mixed = (x); mix_bytes((const void *)&mixed, sizeof mixed); })

// Prints the checksum of what was mixed in since the last report.
static APART void report(const char *name) {
  printf("%s %016llx\n", name, (unsigned long long)checksum);
  checksum = 0;
}

// Random bits, often in long runs, so that carries and limits are met.
static APART uint64_t draw(void) {
  seed = seed * 6364136223846793005 + 1442695040888963407;
  uint64_t bits = seed ^ seed >> 31, ones = ~0ull >> (seed >> 40 & 63);
  return seed >> 62 == 0 ? ones : seed >> 62 == 1 ? ~ones : seed >> 61 & 1 ? bits : bits & ones;
}

static APART void fill(void *bytes, size_t size) {
  for (size_t i = 0; i < size; i += 8) {
    uint64_t bits = draw();
    for (size_t j = i; j < size && j < i + 8; j++, bits >>= 8) ((unsigned char *)bytes)[j] = bits;
  }
}
