//! Seeded chains of integer, vector and memory operations at awkward types.
//!
//! Neighbouring operations cut a value in different ways, which is what tests the folding of artifacts.

use super::{AARCH64, assert_refines, legalize, table_with};
use gmir::Target;
use gmir::builder::{MachineIRBuilder, Request};
use gmir::legalize::LegalityTable;
use gmir::legalize::table::condition::{bits, is_scalar, is_vector, memory_align, memory_bits};
use gmir::legalize::table::groups::{CARRIES, COUNTS, SHIFTS};
use gmir_check::Effort;
use gmir_ir::opcodes::*;
use gmir_ir::{Arity, Attr, AttrKind, ByteOrder, DataModel, Function, Int, IntPredicate, Llt, MemOperand};
use gmir_ir::{Opcode, OpcodeInfo, Properties, Reg, Signature, TypeClass, llt::*};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const WIDTHS: &[u32] = &[1, 2, 7, 8, 8, 13, 16, 16, 24, 32, 32, 33, 48, 64, 64, 65, 96, 128, 130, 192];
const LANES: &[u32] = &[1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 5, 8];

struct Generator<'f> {
    rng: TestRng,
    b: MachineIRBuilder<'f>,
    values: Vec<Reg>,
    params: Vec<Reg>,
}

impl Generator<'_> {
    fn below(&mut self, limit: u32) -> u32 {
        self.rng.next_u32() % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    /// A type that is often related to `like`, since most type rules ask for that.
    fn ty(&mut self, like: Llt) -> Llt {
        let (width, lanes) = (self.pick(WIDTHS), self.pick(LANES));
        match self.below(6) {
            0 => like,
            1 => like.with_element_bits(width),
            2 => like.with_lanes(lanes),
            3 => Llt::scalar(like.bits() / lanes).with_lanes(self.pick(&[1, lanes])),
            _ => Llt::scalar(width).with_lanes(lanes),
        }
    }

    /// Mostly the latest value of type `ty`, so that operations chain.
    fn value(&mut self, ty: Llt) -> Reg {
        let latest = self.values.iter().rev().copied().find(|&value| self.b.ty(value) == ty);
        match (self.below(12), latest) {
            (0, _) => self.b.undef(ty),
            (1 | 2, _) => {
                let number = i128::from(self.below(ty.element_bits() + 2)) - 1;
                self.b.constant(ty, Int::new(ty.element_bits(), number))
            }
            (3..9, Some(latest)) => latest,
            _ => {
                self.params.push(self.b.function_mut().new_reg(ty));
                self.params[self.params.len() - 1]
            }
        }
    }

    fn latest_type(&mut self) -> Llt {
        self.values.last().map(|&value| self.b.ty(value)).unwrap_or_else(|| self.ty(S32))
    }

    /// Builds `info`'s operation, unless the types that were drawn do not fit it.
    fn try_operation(&mut self, info: &OpcodeInfo) -> bool {
        let main = self.latest_type();
        let mut types = [self.ty(main), self.ty(main), self.ty(main)];
        types[usize::from(info.inputs[0])] = if self.below(8) == 0 { self.ty(main) } else { main };
        for (ty, _) in types.iter_mut().zip(info.classes).filter(|(_, class)| **class == TypeClass::Bool) {
            *ty = ty.with_element(S1);
        }
        let typed =
            |indices: &[u8]| indices.iter().map(|&index| types[usize::from(index)]).collect::<Vec<_>>();
        let (mut results, mut inputs) = (typed(info.results), typed(info.inputs));
        match info.arity {
            _ if info.opcode == G_BUILD_VECTOR_TRUNC => inputs.resize(types[0].lanes() as usize, types[1]),
            Arity::ManyInputs => {
                inputs.resize((types[0].bits() / types[1].bits().max(1)).min(16) as usize, types[1])
            }
            Arity::ManyResults => {
                results.resize((types[1].bits() / types[0].bits().max(1)).min(16) as usize, types[0])
            }
            _ => {}
        }
        let attr = match info.attr {
            AttrKind::Imm => {
                let limit = self.pick(&[4, main.bits() + 1]);
                Attr::Imm(self.below(limit))
            }
            AttrKind::IntPredicate => Attr::IntPredicate(self.pick(IntPredicate::ALL)),
            AttrKind::Mask => {
                let mask: Vec<_> =
                    (0..types[0].lanes()).map(|_| self.below(2 * types[1].lanes() + 1) as i32 - 1).collect();
                Attr::Mask(self.b.function_mut().intern_numbers(&mask))
            }
            _ => Attr::None,
        };
        let is_small = types.iter().all(|ty| ty.is_valid() && ty.bits() <= 512);
        let fits =
            is_small && info.check_types(results.iter().copied(), inputs.iter().copied(), attr.imm()).is_ok();
        if fits {
            let inputs: Vec<_> = inputs.into_iter().map(|ty| self.value(ty)).collect();
            self.values.extend(self.b.build(Request::new(info.opcode, &results, &inputs).attr(attr)));
        }
        fits
    }

    /// Stores a value, and loads some of it back as another type.
    fn through_memory(&mut self) {
        let ty = self.latest_type();
        let (value, slot, align) = (self.value(ty), self.b.alloca(256, 16), self.pick(&[1, 2, 16]));
        self.b.store(value, slot, MemOperand::store(ty).aligned(align));
        let in_memory =
            Some(self.ty(ty)).filter(|other| other.is_valid() && other.bits() <= ty.bits()).unwrap_or(ty);
        let (access, wider) =
            (MemOperand::load(in_memory).aligned(align), in_memory.bits() + self.pick(WIDTHS));
        let loaded = match self.below(3) {
            0 if in_memory.is_scalar() => self.b.zextload(Llt::scalar(wider), slot, access),
            1 if in_memory.is_scalar() => self.b.sextload(Llt::scalar(wider), slot, access),
            _ => self.b.load(in_memory, slot, access),
        };
        self.values.push(loaded);
    }

    /// Passes the latest value through a phi.
    fn through_phi(&mut self) {
        let ty = self.latest_type();
        let (condition, first, second) = (self.value(S1), self.value(ty), self.value(ty));
        let (head, side, join) = (self.b.block(), self.b.append_block(), self.b.append_block());
        let condition = self.b.freeze(condition);
        self.b.branch(condition, side, join);
        self.b.switch_to(side);
        self.b.br(join);
        self.b.switch_to(join);
        let phi = self.b.phi(ty);
        self.b.add_incoming(phi, first, head);
        self.b.add_incoming(phi, second, side);
        self.values.push(phi);
    }
}

