//! The architectures, and how a program is linked and run on each.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, Hash, PartialEq, ValueEnum)]
pub(super) enum Target {
    Aarch64,
    Riscv64,
    #[value(name = "x86_64")]
    X86_64,
}

impl Target {
    pub(super) const ALL: [Self; 3] = [Self::Aarch64, Self::Riscv64, Self::X86_64];

    pub(super) fn of_triple(triple: &str) -> Option<Self> {
        match triple.split('-').next()? {
            "arm64" => Some(Self::Aarch64),
            name => Self::ALL.into_iter().find(|target| target.name() == name),
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Aarch64 => "aarch64",
            Self::Riscv64 => "riscv64",
            Self::X86_64 => "x86_64",
        }
    }

    pub(super) fn linux(self) -> String {
        format!("{}-linux-gnu", self.name())
    }

    /// The pass of llc whose place `combine` takes.
    pub(super) fn combiner(self) -> &'static str {
        match self {
            Self::Aarch64 => "aarch64-prelegalizer-combiner",
            Self::Riscv64 => "riscv-prelegalizer-combiner",
            Self::X86_64 => "x86-prelegalizer-combiner",
        }
    }

    /// llc takes the ABI of a RISC-V object from its own flags, not from the functions.
    pub(super) fn llc_flags(self) -> &'static [&'static str] {
        if self == Self::Riscv64 { &["-mattr=+m,+a,+f,+d,+c"] } else { &[] }
    }

    pub(super) fn linker(self, is_cpp: bool) -> String {
        format!("{}-{}", self.linux(), if is_cpp { "g++" } else { "gcc" })
    }

    /// What goes before a program's path to run it.
    pub(super) fn emulator(self) -> Vec<String> {
        if self.name() == std::env::consts::ARCH {
            return Vec::new();
        }
        vec![format!("qemu-{}", self.name()), "-L".into(), format!("/usr/{}", self.linux())]
    }

    pub(super) fn tools(self) -> impl Iterator<Item = String> {
        self.emulator().into_iter().take(1).chain([self.linker(false), self.linker(true)])
    }
}
