//! Control flow, memory and calls in gmir's own form.

use super::{outcome, parse, parse_file, run, run_file, with_stack};
use gmir_check::{Interpreter, Program, WITHOUT_MEANING};
use gmir_ir::{ByteOrder, DataModel, Function, Int, Opcode};

/// Each is a body for [`with_stack`], which is called with `%x` holding 0x8877665544332211, and its results.
const MEMORY: &[(&str, &str)] = &[
    (
        "G_STORE %x, %slot :: (store (s64)); %v:_(<2 x s32>) = G_LOAD %slot :: (load (<2 x s32>)); G_RETURN %v",
        "<0x44332211 0x88776655>",
    ),
    (
        "G_STORE %x, %slot :: (store (s64)); %n:_(s64) = G_CONSTANT i64 7; %p:_(p0) = G_PTR_ADD %slot, %n
         %s:_(s16) = G_SEXTLOAD %p :: (load (s8)); %z:_(s16) = G_ZEXTLOAD %p :: (load (s8)); G_RETURN %s, %z",
        "0xff88 0x88",
    ),
    (
        "%n:_(s64) = G_CONSTANT i64 3; %p:_(p0) = G_INDEXED_STORE %x, %slot, %n, 0 :: (store (s64))
         %a:_(s8), %q:_(p0) = G_INDEXED_LOAD %p, %n, 0 :: (load (s8))
         %b:_(s16), %r:_(p0) = G_INDEXED_ZEXTLOAD %p, %n, 1 :: (load (s8))
         %c:_(s32), %s:_(p0) = G_INDEXED_SEXTLOAD %q, %n, 0 :: (load (s16)); G_RETURN %a, %b, %c",
        "0x44 0x77 0xffff8877",
    ),
    (
        "%n:_(s64) = G_CONSTANT i64 8; %m:_(s64) = G_CONSTANT i64 3; %b:_(s8) = G_CONSTANT i8 -86
         G_STORE %x, %slot :: (store (s64)); G_MEMCPY %other, %slot, %n, 0 :: (store (s8)), (load (s8))
         G_MEMSET %slot, %b, %n, 0 :: (store (s8)); G_BZERO %other, %m, 0 :: (store (s8))
         %p:_(p0) = G_PTR_ADD %other, %m; G_MEMCPY_INLINE %slot, %p, %m :: (store (s8)), (load (s8))
         %k:_(s64) = G_CONSTANT i64 5; G_MEMMOVE %other, %p, %k, 0 :: (store (s8)), (load (s8))
         %r:_(s64) = G_LOAD %slot :: (load (s64)); %s:_(s64) = G_LOAD %other :: (load (s64)); G_RETURN %r, %s",
        "0xaaaaaaaaaa665544 0x8877668877665544",
    ),
    (
        "LIFETIME_START %stack.0; G_STORE %x, %slot :: (store (s64)); %r:_(s8) = G_LOAD %slot :: (load (s8))
         LIFETIME_END %stack.0; G_RETURN %r",
        "0x11",
    ),
    (
        "%one:_(s64) = G_CONSTANT i64 1; G_STORE %x, %slot :: (store (s64)); G_FENCE 7, 1
         %a:_(s64), %no:_(s1) = G_ATOMIC_CMPXCHG_WITH_SUCCESS %slot, %one, %one :: (load store seq_cst seq_cst (s64))
         %b:_(s64) = G_ATOMIC_CMPXCHG %slot, %a, %one :: (load store seq_cst seq_cst (s64))
         %c:_(s64) = G_LOAD %slot :: (load (s64)); G_RETURN %no, %b, %c",
        "0x0 0x8877665544332211 0x1",
    ),
    (
        "%n:_(s64) = G_CONSTANT i64 8; %old:_(p0) = G_STACKSAVE; %p:_(p0) = G_DYN_STACKALLOC %n, 1
         G_STORE %x, %p :: (store (s64)); G_STORE %p, %slot :: (store (p0)); %r:_(s16) = G_VAARG %slot, 8
         G_STACKRESTORE %old; G_PREFETCH %p, 0, 0, 1; G_DEBUGTRAP; G_RETURN %r",
        "0x2211",
    ),
    (
        "G_SET_FPENV %x; %a:_(s64) = G_GET_FPENV; G_RESET_FPENV; %b:_(s64) = G_GET_FPENV; G_SET_FPMODE %x
         %i:_(s32) = G_CALL &fegetmode (p0) -> (s32), %slot; %c:_(s8) = G_LOAD %slot :: (load (s8))
         G_RESET_FPMODE; %d:_(s32) = G_GET_FPMODE; %e:_(s32) = G_GET_ROUNDING; G_SET_ROUNDING %d
         %f:_(s32) = G_GET_ROUNDING; G_RETURN %a, %b, %c, %d, %e, %f",
        "0x8877665544332211 0x0 0x11 0x0 0x1 0x0",
    ),
    ("%a:_(s64) = G_READCYCLECOUNTER; %b:_(s64) = G_READSTEADYCOUNTER; G_INVOKE_REGION_START; G_RETURN %a, %b", "0x0 0x0"),
    ("G_TRAP; G_UNREACHABLE", "the program trapped"),
    ("G_UBSANTRAP 1; G_UNREACHABLE", "the program trapped"),
];

