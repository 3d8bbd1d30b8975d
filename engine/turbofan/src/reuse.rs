//! Reusing Cranelift's work. The oracle runs a program several times over, and most of its functions are lowered alike
//! each time but for their addresses, so those are compiled as placeholders and filled in afterwards.

use crate::target::Template;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use t8_lowering::{Block, ExitId, Instruction, Operand, Program, Var, Width};

/// The top six bytes of a placeholder. As a double it is a signalling NaN, and as a value it is nothing.
const MARK: u64 = 0xfff4_a5c3_96e1;

/// Replaces each address in a program by a placeholder, and gives the addresses.
pub fn take_addresses(program: &mut Program) -> Vec<u64> {
    // The VM is always the first, however low its address.
    let (mut addresses, mut numbers) = (vec![program.linkage.vm], FxHashMap::default());
    let mut placeholder = |bits: u64| {
        let is_address = (1 << 32..1 << 47).contains(&bits) || bits >> 16 == MARK;
        if !is_address || addresses.len() > u16::MAX.into() && !numbers.contains_key(&bits) {
            return bits;
        }
        *numbers.entry(bits).or_insert_with(|| {
            addresses.push(bits);
            MARK << 16 | (addresses.len() - 1) as u64
        })
    };
    for instruction in &mut program.instructions {
        instruction.for_each_operand_mut(|operand| {
            if let Operand::Bits(bits) = operand {
                *bits = placeholder(*bits)
            }
        });
    }
    addresses
}

/// What stands for the VM.
pub const VM: u64 = MARK << 16;

pub fn with_addresses(template: &Template, addresses: &[u64]) -> Vec<u8> {
    let mut bytes = template.bytes.clone();
    for start in memchr::memmem::find_iter(&template.bytes, &MARK.to_le_bytes()[..6]).map(|mark| mark - 2) {
        let number = u16::from_le_bytes([bytes[start], bytes[start + 1]]);
        bytes[start..start + 8].copy_from_slice(&addresses[usize::from(number)].to_le_bytes());
    }
    bytes
}

/// All that Cranelift's output depends on, with the variables of each exit in a row.
#[derive(PartialEq, Eq, Hash)]
struct Key(Vec<Instruction>, Vec<Block>, Vec<Width>, Vec<Option<Var>>, usize, u64);

pub fn cached(program: &Program, compile: impl FnOnce() -> Template) -> Rc<Template> {
    const MAX_KEPT: usize = 128;
    const MAX_INSTRUCTIONS: usize = 4096;
    thread_local!(static KEPT: RefCell<FxHashMap<Key, Rc<Template>>> = RefCell::default());
    if program.instructions.len() > MAX_INSTRUCTIONS {
        return Rc::new(compile());
    }
    let Program { instructions, blocks, widths, exits, scratch_words, linkage, .. } = program;
    let mut exit_vars = Vec::new();
    for exit in 0..exits.len() as u32 {
        exit_vars.extend(program.exit_vars(ExitId(exit)).iter().copied().map(Some).chain([None]));
    }
    let key =
        Key(instructions.clone(), blocks.clone(), widths.clone(), exit_vars, *scratch_words, linkage.preserving_call);
    KEPT.with_borrow_mut(|kept| {
        if kept.len() >= MAX_KEPT {
            kept.clear();
        }
        Rc::clone(kept.entry(key).or_insert_with(|| Rc::new(compile())))
    })
}