/// The operations on integers and lanes that AArch64 has rules for.
fn operations() -> Vec<&'static OpcodeInfo> {
    let is_integral =
        |class: &TypeClass| !matches!(class, TypeClass::Float | TypeClass::Pointer | TypeClass::Pointers);
    let is_wanted = |info: &&OpcodeInfo| {
        (info.is_pure() && !info.has(Properties::STRUCTURAL) && !info.inputs.is_empty())
            && info.classes.iter().all(is_integral)
            && !AARCH64.legality().rules(info.opcode).is_empty()
    };
    Opcode::built_in().filter(is_wanted).collect()
}

/// A function that starts with `first`, and goes on at random.
fn generate(seed: u32, first: &'static OpcodeInfo, operations: &[&'static OpcodeInfo]) -> Function {
    let mut function = Function::new("random", Signature::default());
    let byte_order = if seed.is_multiple_of(3) { ByteOrder::Big } else { ByteOrder::Little };
    function.set_data_model(DataModel::default().with_byte_order(byte_order));
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(8));
    let b = MachineIRBuilder::at_entry(&mut function);
    let mut generator = Generator { rng, b, values: Vec::new(), params: Vec::new() };
    assert!((0..20_000).any(|_| generator.try_operation(first)), "no types were found for {}", first.name);
    for _ in 0..generator.below(4) {
        match generator.below(8) {
            0 => generator.through_memory(),
            1 => generator.through_phi(),
            _ => {
                let info = generator.pick(operations);
                _ = (0..50).any(|_| generator.try_operation(info));
            }
        }
    }

    let Generator { mut b, values, params, .. } = generator;
    let types = |regs: &[Reg]| regs.iter().map(|&reg| b.ty(reg)).collect::<Vec<_>>();
    let signature = Signature::new(types(&params), types(&values));
    b.function_mut().set_signature(Some(signature));
    b.ret(values);
    let empty = function.all_insts().next().expect("a new function has its G_PARAMS");
    function.insert(
        gmir_ir::InsertPoint::Before(empty),
        G_PARAMS,
        Default::default(),
        Attr::None,
        &params,
        &[],
    );
    function.erase(empty);
    function
}

/// Checks some functions for each operation. `GMIR_ROUNDS` asks for more.
fn check_random_functions(table: &LegalityTable, first_seed: u32) {
    let rounds = std::env::var("GMIR_ROUNDS").map_or(3, |rounds| rounds.parse().expect("a number"));
    let operations = operations();
    let mut compared = 0;
    for (seed, first) in (first_seed..).zip(operations.iter().cycle().take(rounds * operations.len())) {
        let before = generate(seed, first, &operations);
        let after = legalize(&before, table, None);
        compared += usize::from(assert_refines(&before, &after, Effort::new(16, 16)) > 0);
    }
    assert!(compared * 10 > rounds * operations.len() * 8, "only {compared} functions were ever defined");
}

#[test]
fn random_functions_legalize_for_aarch64() {
    check_random_functions(AARCH64.legality(), 0);
}

/// This reaches the expansions that AArch64 has instructions for.
#[test]
fn random_functions_legalize_for_a_poorer_machine() {
    let table = table_with(|table| {
        table.rules([G_UMULH, G_SMULH, G_ROTL, G_ROTR, G_BSWAP, G_BITREVERSE, G_SEXT_INREG, G_ABS]).lower();
        table.rules(CARRIES.into_iter().chain(COUNTS)).lower();
        table.rules([G_SDIV, G_UDIV, G_SREM, G_UREM]).lower_if(bits(0).above(32));
        table.rules([G_ADD, G_SUB, G_MUL, G_AND, G_XOR].into_iter().chain(SHIFTS)).scalarize(0);
        table.rules([G_SELECT]).scalarize_if(is_vector(1), 0);
        table
            .rules([G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE])
            .lower_if(is_scalar(0) & memory_align().below(memory_bits()));
    });
    check_random_functions(&table, 1 << 20);
}
