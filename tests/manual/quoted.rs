//! The code of the manual that no example crate holds.

#![expect(unsafe_code, reason = "it calls the code that it compiles")]

use gmir::check::snapshot::{assert_unchanged, combined};
use gmir::check::{Checker, Effort, Interpreter, Program};
use gmir::combine::{Instances, Shape};
use gmir::folds::udiv_by_constant;
use gmir::ir::{Attr, Dominators, OpcodeInfo, TypeClass, meaning::Operation};
use gmir::jit::{Cranelift, Jit};
use gmir::legalize::table::{
    Custom, Query, Runtime, Step, TableBuilder, condition::*, groups::*, needs_atomic_library,
};
use gmir::targets::AArch64;
use gmir::{CombinerHelper, Inst, Int, MemOperand, Opcode, Pipeline, Rule, Target, llt::*, opcodes::*};
use gmir::{Function, IntPredicate, MachineIRBuilder, Signature};

type Outcome = Result<(), Box<dyn std::error::Error>>;

gmir::rules! {
    /// What the set is for.
    pub MyRules;

    sub_of_add:    sub(add(x, y), y)                           => x;
    mul_by_pow2:   mul[nuw?](x, #c) if c.is_power_of_two()     => shl[nuw?](x, #c.trailing_zeros());
    /// A select hides poison in the arm that it does not pick, hence the freeze.
    select_to_or:  select(c, #1, f: s1)                        => or(c, freeze(f));
    select_to_min: select(one_use icmp(ult | ule, x, y), x, y) => umin(x, y);
    udiv_by_const: udiv(x, #d) if !d.is_zero()                 => call udiv_by_constant(x, d);
}

gmir::rules! { WideRules;
    #[wide_booleans]
    not_of_compare: xor(icmp(p, x, y), #true) => icmp(p.inverse(), x, y);
}

#[test]
fn my_rules_hold() {
    gmir::check::assert_rules_hold(MyRules);
}

#[test]
fn a_rule_holds_for_wide_booleans() {
    gmir::check::assert_rules_hold(WideRules);
}

#[test]
fn a_power_of_two_becomes_a_shift() {
    insta::assert_snapshot!(combined(MyRules, "%r:_(s32) = G_MUL %x, 8"), @"%r:_(s32) = G_SHL %x, 3(s32)");
    assert_unchanged(MyRules, "%r:_(s32) = G_MUL %x, 12");
}

struct LoadAfterStore;

impl Rule for LoadAfterStore {
    fn name(&self) -> &str {
        "load_after_store"
    }

    fn shapes(&self) -> Vec<Shape> {
        vec![Shape::new(G_LOAD)]
    }

    fn combine(&self, h: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let function = h.function();
        let Some(store) = function.previous_inst(root).filter(|&inst| function.opcode(inst) == G_STORE)
        else {
            return false;
        };
        let (value, address) = (function.inputs(store)[0], function.inputs(store)[1]);
        // A store freezes poison.
        let is_kept = function.ty(value).bits().is_multiple_of(8) && h.is_frozen(value);
        is_kept && function.inputs(root) == [address] && h.replace_result(root, value)
    }

    fn instances(&self) -> Instances<'_> {
        Instances::Drawn(|s| {
            let ty = s.any_type(TypeClass::Scalar);
            let (value, address, other) = (s.any_value(ty), s.any_param(P0), s.any_param(P0));
            s.store(value, address, MemOperand::store(ty));
            if s.below(2) == 0 {
                // A near miss: this store may overwrite the first.
                s.store(value, other, MemOperand::store(ty));
            }
            s.load(ty, address, MemOperand::load(ty));
        })
    }
}

#[test]
fn a_rule_draws_its_own_instances() {
    gmir::check::assert_rules_hold(LoadAfterStore);
}

static SHIFT_ADD: OpcodeInfo = OpcodeInfo::new(Opcode::custom(0), "SHIFT_ADD", "shift_add")
    .typed(&[0], &[0, 0, 0], &[TypeClass::Int])
    .meaning(shift_left_and_add);

fn shift_left_and_add(op: &Operation) {
    op.map(|[x, amount, y]| {
        op.poison_if(!amount.is_below(x.width()));
        x.shift_left(amount) + y
    });
}

#[test]
fn a_meaning_checks_rules() {
    gmir::rules! { Split; split: SHIFT_ADD(x, a, y) => add(shl(x, a), y); }
    gmir::check::assert_rules_hold(Split);
}

fn halving() -> Function {
    let text =
        "%x:_(s32) = G_PARAMS\n%two:_(s32) = G_CONSTANT i32 2\n%r:_(s32) = G_SDIV %x, %two\nG_RETURN %r";
    gmir::text::parse_function(text).unwrap()
}

#[test]
fn a_function_is_interpreted_and_checked() -> Outcome {
    let (function, before, mut after) = (halving(), halving(), halving());
    let mut pipeline = Pipeline::for_target(AArch64::default())
        .with_rules(MyRules)
        .with_validation(|change| gmir::check::find_fault(change.before, change.after));
    pipeline.run(&mut after)?;

    let program = Program::new([&function]);
    let results = Interpreter::new(&program).run("f", &[Int::new(32, 7).into()])?;
    assert_eq!(results, [Int::new(32, 3).into()]);

    let mut checker = Checker::new().with_effort(Effort::THOROUGH);
    if let Some(counterexample) = checker.check(&before, &after)?.counterexample() {
        panic!("{counterexample}");
    }
    Ok(())
}

#[test]
fn bisecting_names_a_rule() -> Outcome {
    fn run_test_suite(pipeline: &mut Pipeline) -> Outcome {
        let mut function = halving();
        pipeline.run(&mut function)?;
        gmir::check::find_fault(&halving(), &function).map_or(Ok(()), |fault| Err(fault.into()))
    }
    gmir::rules! { Wrong; halve_by_shifting: sdiv(x, #2) => ashr(x, #1); }
    let pipeline = Pipeline::new().with_rules(Wrong);
    let culprit = pipeline.bisect(|pipeline| run_test_suite(pipeline).is_ok())?;
    println!("{culprit}");
    assert_eq!(culprit.rule.as_deref(), Some("halve_by_shifting"));
    Ok(())
}

#[test]
fn a_table_gives_steps() {
    let mut table = TableBuilder::new();
    table
        .rules([G_ADD, G_SUB, G_AND, G_OR, G_XOR])
        .legal_for([S32, S64, V4S32, V2S64])
        .clamp_scalar(0, S32, S64)
        .widen_scalar_to_next_pow2(0)
        .max_vector_bits(0, 128)
        .scalarize(0);
    table.rules([G_LOAD]).lower_if(memory_align().below(memory_bits()));
    let table = table.finish();
    assert_eq!(table.step(&Query::new(G_OR, [S8])), Step::WidenScalar(0, S32));
}

#[test]
fn floats_and_atomics_are_expanded() {
    use gmir::FloatPredicate::{Oeq, Olt};

    let mut table = TableBuilder::new();
    table.rules(FLOAT_ARITHMETIC).legal_for([S32]);
    table
        .rules([G_FCMP])
        .legal_if(types_in([(S32, S32)]) & float_predicate_in([Oeq, Olt]))
        .clamp_scalar(0, S32, S32);
    table.rules([G_FPTOSI, G_SITOFP]).legal_for([(S32, S32)]);
    table.expand_floats(Runtime::new(64, [1, 0, 3, 2]));

    table
        .rules([G_ATOMIC_CMPXCHG])
        .legal_if(type_in(0, [S32]) & memory_bits().is(32) & !needs_atomic_library(32));
    table.expand_atomics(32);

    table.expand_va_copy(1);
    assert_eq!(table.finish().step(&Query::new(G_FADD, [S64])), Step::Libcall);

    let mut target = AArch64::default();
    target.legality_mut().rename_libcall("sinf", "host_sine");
    assert_eq!(target.legality().libcall_name("sinf"), "host_sine");
}

#[test]
fn a_function_is_compiled_and_called() -> Outcome {
    use gmir::jit::Jit;
    use gmir::{Function, MachineIRBuilder, Signature, llt::S64};

    let mut function = Function::new("mean", Signature::new([S64, S64], [S64]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let mean = b.uavgfloor(b.param(0), b.param(1));
    b.ret([mean]);

    let code = Jit::new()?.compile(&mut function)?;
    let mean = code.callable::<unsafe extern "C" fn(u64, u64) -> u64>("mean")?;
    // SAFETY: the function only computes.
    assert_eq!(unsafe { mean(u64::MAX, u64::MAX - 4) }, u64::MAX - 2);
    Ok(())
}

#[test]
fn code_calls_the_host() -> Outcome {
    extern "C" fn square(value: i64) -> i64 {
        value * value
    }

    let (mut jit, mut function) = (Jit::new()?, Function::new("f", Signature::new([S64], [S64])));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let value = b.param(0);
    jit.symbols_mut().bind_function::<unsafe extern "C" fn(i64) -> i64>("square", square);
    let results = b.call("square", &Signature::new([S64], [S64]), [value]);
    b.ret(results);
    let code = jit.compile(&mut function)?.callable::<unsafe extern "C" fn(i64) -> i64>("f")?;
    // SAFETY: the function only computes.
    assert_eq!(unsafe { code(-7) }, 49);
    Ok(())
}

#[test]
fn a_back_end_walks_legal_code() -> Outcome {
    let mut function =
        gmir::text::parse_function("%x:_(s32) = G_PARAMS\n%r:_(s32) = G_ADD %x, %x\nG_RETURN %r")?;
    let (mut pipeline, mut out) =
        (Pipeline::for_target(AArch64::default()).with_only_rules(MyRules), Vec::new());
    pipeline.run(&mut function)?;
    for &block in Dominators::new(&function).reverse_post_order() {
        for inst in function.insts(block) {
            let (results, inputs, attr) =
                (function.results(inst), function.inputs(inst), function[inst].attr());
            let line = match (function.opcode(inst), results, inputs, attr) {
                (G_PARAMS, params, _, _) => format!("enter {params:?}"),
                (G_CONSTANT, &[result], _, Attr::Int(value)) => format!("li {result}, {}", function[value]),
                (G_ADD, &[sum], &[lhs, rhs], _) => format!("add.{} {sum}, {lhs}, {rhs}", function.ty(sum)),
                (G_BRCOND, _, &[condition], Attr::Block(target)) => format!("bnz {condition}, {target}"),
                (G_RETURN, _, values, _) => format!("ret {values:?}"),
                _ => return Err(function.inst_to_string(inst).into()),
            };
            out.push(line);
        }
    }
    assert_eq!(out, ["enter [%0]", "add.s32 %1, %0, %0", "ret [%1]"]);
    Ok(())
}

#[test]
fn a_loop_fills_a_buffer() -> Outcome {
    let mut function = Function::new("fill", Signature::without_results([P0, S64]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let (entry, [head, body, exit]) = (b.block(), [(); 3].map(|()| b.append_block()));
    b.br(head);

    b.switch_to(head);
    let index = b.phi(S64);
    let is_inside = b.icmp(IntPredicate::Ult, index, b.param(1));
    b.branch(is_inside, body, exit);

    b.switch_to(body);
    let (byte, address, next) = (b.trunc(S8, index), b.ptr_add(b.param(0), index), b.add(index, 1));
    b.store(byte, address, MemOperand::store(S8));
    b.br(head);
    b.add_incoming(index, 0, entry);
    b.add_incoming(index, next, body);

    b.switch_to(exit);
    b.ret_void();

    let fill =
        Jit::new()?.compile(&mut function)?.callable::<unsafe extern "C" fn(*mut u8, usize)>("fill")?;
    let mut buffer = [9; 5];
    // SAFETY: the buffer is long enough.
    unsafe { fill(buffer.as_mut_ptr(), 4) };
    assert_eq!(buffer, [0, 1, 2, 3, 9]);
    Ok(())
}

#[test]
fn an_opcode_of_ones_own_is_compiled() -> Outcome {
    let mut function =
        Function::new("f", Signature::new([gmir::Llt::scalar(24); 2], [gmir::Llt::scalar(24)]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    const EXPAND: Custom = Custom::new("shift and add", |x, op| {
        let [value, amount, addend] = op.inputs();
        let shifted = x.shl(value, amount);
        Ok(x.add(shifted, addend).into())
    });
    let target = Cranelift::host()?.with_legality_rules(|table| {
        table.rules([SHIFT_ADD.opcode]).custom(&EXPAND);
    });
    let mut jit = Jit::for_target(target);

    let results = b.custom(&SHIFT_ADD, [b.param(0), b.param(1), b.param(0)]);
    b.ret(results);

    let error = Jit::new()?.compile(&mut function.clone()).unwrap_err();
    assert!(error.to_string().contains("with_legality_rules"), "{error}");
    let code = jit.compile(&mut function)?.callable::<unsafe extern "C" fn(u32, u32) -> u32>("f")?;
    // SAFETY: the function only computes.
    assert_eq!(unsafe { code(0xff00_0003, 4) } & 0xff_ffff, 51);
    Ok(())
}

#[test]
fn variables_and_a_guard() -> Result<(), gmir::jit::Error> {
    let mut function = Function::new("sum", Signature::new([P0, S64, S64], [S64]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let (buffer, length, count) = (b.param(0), b.param(1), b.param(2));
    let ([index, sum], [head, body, exit]) =
        ([S64; 2].map(|ty| b.declare(ty)), [(); 3].map(|()| b.append_block()));
    b.br(head);

    b.switch_to(head);
    let (at, total) = (b.get(index), b.get(sum));
    let goes_on = b.icmp(IntPredicate::Ult, at, count);
    b.branch(goes_on, body, exit);

    b.switch_to(body);
    let is_beyond = b.icmp(IntPredicate::Uge, at, length);
    b.trap_if(is_beyond, 7);
    let address = b.ptr_add(buffer, at);
    let byte = b.zextload(S64, address, MemOperand::load(S8));
    let (next, more) = (b.add(at, 1), b.add(total, byte));
    b.set(index, next);
    b.set(sum, more);
    b.br(head);

    b.switch_to(exit);
    b.ret([total]);

    let code = Jit::new()?.compile(&mut function)?;
    let sum = code.callable::<unsafe extern "C" fn(*const u8, u64, u64) -> u64>("sum")?;
    assert_eq!(unsafe { sum.try_call(([1, 2, 3].as_ptr(), 3, 2)) }, Ok(3));
    assert_eq!(unsafe { sum.try_call(([1, 2, 3].as_ptr(), 3, 4)) }.unwrap_err().code(), Some(7));
    Ok(())
}
