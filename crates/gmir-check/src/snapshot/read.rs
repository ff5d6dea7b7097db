//! Reads a snippet, by filling in what it leaves unsaid and handing it to the `.mir` reader.

use gmir_builder::MachineIRBuilder;
use gmir_ir::{Arity, AttrKind, Function, Int, Opcode, OpcodeInfo, TypeClass};
use gmir_text::Reader;
use std::collections::HashMap;

/// The name of a stand-in for a number, before the number's position in the list of them.
const NUMBER: &str = "number$";

/// Reads a snippet, or a whole `.mir` document.
pub(super) fn read(
    text: &str,
    reader: &mut Reader,
    custom: &[&'static OpcodeInfo],
) -> Result<Function, String> {
    let mut expansion = Expansion::default();
    let full = if text.contains("body:") { text.into() } else { expansion.expand(text, custom)? };
    let mut function = reader.parse_function(&full).map_err(|error| error.render("snippet"))?;

    let insts: Vec<_> = function.all_insts().collect();
    for inst in insts {
        let Some(&stand_in) = function.results(inst).first() else { continue };
        let name = function.reg_name(stand_in).map_or("", |name| &function[name]);
        let position = name.strip_prefix(NUMBER).and_then(|position| position.parse::<usize>().ok());
        let Some(&(number, _)) = position.and_then(|position| expansion.numbers.get(position)) else {
            continue;
        };
        let ty = function.ty(stand_in);
        let mut builder = MachineIRBuilder::before(&mut function, inst);
        let constant = match (Int::parse(ty.element_bits(), number), number.parse()) {
            (Some(bits), _) => builder.constant(ty, bits),
            (_, Ok(float)) if number.contains(['.', 'e']) => builder.fconstant(ty, float),
            _ => return Err(format!("{number} is not a {ty}")),
        };
        function.replace_uses(stand_in, constant);
        function.erase(inst);
    }
    function.verify().map_err(|error| error.to_string())?;
    Ok(function)
}

/// What a snippet leaves unsaid.
#[derive(Default)]
struct Expansion<'t> {
    types: HashMap<&'t str, String>,
    defined: Vec<&'t str>,
    used: Vec<&'t str>,
    /// Each number and its type.
    numbers: Vec<(&'t str, String)>,
}

/// The parts of an instruction's text.
struct Line<'t> {
    results: Vec<Operand<'t>>,
    /// All that comes before the operands.
    head: &'t str,
    opcode: &'t str,
    operands: Vec<Operand<'t>>,
    memory: &'t str,
}

/// `%x(s32)`, `%x:_(s32)`, `5(s32)` or anything else.
struct Operand<'t> {
    text: &'t str,
    name: &'t str,
    ty: Option<&'t str>,
}

impl<'t> Line<'t> {
    fn new(line: &'t str) -> Option<Self> {
        let (code, memory) = line.split_at(line.find(" :: ").unwrap_or(line.len()));
        let (results, rest) = code.split_once(" = ").unwrap_or(("", code));
        let opcode = rest.split(' ').find(|word| word.starts_with(|c: char| c.is_ascii_uppercase()))?;
        let (head, operands) = code.split_at(code.len() - rest.len() + rest.find(opcode)? + opcode.len());
        Some(Self {
            results: Operand::list(results),
            head,
            opcode,
            operands: Operand::list(operands),
            memory,
        })
    }
}

impl<'t> Operand<'t> {
    fn list(text: &'t str) -> Vec<Self> {
        let mut depth = 0;
        let separates = |c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        };
        let operand = |text: &'t str| {
            let ty = text.split_once('(').and_then(|(_, ty)| ty.strip_suffix(')'));
            Self { text, name: text.split([':', '(']).next().unwrap_or(text), ty }
        };
        text.split(separates).map(str::trim).filter(|text| !text.is_empty()).map(operand).collect()
    }

    fn is_register(&self) -> bool {
        let others = ["%bb.", "%stack.", "%fixed-stack.", "%jump-table.", "%const."];
        self.name.starts_with('%') && !others.iter().any(|prefix| self.name.starts_with(prefix))
    }

    fn is_number(&self) -> bool {
        self.name.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
    }
}

