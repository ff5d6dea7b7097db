//! The scripts in which WebAssembly's tests are written.

use crate::{Error, Instance, Options, Store, Value};
use anyhow::{Context, anyhow, bail, ensure};
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use wasmparser::ValType;
use wast::core::{AbstractHeapType, HeapType, NanPattern, V128Pattern, WastArgCore, WastRetCore};
use wast::lexer::Lexer;
use wast::parser::{self, ParseBuffer};
use wast::token::Id;
use wast::{QuoteWat, Wast, WastArg, WastDirective, WastExecute, WastInvoke, WastRet, Wat};

/// The module that every script may import from.
const SPECTEST: &str = r#"(module
  (func (export "print")) (func (export "print_i32") (param i32)) (func (export "print_i64") (param i64))
  (func (export "print_f32") (param f32)) (func (export "print_f64") (param f64))
  (func (export "print_i32_f32") (param i32 f32)) (func (export "print_f64_f64") (param f64 f64))
  (global (export "global_i32") i32 (i32.const 666)) (global (export "global_i64") i64 (i64.const 666))
  (global (export "global_f32") f32 (f32.const 666.6)) (global (export "global_f64") f64 (f64.const 666.6))
  (table (export "table") 10 20 funcref) (memory (export "memory") 1 2))"#;

/// What has become of the directives of some scripts.
#[derive(Debug, Default)]
pub struct Tally {
    /// How many have passed.
    pub passed: usize,
    /// Where and how each of the others has failed.
    pub failures: Vec<String>,
    /// How many of each kind were not tried.
    pub skipped: BTreeMap<&'static str, usize>,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.failures.iter().try_for_each(|failure| writeln!(f, "{failure}"))?;
        self.skipped.iter().try_for_each(|(kind, count)| writeln!(f, "skipped {count}: {kind}"))?;
        let skipped: usize = self.skipped.values().sum();
        write!(f, "{} passed, {} failed, {skipped} skipped", self.passed, self.failures.len())
    }
}

struct Runner {
    store: Store,
    latest: Option<Instance>,
    named: HashMap<String, Instance>,
}

/// Runs a script in a store of its own. The error is for a script that cannot be read.
pub fn run_script(name: &str, text: &str, options: Options, tally: &mut Tally) -> anyhow::Result<()> {
    let mut store = Store::new(options)?;
    let spectest = store.instantiate(&parser::parse::<Wat<'_>>(&ParseBuffer::new(SPECTEST)?)?.encode()?)?;
    store.register("spectest", &spectest)?;
    let mut runner = Runner { store, latest: None, named: HashMap::new() };

    let placed = |mut error: wast::Error| {
        error.set_path(name.as_ref());
        error.set_text(text);
        error
    };
    let mut lexer = Lexer::new(text);
    lexer.allow_confusing_unicode(true);
    let buffer = ParseBuffer::new_with_lexer(lexer).map_err(placed)?;
    for directive in parser::parse::<Wast<'_>>(&buffer).map_err(placed)?.directives {
        let span = directive.span();
        match runner.run(directive) {
            Ok(None) => tally.passed += 1,
            Ok(Some(kind)) => *tally.skipped.entry(kind).or_default() += 1,
            Err(error) => tally.failures.push(format!("{name}:{}: {error}", span.linecol_in(text).0 + 1)),
        }
    }
    Ok(())
}

