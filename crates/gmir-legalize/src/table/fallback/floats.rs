//! The rules that end the chains of floats.

use crate::table::Action::{self, Libcall, Lower};
use crate::table::condition::{bits, element_bits, type_in};
use crate::table::groups::{FLOAT_ARITHMETIC, FLOAT_MIN_MAX, FUSED, LONG_ROUNDINGS, MATHS, ROUNDINGS};
use crate::table::{Condition, Query, Step, TableBuilder, TypeTuple, Types};
use alloc::vec::Vec;
use gmir_ir::llt::{S1, S8, S16, S32, S64, S128};
use gmir_ir::opcodes::*;
use gmir_ir::{Llt, Opcode, TypeClass};

const FLOATS: [Llt; 4] = [S16, S32, S64, S128];
/// The integers that libgcc converts.
const INTEGERS: [Llt; 3] = [S32, S64, S128];
const X87_BITS: u32 = 80;

/// What differs between the libgcc, libatomic and C library of one machine and those of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Runtime {
    /// The widest integer that their routines take: 128 on a 64-bit machine, and 64 on a smaller one.
    pub integer_bits: u32,
    /// The values of `FE_TOWARDZERO`, `FE_TONEAREST`, `FE_UPWARD` and `FE_DOWNWARD`.
    pub rounding_modes: [u32; 4],
}

impl Runtime {
    /// The libraries of a machine with these properties.
    pub const fn new(integer_bits: u32, rounding_modes: [u32; 4]) -> Self {
        Self { integer_bits, rounding_modes }
    }
}

/// Those of a small machine, which numbers its rounding modes as `FLT_ROUNDS` does.
impl Default for Runtime {
    fn default() -> Self {
        Self::new(64, [0, 1, 2, 3])
    }
}

fn widen(index: usize, ty: Llt) -> Action {
    Action::WidenScalar(index, ty.into())
}

fn pairs(firsts: &[Llt], seconds: &[Llt]) -> Vec<Types> {
    firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| (first, second).types())).collect()
}

impl TableBuilder {
    /// Ends the chain of every float opcode but the atomics and the reductions.
    ///
    /// The rules before it need only say what is legal, and bring the result of a `G_FCMP` or a `G_IS_FPCLASS`
    /// to a legal type. With none at all, the machine has soft float. Other vectors are computed lane by lane,
    /// and halves in a wider float.
    ///
    /// libgcc leaves out what its machine can do, so a type with a legal `G_FADD` needs all of
    /// [`FLOAT_ARITHMETIC`], and a signed conversion to and from some integer.
    ///
    /// ```
    /// # mod gmir { pub use {gmir_ir::*, gmir_legalize as legalize}; }
    /// use gmir::legalize::table::{Query, Runtime, Step, TableBuilder, groups::FLOAT_ARITHMETIC};
    /// use gmir::{llt::*, opcodes::*};
    ///
    /// let mut table = TableBuilder::new();
    /// table.rules(FLOAT_ARITHMETIC).legal_for([S32]);
    /// table.expand_floats(Runtime::default());
    /// let table = table.finish();
    ///
    /// assert_eq!(table.step(&Query::new(G_FMUL, [S16])), Step::WidenScalar(0, S32));
    /// assert_eq!(table.step(&Query::new(G_FMUL, [S64])), Step::Libcall);
    /// ```
    pub fn expand_floats(&mut self, runtime: Runtime) {
        self.runtime = runtime;
        self.expand_arithmetic();
        self.expand_comparisons();
        self.expand_resizing();
        self.expand_integer_conversions();
        let state = [G_GET_FPENV, G_SET_FPENV, G_RESET_FPENV, G_GET_FPMODE, G_SET_FPMODE, G_RESET_FPMODE];
        let environment = state.into_iter().chain([G_GET_ROUNDING, G_SET_ROUNDING]);
        let open: Vec<_> =
            environment.filter(|&opcode| self.decision(opcode, Types::default()).is_none()).collect();
        self.rules(open).libcall();
    }

