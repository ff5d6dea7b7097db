//! The routines of libgcc, libatomic and the C library that legalized code calls, by name.

use super::environment::Part;
use crate::convention::Convention;
use gmir_ir::opcodes::*;
use gmir_ir::{AbiClass, AbiParam, DataModel, Llt, Opcode, OpcodeInfo, TypeClass, meaning};

/// A type in a routine's C signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CType {
    Bits(u32),
    Float(u32),
    /// `int`, whose width a call in gmir's own form decides.
    Int,
    /// A pointer, a `long` or a `size_t`, whose width such a call decides too.
    Word,
}

impl CType {
    pub(super) fn on(self, model: DataModel) -> AbiParam {
        match self {
            Self::Bits(bits) => Llt::scalar(bits).into(),
            Self::Float(bits) => AbiParam::float(Llt::scalar(bits)),
            Self::Int => AbiParam::new(Llt::scalar(model.pointer_bits.clamp(16, 32)), AbiClass::SignExtended),
            Self::Word => Llt::scalar(model.pointer_bits).into(),
        }
    }
}

/// What a routine does.
#[derive(Clone, Copy)]
pub(super) enum Routine {
    /// The opcode's first result is returned, unless the routine is `void`. The rest are stored, as these
    /// types, through the last parameters.
    Compute(&'static OpcodeInfo, [Option<CType>; 2]),
    Parity,
    /// Minus one, zero or one as two floats compare, or this if they are unordered.
    Compare(i8),
    Unordered,
    Copy {
        may_overlap: bool,
    },
    Set,
    Clear,
    AtomicLoad,
    AtomicStore,
    AtomicUpdate(&'static OpcodeInfo),
    /// The expected value is passed, and the old one handed back, through a pointer.
    CompareExchange,
    CompareAndSwap,
    /// AArch64's routines take the address last. The update of `ldclr` is with the complement of its value.
    OutlinedSwap,
    OutlinedUpdate {
        operation: &'static OpcodeInfo,
        complements: bool,
    },
    /// One of libatomic's routines for any size, which take that and pass all values through pointers.
    Unsized(Opcode),
    Nothing,
    GetEnvironment(Part),
    SetEnvironment(Part),
    Abort,
}

pub(super) struct Libcall {
    pub(super) routine: Routine,
    pub(super) params: Vec<CType>,
    pub(super) result: Option<CType>,
}

static CBRT: OpcodeInfo =
    OpcodeInfo::new(G_FSQRT, "cbrt", "cbrt").typed(&[0], &[0], &[TypeClass::Float]).meaning(meaning::cbrt);

/// GCC's names for machine modes.
const MODES: [(&str, CType); 9] = [
    ("qi", CType::Bits(8)),
    ("hi", CType::Bits(16)),
    ("si", CType::Bits(32)),
    ("di", CType::Bits(64)),
    ("ti", CType::Bits(128)),
    ("hf", CType::Float(16)),
    ("sf", CType::Float(32)),
    ("df", CType::Float(64)),
    ("tf", CType::Float(128)),
];

/// The functions of the maths library whose parameters and result are all of one float type.
const MATHS: [(&str, Opcode); 34] = [
    ("acos", G_FACOS),
    ("asin", G_FASIN),
    ("atan", G_FATAN),
    ("atan2", G_FATAN2),
    ("ceil", G_FCEIL),
    ("copysign", G_FCOPYSIGN),
    ("cos", G_FCOS),
    ("cosh", G_FCOSH),
    ("exp", G_FEXP),
    ("exp10", G_FEXP10),
    ("exp2", G_FEXP2),
    ("fabs", G_FABS),
    ("floor", G_FFLOOR),
    ("fma", G_FMA),
    ("fmax", G_FMAXNUM),
    ("fmaximum", G_FMAXIMUM),
    ("fmaximum_num", G_FMAXIMUMNUM),
    ("fmin", G_FMINNUM),
    ("fminimum", G_FMINIMUM),
    ("fminimum_num", G_FMINIMUMNUM),
    ("fmod", G_FREM),
    ("log", G_FLOG),
    ("log10", G_FLOG10),
    ("log2", G_FLOG2),
    ("nearbyint", G_FNEARBYINT),
    ("pow", G_FPOW),
    ("rint", G_FRINT),
    ("round", G_INTRINSIC_ROUND),
    ("roundeven", G_INTRINSIC_ROUNDEVEN),
    ("sin", G_FSIN),
    ("sinh", G_FSINH),
    ("sqrt", G_FSQRT),
    ("tan", G_FTAN),
    ("tanh", G_FTANH),
];

fn routine(routine: Routine, params: &[CType], result: impl Into<Option<CType>>) -> Option<Libcall> {
    Some(Libcall { routine, params: params.to_vec(), result: result.into() })
}

fn compute(opcode: Opcode, params: &[CType], result: CType) -> Option<Libcall> {
    routine(Routine::Compute(opcode.info()?, [None; 2]), params, result)
}

impl Libcall {
    pub(super) fn named(name: &str, convention: Option<Convention>) -> Option<Self> {
        use CType::{Int, Word};
        match name {
            "memcpy" | "memmove" => {
                routine(Routine::Copy { may_overlap: name == "memmove" }, &[Word; 3], Word)
            }
            "memset" => routine(Routine::Set, &[Word, Int, Word], Word),
            "bzero" => routine(Routine::Clear, &[Word; 2], None),
            "fegetenv" => routine(Routine::GetEnvironment(Part::Whole), &[Word], Int),
            "fesetenv" => routine(Routine::SetEnvironment(Part::Whole), &[Word], Int),
            "fegetmode" => routine(Routine::GetEnvironment(Part::Modes), &[Word], Int),
            "fesetmode" => routine(Routine::SetEnvironment(Part::Modes), &[Word], Int),
            "abort" => routine(Routine::Abort, &[], None),
            "__sync_synchronize" | "__atomic_thread_fence" | "atomic_thread_fence" => {
                routine(Routine::Nothing, &[], None)
            }
            _ if name.starts_with("__atomic_") || name.starts_with("__sync_") => atomic(name),
            _ if let Some(name) = name.strip_prefix("__aarch64_") => outlined_atomic(name),
            _ if name.starts_with("__") => libgcc(&name[2..]),
            _ => {
                // x86's `long double` is the x87 format.
                let long = (convention != Some(Convention::X86_64)).then_some(("l", 128));
                let mut suffixes = [("", 64), ("f", 32), ("f128", 128)].into_iter().chain(long);
                suffixes.find_map(|(suffix, bits)| maths(name.strip_suffix(suffix)?, CType::Float(bits)))
            }
        }
    }
}

fn maths(name: &str, float: CType) -> Option<Libcall> {
    use CType::{Bits, Int, Word};
    let storing = |opcode: Opcode, stored| Some(Routine::Compute(opcode.info()?, stored));
    match name {
        "trunc" => compute(G_INTRINSIC_TRUNC, &[float], float),
        "cbrt" => routine(Routine::Compute(&CBRT, [None; 2]), &[float], float),
        "ldexp" | "scalbn" => compute(G_FLDEXP, &[float, Int], float),
        "lround" => compute(G_LROUND, &[float], Word),
        "llround" => compute(G_LLROUND, &[float], Bits(64)),
        "lrint" => compute(G_INTRINSIC_LRINT, &[float], Word),
        "llrint" => compute(G_INTRINSIC_LLRINT, &[float], Bits(64)),
        "frexp" => routine(storing(G_FFREXP, [Some(Int), None])?, &[float, Word], float),
        "modf" => routine(storing(G_FMODF, [Some(float), None])?, &[float, Word], float),
        "sincos" => routine(storing(G_FSINCOS, [Some(float); 2])?, &[float, Word, Word], None),
        _ => {
            let &(_, opcode) = MATHS.iter().find(|(known, _)| *known == name)?;
            compute(opcode, &[float; 3][..opcode.info()?.inputs.len()], float)
        }
    }
}

/// The text before a mode's name, and that mode.
fn strip_mode(name: &str) -> Option<(&str, CType)> {
    MODES.iter().find_map(|&(suffix, mode)| Some((name.strip_suffix(suffix)?, mode)))
}

fn libgcc(name: &str) -> Option<Libcall> {
    use CType::{Bits, Float, Int, Word};
    let (stem, ty) = strip_mode(name.strip_suffix(['2', '3', '4']).unwrap_or(name))?;
    let binary = |opcode| compute(opcode, &[ty, ty], ty);
    match (stem, ty) {
        ("mul", Bits(_)) => binary(G_MUL),
        ("div", Bits(_)) => binary(G_SDIV),
        ("udiv", Bits(_)) => binary(G_UDIV),
        ("mod", Bits(_)) => binary(G_SREM),
        ("umod", Bits(_)) => binary(G_UREM),
        ("divmod", Bits(_)) => {
            routine(Routine::Compute(G_SDIVREM.info()?, [Some(ty), None]), &[ty, ty, Word], ty)
        }
        ("udivmod", Bits(_)) => {
            routine(Routine::Compute(G_UDIVREM.info()?, [Some(ty), None]), &[ty, ty, Word], ty)
        }
        ("ashl", Bits(_)) => compute(G_SHL, &[ty, Int], ty),
        ("lshr", Bits(_)) => compute(G_LSHR, &[ty, Int], ty),
        ("ashr", Bits(_)) => compute(G_ASHR, &[ty, Int], ty),
        ("clz", Bits(_)) => compute(G_CTLZ_ZERO_UNDEF, &[ty], Int),
        ("ctz", Bits(_)) => compute(G_CTTZ_ZERO_UNDEF, &[ty], Int),
        ("popcount", Bits(_)) => compute(G_CTPOP, &[ty], Int),
        ("parity", Bits(_)) => routine(Routine::Parity, &[ty], Int),
        ("bswap", Bits(32 | 64)) => compute(G_BSWAP, &[ty], ty),
        ("add", Float(_)) => binary(G_FADD),
        ("sub", Float(_)) => binary(G_FSUB),
        ("mul", Float(_)) => binary(G_FMUL),
        ("div", Float(_)) => binary(G_FDIV),
        ("neg", Float(_)) => compute(G_FNEG, &[ty], ty),
        ("powi", Float(_)) => compute(G_FPOWI, &[ty, Int], ty),
        ("eq" | "ne" | "lt" | "le" | "cmp", Float(_)) => routine(Routine::Compare(1), &[ty, ty], Int),
        ("gt" | "ge", Float(_)) => routine(Routine::Compare(-1), &[ty, ty], Int),
        ("unord", Float(_)) => routine(Routine::Unordered, &[ty, ty], Int),
        _ => {
            let (stem, from) = strip_mode(stem)?;
            let opcode = match (stem, from, ty) {
                ("extend", Float(from), Float(to)) if from < to => G_FPEXT,
                ("trunc", Float(from), Float(to)) if from > to => G_FPTRUNC,
                ("fix", Float(_), Bits(32..)) => G_FPTOSI,
                ("fixuns", Float(_), Bits(32..)) => G_FPTOUI,
                ("float", Bits(32..), Float(_)) => G_SITOFP,
                ("floatun", Bits(32..), Float(_)) => G_UITOFP,
                _ => return None,
            };
            compute(opcode, &[from], ty)
        }
    }
}

/// A routine such as `ldadd4_acq`.
fn outlined_atomic(name: &str) -> Option<Libcall> {
    let (stem, _) = name
        .split_once('_')
        .filter(|(_, ordering)| matches!(*ordering, "relax" | "acq" | "rel" | "acq_rel"))?;
    let verb = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    let size: u32 = stem[verb.len()..].parse().ok()?;
    let ty = (matches!(size, 1 | 2 | 4 | 8) || (verb, size) == ("cas", 16)).then(|| CType::Bits(8 * size))?;
    let opcode = match verb {
        "cas" => return routine(Routine::OutlinedSwap, &[ty, ty, CType::Word], ty),
        "swp" => G_ATOMICRMW_XCHG,
        "ldadd" => G_ATOMICRMW_ADD,
        "ldclr" => G_ATOMICRMW_AND,
        "ldset" => G_ATOMICRMW_OR,
        "ldeor" => G_ATOMICRMW_XOR,
        _ => return None,
    };
    routine(
        Routine::OutlinedUpdate { operation: opcode.info()?, complements: verb == "ldclr" },
        &[ty, CType::Word],
        ty,
    )
}

/// The orderings that follow a routine's other parameters change nothing in one thread, and are left out.
fn atomic(name: &str) -> Option<Libcall> {
    use CType::{Bits, Int, Word};
    let sizes = [1, 2, 4, 8, 16];
    let sized =
        sizes.into_iter().find_map(|size| Some((name.strip_suffix(&format!("_{size}"))?, Bits(size * 8))));
    let Some((stem, ty)) = sized else {
        return match name {
            "__atomic_load" => routine(Routine::Unsized(G_LOAD), &[Word; 3], None),
            "__atomic_store" => routine(Routine::Unsized(G_STORE), &[Word; 3], None),
            "__atomic_exchange" => routine(Routine::Unsized(G_ATOMICRMW_XCHG), &[Word; 4], None),
            "__atomic_compare_exchange" => routine(Routine::Unsized(G_ATOMIC_CMPXCHG), &[Word; 4], Int),
            _ => None,
        };
    };
    let update = |opcode: Opcode| routine(Routine::AtomicUpdate(opcode.info()?), &[Word, ty], ty);
    match stem {
        "__atomic_load" => routine(Routine::AtomicLoad, &[Word], ty),
        "__atomic_store" => routine(Routine::AtomicStore, &[Word, ty], None),
        "__atomic_exchange" | "__sync_lock_test_and_set" => update(G_ATOMICRMW_XCHG),
        "__atomic_compare_exchange" => routine(Routine::CompareExchange, &[Word, Word, ty], Int),
        "__sync_val_compare_and_swap" => routine(Routine::CompareAndSwap, &[Word, ty, ty], ty),
        _ => match stem.strip_prefix("__atomic_fetch_").or(stem.strip_prefix("__sync_fetch_and_"))? {
            "add" => update(G_ATOMICRMW_ADD),
            "sub" => update(G_ATOMICRMW_SUB),
            "and" => update(G_ATOMICRMW_AND),
            "or" => update(G_ATOMICRMW_OR),
            "xor" => update(G_ATOMICRMW_XOR),
            "nand" => update(G_ATOMICRMW_NAND),
            _ => None,
        },
    }
}
