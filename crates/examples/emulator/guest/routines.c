// The guest's routines. `make` turns them into routines.hex.

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long u64;

// The entry points, in the order of `Routine`.
__asm__(".section .entry, \"ax\"\n j crc32\n j heap_sort\n j chacha20\n j count_primes\n .text");

u32 crc32(const u8 *bytes, u64 count) {
  u32 crc = -1;
  for (u64 i = 0; i < count; i++) {
    crc ^= bytes[i];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc;
}

static void sift_down(int *heap, u64 parent, u64 count) {
  int value = heap[parent];
  for (u64 child; (child = 2 * parent + 1) < count; parent = child) {
    child += child + 1 < count && heap[child] < heap[child + 1];
    if (value >= heap[child]) break;
    heap[parent] = heap[child];
  }
  heap[parent] = value;
}

void heap_sort(int *values, u64 count) {
  for (u64 parent = count / 2; parent-- > 0;) sift_down(values, parent, count);
  while (count-- > 1) {
    int greatest = values[0];
    values[0] = values[count];
    values[count] = greatest;
    sift_down(values, 0, count);
  }
}

#define MIX(a, b, d, n) (x[a] += x[b], x[d] ^= x[a], x[d] = x[d] << n | x[d] >> (32 - n))
#define QUARTER(a, b, c, d) (MIX(a, b, d, 16), MIX(c, d, b, 12), MIX(a, b, d, 8), MIX(c, d, b, 7))

// Replaces each state of 16 words with its ChaCha20 block.
void chacha20(u32 *state, u64 count) {
  for (; count > 0; count--, state += 16) {
    u32 x[16];
    for (int i = 0; i < 16; i++) x[i] = state[i];
    for (int round = 0; round < 10; round++) {
      QUARTER(0, 4, 8, 12), QUARTER(1, 5, 9, 13), QUARTER(2, 6, 10, 14), QUARTER(3, 7, 11, 15);
      QUARTER(0, 5, 10, 15), QUARTER(1, 6, 11, 12), QUARTER(2, 7, 8, 13), QUARTER(3, 4, 9, 14);
    }
    for (int i = 0; i < 16; i++) state[i] += x[i];
  }
}

// Counts the primes among some numbers, by trial division.
u64 count_primes(const unsigned short *numbers, u64 count) {
  u64 primes = 0;
  for (u64 i = 0; i < count; i++) {
    u32 number = numbers[i], divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) divisor++;
    primes += number >= 2 && divisor * divisor > number;
  }
  return primes;
}
