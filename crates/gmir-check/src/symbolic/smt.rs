//! Formulas as SMT-LIB text. Every term is a bit vector, conditions included.

use super::{Graph, Node};
use gmir_ir::Int;
use gmir_ir::domain::TermIndex;
use gmir_ir::domain::{FloatFormat, FloatOp, Primitive, Rounding, Term};
use std::collections::BTreeSet;

pub(crate) fn name(term: Term) -> String {
    format!("t{}", term.index())
}

/// The expression for what the byte at `address` holds on entry.
pub(crate) fn initial_byte(address: &Int) -> String {
    format!("(memory {})", literal(address))
}

fn literal(value: &Int) -> String {
    format!("(_ bv{} {})", value.zext_or_trunc(value.width() + 1), value.width())
}

fn sort(width: u32) -> String {
    format!("(_ BitVec {width})")
}

/// Whether the solver is told only that `op` is some function.
fn is_opaque(op: FloatOp) -> bool {
    matches!(op, FloatOp::Rem | FloatOp::Scale | FloatOp::Math(_))
}

/// Whether `formula` may have solutions that no run has.
pub(crate) fn is_approximate(graph: &Graph, formula: Term) -> bool {
    let is_opaque = |node: &Node| matches!(node, &Node::Apply(Primitive::Float(op), _) if is_opaque(op));
    graph.cone(&[formula]).iter().any(|(_, node)| is_opaque(node))
}

/// Whether `formula` needs no theory but that of bit vectors.
pub(crate) fn is_of_bits(graph: &Graph, formula: Term) -> bool {
    let is_other = |node: &Node| matches!(node, Node::Initial(_) | Node::Apply(Primitive::Float(_), _));
    !graph.cone(&[formula]).iter().any(|(_, node)| is_other(node))
}

/// The [`query`] for a solver that has just been reset. One that is told its logic starts five times as quickly.
pub(crate) fn script(graph: &Graph, formula: Term, bound: &[Term]) -> String {
    let is_plain = bound.is_empty() && graph.address_width().is_none() && is_of_bits(graph, formula);
    format!("{}{}", if is_plain { "(set-logic QF_BV)\n" } else { "" }, query(graph, formula, bound))
}

/// Declares the variables, and asserts that `formula` holds for every value of those that are `bound`.
pub(crate) fn query(graph: &Graph, formula: Term, bound: &[Term]) -> String {
    let mut declarations = BTreeSet::new();
    for variable in graph.variables().into_iter().filter(|variable| bound.binary_search(variable).is_err()) {
        declarations.insert(format!("(declare-const {} {})\n", name(variable), sort(variable.width())));
    }
    declarations.extend(
        graph.address_width().map(|width| format!("(declare-fun memory ({}) {})\n", sort(width), sort(8))),
    );

    let (mut body, mut open) = (String::from("(assert "), 1);
    if !bound.is_empty() {
        let binders: String =
            bound.iter().map(|&term| format!("({} {})", name(term), sort(term.width()))).collect();
        body += &format!("(forall ({binders})\n");
        open += 1;
    }
    for (term, node) in graph.cone(&[formula]) {
        let expression = match node {
            Node::Variable(_) | Node::Unknown(_) => continue,
            Node::Constant(value) => literal(&value),
            Node::Initial(address) => format!("(memory {})", name(address)),
            Node::Apply(Primitive::Float(op), operands) if is_opaque(op) => {
                let function = format!("|{op:?} {}|", term.width());
                let sorts: String = operands.iter().map(|operand| sort(operand.width())).collect();
                declarations.insert(format!("(declare-fun {function} ({sorts}) {})\n", sort(term.width())));
                with_known_nans(op, &operands, call(&function, operands.iter().copied().map(name)))
            }
            Node::Apply(primitive, operands) => expression(primitive, term.width(), &operands),
        };
        body += &format!("(let (({} {expression}))\n", name(term));
        open += 1;
    }
    format!("{}{body}(= {} #b1){}\n", String::from_iter(declarations), name(formula), ")".repeat(open))
}

/// All that the solver is told of a remainder is that it is a NaN if an input is.
fn with_known_nans(op: FloatOp, operands: &[Term], result: String) -> String {
    let (FloatOp::Rem, Some(format)) = (op, FloatFormat::of_width(operands[0].width())) else {
        return result;
    };
    let magnitude = literal(&Int::signed_max(operands[0].width()));
    let is_nan =
        |&bits: &Term| format!("(bvugt (bvand {} {magnitude}) {})", name(bits), literal(&format.infinity()));
    format!("(ite {} {} {result})", call("or", operands.iter().map(is_nan)), literal(&format.default_nan()))
}

fn call(function: &str, arguments: impl Iterator<Item = String>) -> String {
    format!("({function} {})", arguments.collect::<Vec<_>>().join(" "))
}

