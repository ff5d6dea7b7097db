//! Calling a function whose signature is known only at run time.

use crate::{Backend, Callable, Code, Error};
use gmir_builder::MachineIRBuilder;
use gmir_ir::llt::{P0, S64};
use gmir_ir::{AbiParam, Function, Int, Llt, MemOperand, Reg, Signature};

const NAME: &str = "trampoline";

/// A function of any signature, which takes and gives its values as bits.
///
/// A vector is one number, with its first lane in the lowest bits.
#[derive(Clone, Debug)]
pub struct DynamicCallable {
    name: String,
    signature: Signature,
    /// Takes the packed arguments, and room for the packed results.
    trampoline: Callable<unsafe extern "C" fn(*const u8, *mut u8)>,
    _callee: Code,
}

/// The type and the offset of each value, when they lie end to end in whole bytes.
fn packed(values: &[AbiParam]) -> impl Iterator<Item = (Llt, usize)> {
    values
        .iter()
        .scan(0, |end, value| Some((value.ty, std::mem::replace(end, *end + value.ty.bytes() as usize))))
}

fn trampoline(address: usize, signature: &Signature) -> Function {
    let mut function = Function::new(NAME, Signature::without_results([P0, P0]));
    let b = &mut MachineIRBuilder::at_entry(&mut function);
    let load = |(ty, offset)| {
        let field = b.ptr_add(b.param(0), offset as u64);
        b.load(ty, field, MemOperand::load(ty).aligned(1))
    };
    let arguments: Vec<Reg> = packed(signature.params()).map(load).collect();
    let address = b.constant(S64, address as u64);
    let callee = b.inttoptr(P0, address);
    let results = b.call_indirect(callee, signature, arguments);
    for (result, (ty, offset)) in results.into_iter().zip(packed(signature.results())) {
        let field = b.ptr_add(b.param(1), offset as u64);
        b.store(result, field, MemOperand::store(ty).aligned(1));
    }
    b.ret_void();
    function
}

impl Backend {
    /// Makes the function `name` of `code` callable, whatever its signature is.
    pub fn dynamic_callable(&mut self, code: &Code, name: &str) -> Result<DynamicCallable, Error> {
        let (address, signature) = code.module().function(name)?;
        let mut function = trampoline(address, &signature);
        let trampoline = self.compile(std::slice::from_mut(&mut function), &[])?.callable(NAME)?;
        Ok(DynamicCallable { name: name.into(), signature, trampoline, _callee: code.clone() })
    }
}

impl DynamicCallable {
    /// What it takes and gives.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Calls the function, unless the number or the widths of the arguments are wrong. A trap is an error too.
    ///
    /// # Safety
    ///
    /// As for [`Callable::try_call`].
    #[expect(unsafe_code)]
    pub unsafe fn call(&self, arguments: &[Int]) -> Result<Vec<Int>, Error> {
        let (params, results) = (self.signature.params(), self.signature.results());
        if !arguments.iter().map(Int::width).eq(params.iter().map(|param| param.ty.bits())) {
            let given = arguments.iter().map(|argument| Llt::scalar(argument.width()));
            return Err(Error::signature(
                &self.name,
                &self.signature,
                &Signature::new(given, results.iter().copied()),
            ));
        }
        let input: Vec<u8> = arguments.iter().flat_map(little_endian).collect();
        let mut output = vec![0; results.iter().map(|result| result.ty.bytes() as usize).sum()];
        // SAFETY: each buffer is as long as the values that are packed in it. The caller answers for the callee.
        unsafe { self.trampoline.try_call((input.as_ptr(), output.as_mut_ptr())) }?;
        let read = |(ty, offset): (Llt, usize)| {
            Int::from_le_bytes(ty.bits(), &output[offset..][..ty.bytes() as usize])
        };
        Ok(packed(results).map(read).collect())
    }
}

/// The bytes that a store of `value` leaves.
pub(crate) fn little_endian(value: &Int) -> impl Iterator<Item = u8> {
    (0..value.width().div_ceil(8)).map(|index| value.byte(index))
}
