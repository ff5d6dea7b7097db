//! This compiles only if nothing that gmir needs links `std`, which has a panic handler of its own.

#![no_std]

pub use gmir::Pipeline;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