fn expression(primitive: Primitive, width: u32, operands: &[Term]) -> String {
    let all = |function: &str| call(function, operands.iter().copied().map(name));
    let (x, from) = (name(operands[0]), operands[0].width());
    let condition = |relation| format!("(ite {} #b1 #b0)", all(relation));
    let slice = |offset: u32, width: u32| format!("((_ extract {} {offset}) {x})", offset + width - 1);
    let high_product = |extension| {
        let factors = operands.iter().map(|&factor| format!("((_ {extension} {width}) {})", name(factor)));
        format!("((_ extract {} {width}) {})", 2 * width - 1, call("bvmul", factors))
    };
    let first_set = |bits: &mut dyn Iterator<Item = u32>| {
        let tests = bits
            .enumerate()
            .map(|(count, bit)| format!("(ite (= {} #b1) (_ bv{count} {width}) ", slice(bit, 1)));
        format!("{}(_ bv{width} {width}){}", tests.collect::<String>(), ")".repeat(width as usize))
    };
    match primitive {
        Primitive::Not => all("bvnot"),
        Primitive::And => all("bvand"),
        Primitive::Or => all("bvor"),
        Primitive::Xor => all("bvxor"),
        Primitive::Add => all("bvadd"),
        Primitive::Sub => all("bvsub"),
        Primitive::Mul => all("bvmul"),
        Primitive::UMulHigh => high_product("zero_extend"),
        Primitive::SMulHigh => high_product("sign_extend"),
        Primitive::UDiv => all("bvudiv"),
        Primitive::URem => all("bvurem"),
        Primitive::SDiv => all("bvsdiv"),
        Primitive::SRem => all("bvsrem"),
        Primitive::Shl => all("bvshl"),
        Primitive::LShr => all("bvlshr"),
        Primitive::AShr => all("bvashr"),
        Primitive::Equal => condition("="),
        Primitive::ULess => condition("bvult"),
        Primitive::SLess => condition("bvslt"),
        Primitive::Select => format!("(ite (= {x} #b1) {} {})", name(operands[1]), name(operands[2])),
        Primitive::Extract(offset) => slice(offset, width),
        Primitive::Concat => format!("(concat {} {x})", name(operands[1])),
        Primitive::ZeroExtend => all(&format!("(_ zero_extend {})", width - from)),
        Primitive::SignExtend => all(&format!("(_ sign_extend {})", width - from)),
        Primitive::CountOnes => {
            let (count, count_width) = count_ones(&slice, 0, width);
            format!(
                "((_ extract {} 0) ((_ zero_extend {}) {count}))",
                width - 1,
                width.saturating_sub(count_width)
            )
        }
        Primitive::LeadingZeros => first_set(&mut (0..width).rev()),
        Primitive::TrailingZeros => first_set(&mut (0..width)),
        Primitive::Reverse(group) => {
            call("concat", (0..width / group).map(|index| slice(index * group, group)))
        }
        Primitive::Float(op) => float_expression(op, width, operands),
    }
}

/// Adds up `count` bits as a tree, each sum just wide enough, and gives the total with its width.
fn count_ones(slice: &dyn Fn(u32, u32) -> String, offset: u32, count: u32) -> (String, u32) {
    if count == 1 {
        return (slice(offset, 1), 1);
    }
    let width = count.ilog2() + 1;
    let halves =
        [count_ones(slice, offset, count / 2), count_ones(slice, offset + count / 2, count - count / 2)];
    (
        call(
            "bvadd",
            halves.into_iter().map(|(sum, from)| format!("((_ zero_extend {}) {sum})", width - from)),
        ),
        width,
    )
}

fn float_expression(op: FloatOp, width: u32, operands: &[Term]) -> String {
    let fields = |width| {
        FloatFormat::of_width(width)
            .map(|format| format!("{} {}", format.exponent_bits, format.fraction_bits + 1))
            .unwrap_or_default()
    };
    let mode = |rounding| match rounding {
        Rounding::NearestEven => "RNE",
        Rounding::NearestAway => "RNA",
        Rounding::TowardZero => "RTZ",
        Rounding::Up => "RTP",
        Rounding::Down => "RTN",
    };
    let floats = operands.iter().map(|&bits| format!("((_ to_fp {}) {})", fields(bits.width()), name(bits)));
    let result = match op {
        FloatOp::Add => call("fp.add RNE", floats),
        FloatOp::Mul => call("fp.mul RNE", floats),
        FloatOp::Div => call("fp.div RNE", floats),
        FloatOp::MulAdd => call("fp.fma RNE", floats),
        FloatOp::Sqrt => call("fp.sqrt RNE", floats),
        FloatOp::ToIntegral(rounding) => call(&format!("fp.roundToIntegral {}", mode(rounding)), floats),
        FloatOp::Convert(rounding) => {
            call(&format!("(_ to_fp {}) {}", fields(width), mode(rounding)), floats)
        }
        FloatOp::FromUnsigned => format!("((_ to_fp_unsigned {}) RNE {})", fields(width), name(operands[0])),
        FloatOp::Rem | FloatOp::Scale | FloatOp::Math(_) => {
            unreachable!("`query` declares these as functions")
        }
    };
    let nan = FloatFormat::of_width(width).map_or_else(|| Int::zero(width), FloatFormat::default_nan);
    format!("(let ((r {result})) (ite (fp.isNaN r) {} (fp.to_ieee_bv r)))", literal(&nan))
}
