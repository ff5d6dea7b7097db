//! Calls and returns, in gmir's own form and in LLVM's.

use super::libcall::Libcall;
use super::{Frame, MAX_DEPTH, MAX_LANES, Machine, Result, Returned};
use crate::Reason;
use crate::code::{Action, Code, Statement, TargetCall};
use crate::convention::{Location, Register};
use crate::engine::{ExternalCall, Lanes};
use crate::interface::Interface;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Lane, Term};
use gmir_ir::opcodes::G_TAIL_CALL;
use gmir_ir::{AbiClass, CallData, Llt};
use smallvec::smallvec;
use std::mem;

enum Callee<'a> {
    Function(&'a Code<'a>),
    Library(Libcall),
    External(String),
}

impl<'a> Machine<'a> {
    /// Passes the arguments as `interface` says, runs the function, and collects its results.
    pub(super) fn call_from_outside(&mut self, interface: &Interface) -> Result<Returned> {
        if self.frame.code.function.signature().is_none() {
            let arguments = mem::take(&mut self.arguments);
            let params = interface.params.iter().map(|param| param.ty).zip(&interface.places);
            let result = interface.result.iter().map(|(ty, place)| (*ty, place));
            for (ty, place) in result.chain(params).filter(|(_, place)| place.is_indirect) {
                let buffer = self.allocate(ty.bytes().into(), 16)?;
                self.pass_part(place.parts[0], smallvec![Lane::defined(self.address(buffer.start).term())])?;
            }
            for ((value, &param), place) in
                arguments.into_iter().zip(&interface.params).zip(&interface.places)
            {
                self.pass(value, param, place)?;
            }
        }
        let result_buffer = self.objects.first().copied();
        self.enter_frame()?;
        let returned = self.finish()?;
        let Some((ty, place)) = &interface.result else { return Ok(returned) };
        self.physical.clear();
        let value = if let (true, Some(buffer)) = (place.is_indirect, result_buffer) {
            smallvec![Lane::defined(
                self.read(self.address(buffer.start), None, ty.bytes()).extract(0, ty.bits()).term()
            )]
        } else if returned.iter().map(|(at, _)| at.map(Location::Register)).eq(place
            .parts
            .iter()
            .copied()
            .map(Some))
        {
            self.receive(returned)?;
            self.fetch(*ty, place)?
        } else {
            return Ok(returned);
        };
        Ok(smallvec![(None, value)])
    }

    fn enter_frame(&mut self) -> Result {
        if self.callers.len() > MAX_DEPTH || self.lanes.len() + self.frame.code.lanes > MAX_LANES {
            return Err(Reason::Limit("calls nest too deeply, or a frame is too large".into()));
        }
        (self.frame.lanes, self.frame.objects) = (self.lanes.len(), self.objects.len());
        (self.frame.guard, self.frame.stack_pointer) = (self.guard, self.stack_pointer);
        self.lanes.resize(self.lanes.len() + self.frame.code.lanes, Lane::defined(Term::FALSE));
        self.allocate_frame()
    }

    fn call_function(&mut self, code: &'a Code<'a>) -> Result {
        let (caller, callee) = (self.frame.code.function, code.function);
        if caller.signature().is_some() != callee.signature().is_some()
            || caller.data_model() != callee.data_model()
        {
            return Err(Reason::unsupported("the callee is in another form, or has another data model"));
        }
        // On formulas, other paths may still need the frame.
        let Frame { position, guard, ref pending, ref returned, .. } = self.frame;
        let is_last_path = guard == self.guard && pending.is_empty() && returned.is_none();
        if is_last_path && self.frame.code.steps[position].info.opcode == G_TAIL_CALL {
            self.free_frame();
            self.lanes.truncate(self.frame.lanes);
            self.frame = Frame::new(code);
        } else {
            self.callers.push(mem::replace(&mut self.frame, Frame::new(code)));
        }
        self.enter_frame()
    }

    /// Goes back to the caller, or gives the results if there is none.
    pub(super) fn leave_frame(&mut self) -> Result<Option<Returned>> {
        let returned = self.frame.returned.take();
        let goes_on = self.bits(self.frame.guard) & !self.bits(self.traps.any);
        self.set_guard(goes_on.term());
        self.free_frame();
        let Some(caller) = self.callers.pop() else { return Ok(Some(returned.unwrap_or_default())) };
        self.lanes.truncate(self.frame.lanes);
        self.frame = caller;
        match returned {
            Some(returned) => self.resume(returned)?,
            None => self.set_guard(Term::FALSE),
        }
        Ok(None)
    }