    /// The step that the rules so far give `opcode` at `types`, whatever else is true of the instruction.
    fn decision(&self, opcode: Opcode, types: Types) -> Option<Step> {
        let query = Query::new(opcode, types.0);
        let mut chain = self.chains.get(&opcode)?.iter();
        chain
            .find(|rule| rule.condition.holds_by_types(&query) == Some(true))
            .map(|rule| rule.action.step(&query))
    }

    /// Gives each of `opcodes` the action that `choose` picks, at each of `tuples` that no rule covers yet.
    fn add_missing_rules(
        &mut self,
        opcodes: impl IntoIterator<Item = Opcode>,
        tuples: &[Types],
        choose: impl Fn(&Self, Opcode, Types) -> Action,
    ) {
        for opcode in opcodes {
            let open = tuples.iter().filter(|&&types| self.decision(opcode, types).is_none());
            let mut chosen: Vec<_> = open.map(|&types| (types, choose(self, opcode, types))).collect();
            while let Some((_, action)) = chosen.first().cloned() {
                let alike =
                    chosen.extract_if(.., |choice| choice.1 == action).map(|choice| choice.0).collect();
                self.rules([opcode]).rule(Condition::TypesIn(alike), action);
            }
        }
    }

    fn has(&self, opcode: Opcode, types: impl TypeTuple) -> bool {
        self.decision(opcode, types.types()) == Some(Step::Legal)
    }

    /// Refuses x87's floats, and splits vectors into lanes.
    fn keep_ieee_scalars(&mut self, opcodes: impl IntoIterator<Item = Opcode>) {
        for opcode in opcodes {
            let classes = opcode.info().map_or(&[][..], |info| info.classes);
            let floats = (0..classes.len()).filter(|&index| classes[index] == TypeClass::Float);
            let is_x87 =
                floats.map(|index| element_bits(index).is(X87_BITS)).reduce(|either, or| either | or);
            let rules = &mut self.rules([opcode]);
            if let Some(is_x87) = is_x87 {
                rules.unsupported_if(is_x87);
            }
            rules.when(opcode != G_FCONSTANT, |rules| rules.scalarize(0));
        }
    }

    /// Ends the chains of `opcodes`, whose first type is their float, with what `choose` picks for each format.
    fn by_format(&mut self, opcodes: &[Opcode], choose: impl Fn(&Self, Opcode, Llt) -> Action) {
        self.keep_ieee_scalars(opcodes.iter().copied());
        let formats = FLOATS.map(TypeTuple::types);
        self.add_missing_rules(opcodes.iter().copied(), &formats, |table, opcode, types| {
            choose(table, opcode, types.0[0])
        });
    }

    fn expand_arithmetic(&mut self) {
        let call_in = |wider| move |_: &Self, _, ty| if ty == S16 { widen(0, wider) } else { Libcall };
        self.by_format(&FLOAT_ARITHMETIC, call_in(S32));
        self.by_format(&FUSED, call_in(S64));
        self.by_format(&[&MATHS[..], &[G_STRICT_FREM, G_FSINCOS]].concat(), call_in(S32));

        let scalings = [G_FLDEXP, G_STRICT_FLDEXP, G_FPOWI];
        self.keep_ieee_scalars(scalings);
        self.rules(scalings).clamp_scalar(1, S32, S32);
        self.add_missing_rules(scalings, &pairs(&FLOATS, &[S32]), |table, opcode, types| {
            call_in(S32)(table, opcode, types.0[0])
        });

        let on_bits = [G_FCONSTANT, G_FNEG, G_FABS, G_FCOPYSIGN, G_FCANONICALIZE, G_FMAD, G_FMODF, G_FFREXP];
        self.by_format(&on_bits, |_, _, _| Lower);
        self.by_format(&[&FLOAT_MIN_MAX[..], &ROUNDINGS].concat(), |table, opcode, ty| match (opcode, ty) {
            (G_FMINNUM_IEEE | G_FMAXNUM_IEEE, _) => Lower,
            (_, S16) if table.has(opcode, S32) && table.has(G_FPEXT, (S32, S16)) => widen(0, S32),
            (G_FRINT | G_FNEARBYINT, S16) => widen(0, S32),
            (G_FRINT, _) if table.has(G_FADD, ty) => Lower,
            (G_FRINT | G_FNEARBYINT, _) => Libcall,
            (_, S128) if ROUNDINGS.contains(&opcode) => Libcall,
            _ => Lower,
        });
    }

