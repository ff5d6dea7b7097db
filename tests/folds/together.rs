//! All the rules at once, on random expressions: they are right, they stop, and they leave less work.

use gmir::check::RuleChecker;
use gmir::combine::{Combiner, NoTarget, Sampler};
use gmir::folds::standard_rules;
use gmir_builder::Request;
use gmir_ir::opcodes::*;
use gmir_ir::{Function, IntPredicate, Llt, Opcode, Reg, TypeClass};

const BINARY: &[Opcode] =
    &[G_ADD, G_ADD, G_SUB, G_SUB, G_MUL, G_AND, G_AND, G_OR, G_OR, G_XOR, G_XOR, G_SMAX, G_UMIN];

/// A few values of three widths, each made of earlier ones.
struct Values {
    types: [Llt; 3],
    made: Vec<Reg>,
}

impl Values {
    /// Usually a recent value, so that expressions grow deep and share their parts.
    fn any(&self, s: &mut dyn Sampler<'_>, ty: Llt) -> Reg {
        let recent: Vec<_> =
            self.made.iter().rev().filter(|&&reg| s.ty(reg) == ty).take(3).copied().collect();
        if recent.is_empty() || s.below(12) == 0 { s.any_param(ty) } else { s.pick(&recent) }
    }

    fn any_or_constant(&self, s: &mut dyn Sampler<'_>, ty: Llt) -> Reg {
        if s.below(2) == 0 { s.any_constant(ty) } else { self.any(s, ty) }
    }

    fn any_instruction(&self, s: &mut dyn Sampler<'_>) -> Reg {
        let [boolean, narrow, wide] = self.types;
        let ty = s.pick(&[boolean, narrow, narrow, narrow, wide, wide]);
        let (x, y) = (self.any(s, ty), self.any_or_constant(s, ty));
        let (opcode, inputs) = match s.below(12) {
            0 | 1 => {
                let predicate = s.pick(IntPredicate::ALL);
                return s.icmp(predicate, x, y);
            }
            2 | 3 => {
                let (to, extension) = (s.pick(&self.types), s.pick(&[G_ZEXT, G_SEXT]));
                return s.resize(extension, to, x);
            }
            4 | 5 => {
                let amount = s.below(ty.element_bits());
                (s.pick(&[G_SHL, G_LSHR, G_ASHR]), vec![x, s.constant(ty, amount)])
            }
            6 => (G_SELECT, vec![self.any(s, boolean), y, self.any_or_constant(s, ty)]),
            7 => (s.pick(&[G_SUB, G_SUB, G_SHL, G_LSHR, G_UDIV, G_SREM]), s.pick(&[vec![x, y], vec![y, x]])),
            _ => (s.pick(BINARY), vec![x, y]),
        };
        let flags = if opcode == G_SELECT { Default::default() } else { s.any_flags(opcode) };
        s.build(Request::new(opcode, &[ty], &inputs).flags(flags))[0]
    }
}

fn expressions(s: &mut dyn Sampler<'_>) {
    let ty = s.any_type(TypeClass::Int);
    let types = [1, ty.element_bits(), 2 * ty.element_bits()].map(|bits| ty.with_element_bits(bits));
    let mut values = Values { types, made: vec![s.any_param(ty)] };
    for _ in 0..3 + s.below(10) {
        let value = values.any_instruction(s);
        values.made.push(value);
    }
}

/// Roughly how long the function takes.
fn cost(function: &Function) -> u32 {
    let insts = function.blocks().flat_map(|block| function.insts(block));
    let cost = |inst| match function.opcode(inst) {
        G_CONSTANT | G_IMPLICIT_DEF | G_BUILD_VECTOR | G_SPLAT_VECTOR | G_FREEZE => 0,
        // No machine divides at an odd width, so the dividend is extended and the result cut.
        G_UDIV | G_SDIV | G_UREM | G_SREM if !function.types(inst)[0].element().bits().is_power_of_two() => {
            22
        }
        G_UDIV | G_SDIV | G_UREM | G_SREM => 20,
        G_SELECT | G_MUL | G_UMULH | G_SMULH => 3,
        _ => 1,
    };
    insts.map(cost).sum()
}

#[test]
fn random_expressions_keep_their_meaning_and_get_no_dearer() {
    let mut combiner = Combiner::new(standard_rules());
    let mut combine =
        |function: &mut Function| combiner.run(function, &NoTarget).map_err(|error| error.to_string());
    let outcome = RuleChecker::new().with_depth(10).check_transformation(expressions, |function| {
        let (before, rewrites) = (cost(function), combine(function)?);
        let (after, once) = (cost(function), function.to_string());
        match combine(function)? {
            0 if after <= before => Ok(rewrites > 0),
            0 => Err(format!("the cost has grown from {before} to {after}:\n{once}")),
            _ => Err(format!("a second run turns\n{once}into\n{function}")),
        }
    });
    let coverage = outcome.unwrap_or_else(|fault| panic!("{fault}"));
    assert!(coverage.instances > 1000, "{coverage}");
}