    /// Completes the running call with what the callee returned.
    fn resume(&mut self, returned: Returned) -> Result {
        let step = &self.frame.code.steps[self.frame.position];
        match &step.action {
            Action::Call(call) if call.is_tail => self.return_values(returned),
            Action::Call(_) => self.receive(returned),
            _ if step.info.opcode == G_TAIL_CALL => self.return_values(returned),
            _ => {
                step.results.iter().zip(returned).for_each(|(&reg, (_, value))| self.set(reg, &value));
                Ok(())
            }
        }
    }

    /// Leaves the physical registers holding `returned` and nothing else.
    fn receive(&mut self, returned: Returned) -> Result {
        self.physical.clear();
        let mut in_registers = returned.into_iter().filter_map(|(register, value)| Some((register?, value)));
        in_registers.try_for_each(|(register, value)| self.write_physical(register, value))
    }

    pub(super) fn return_registers(&mut self, registers: &[Register]) -> Result {
        let values = registers.iter().map(|&register| Ok((Some(register), self.held_in(register)?)));
        self.return_values(values.collect::<Result<_>>()?)
    }

    pub(super) fn return_values(&mut self, mut values: Returned) -> Result {
        if let Some(earlier) = &self.frame.returned {
            let shape = |(at, lanes): &(_, Lanes)| (*at, lanes.len(), lanes[0].bits.width());
            if !earlier.iter().map(shape).eq(values.iter().map(shape)) {
                return Err(Reason::unsupported("its returns differ in their registers or types"));
            }
            let lanes = values.iter_mut().flat_map(|(_, lanes)| lanes);
            lanes
                .zip(earlier.iter().flat_map(|(_, lanes)| lanes))
                .for_each(|(new, &old)| *new = self.merge(*new, old));
        }
        self.frame.returned = Some(values);
        self.set_guard(Term::FALSE);
        Ok(())
    }