fn on_stack(body: &str) -> Function {
    parse(&with_stack("%x:_(s64)", &body.replace("\n        ", ";")))
}

fn run_on_stack(body: &str) -> String {
    run(&on_stack(body), "0x8877665544332211")
}

#[test]
fn memory_and_machine_state() {
    for (body, want) in MEMORY {
        assert_eq!(run_on_stack(body), *want, "{body}");
    }
}

#[test]
fn the_byte_order_is_the_data_model_s() {
    let mut function = on_stack(MEMORY[0].0);
    function.set_data_model(DataModel::default().with_byte_order(ByteOrder::Big));
    assert_eq!(run(&function, "0x100000002"), "<0x1 0x2>");
}

#[test]
fn undefined_behaviour_stops_the_run() {
    let at = |offset: i32, access: &str| {
        format!("%n:_(s64) = G_CONSTANT i64 {offset}; %p:_(p0) = G_PTR_ADD %slot, %n; {access}")
    };
    let poison = "%big:_(s64) = G_CONSTANT i64 64; %bad:_(s64) = G_SHL %x, %big";
    for (body, reason) in [
        (at(8, "G_STORE %x, %p :: (store (s8))"), "out of bounds"),
        (at(-1, "%r:_(s8) = G_LOAD %p :: (load (s8))"), "out of bounds"),
        (at(1, "%r:_(s64) = G_LOAD %p :: (load (s64), align 1)"), "out of bounds"),
        (at(2, "%r:_(s32) = G_LOAD %p :: (load (s32))"), "not aligned"),
        (
            at(2, "%m:_(s64) = G_CONSTANT i64 3; G_MEMCPY %p, %slot, %m, 0 :: (store (s8)), (load (s8))"),
            "overlap",
        ),
        ("%p:_(p0) = G_INTTOPTR %x; %r:_(s8) = G_LOAD %p :: (load (s8))".into(), "out of bounds"),
        ("%p:_(p0) = G_DYN_STACKALLOC %x, 1".into(), "leaves the stack"),
        ("%z:_(s64) = G_CONSTANT i64 0; %r:_(s64) = G_UREM %x, %z".into(), "divides by zero"),
        (format!("{poison}; %r:_(s64) = G_UDIV %x, %bad"), "by poison"),
        (format!("{poison}; %p:_(p0) = G_INTTOPTR %bad; G_STORE %x, %p :: (store (s8))"), "through poison"),
        (format!("{poison}; G_BRCOND %bad, %bb.1; bb.1:"), "branches on poison"),
        ("G_BRCOND %x, %bb.1; bb.1:".into(), "neither false nor true"),
        ("G_UNREACHABLE; bb.1:".into(), "unreachable"),
    ] {
        let got = run_on_stack(&format!("{body}; G_RETURN"));
        assert!(got.starts_with("undefined behaviour") && got.contains(reason), "{body}: {got}");
    }
}

#[test]
fn a_store_freezes_its_value() {
    assert_eq!(run(&on_stack(MEMORY[0].0), "poison"), "<0x0 0x0>");
}

