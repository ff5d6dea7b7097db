//! Checking that one function refines another.

mod compare;
mod inputs;
mod native;
mod proving;
mod testing;

use crate::code::Code;
use crate::engine::Lanes;
use crate::interface::Interface;
use crate::machine::Surroundings;
use crate::{Program, Solver, Stop, Value, World};
use gmir_ir::domain::Domain;
use gmir_ir::meaning::regroup;
use gmir_ir::{ByteOrder, Function, Int};
use inputs::Inputs;
use std::fmt;
use testing::Tester;

/// How many bytes lie behind each pointer that a generated function is given.
pub(crate) const BUFFER_SIZE: u32 = 96;

/// How many inputs a check tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effort {
    /// The number of edge and random inputs.
    pub samples: u32,
    /// Every input is tried instead if there are at most this many, counting poison as a value.
    pub exhaustive_up_to: u32,
}

impl Effort {
    /// For checking thousands of functions in a test. It is exhaustive for two inputs of four bits, or one of
    /// eight.
    pub const QUICK: Self = Self { samples: 200, exhaustive_up_to: 800 };
    /// For checking a few functions. It is exhaustive for two inputs of eight bits.
    pub const THOROUGH: Self = Self { samples: 2_000, exhaustive_up_to: 70_000 };

    /// An effort of your own.
    pub const fn new(samples: u32, exhaustive_up_to: u32) -> Self {
        Self { samples, exhaustive_up_to }
    }
}

/// The outcome of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The solver showed that no input tells the two apart.
    Proved,
    /// None of the inputs that were tried told them apart.
    Tested(Testing),
    /// No run of the original finished, and there is no proof.
    NotChecked(Testing),
    /// The rewritten function does something that the original does not allow.
    Refuted(Box<Counterexample>),
}

/// What testing covered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Testing {
    /// The inputs on which the rewritten function did what the original allows.
    pub agreed: u32,
    /// The inputs on which they differed only where the original has too many choices to go through, or is
    /// free to round.
    pub left_open: u32,
    /// Those of them on which only rounding can explain the difference.
    pub rounded: u32,
    /// The inputs on which the original is undefined, ran too long or could not be interpreted.
    pub skipped: u32,
    /// Those of them on which it is undefined.
    pub undefined: u32,
    /// The values that the original returned, over all inputs.
    pub results: u32,
    /// Those of them that have no poison and no open bit, and so leave a rewrite no freedom.
    pub defined_results: u32,
    /// Whether every combination of arguments was tried.
    pub is_exhaustive: bool,
    /// Why the solver, if there is one, gave no proof.
    pub not_proved: Option<String>,
}

/// An input on which a rewritten function goes wrong. An [`Interpreter`](crate::Interpreter) can replay it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterexample {
    /// The arguments.
    pub arguments: Vec<Value>,
    /// The memory and the other functions, if either is used.
    pub world: Option<World>,
    /// The values that open bits take in the rewritten function.
    pub choices: Vec<Int>,
    /// What goes wrong.
    pub difference: String,
}

impl Verdict {
    /// The counterexample, if the check found one.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        if let Self::Refuted(counterexample) = self { Some(counterexample) } else { None }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proved => f.write_str("proved"),
            Self::Tested(testing) => write!(f, "{testing}"),
            Self::NotChecked(Testing { skipped, undefined, not_proved, .. }) => {
                write!(f, "not checked: of {skipped} runs of the original, {undefined} were undefined")?;
                write!(f, " and {} did not finish", skipped - undefined)?;
                not_proved.iter().try_for_each(|why| write!(f, " ({why})"))
            }
            Self::Refuted(counterexample) => write!(f, "refuted: {counterexample}"),
        }
    }
}

impl fmt::Display for Testing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "tested{}: {} runs agreed",
            if self.is_exhaustive { " exhaustively" } else { "" },
            self.agreed
        )?;
        for (count, what) in [(self.left_open, "left open"), (self.skipped, "skipped")] {
            if count > 0 {
                write!(f, ", {count} {what}")?;
            }
        }
        self.not_proved.iter().try_for_each(|why| write!(f, " ({why})"))
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<_> = self.arguments.iter().map(Value::to_string).collect();
        write!(f, "with arguments ({}), {}", arguments.join(", "), self.difference)
    }
}

/// Checks that a rewritten function *refines* the original: wherever the original is defined, it gives
/// results, leaves memory and makes calls as the original could have.
///
/// The outcome is the same on every run. Calls are not followed: see [`World`].
///
/// ```
/// # mod gmir { pub use {gmir_check as check, gmir_text as text}; }
/// use gmir::check::Checker;
/// use gmir::text::parse_function;
///
/// let doubled = |how| parse_function(&format!("%x:_(s8) = G_PARAMS\n%y:_(s8) = {how} %x, %x\nG_RETURN %y"));
/// let (wrapping, promising) = (doubled("G_ADD")?, doubled("nsw G_ADD")?);
///
/// let mut checker = Checker::new();
/// assert_eq!(checker.check(&promising, &wrapping)?.to_string(), "tested exhaustively: 257 runs agreed");
/// assert_eq!(
///     checker.check(&wrapping, &promising)?.to_string(),
///     "refuted: with arguments (0x40), the result is poison, and was 0x80",
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Checker {
    effort: Effort,
    solver: Option<Solver>,
    /// The seed of the inputs, if they must suit a generated function.
    generated: Option<u64>,
    tries_landmarks: bool,
}