impl Runner {
    /// Gives the kind of a directive that it skips.
    fn run(&mut self, directive: WastDirective<'_>) -> anyhow::Result<Option<&'static str>> {
        match directive {
            WastDirective::Module(mut module) => {
                self.latest = None;
                let instance = self.store.instantiate(&module.encode()?)?;
                self.named.extend(module.name().map(|id| (id.name().into(), instance.clone())));
                self.latest = Some(instance);
            }
            WastDirective::Register { name, module, .. } => {
                self.store.register(name, &self.instance(module)?)?
            }
            WastDirective::Invoke(call) => _ = self.invoke(call)?,
            WastDirective::AssertReturn { exec, results, .. } => {
                let found = self.execute(exec)?;
                let is_right = found.len() == results.len()
                    && results.iter().zip(&found).all(|(expected, &found)| is_match(expected, found));
                ensure!(is_right, "expected {results:?}, and found {found:x?}");
            }
            WastDirective::AssertTrap { exec, message, .. } => expect_trap(self.execute(exec), message)?,
            WastDirective::AssertExhaustion { call, message, .. } => expect_trap(self.invoke(call), message)?,
            WastDirective::AssertMalformed { module: QuoteWat::QuoteModule(..), .. } => {
                return Ok(Some("malformed text, which is for the crate `wast` to refuse"));
            }
            WastDirective::AssertMalformed { mut module, message, .. }
            | WastDirective::AssertInvalid { mut module, message, .. } => {
                let outcome = self.store.instantiate(&module.encode()?);
                ensure!(
                    matches!(outcome, Err(Error::Invalid(_))),
                    "expected `{message}`, and found {outcome:?}"
                );
            }
            WastDirective::AssertUnlinkable { mut module, message, .. } => {
                let outcome = self.store.instantiate(&module.encode()?);
                let is_right = matches!(&outcome, Err(Error::Import(found)) if found.starts_with(message));
                ensure!(is_right, "expected `{message}`, and found {outcome:?}");
            }
            _ => return Ok(Some("directives from after WebAssembly 2.0")),
        }
        Ok(None)
    }

    fn instance(&self, name: Option<Id<'_>>) -> anyhow::Result<Instance> {
        name.map_or(self.latest.as_ref(), |id| self.named.get(id.name()))
            .cloned()
            .context("there is no such module")
    }

    fn invoke(&mut self, call: WastInvoke<'_>) -> anyhow::Result<Vec<Value>> {
        let arguments = call.args.iter().map(argument).collect::<Result<Vec<_>, _>>()?;
        Ok(self.store.invoke(&self.instance(call.module)?, call.name, &arguments)?)
    }

    fn execute(&mut self, action: WastExecute<'_>) -> anyhow::Result<Vec<Value>> {
        match action {
            WastExecute::Invoke(call) => self.invoke(call),
            WastExecute::Wat(mut module) => Ok(self.store.instantiate(&module.encode()?).map(|_| vec![])?),
            WastExecute::Get { module, global, .. } => {
                Ok(vec![self.instance(module)?.global(global).context("there is no such global")?])
            }
        }
    }
}

fn expect_trap(outcome: anyhow::Result<Vec<Value>>, message: &str) -> anyhow::Result<()> {
    match outcome.as_ref().map_err(anyhow::Error::downcast_ref) {
        Err(Some(Error::Trap { reason, .. })) if message.starts_with(&reason.to_string()) => Ok(()),
        _ => Err(anyhow!("expected `{message}`, and found {outcome:?}")),
    }
}

fn null(ty: &HeapType<'_>) -> Value {
    let is_function = matches!(ty, HeapType::Abstract { ty: AbstractHeapType::Func, .. });
    Value::new(if is_function { ValType::FUNCREF } else { ValType::EXTERNREF }, 0)
}

fn external(number: u32) -> Value {
    Value::new(ValType::EXTERNREF, u128::from(number) + 1)
}

fn argument(value: &WastArg<'_>) -> anyhow::Result<Value> {
    let WastArg::Core(value) = value else { bail!("{value:?} is for a component") };
    Ok(match value {
        &WastArgCore::I32(value) => Value::new(ValType::I32, value as u128),
        &WastArgCore::I64(value) => Value::new(ValType::I64, value as u128),
        WastArgCore::F32(value) => Value::new(ValType::F32, value.bits.into()),
        WastArgCore::F64(value) => Value::new(ValType::F64, value.bits.into()),
        WastArgCore::V128(value) => Value::new(ValType::V128, u128::from_le_bytes(value.to_le_bytes())),
        WastArgCore::RefNull(ty) => null(ty),
        &WastArgCore::RefExtern(number) => external(number),
        WastArgCore::RefHost(_) => bail!("{value:?} is not in WebAssembly 2.0"),
    })
}

/// `quiet` is the positive canonical NaN, whose bits are those of the exponent and the next.
fn is_float<T>(pattern: &NanPattern<T>, bits_of: impl Fn(&T) -> u64, found: u64, quiet: u64) -> bool {
    match pattern {
        NanPattern::Value(value) => found == bits_of(value),
        NanPattern::ArithmeticNan => found & quiet == quiet,
        NanPattern::CanonicalNan => found & (quiet.next_power_of_two() - 1) == quiet,
    }
}

fn is_match(expected: &WastRet<'_>, found: Value) -> bool {
    let WastRet::Core(expected) = expected else { return false };
    let lane = |index: usize, bits: usize| (found.bits >> (index * bits)) as u64 & (u64::MAX >> (64 - bits));
    let single = |(index, pattern)| {
        is_float(pattern, |value: &wast::token::F32| value.bits.into(), lane(index, 32), 0x7fc << 20)
    };
    let double = |(index, pattern)| {
        is_float(pattern, |value: &wast::token::F64| value.bits, lane(index, 64), 0x7ff8 << 48)
    };
    let bytes = |expected: &[u8]| expected == found.bits.to_le_bytes();
    match (expected, found.ty) {
        (&WastRetCore::I32(value), ValType::I32) => value == found.bits as i32,
        (&WastRetCore::I64(value), ValType::I64) => value == found.bits as i64,
        (WastRetCore::F32(pattern), ValType::F32) => single((0, pattern)),
        (WastRetCore::F64(pattern), ValType::F64) => double((0, pattern)),
        (WastRetCore::V128(pattern), ValType::V128) => match pattern {
            V128Pattern::I8x16(lanes) => bytes(lanes.map(i8::to_le_bytes).as_flattened()),
            V128Pattern::I16x8(lanes) => bytes(lanes.map(i16::to_le_bytes).as_flattened()),
            V128Pattern::I32x4(lanes) => bytes(lanes.map(i32::to_le_bytes).as_flattened()),
            V128Pattern::I64x2(lanes) => bytes(lanes.map(i64::to_le_bytes).as_flattened()),
            V128Pattern::F32x4(lanes) => lanes.iter().enumerate().all(single),
            V128Pattern::F64x2(lanes) => lanes.iter().enumerate().all(double),
        },
        (WastRetCore::RefNull(Some(ty)), _) => found == null(ty),
        (&WastRetCore::RefExtern(Some(number)), _) => found == external(number),
        (WastRetCore::RefFunc(None), ValType::FUNCREF) => found.bits != 0,
        _ => false,
    }
}