#[test]
fn each_use_of_undef_makes_a_choice_and_a_freeze_makes_one() {
    let function = parse("%u:_(s8) = G_IMPLICIT_DEF; %f:_(s8) = G_FREEZE %u; G_RETURN %f, %f, %u, %u");
    let program = Program::new([&function]);
    let interpreter = Interpreter::new(&program).with_choices(&[1, 2, 3].map(|choice| Int::new(8, choice)));
    assert_eq!(outcome(interpreter, function.name(), ""), "0x1 0x1 0x2 0x3");
}

#[test]
fn atomic_updates() {
    let float = |value: f32| value.to_bits();
    for (operation, old, input, new) in [
        ("XCHG", 12, 10, 10),
        ("ADD", 12, 10, 22),
        ("SUB", 12, 10, 2),
        ("AND", 12, 10, 8),
        ("NAND", 12, 10, !8),
        ("OR", 12, 10, 14),
        ("XOR", 12, 10, 6),
        ("MAX", !0, 1, 1),
        ("MIN", !0, 1, !0),
        ("UMAX", !0, 1, !0),
        ("UMIN", !0, 1, 1),
        ("UINC_WRAP", 9, 10, 10),
        ("UINC_WRAP", 10, 10, 0),
        ("UDEC_WRAP", 10, 10, 9),
        ("UDEC_WRAP", 0, 10, 10),
        ("UDEC_WRAP", 12, 10, 10),
        ("USUB_COND", 9, 10, 9),
        ("USUB_COND", 10, 10, 0),
        ("USUB_SAT", 9, 10, 0),
        ("FADD", float(1.0), float(2.0), float(3.0)),
        ("FSUB", float(1.0), float(2.0), float(-1.0)),
        ("FMAX", float(f32::NAN), float(2.0), float(2.0)),
        ("FMIN", float(1.0), float(2.0), float(1.0)),
        ("FMAXIMUM", float(f32::NAN), float(2.0), float(f32::NAN)),
        ("FMINIMUM", float(0.0), float(-0.0), float(-0.0)),
    ] {
        let body = format!(
            "G_STORE %x, %slot :: (store (s32)); %old:_(s32) = G_ATOMICRMW_{operation} %slot, %y :: (load store seq_cst (s32));\
             %new:_(s32) = G_LOAD %slot :: (load (s32)); G_RETURN %old, %new"
        );
        let function = parse(&with_stack("%x:_(s32), %y:_(s32)", &body));
        assert_eq!(run(&function, &format!("{old},{input}")), format!("{old:#x} {new:#x}"), "{operation}");
    }
}

#[test]
fn library_routines() {
    let [half, two, three, eight] = [0.5f64, 2.0, 3.0, 8.0].map(|value| format!("{:#x}", value.to_bits()));
    let nan = f64::NAN.to_bits();
    for (name, params, results, arguments, want) in [
        ("__divti3", "s128 s128", "s128", "-7,2".into(), format!("{:#x}", -3i128)),
        ("__umodti3", "s64 s64 s64 s64", "s64 s64", "1,3,0,2".into(), "0x1 0x1".into()),
        ("__ashlsi3", "s32 s16", "s32", "3,30".into(), "0xc0000000".into()),
        ("__clzdi2", "s64", "s32", "1".into(), "0x3f".into()),
        ("__paritysi2", "s32", "s32", "7".into(), "0x1".into()),
        ("__subdf3", "s64 s64", "s64", format!("{three},{}", 1f64.to_bits()), two.clone()),
        ("__floatunsidf", "s32", "s64", "8".into(), eight.clone()),
        ("__fixdfti", "s64", "s128", three.clone(), "0x3".into()),
        ("__extendhfsf2", "s16", "s32", "0x3c00".into(), "0x3f800000".into()),
        ("__ltdf2", "s64 s64", "s32", format!("{two},{three}"), "0xffffffff".into()),
        ("__ledf2", "s64 s64", "s32", format!("{two},{nan}"), "0x1".into()),
        ("__gedf2", "s64 s64", "s32", format!("{two},{nan}"), "0xffffffff".into()),
        ("__unorddf2", "s64 s64", "s32", format!("{two},{three}"), "0x0".into()),
        ("__powidf2", "s64 s32", "s64", format!("{half},-3"), eight.clone()),
        ("pow", "s64 s64", "s64", format!("{two},{three}"), eight.clone()),
        ("cbrt", "s64", "s64", eight.clone(), two.clone()),
        ("log2", "s64", "s64", eight.clone(), three.clone()),
        ("ceill", "s128", "s128", "1".into(), format!("{:#x}", 0x3fffu128 << 112)),
        ("lroundf", "s32", "s64", 2.5f32.to_bits().to_string(), "0x3".into()),
    ] {
        let list = |types: &str, item: &dyn Fn(usize, &str) -> String| {
            types.split(' ').enumerate().map(|(index, ty)| item(index, ty)).collect::<Vec<_>>().join(", ")
        };
        let defined = |types, prefix| list(types, &|index, ty| format!("%{prefix}{index}:_({ty})"));
        let used = |types, prefix| list(types, &|index, _| format!("%{prefix}{index}"));
        let signature = format!("({}) -> ({})", params.replace(' ', ", "), results.replace(' ', ", "));
        let call = format!("{} = G_CALL &{name} {signature}, {}", defined(results, 'r'), used(params, 'a'));
        let function =
            parse(&format!("{} = G_PARAMS; {call}; G_RETURN {}", defined(params, 'a'), used(results, 'r')));
        let arguments: String = arguments;
        assert_eq!(run(&function, &arguments), want, "{name}");
    }
}

