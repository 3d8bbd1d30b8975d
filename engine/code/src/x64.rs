//! The x86-64 assembler layer. Compiled code keeps the VM in `rbx` and its frame in `rbp`.

use crate::MachineCode;
pub use crate::assembler::{Assembler, DynamicLabel};
pub use dynasmrt::DynasmApi;
use t8_runtime::Vm;
use t8_runtime::layout::{VM_PRESERVED_RESULT, VM_STACK_LIMIT, VM_STRESS_COUNTDOWN};

pub const RAX: u8 = 0;
pub const RCX: u8 = 1;
pub const RDX: u8 = 2;
pub const RBX: u8 = 3;
pub const RSP: u8 = 4;
pub const RBP: u8 = 5;
pub const RSI: u8 = 6;
pub const RDI: u8 = 7;
/// Where a C function takes its integer arguments.
pub const ARGUMENTS: [u8; 6] = [RDI, RSI, RDX, RCX, 8, 9];

/// `dynasm!` for x86-64, with names for the fixed registers.
#[macro_export]
macro_rules! asm {
    ($assembler:expr; $($code:tt)*) => {
        dynasmrt::dynasm!($assembler; .arch x64; .alias vm, rbx; .alias frame, rbp; $($code)*)
    };
}

/// Leaves the flags alone.
#[inline]
pub fn load_immediate(assembler: &mut Assembler, register: u8, bits: u64) {
    match u32::try_from(bits) {
        Ok(small) => asm!(assembler; mov Rd(register), small as i32),
        Err(_) => asm!(assembler; mov Rq(register), QWORD bits as i64),
    }
}

#[inline]
pub fn call_address(assembler: &mut Assembler, address: usize) {
    load_immediate(assembler, RAX, address as u64);
    asm!(assembler; call rax);
}

/// Jumps to the target that `eax` selects, or to `otherwise`. It overwrites `rax` and `rcx`.
pub fn jump_table(assembler: &mut Assembler, targets: &[DynamicLabel], otherwise: DynamicLabel) {
    let table = assembler.new_dynamic_label();
    // Each entry is a five-byte jump.
    asm!(assembler
        ; cmp eax, targets.len() as i32
        ; jae =>otherwise
        ; lea eax, [rax + rax * 4]
        ; lea rcx, [=>table]
        ; add rax, rcx
        ; jmp rax
        ; =>table
    );
    targets.iter().for_each(|&target| asm!(assembler; jmp =>target));
}

/// Jumps on an x86 condition code.
#[inline]
pub fn jump_if(assembler: &mut Assembler, condition: u8, target: DynamicLabel) {
    assembler.extend([0x0f, 0x80 | condition, 0, 0, 0, 0]);
    assembler.dynamic_reloc(target, 0, 4, 0, 0);
}

/// An entry that hands the call to `interpret` unless both stacks have room, and otherwise runs on. Gives its offset.
pub fn checked_entry(
    assembler: &mut Assembler,
    slots: u32,
    frame_bytes: usize,
    native_limit: u64,
    interpret: u64,
) -> usize {
    let no_room = assembler.new_dynamic_label();
    asm!(assembler; =>no_room; mov rax, QWORD interpret as i64; jmp rax);
    let entry = assembler.offset().0;
    asm!(assembler; lea rax, [rsi + 8 * slots as i32]; cmp rax, [rdi + VM_STACK_LIMIT]; ja =>no_room);
    // With frames as small as the runtime's own, the JavaScript stack is sure to overflow first.
    if frame_bytes > Vm::NATIVE_STACK_BYTES / 2 / Vm::STACK_SLOTS {
        asm!(assembler; mov rax, QWORD native_limit as i64; cmp rsp, rax; jb =>no_room);
    }
    entry
}

/// Counts a guard for deopt stress, and jumps if it is the one to fail. It changes only the flags.
pub fn count_guard(assembler: &mut Assembler, vm_address: u64, fail: DynamicLabel) {
    asm!(assembler; push rax; mov rax, QWORD vm_address as i64; dec QWORD [rax + VM_STRESS_COUNTDOWN]; pop rax; jz =>fail);
}

/// Calls `target` through the trampoline, changing no register, and sets the zero flag if it gave zero.
/// `load_argument` sets `rsi`.
pub fn call_preserving(
    assembler: &mut Assembler,
    vm_address: u64,
    trampoline: u64,
    target: u64,
    load_argument: impl FnOnce(&mut Assembler),
) {
    asm!(assembler; push rax; push rdx; push rsi; push rdi);
    load_argument(assembler);
    asm!(assembler; mov rdi, QWORD vm_address as i64; mov rdx, QWORD target as i64);
    call_address(assembler, trampoline as usize);
    asm!(assembler; cmp QWORD [rdi + VM_PRESERVED_RESULT], 0; pop rdi; pop rsi; pop rdx; pop rax);
}

/// Saves the vector registers at the stack pointer, each as one word.
pub fn save_floats(assembler: &mut Assembler) {
    (0..16).for_each(|register| asm!(assembler; movsd [rsp + 8 * i32::from(register)], Rx(register)));
}

/// The address of `fn(vm, argument, target)`, which calls `target(vm, argument)`, leaves the result in the VM and
/// changes no register. A rare call made through it costs the code around it no spills.
pub fn preserving_call() -> usize {
    thread_local!(static TRAMPOLINE: MachineCode = MachineCode::install(&trampoline()));
    TRAMPOLINE.with(MachineCode::address)
}

fn trampoline() -> Vec<u8> {
    const SAVED: [u8; 10] = [RAX, RCX, RDX, RBX, RSI, RDI, 8, 9, 10, 11];
    let mut assembler = Assembler::default();
    SAVED.iter().for_each(|&register| asm!(assembler; push Rq(register)));
    asm!(assembler; push rbp; mov rbp, rsp; sub rsp, 128; and rsp, -16);
    save_floats(&mut assembler);
    asm!(assembler; mov vm, rdi; call rdx; mov [vm + VM_PRESERVED_RESULT], rax);
    (0..16).for_each(|register| asm!(assembler; movsd Rx(register), [rsp + 8 * i32::from(register)]));
    asm!(assembler; leave);
    SAVED.iter().rev().for_each(|&register| asm!(assembler; pop Rq(register)));
    asm!(assembler; ret);
    assembler.finish()
}