/// The two functions of a check, and how both are called.
struct Pair<'a> {
    before: &'a Code<'a>,
    after: &'a Code<'a>,
    interface: Interface,
    surroundings: Surroundings<'a>,
}

impl Checker {
    /// A checker that only tests, with [`Effort::QUICK`].
    pub fn new() -> Self {
        Self { effort: Effort::QUICK, solver: None, generated: None, tries_landmarks: false }
    }

    /// A checker that tries a few inputs, which `seed` decides, of the kind that the functions of a
    /// [`Generator`](crate::Generator) expect.
    pub fn for_generated(seed: u64) -> Self {
        Self { effort: Effort { samples: 4, exhaustive_up_to: 0 }, generated: Some(seed), ..Self::new() }
    }

    /// Sets how many inputs are tried.
    pub fn with_effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// Also tries to prove what passes the tests.
    pub fn with_solver(self, solver: Solver) -> Self {
        Self { solver: Some(solver), ..self }
    }

    /// Also tries the inputs next to the functions' constants, and makes those of a counterexample simple.
    pub(crate) fn with_landmarks(self) -> Self {
        Self { tries_landmarks: true, ..self }
    }

    pub(crate) fn solver(&mut self) -> Result<&mut Solver, &'static str> {
        self.solver.as_mut().ok_or("there is no solver")
    }

    /// Checks that `after` refines `before`.
    ///
    /// It is an error if either is invalid, if they are not called alike, or if they cannot be interpreted.
    pub fn check(&mut self, before: &Function, after: &Function) -> Result<Verdict, Stop> {
        let types = |function: &Function| {
            let lists = function.signature().map(|signature| [signature.params(), signature.results()]);
            lists.map(|lists| lists.map(|list| list.iter().map(|param| param.ty).collect::<Vec<_>>()))
        };
        if types(before) != types(after) || before.data_model() != after.data_model() {
            return Err(Stop::bad_call(after.name(), "its signature or data model is not the original's"));
        }
        let pair = Pair {
            before: &Code::new(before)?,
            after: &Code::new(after)?,
            interface: Interface::of(&[before, after]),
            surroundings: Surroundings {
                program: &Program::default(),
                mapped: &[],
                is_open: true,
                has_all_memory: self.generated.is_some(),
            },
        };
        let engines = Tester::engines(&pair);
        let mut tester = Tester::new(&pair, &engines);
        let inputs = Inputs::new(&pair, self.effort, self.generated);
        let inputs = if self.tries_landmarks { inputs.with_landmarks() } else { inputs };
        let mut verdict = match tester.test(inputs, self.effort, self.generated)? {
            Verdict::Refuted(counterexample) if self.tries_landmarks => {
                Verdict::Refuted(tester.simplified(counterexample))
            }
            verdict => verdict,
        };
        if let (Verdict::Tested(testing), Some(solver)) = (&mut verdict, &mut self.solver) {
            match proving::prove(&pair, &mut tester, solver) {
                Ok(decided) => return Ok(decided),
                Err(why) => testing.not_proved = Some(why),
            }
        }
        Ok(match verdict {
            Verdict::Tested(testing) if testing.agreed + testing.left_open == 0 => {
                Verdict::NotChecked(testing)
            }
            verdict => verdict,
        })
    }
}

/// How `after` fails to refine `before`, if a quick test shows that it does.
///
/// Functions that cannot be interpreted, or of which no run finishes, show no fault. That is logged as a warning.
pub fn find_fault(before: &Function, after: &Function) -> Option<String> {
    match Checker::new().check(before, after) {
        Err(stop) => log::warn!("not checked: {stop}"),
        Ok(verdict @ Verdict::NotChecked(_)) => log::warn!("in function `{}`: {verdict}", after.name()),
        Ok(verdict) => return verdict.counterexample().map(ToString::to_string),
    }
    None
}

impl Default for Checker {
    fn default() -> Self {
        Self::new()
    }
}

/// `lanes`, regrouped as `other` is if that has fewer. A physical register may be written as either.
fn alike(domain: &dyn Domain, lanes: &Lanes, other: &Lanes) -> Lanes {
    let bits = |lanes: &Lanes| lanes.len() as u32 * lanes[0].bits.width();
    if lanes.len() <= other.len() || bits(lanes) != bits(other) {
        return lanes.clone();
    }
    regroup(domain, lanes, ByteOrder::Little, other[0].bits.width()).collect()
}
