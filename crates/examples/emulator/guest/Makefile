# The result is committed, so that the tests need no cross compiler.
CROSS = riscv64-linux-gnu-

routines.hex: routines.c
	$(CROSS)gcc -O2 -march=rv64im -mabi=lp64 -ffreestanding -nostdlib -static -fno-pic -fno-asynchronous-unwind-tables \
		-Wl,--section-start=.entry=0,-Ttext=16,-e0,--build-id=none $< -o routines.elf
	$(CROSS)objcopy -O binary -j .entry -j .text routines.elf routines.bin
	od -An -v -tx4 -w48 routines.bin | cut -c2- > $@
	rm routines.elf routines.bin
