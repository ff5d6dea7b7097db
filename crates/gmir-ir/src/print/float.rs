//! Float constants as text: in decimal where six digits are exact, and otherwise as bits.

use super::Printer;
use crate::Int;

impl Printer<'_> {
    pub(super) fn float(&mut self, value: &Int) {
        let bits = value.to_u128().unwrap_or_default();
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        match value.width() {
            16 => _ = self.format(format_args!("half 0xH{low:04X}")),
            32 => self.push("float ").double(widen(low as u32)),
            64 => self.push("double ").double(low),
            80 => _ = self.format(format_args!("x86_fp80 0xK{bits:020X}")),
            _ => _ = self.format(format_args!("fp128 0xL{low:016X}{high:016X}")),
        }
    }

    fn double(&mut self, bits: u64) {
        let (value, start) = (f64::from_bits(bits), self.out.len());
        self.format(format_args!("{value:.5e}"));
        let text = &self.out[start..];
        let is_exact = text.parse::<f64>().is_ok_and(|read| read.to_bits() == bits);
        let parts =
            text.split_once('e').and_then(|(digits, power)| Some((digits.len(), power.parse::<i32>().ok()?)));
        match parts.filter(|_| is_exact) {
            Some((digits, power)) => {
                self.out.truncate(start + digits);
                self.format(format_args!("0e{power:+03}"));
            }
            None => {
                self.out.truncate(start);
                self.format(format_args!("0x{bits:016X}"));
            }
        }
    }
}

/// LLVM writes a `float` as the equal `double`. A NaN goes by its bits, since converting may quiet it.
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
    } else {
        f64::from(value).to_bits()
    }
}
