//! Atomics of one size are all lock-free, or all go to the library.

use super::{AARCH64, File, RISCV64, X86_64, has};
use gmir::legalize::table::groups::ATOMIC_UPDATES;

/// The code for each kind of atomic on `bits`.
fn each_atomic(file: File, features: &str, bits: u32) -> Vec<String> {
    let access = |kind: &str, orderings: &str| format!(":: ({kind} {orderings} (s{bits}))");
    let integer_updates = ATOMIC_UPDATES.into_iter().filter(|opcode| !opcode.to_string().contains("_F"));
    let updates = integer_updates
        .map(|opcode| format!("%r:_(s{bits}) = {opcode} %p, %x {}", access("load store", "acq_rel")));
    let others = [
        format!("%r:_(s{bits}) = G_LOAD %p {}", access("load", "acquire")),
        format!("G_STORE %x, %p {}", access("store", "seq_cst")),
        format!(
            "%r:_(s{bits}), %ok:_(s1) = G_ATOMIC_CMPXCHG_WITH_SUCCESS %p, %x, %x {}",
            access("load store", "seq_cst seq_cst")
        ),
    ];
    let attributes = format!(r#""target-features"="{features}""#);
    let legalized = |atomic| {
        let body = format!(
            "%p:_(p0) = G_GLOBAL_VALUE @cell; %x:_(s{bits}) = G_LOAD %p :: (load (s{bits})); {atomic}"
        );
        File { attributes: &attributes, body: &body, ..file }.legalized()
    };
    updates.chain(others).map(legalized).collect()
}

#[test]
fn a_size_is_lock_free_for_every_operation_or_for_none() {
    for (file, features, widest) in [
        (AARCH64, "+v8a", 128),
        (AARCH64, "+outline-atomics", 128),
        (AARCH64, "+v8.1a", 128),
        (AARCH64, "+v8.4a", 128),
        (X86_64, "+sse2", 64),
        (X86_64, "+cx16", 128),
        (RISCV64, "+m,+a", 64),
        (RISCV64, "+m,+zalrsc", 64),
        (RISCV64, "+m", 0),
    ] {
        for bits in [8, 16, 32, 64, 128] {
            for text in each_atomic(file, features, bits) {
                assert_eq!(text.contains("&__atomic_"), bits > widest, "{features}:\n{text}");
            }
        }
    }
}

#[test]
fn a_pair_is_swapped_by_what_the_features_offer() {
    for (features, swap) in
        [("+v8a", "CMP_SWAP_128 "), ("+outline-atomics", "&__aarch64_cas16_acq_rel"), ("+lse", "caspal ")]
    {
        has(each_atomic(AARCH64, features, 128).last().unwrap(), swap, 1);
    }
}