#[test]
fn library_routines_that_use_memory() {
    let exchange = "G_STORE %x, %slot :: (store (s64)); %z:_(s64) = G_CONSTANT i64 0; G_STORE %z, %other :: (store (s64));\
        %a:_(s8) = G_CALL &__atomic_compare_exchange_8 (p0, p0, s64) -> (s8), %slot, %other, %z;\
        %b:_(s8) = G_CALL &__atomic_compare_exchange_8 (p0, p0, s64) -> (s8), %slot, %other, %z;\
        %c:_(s64) = G_CALL &__atomic_fetch_add_8 (p0, s64) -> (s64), %slot, %x; %n:_(s64) = G_CONSTANT i64 3;\
        G_CALL &__atomic_load (s64, p0, p0) -> (), %n, %slot, %other;\
        %d:_(s16) = G_CALL &__atomic_load_2 (p0) -> (s16), %other; G_RETURN %a, %b, %c, %d";
    assert_eq!(run_on_stack(exchange), "0x0 0x1 0x0 0x2211");
    let split = "%f:_(s32) = G_FCONSTANT float 8.0; %a:_(s32) = G_CALL &frexpf (s32, p0) -> (s32), %f, %slot;\
        %n:_(s64) = G_CONSTANT i64 4; G_CALL &memcpy (p0, p0, s64) -> (), %other, %slot, %n;\
        %b:_(s32) = G_LOAD %other :: (load (s32)); G_RETURN %a, %b";
    assert_eq!(run_on_stack(split), "0x3f000000 0x4");
}

const FIBONACCI: &str = "
    bb.0:
      %n:_(s32) = G_PARAMS
      %zero:_(s32) = G_CONSTANT i32 0
      %one:_(s32) = G_CONSTANT i32 1
    bb.1:
      %a:_(s32) = G_PHI %zero, %bb.0, %b, %bb.1
      %b:_(s32) = G_PHI %one, %bb.0, %sum, %bb.1
      %left:_(s32) = G_PHI %n, %bb.0, %fewer, %bb.1
      %sum:_(s32) = G_ADD %a, %b
      %fewer:_(s32) = G_SUB %left, %one
      %more:_(s1) = G_ICMP intpred(ne), %left, %zero
      G_BRCOND %more, %bb.1
    bb.2:
      G_RETURN %a";

#[test]
fn phis_take_their_values_together_and_long_runs_keep_them() {
    let want = (0..50_000).fold((0u32, 1u32), |(a, b), _| (b, a.wrapping_add(b))).0;
    assert_eq!(run(&parse(FIBONACCI), "10"), "0x37");
    assert_eq!(run(&parse(FIBONACCI), "50000"), format!("{want:#x}"));
    assert_eq!(run(&parse(FIBONACCI), "-1"), "did not finish within 1000000 steps");
}