impl<'t> Expansion<'t> {
    fn expand(&mut self, text: &'t str, custom: &[&'static OpcodeInfo]) -> Result<String, String> {
        let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'));
        for line in lines().filter_map(Line::new) {
            let registers = line.results.iter().chain(&line.operands).filter(|operand| operand.is_register());
            self.types.extend(registers.filter_map(|register| Some((register.name, register.ty?.into()))));
            self.defined
                .extend(line.results.iter().filter(|result| result.is_register()).map(|result| result.name));
        }

        let (mut body, mut start) = (Vec::new(), None);
        for text in lines() {
            let Some(line) = Line::new(text) else {
                body.push(text.to_owned());
                continue;
            };
            start.get_or_insert(body.len() + usize::from(line.opcode == "G_PARAMS"));
            let info = Opcode::from_name(line.opcode).and_then(Opcode::info);
            body.push(
                self.instruction(
                    &line,
                    info.or(custom.iter().copied().find(|info| info.name == line.opcode)),
                )?,
            );
        }

        let params = self.used.iter().filter(|name| !self.defined.contains(name));
        let params: Vec<_> = params.map(|name| format!("{name}:_({})", self.types[name])).collect();
        let params = (!params.is_empty()).then(|| format!("{} = G_PARAMS", params.join(", ")));
        let numbers = self.numbers.iter().enumerate();
        let numbers =
            numbers.map(|(position, (_, ty))| format!("%{NUMBER}{position}:_({ty}) = G_IMPLICIT_DEF"));
        let start = start.unwrap_or(body.len());
        body.splice(start..start, params.into_iter().chain(numbers));
        if !text.contains("RET") {
            self.defined.retain(|name| !self.used.contains(name));
            body.push(format!("G_RETURN {}", self.defined.join(", ")));
        }
        Ok(body.join("\n"))
    }

    /// The text of `line`, with a stand-in for each number.
    fn instruction(&mut self, line: &Line<'t>, info: Option<&OpcodeInfo>) -> Result<String, String> {
        let is_input = |position: usize, operand: &Operand| {
            let is_immediate = |info: &OpcodeInfo| {
                position >= info.inputs.len() && matches!(info.attr, AttrKind::Imm | AttrKind::Imms)
            };
            let takes_numbers = |info: &OpcodeInfo| !is_immediate(info) && info.attr != AttrKind::Verbatim;
            operand.is_register() || operand.is_number() && info.is_some_and(takes_numbers)
        };
        let mut inputs = Vec::new();
        for (place, operand) in line.operands.iter().enumerate() {
            if is_input(inputs.len(), operand) {
                inputs.push((place, operand));
            }
        }

        let mut input_types = Vec::new();
        let mut operands: Vec<_> = line.operands.iter().map(|operand| operand.text.to_owned()).collect();
        for (position, &(place, operand)) in inputs.iter().enumerate() {
            let implied = || self.implied_type(info?, position, line, inputs.iter().map(|&(_, input)| input));
            let Some(ty) = self.stated_type(operand).or_else(implied) else {
                return Err(match info {
                    Some(_) => format!("give `{0}` a type, as in `{0}(s32)`", operand.name),
                    None => format!("`{}` is unknown; `Snapshots::with_opcodes` takes your own", line.opcode),
                });
            };
            input_types.push(ty.clone());
            if operand.is_number() {
                operands[place] = format!("%{NUMBER}{}", self.numbers.len());
                self.numbers.push((operand.name, ty));
            } else if !self.used.contains(&operand.name) {
                self.used.push(operand.name);
                self.types.insert(operand.name, ty);
            }
        }
        Ok(format!("{} {}{}", self.typed_head(line, info, &input_types), operands.join(", "), line.memory))
    }

    /// All that comes before the operands, with the types of the results that the inputs imply.
    fn typed_head(&mut self, line: &Line<'t>, info: Option<&OpcodeInfo>, input_types: &[String]) -> String {
        let (Some(info), Some((_, rest))) = (info, line.head.split_once(" = ")) else {
            return line.head.into();
        };
        let mut results = Vec::new();
        for (position, result) in line.results.iter().enumerate() {
            let implied = || implied_result_type(info, position, input_types);
            results.push(match self.stated_type(result).or_else(implied) {
                Some(ty) if result.text == result.name && result.is_register() => {
                    format!("{}:_({})", result.name, self.types.entry(result.name).or_insert(ty))
                }
                _ => result.text.into(),
            });
        }
        format!("{} = {rest}", results.join(", "))
    }

    fn stated_type(&self, operand: &Operand) -> Option<String> {
        operand.ty.map(str::to_owned).or_else(|| self.types.get(operand.name).cloned())
    }

    /// The type of an operand with the same type index as input `position`, or else the usual one.
    fn implied_type<'l>(
        &self,
        info: &OpcodeInfo,
        position: usize,
        line: &'l Line,
        inputs: impl Iterator<Item = &'l Operand<'l>>,
    ) -> Option<String> {
        let index = info.input_type_index(position)?;
        let results = line
            .results
            .iter()
            .enumerate()
            .map(|(position, result)| (info.result_type_index(position), result));
        let inputs = inputs.enumerate().map(|(position, input)| (info.input_type_index(position), input));
        let mut alike = results.chain(inputs).filter(|&(other, _)| other == Some(index));
        alike.find_map(|(_, operand)| self.stated_type(operand)).or_else(|| {
            let result = line.results.first().and_then(|result| self.stated_type(result));
            match (info.classes.first()?, info.classes.get(index)?) {
                (_, TypeClass::Bool) => Some("s1".into()),
                (_, TypeClass::Pointer) => Some("p0".into()),
                (TypeClass::Pointers, TypeClass::Int) | (_, TypeClass::Scalar)
                    if info.arity == Arity::Fixed =>
                {
                    Some("s64".into())
                }
                (TypeClass::Vector, TypeClass::Single) => {
                    Some(result?.rsplit(' ').next()?.trim_end_matches('>').into())
                }
                _ => result.filter(|_| info.inputs.contains(&0)),
            }
        })
    }
}

/// The type of an input with the same type index as result `position`, or else a bit for each lane of a boolean.
fn implied_result_type(info: &OpcodeInfo, position: usize, input_types: &[String]) -> Option<String> {
    let index = info.result_type_index(position)?;
    let alike = (0..input_types.len()).find(|&input| info.input_type_index(input) == Some(index));
    alike.map(|input| input_types[input].clone()).or_else(|| {
        let lanes = input_types.first()?.split_once(" x ");
        let boolean = lanes.map_or("s1".into(), |(lanes, _)| format!("{lanes} x s1>"));
        (info.classes.get(index) == Some(&TypeClass::Bool)).then_some(boolean)
    })
}
