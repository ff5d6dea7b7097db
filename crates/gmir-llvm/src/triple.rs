//! Target triples, such as `aarch64-unknown-linux-gnu`.

/// An instruction set that gmir has a target for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    /// 64-bit Arm, little-endian.
    AArch64,
    /// RV64.
    RiscV64,
    /// RV32.
    RiscV32,
    /// x86-64.
    X86_64,
}

impl Architecture {
    /// Each one, with the ways that a triple spells it. The first is its name.
    pub const SPELLINGS: [(Self, [&str; 2]); 4] = [
        (Self::AArch64, ["aarch64", "arm64"]),
        (Self::RiscV64, ["riscv64", "riscv64gc"]),
        (Self::RiscV32, ["riscv32", "riscv32gc"]),
        (Self::X86_64, ["x86_64", "amd64"]),
    ];
}

/// An operating system with its C library, which together settle the ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Linux with glibc.
    Linux,
    /// Linux with musl.
    Musl,
    /// Android.
    Android,
    /// FreeBSD, NetBSD, OpenBSD or DragonFly.
    Bsd,
    /// ELF with no operating system.
    BareElf,
    /// Any of Apple's, on arm64.
    Apple,
    /// One whose ABI gmir does not know.
    Unknown,
}

/// What a triple says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Triple {
    /// The architecture.
    pub architecture: Architecture,
    /// The system, unless the triple leaves it open.
    pub system: Option<System>,
}

impl Triple {
    /// Reads a triple, or the name of an architecture alone. Gives `None` for an architecture that gmir lacks.
    pub fn parse(text: &str) -> Option<Self> {
        let (first, rest) = text.split_once('-').unwrap_or((text, ""));
        let (architecture, _) = Architecture::SPELLINGS.into_iter().find(|row| row.1.contains(&first))?;
        let system = match system(rest) {
            Some(System::Apple) if architecture != Architecture::AArch64 => Some(System::Unknown),
            system => system,
        };
        Some(Self { architecture, system })
    }

    /// Whether an argument that takes two integer registers starts at an even one.
    pub fn aligns_register_pairs(self) -> bool {
        self.architecture == Architecture::AArch64 && self.system != Some(System::Apple)
    }
}

/// Parts may be left out or end in a version, so each is told by its name. Only the vendor may be a stranger.
fn system(parts: &str) -> Option<System> {
    let mut found = None;
    for (position, part) in parts.split('-').enumerate() {
        let name = part.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        found = match (name, found) {
            ("" | "unknown" | "pc", _) => found,
            ("linux", _) => Some(System::Linux),
            ("gnu", Some(System::Linux)) => found,
            ("musl" | "ohos", Some(System::Linux)) => Some(System::Musl),
            ("android", _) => Some(System::Android),
            ("freebsd" | "netbsd" | "openbsd" | "dragonfly", _) => Some(System::Bsd),
            ("darwin" | "macos" | "macosx" | "ios" | "tvos" | "watchos" | "xros" | "visionos", _) => {
                Some(System::Apple)
            }
            ("driverkit" | "bridgeos" | "simulator" | "sim" | "macabi" | "macho", _) => Some(System::Apple),
            ("none" | "elf" | "eabi", _) => found.or(Some(System::BareElf)),
            // LLVM takes these for a system even where a vendor would stand.
            ("windows" | "win" | "mingw" | "cygwin" | "uefi" | "fuchsia" | "haiku" | "solaris", _) => {
                return Some(System::Unknown);
            }
            _ if position == 0 && parts.contains('-') => found,
            _ => return Some(System::Unknown),
        };
    }
    found
}

#[cfg(test)]
mod tests {
    use super::{System::*, *};

    #[test]
    fn a_system_is_found_however_the_triple_is_shortened() {
        for (text, system) in [
            ("aarch64", None),
            ("aarch64--", None),
            ("aarch64-linux-gnu", Some(Linux)),
            ("x86_64-redhat-linux", Some(Linux)),
            ("x86_64-alpine-linux-musl", Some(Musl)),
            ("aarch64-unknown-linux-android24", Some(Android)),
            ("riscv64-unknown-freebsd14.1", Some(Bsd)),
            ("aarch64-none-elf", Some(BareElf)),
            ("aarch64-none-linux-gnu", Some(Linux)),
            ("riscv32-unknown-unknown-elf", Some(BareElf)),
            ("arm64-apple-ios17.0.0-simulator", Some(Apple)),
            ("x86_64-apple-macosx", Some(Unknown)),
            ("x86_64-w64-windows-gnu", Some(Unknown)),
            ("x86_64-windows-elf", Some(Unknown)),
            ("x86_64-linux-gnux32", Some(Unknown)),
            ("x86_64-scei-ps4", Some(Unknown)),
            ("aarch64-fuchsia", Some(Unknown)),
        ] {
            assert_eq!(Triple::parse(text).unwrap().system, system, "{text}");
        }
        assert_eq!(Triple::parse("aarch64_be-linux-gnu"), None);
    }
}
