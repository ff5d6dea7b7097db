//! The ABI and the libraries of the triple's system.

use super::{AARCH64, EVERY_PASS, File, has, in_order};
use gmir::{Pass, Pipeline, targets};

const APPLE: &str = "arm64-apple-macosx14.0.0";

fn calling(triple: &str, ty: &str, operation: &str) -> Result<String, gmir::Error> {
    let body = format!(
        "%p:_(p0) = G_FRAME_INDEX %stack.0; %x:_({ty}) = G_LOAD %p :: (volatile load ({ty})); {operation}; G_STORE %r, %p :: (volatile store ({ty}))"
    );
    File { triple, body: &body, ..AARCH64 }.try_after(EVERY_PASS)
}

#[test]
fn each_system_has_its_own_routines() {
    let sine = |triple| calling(triple, "s128", "%r:_(s128) = G_FSIN %x");
    has(&sine("aarch64-linux-gnu").unwrap(), "&sinf128,", 1);
    for triple in [
        "aarch64-linux-android24",
        "x86_64-linux-android",
        "aarch64-unknown-freebsd14",
        "riscv64-unknown-elf",
        "aarch64-linux-musl",
    ] {
        has(&sine(triple).unwrap(), "&sinl,", 1);
    }
    for triple in [APPLE, "x86_64-unknown-openbsd"] {
        assert!(sine(triple).unwrap_err().to_string().contains("no floats of 128 bits"));
    }

    let both = |triple| {
        calling(
            triple,
            "s64",
            "%r:_(s64), %c:_(s64) = G_FSINCOS %x; G_STORE %c, %p :: (volatile store (s64))",
        )
        .unwrap()
    };
    has(&both("aarch64-linux-gnu"), "&sincos,", 1);
    in_order(&both(APPLE), &["&sin, csr_darwin_aarch64_aapcs", "&cos,"]);
    has(&calling(APPLE, "s64", "%r:_(s64) = G_FEXP10 %x").unwrap(), "&__exp10,", 1);
}

#[test]
fn a_va_list_is_as_long_as_the_system_makes_it() {
    let body = "%to:_(p0) = COPY $x0; %from:_(p0) = COPY $x1; G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.va_copy), %to, %from; RET_ReallyLR";
    for (triple, words) in [(APPLE, 1), ("aarch64-linux-android", 4), ("aarch64-none-elf", 4)] {
        has(&File { triple, body, ..AARCH64 }.after(&[Pass::Legalize]), "G_STORE", words);
    }
}

#[test]
fn an_unknown_system_is_combined_but_not_legalized() {
    for triple in ["x86_64-pc-windows-msvc", "aarch64-unknown-fuchsia", "x86_64-apple-darwin"] {
        let file = File { triple, body: "%x:_(s64) = G_IMPLICIT_DEF; RET 0", ..AARCH64 };
        has(&file.combined(), "G_IMPLICIT_DEF", 0);
        let error = file.try_after(&[Pass::Legalize]).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("cannot legalize for `{triple}`, whose ABI gmir does not know")
        );
        assert!(targets::lookup(triple, "").unwrap().calling_convention().is_none());
    }
}

#[test]
fn a_system_that_is_asked_for_outranks_the_files_and_renamed_routines_stay() {
    let body = "%x:_(s64) = COPY $d0; %r:_(s64) = G_FSIN %x; $d0 = COPY %r; RET_ReallyLR implicit $d0";
    let after = |mut pipeline: Pipeline| {
        let mut function =
            gmir::text::parse_function(&File { triple: APPLE, body, ..AARCH64 }.text()).unwrap();
        pipeline.run(&mut function).unwrap();
        function.to_string()
    };
    let linux = targets::lookup("aarch64-linux-gnu", "").unwrap();
    has(&after(Pipeline::for_shared_target(linux.into())), "&sin, csr_aarch64_aapcs", 1);
    let mut renaming = targets::AArch64::default();
    renaming.legality_mut().rename_libcall("sin", "host_sine");
    has(&after(Pipeline::for_target(renaming)), "&host_sine, csr_darwin_aarch64_aapcs", 1);
}