const SWITCH: &str = "
name: f
jumpTable:
  kind: block-address
  entries:
    - id: 0
      blocks: [ '%bb.1', '%bb.2' ]
body: |
  bb.0:
    successors: %bb.1, %bb.2
    %index:_(s64) = G_PARAMS
    %table:_(p0) = G_JUMP_TABLE %jump-table.0
    G_BRJT %table, %jump-table.0, %index
  bb.1:
    successors: %bb.2, %bb.3
    %address:_(p0) = G_BLOCK_ADDR blockaddress(@f, %ir-block.far)
    G_BRINDIRECT %address
  bb.2:
    %self:_(p0) = G_GLOBAL_VALUE @f
    %zero:_(s64) = G_CONSTANT i64 0
    %inner:_(s64) = G_CALL (s64) -> (s64), %self, %zero
    %sum:_(s64) = G_ADD %inner, %index
    G_RETURN %sum
  bb.3 (ir-block-address-taken %ir-block.far):
    %seven:_(s64) = G_CONSTANT i64 7
    G_RETURN %seven
";

#[test]
fn jump_tables_and_indirect_branches_and_calls() {
    let outcomes = ["0", "1", "2"].map(|index| run_file(SWITCH, index));
    assert_eq!(outcomes, ["0x7", "0x8", "undefined behaviour: branches to none of its targets"]);
}

const POOL: &str = "
name: f
constants:
  - { id: 2, value: 'float 1.5', alignment: 4 }
body: |
  bb.0:
    %address:_(p0) = G_CONSTANT_POOL %const.2
    %value:_(s32) = G_LOAD %address :: (load (s32) from constant-pool)
    G_RETURN %value
";

#[test]
fn the_constant_pool_is_read() {
    assert_eq!(run_file(POOL, ""), "0x3fc00000");
}

#[test]
fn endless_recursion_is_stopped() {
    let text = "name: f\nbody: |\n  bb.0:\n    G_CALL @f () -> ()\n    G_RETURN\n";
    assert_eq!(run_file(text, ""), "calls nest too deeply, or a frame is too large");
}

#[test]
fn the_embedder_s_buffers_are_bounds_checked_and_can_be_read_back() {
    let function =
        parse("%p:_(p0), %x:_(s16) = G_PARAMS; G_STORE %x, %p :: (store (s16), align 1); G_RETURN");
    let program = Program::new([&function]);
    let mut interpreter = Interpreter::new(&program);
    let buffer = interpreter.allocate(&[1, 2, 3], 1).unwrap();
    let mut store_at = |address: u64| {
        interpreter.run(function.name(), &[Int::new(64, address.into()).into(), Int::new(16, 0x0908).into()])
    };
    assert!(store_at(buffer + 1).is_ok() && store_at(buffer + 2).is_err());
    assert_eq!(interpreter.read(buffer, 3), [1, 8, 9]);
}

#[test]
fn bad_calls_are_errors() {
    let function = parse(FIBONACCI);
    assert_eq!(run(&function, "1,2"), "it takes 1 argument(s), but was given 2");
    assert_eq!(run(&function, "0x100000000"), "`0x100000000` is not a value of type s32");
    assert_eq!(outcome(Interpreter::new(&Program::new([&function])), "g", ""), "there is no such function");
    let unknown = parse("G_CALL &puts () -> (); G_RETURN");
    assert!(run(&unknown, "").contains("`puts` is neither in the program nor a known library routine"));
}

#[test]
fn every_opcode_has_a_meaning_or_is_run_here_or_is_listed_as_having_none() {
    let mut functions: Vec<_> = MEMORY.iter().map(|(body, _)| on_stack(body)).collect();
    functions.push(parse(FIBONACCI));
    functions.extend(
        [SWITCH, POOL, super::traps::TAIL_CALL, super::llvm_form::AARCH64].into_iter().flat_map(parse_file),
    );
    let is_run = |opcode| functions.iter().any(|f| f.all_insts().any(|inst| f.opcode(inst) == opcode));
    for info in Opcode::built_in() {
        let has_one = info.meaning.is_some() || is_run(info.opcode);
        assert_ne!(has_one, WITHOUT_MEANING.contains(&info.opcode), "{}", info.name);
    }
}