    fn expand_comparisons(&mut self) {
        self.keep_ieee_scalars([G_FCMP, G_IS_FPCLASS]);
        for float in FLOATS {
            let is_open = |table: &Self, opcode| {
                let has_rule = |result| {
                    matches!(
                        table.decision(opcode, (result, float).types()),
                        Some(Step::Legal | Step::Custom(_))
                    )
                };
                ![S1, S8, S16, S32, S64].into_iter().any(has_rule)
            };
            if is_open(self, G_FCMP) {
                let action = match float {
                    _ if self.has(G_FADD, float) => Lower,
                    S16 if self.has(G_FPEXT, (S32, S16)) => widen(1, S32),
                    S16 => Lower,
                    _ => Libcall,
                };
                self.rules([G_FCMP]).rule(type_in(1, [float]), action);
            }
        }
        self.rules([G_IS_FPCLASS]).lower();
    }

    /// libgcc converts halves on few machines, so that is done in line.
    fn expand_resizing(&mut self) {
        let sized = |keep: fn(&Llt, &Llt) -> bool| {
            pairs(&FLOATS, &FLOATS)
                .into_iter()
                .filter(|types| keep(&types.0[0], &types.0[1]))
                .collect::<Vec<_>>()
        };
        self.keep_ieee_scalars([G_FPEXT, G_FPTRUNC, G_INTRINSIC_FPTRUNC_ROUND]);
        self.add_missing_rules([G_FPEXT], &sized(|to, from| to.bits() > from.bits()), |_, _, types| {
            match types.0 {
                [S32, S16, _] => Lower,
                [_, S16, _] => widen(1, S32),
                _ => Libcall,
            }
        });
        let narrowings = sized(|to, from| to.bits() < from.bits());
        self.add_missing_rules(
            [G_FPTRUNC],
            &narrowings,
            |_, _, types| if types.0[0] == S16 { Lower } else { Libcall },
        );
        self.rules([G_INTRINSIC_FPTRUNC_ROUND]).lower();
    }

    fn expand_integer_conversions(&mut self) {
        let widest = self.runtime.integer_bits;
        for (opcodes, integer) in [([G_FPTOSI, G_FPTOUI], 0), ([G_SITOFP, G_UITOFP], 1)] {
            let float = 1 - integer;
            self.keep_ieee_scalars(opcodes);
            let rules = &mut self.rules(opcodes);
            rules
                .lower_if(bits(integer).above(widest))
                .min_scalar(integer, S32)
                .widen_scalar_to_next_pow2(integer);

            let tuples = if integer == 0 { pairs(&INTEGERS, &FLOATS) } else { pairs(&FLOATS, &INTEGERS) };
            self.add_missing_rules(opcodes, &tuples, |table, opcode, types| {
                let native = |opcode| {
                    INTEGERS.into_iter().filter(|ty| ty.bits() >= types.0[integer].bits()).find(|&ty| {
                        table.has(opcode, if integer == 0 { (ty, types.0[1]) } else { (types.0[0], ty) })
                    })
                };
                match (native(opcode), native(opcodes[0])) {
                    (Some(wider), _) => widen(integer, wider),
                    _ if types.0[float] == S16 => widen(float, S32),
                    (None, Some(_)) => Lower,
                    (None, None) => Libcall,
                }
            });
        }

        self.keep_ieee_scalars(LONG_ROUNDINGS.into_iter().chain([G_FPTOSI_SAT, G_FPTOUI_SAT]));
        let long = Llt::scalar((widest / 2).max(32));
        let longs = if long == S64 { &[S64][..] } else { &[long, S64] };
        self.add_missing_rules(LONG_ROUNDINGS, &pairs(longs, &FLOATS[1..]), |table, opcode, types| {
            let round = if matches!(opcode, G_LROUND | G_LLROUND) { G_INTRINSIC_ROUND } else { G_FRINT };
            if table.has(round, types.0[1]) { Lower } else { Libcall }
        });
        self.rules(LONG_ROUNDINGS.into_iter().chain([G_FPTOSI_SAT, G_FPTOUI_SAT])).lower();
    }
}
