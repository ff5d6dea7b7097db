// llc does not select llvm.threadlocal.address, so it is lowered.
_Thread_local int counter = 3;
__attribute__((noinline)) int bump(int by) { return counter += by; }
volatile int two = 2;
int main(void) { return bump(two) != 5; }
