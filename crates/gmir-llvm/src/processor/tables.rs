//! Which processors and features bring the features that gmir's targets ask for, as of LLVM 22.

use crate::Architecture;

/// Lists in it are separated by spaces.
pub(super) struct Family {
    /// The features of every processor.
    pub(super) least: &'static str,
    /// A feature, and those that it implies.
    pub(super) implications: &'static [(&'static str, &'static str)],
    /// Some features, and the processors that have just those.
    pub(super) processors: &'static [(&'static str, &'static str)],
}

pub(super) fn family(architecture: Architecture) -> Family {
    match architecture {
        Architecture::AArch64 => AARCH64,
        Architecture::RiscV64 | Architecture::RiscV32 => RISCV,
        Architecture::X86_64 => X86_64,
    }
}

const AARCH64: Family = Family {
    least: "neon",
    implications: &[
        ("neon", "fp-armv8"),
        ("fullfp16", "fp-armv8"),
        ("fp16fml", "fullfp16"),
        ("sve", "fullfp16"),
        ("sve2", "sve"),
        ("lse128", "lse"),
        ("v8.1a", "lse"),
        ("v8.2a", "v8.1a"),
        ("v8.3a", "v8.2a"),
        ("v8.4a", "v8.3a lse2"),
        ("v8.5a", "v8.4a"),
        ("v8.6a", "v8.5a"),
        ("v8.7a", "v8.6a"),
        ("v8.8a", "v8.7a"),
        ("v8.9a", "v8.8a"),
        ("v9a", "v8.5a"),
        ("v9.1a", "v9a"),
        ("v9.2a", "v9.1a"),
        ("v9.3a", "v9.2a"),
        ("v9.4a", "v9.3a"),
        ("v9.5a", "v9.4a"),
        ("v9.6a", "v9.5a"),
        ("v9.7a", "v9.6a"),
    ],
    processors: &[
        (
            "lse fullfp16",
            "a64fx apple-a11 apple-a12 apple-s4 apple-s5 carmel cortex-a55 cortex-a65 cortex-a65ae \
             cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-a78c cortex-r82 \
             cortex-r82ae cortex-x1 exynos-m4 exynos-m5 neoverse-e1 neoverse-n1 tsv110",
        ),
        (
            "lse lse2 fullfp16",
            "ampere1 ampere1a ampere1b ampere1c apple-a13 apple-a14 apple-a15 apple-a16 apple-a17 apple-a18 \
             apple-a19 apple-m1 apple-m2 apple-m3 apple-m4 apple-m5 apple-s10 apple-s6 apple-s7 apple-s8 \
             apple-s9 c1-nano c1-premium c1-pro c1-ultra cobalt-100 cortex-a320 cortex-a510 cortex-a520 \
             cortex-a520ae cortex-a710 cortex-a715 cortex-a720 cortex-a720ae cortex-a725 cortex-x1c \
             cortex-x2 cortex-x3 cortex-x4 cortex-x925 fujitsu-monaka gb10 grace neoverse-512tvb neoverse-n2 \
             neoverse-n3 neoverse-v1 neoverse-v2 neoverse-v3 neoverse-v3ae olympus oryon-1",
        ),
        ("lse lse2", "saphira"),
        ("lse", "thunderx2t99 thunderx3t110"),
    ],
};

const RISCV: Family = Family {
    least: "",
    implications: &[
        ("m", "zmmul"),
        ("a", "zaamo zalrsc"),
        ("zabha", "zaamo"),
        ("zacas", "zaamo"),
        ("d", "f"),
        ("q", "d"),
        ("zfhmin", "f"),
        ("zfh", "zfhmin"),
        ("zfa", "f"),
        ("zve32f", "f"),
        ("zve64f", "zve32f"),
        ("zve64d", "zve64f d"),
        ("v", "zve64d"),
        ("b", "zbb"),
    ],
    processors: &[
        (
            "m a f d c",
            "andes-a25 andes-a45 andes-ax25 andes-ax45 andes-ax45mpv andes-n45 andes-nx45 sifive-s54 \
             sifive-s76 sifive-u54 sifive-u74 syntacore-scr4-rv64 syntacore-scr5-rv32 syntacore-scr5-rv64",
        ),
        (
            "m a f d c zbb",
            "mips-p8700 sifive-p450 sifive-p470 sifive-p550 sifive-p670 sifive-p870 sifive-x280 spacemit-x60 \
             syntacore-scr7 tt-ascalon-d8 veyron-v1 xiangshan-kunminghu xiangshan-nanhu",
        ),
        ("m a c zbb", "rp2350-hazard3"),
        ("m c", "sifive-e20 syntacore-scr1-max syntacore-scr3-rv32"),
        ("m a c", "sifive-e21 sifive-e31 sifive-s21 sifive-s51 syntacore-scr3-rv64"),
        ("m a f c", "sifive-e24 sifive-e34 sifive-e76"),
        ("c", "syntacore-scr1-base"),
        ("m f d c", "syntacore-scr4-rv32"),
    ],
};

const X86_64: Family = Family {
    least: "sse2",
    implications: &[
        ("sse2", "sse"),
        ("sse3", "sse2"),
        ("ssse3", "sse3"),
        ("sse4.1", "ssse3"),
        ("sse4.2", "sse4.1"),
        ("avx", "sse4.2"),
        ("avx2", "avx"),
        ("fma", "avx"),
        ("f16c", "avx"),
        ("avx512f", "avx2 fma f16c"),
    ],
    processors: &[
        (
            "popcnt lzcnt bmi sse4.1 fma cx16",
            "alderlake arrowlake arrowlake-s bdver2 bdver3 bdver4 broadwell cannonlake cascadelake \
             clearwaterforest cooperlake core-avx2 diamondrapids emeraldrapids gracemont grandridge \
             graniterapids graniterapids-d haswell icelake-client icelake-server knl knm lunarlake \
             meteorlake novalake pantherlake raptorlake rocketlake sapphirerapids sierraforest skx skylake \
             skylake-avx512 tigerlake wildcatlake x86-64-v3 x86-64-v4 znver1 znver2 znver3 znver4 znver5",
        ),
        ("popcnt lzcnt cx16", "amdfam10 barcelona btver1"),
        ("cx16", "atom bonnell core2 nocona"),
        ("popcnt lzcnt sse4.1 cx16", "bdver1"),
        ("popcnt lzcnt bmi sse4.1 cx16", "btver2"),
        (
            "popcnt sse4.1 cx16",
            "core-avx-i corei7 corei7-avx goldmont goldmont-plus ivybridge nehalem sandybridge silvermont \
             slm tremont westmere x86-64-v2",
        ),
        ("sse4.1 cx16", "penryn"),
    ],
};
