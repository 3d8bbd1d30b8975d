//! Globals, properties and elements, through the inline caches in the feedback vector.

use crate::compiler::{Compiler, slot};
use t8_bytecode::{CacheSlot, Instruction, Reg};
use t8_code::x64::{DynamicLabel, DynasmApi, RAX};
use t8_config::Rule;
use t8_runtime::layout::*;
use t8_runtime::{Cache, CellState, ElementKind, Handler, Value};

const HOLE: i32 = Value::HOLE.bits() as i32;

impl Compiler<'_> {
    /// Says whether it emitted anything.
    pub fn access(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        match instruction {
            LdaGlobal(_, at) if self.allow(Rule::BaselineGlobal) => self.with_slow_path(|this, slow| {
                emit!(this; mov rax, [feedback + 8 * at.0 as i32]; test rax, rax; jz =>slow);
                emit!(this; mov rax, [rax + CELL_VALUE]; cmp rax, HOLE; je =>slow; mov acc, rax);
            }),
            StaGlobal(_, at) if self.allow(Rule::BaselineGlobal) => self.with_slow_path(|this, slow| {
                emit!(this; mov rax, [feedback + 8 * at.0 as i32]; test rax, rax; jz =>slow);
                emit!(this; cmp BYTE [rax + CELL_STATE], CellState::Mutable as i8; jne =>slow);
                emit!(this; mov [rax + CELL_VALUE], acc);
                this.write_barrier(CELL_VALUE);
            }),
            GetNamedProperty(object, _, cache) if self.allow(Rule::BaselineLoadField) => self.load_field(object, cache),
            SetNamedProperty(object, _, cache) | DefineNamedOwnProperty(object, _, cache)
                if self.allow(Rule::BaselineStoreField) =>
            {
                self.store_field(object, cache);
            }
            GetKeyedProperty(object, cache) if self.allow(Rule::BaselineLoadElement) => {
                self.with_slow_path(|this, slow| {
                    this.find_entry(object, cache, slow);
                    emit!(this; mov rsi, acc);
                    this.find_element(slow);
                    emit!(this; mov acc, rcx);
                });
            }
            SetKeyedProperty(object, key, cache) if self.allow(Rule::BaselineStoreElement) => {
                self.store_element(object, key, cache);
            }
            _ => return false,
        }
        true
    }

    /// Leaves the object in `rax`, its shape in `rdi` and the cache's entry for it in `rdx`.
    fn find_entry(&mut self, object: Reg, cache: CacheSlot, slow: DynamicLabel) {
        let found = self.label();
        let search = self.defer(move |this| {
            let next = this.label();
            emit!(this
                ; mov rdx, [rdx + CACHE_MORE]
                ; cmp rdx, Cache::CLEARED as i32
                ; jbe =>slow
                ; mov ecx, [rdx + LENGTH]
                ; add rdx, LIST_ITEMS - CACHE_ENTRY_SIZE
                ; =>next
                ; add rdx, CACHE_ENTRY_SIZE
                ; cmp rdi, [rdx + CACHE_SHAPE]
                ; je =>found
                ; dec ecx
                ; jnz =>next
                ; jmp =>slow
            );
        });
        emit!(self; mov rax, [frame + slot(object)]);
        self.unless_object(RAX, slow);
        emit!(self
            ; mov rdi, [rax + OBJECT_SHAPE]
            ; lea rdx, [feedback + 8 * cache.0 as i32]
            ; cmp rdi, [rdx + CACHE_SHAPE]
            ; jne =>search
            ; =>found
        );
    }

    fn unless_handler(&mut self, handler: Handler, target: DynamicLabel) {
        emit!(self; cmp BYTE [rdx + CACHE_HANDLER], handler as i8; jne =>target);
    }

    fn load_field(&mut self, object: Reg, cache: CacheSlot) {
        self.with_slow_path_and_end(|this, slow, end| {
            let load = this.label();
            let other = this.defer(move |this| {
                let (not_constant, not_length) = (this.label(), this.label());
                this.unless_handler(Handler::Constant, not_constant);
                emit!(this; mov acc, [rdx + CACHE_DATA]; jmp =>end; =>not_constant);
                this.unless_handler(Handler::Length, not_length);
                emit!(this; mov eax, [rax + LENGTH]; test eax, eax; js =>slow; lea acc, [tag + rax]; jmp =>end);
                emit!(this; =>not_length);
                this.unless_handler(Handler::OutOfLineField, slow);
                emit!(this; mov rax, [rax + OBJECT_SLOTS]; jmp =>load);
            });
            this.find_entry(object, cache, slow);
            this.unless_handler(Handler::InlineField, other);
            emit!(this; =>load; mov ecx, [rdx + CACHE_OFFSET]; mov acc, [rax + rcx]);
        });
    }

    fn store_field(&mut self, object: Reg, cache: CacheSlot) {
        self.with_slow_path(|this, slow| {
            let store = this.label();
            let other = this.defer(move |this| {
                let not_adding = this.label();
                this.unless_handler(Handler::AddInlineField, not_adding);
                emit!(this; mov rcx, [rdx + CACHE_DATA]; mov [rax + OBJECT_SHAPE], rcx);
                this.write_barrier(OBJECT_SHAPE);
                emit!(this; jmp =>store; =>not_adding);
                this.unless_handler(Handler::OutOfLineField, slow);
                emit!(this; mov rax, [rax + OBJECT_SLOTS]; jmp =>store);
            });
            this.find_entry(object, cache, slow);
            this.unless_handler(Handler::InlineField, other);
            emit!(this; =>store; mov ecx, [rdx + CACHE_OFFSET]; add rax, rcx; mov [rax], acc);
            this.write_barrier(0);
        });
    }

    /// After `find_entry`, with the key in `rsi`: leaves the element's address in `rax` and its value in `rcx`.
    fn find_element(&mut self, slow: DynamicLabel) {
        self.unless_handler(Handler::Element, slow);
        emit!(self
            ; cmp rsi, tag
            ; jb =>slow
            ; mov esi, esi
            ; cmp esi, [rax + LENGTH]
            ; jae =>slow
            ; mov rax, [rax + OBJECT_ELEMENTS]
            ; lea rax, [rax + rsi * 8 + LIST_ITEMS]
            ; mov rcx, [rax]
            ; cmp rcx, HOLE
            ; je =>slow
        );
    }

    fn store_element(&mut self, object: Reg, key: Reg, cache: CacheSlot) {
        self.with_slow_path(|this, slow| {
            let fits = this.label();
            let not_smi = this.defer(move |this| {
                this.write_barrier(0);
                emit!(this; cmp BYTE [rdi + SHAPE_ELEMENTS], ElementKind::Packed as i8; jae =>fits);
                emit!(this; cmp BYTE [rdi + SHAPE_ELEMENTS], ElementKind::PackedDouble as i8; jb =>slow);
                emit!(this; test acc, tag; jnz =>fits; jmp =>slow);
            });
            this.find_entry(object, cache, slow);
            emit!(this; mov rsi, [frame + slot(key)]);
            this.find_element(slow);
            emit!(this; cmp acc, tag; jb =>not_smi; =>fits; mov [rax], acc);
        });
    }
}