    /// Finds what is called: `name`, or else the address in the first input.
    fn callee(&self, name: Option<&str>, step: &Statement) -> Result<Callee<'a>> {
        let (program, is_open) = (self.surroundings.program, self.surroundings.is_open);
        let name = match (name, step.inputs.first()) {
            (Some(name), _) => name,
            (None, None) => return Err(Reason::unsupported("the callee is in a physical register")),
            (None, Some(&reg)) => {
                let address = self.fixed(self.defined(self.get(reg)[0], "calls poison")?, "the callee")?;
                if is_open {
                    return Ok(Callee::External(self.symbol_at(address)));
                }
                program
                    .name_at(address)
                    .ok_or_else(|| Reason::Undefined("calls what is no function".into()))?
            }
        };
        if let Some(code) = program.code(name).filter(|_| !is_open) {
            return code.map(Callee::Function).map_err(|stop| stop.reason);
        }
        match Libcall::named(
            name,
            self.frame.code.convention.filter(|_| step.attr.kind() != gmir_ir::AttrKind::Call),
        ) {
            Some(libcall) => Ok(Callee::Library(libcall)),
            None if is_open => Ok(Callee::External(name.into())),
            None => Err(Reason::Unsupported(format!(
                "`{name}` is neither in the program nor a known library routine"
            ))),
        }
    }

    /// The symbol of the running function that lies at `address`, or else the address as text.
    fn symbol_at(&self, address: u64) -> String {
        let function = self.frame.code.function;
        let mut names = self.frame.code.steps.iter().filter_map(|step| match step.attr {
            gmir_ir::Attr::Symbol(symbol) => Some(&function[function[symbol].name]),
            _ => None,
        });
        let name = names.find(|name| crate::program::arbitrary_address(self.map, name) == address);
        name.map_or_else(|| format!("{address:#x}"), str::to_owned)
    }

    pub(super) fn call_with_values(&mut self, step: &Statement, call: &CallData) -> Result {
        let function = self.frame.code.function;
        let callee = self.callee(call.callee.map(|symbol| &function[function[symbol].name]), step)?;
        let inputs = &step.inputs[usize::from(call.callee.is_none())..];
        let arguments: Vec<Lanes> = inputs.iter().map(|&reg| self.get(reg)).collect();
        let types = || call.signature.results().iter().map(|result| result.ty).collect::<Vec<_>>();
        let results = match callee {
            Callee::Function(code) => {
                let types = |signature: &gmir_ir::Signature| {
                    [signature.params(), signature.results()]
                        .map(|list| list.iter().map(|p| p.ty).collect::<Vec<_>>())
                };
                if code
                    .function
                    .signature()
                    .is_some_and(|signature| types(signature) != types(&call.signature))
                {
                    return self.dead_end("the callee has another signature");
                }
                self.arguments = arguments;
                return self.call_function(code);
            }
            Callee::Library(libcall) => self.call_library_with_values(&libcall, &arguments, &types())?,
            Callee::External(name) => self.call_external(&name, &arguments, &types())?,
        };
        self.resume(results.into_iter().map(|value| (None, value)).collect())
    }

    pub(super) fn call_in_registers(&mut self, step: &Statement, call: &TargetCall) -> Result {
        let callee = self.callee(call.callee.as_deref(), step)?;
        self.physical.retain(|(held, ..)| call.arguments.iter().any(|(passed, _)| passed == held));
        let returned = match callee {
            Callee::Function(code) => return self.call_function(code),
            Callee::Library(libcall) => self.call_library_in_registers(&libcall, call)?,
            Callee::External(name) => {
                let held =
                    call.arguments.iter().filter_map(|&(register, _)| self.physical(register).transpose());
                let types: Vec<_> = call.results.iter().map(|&(_, bits)| Llt::scalar(bits)).collect();
                let results = self.call_external(&name, &held.collect::<Result<Vec<_>>>()?, &types)?;
                call.results.iter().map(|&(register, _)| Some(register)).zip(results).collect()
            }
        };
        self.resume(returned)
    }

    fn call_library_in_registers(&mut self, libcall: &Libcall, call: &TargetCall) -> Result<Returned> {
        let convention =
            self.frame.code.convention.ok_or_else(|| Reason::unsupported("the machine is unknown"))?;
        let floats =
            call.arguments.iter().chain(&call.results).filter(|(at, _)| matches!(at, Register::Float(_)));
        let params: Vec<_> = libcall.params.iter().map(|ty| ty.on(self.model)).collect();
        let result = libcall.result.map(|ty| ty.on(self.model));
        // A tail call does not list its result, so a float one is taken to come back in a float register.
        let unlisted =
            result.filter(|result| call.is_tail && result.class == AbiClass::Float && result.ty.bits() <= 64);
        let float_bits = floats.map(|&(_, bits)| bits).chain(unlisted.map(|result| result.ty.bits())).max();
        let assigned = convention.assign(result, &params, float_bits.unwrap_or(0));
        let (result_place, places) =
            assigned.ok_or_else(|| Reason::unsupported("the machine lacks this routine"))?;
        let arguments = params.iter().zip(&places).map(|(&param, place)| self.fetch_argument(param, place));
        let value = self.call_library(
            libcall,
            &arguments.collect::<Result<Vec<_>>>()?,
            result.map(|result| result.ty),
        )?;
        let Some(((value, result), place)) = value.zip(result).zip(result_place) else {
            return Ok(Returned::new());
        };
        self.pass(smallvec![value], result, &place)?;
        let registers = place.parts.iter().filter_map(|&at| match at {
            Location::Register(register) if !place.is_indirect => Some(register),
            _ => None,
        });
        registers.map(|register| Ok((Some(register), self.held_in(register)?))).collect()
    }

    fn call_external(&mut self, callee: &str, arguments: &[Lanes], types: &[Llt]) -> Result<Vec<Lanes>> {
        let pointers = arguments.iter().flatten().filter(|lane| lane.bits.width() == self.map.pointer_bits);
        let objects = pointers.filter_map(|lane| self.object_at(lane.bits)).map(|(_, o)| o.start..o.end());
        let mut shared: Vec<_> = objects.collect();
        if self.outgoing > 0 {
            let start = self.fixed(self.bits(self.stack_pointer), "the stack pointer")?;
            shared.push(start..start + u64::from(self.outgoing));
        }
        // Recording the call takes memory, which the step limit must bound.
        self.charge(32 + shared.iter().map(|range| (range.end - range.start) / 64).sum::<u64>())?;
        let results: Vec<_> =
            types.iter().flat_map(|ty| (0..ty.lanes()).map(|_| ty.element_bits())).collect();
        let terms =
            self.engine.call(&ExternalCall { callee, arguments, shared: &shared, results: &results })?;
        let mut lanes = terms.into_iter().map(Lane::defined);
        Ok(types.iter().map(|ty| lanes.by_ref().take(ty.lanes() as usize).collect()).collect())
    }
}
