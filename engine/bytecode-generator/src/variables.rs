//! Reading and writing variables, wherever scope analysis put them.

use crate::generator::{Arg, Generator};
use t8_bytecode::Instruction::*;
use t8_bytecode::{Intrinsic, Out, Reg};
use t8_syntax::ast::{Expr, ExpressionKind as E};
use t8_syntax::scopes::{Place, Reference, ReferenceId};
use t8_syntax::{Name, VariableKind};

impl<'a> Generator<'_, 'a> {
    fn register_of(&self, place: Place) -> Option<Reg> {
        match place {
            Place::Parameter(index) => Some(Reg::parameter(index as u16)),
            Place::Receiver => Some(Reg::THIS),
            Place::Register(index) => Some(Reg(self.first_local + index as u16)),
            _ => None,
        }
    }

    fn depth_of(&self, level: u32) -> u32 {
        self.context.as_ref().map_or(0, |context| context.level) - level
    }

    /// Loads a register or a context slot, with no checks.
    pub fn load_place(&mut self, place: Place, is_immutable: bool) {
        self.emit(match place {
            Place::Context { level, slot } => match self.depth_of(level) {
                depth if is_immutable => LdaImmutableContextSlot(slot, depth),
                0 => LdaCurrentContextSlot(slot),
                depth => LdaContextSlot(slot, depth),
            },
            _ => self.register_of(place).map_or(LdaUndefined, Ldar),
        });
    }

    /// Stores to a register or a context slot, with no checks.
    pub fn store_place(&mut self, place: Place) {
        if let Place::Context { level, slot } = place {
            let depth = self.depth_of(level);
            self.emit(if depth == 0 { StaCurrentContextSlot(slot) } else { StaContextSlot(slot, depth) });
        } else if let Some(register) = self.register_of(place) {
            self.star(register);
        }
    }

    pub fn move_to_place(&mut self, source: Reg, place: Place) {
        match self.register_of(place) {
            Some(target) => self.emit(Mov(source, Out(target))),
            None => {
                self.emit(Ldar(source));
                self.store_place(place);
            }
        }
    }

    /// The register of a variable that holds the same value from where it is read until the position `until`.
    pub fn steady_register(&self, id: ReferenceId, until: u32) -> Option<Reg> {
        let reference = &self.scopes[id];
        let register = self.register_of(reference.place).filter(|_| !reference.needs_hole_check)?;
        (!self.scopes.is_assigned_in(reference.variable?, reference.position + 1..until)).then_some(register)
    }

    /// As `steady_register`, for an expression that is only a variable.
    pub fn variable_register(&self, expression: Expr<'a>, until: u32) -> Option<Reg> {
        match expression.kind {
            E::Identifier(id) | E::This(id) | E::NewTarget(id) => self.steady_register(id, until),
            _ => None,
        }
    }

    /// Whether this is the global `undefined`, which nothing can change.
    pub fn is_undefined(&self, id: ReferenceId) -> bool {
        let reference = &self.scopes[id];
        reference.name == Name::UNDEFINED && reference.place == Place::Global && reference.variable.is_none()
    }

    pub fn load_variable(&mut self, id: ReferenceId) {
        let reference = &self.scopes[id];
        match reference.place {
            Place::Global if self.is_undefined(id) => self.emit(LdaUndefined),
            Place::Global if reference.name == Name::THIS => self.call_runtime(Intrinsic::GlobalThis, &[]),
            Place::Global => {
                let name = self.name_constant(reference.name);
                self.builder.set_position(reference.position);
                self.emit_with_slot(|slot| LdaGlobal(name, slot));
            }
            Place::Dynamic => {
                self.resolve_binding(id);
                self.get_binding(Arg::Accumulator, id);
            }
            Place::Context { level, slot } if reference.kind == VariableKind::Import => self.with_temporaries(|g| {
                g.load_place(reference.place, true);
                let exporter = g.save();
                g.load_place(Place::Context { level, slot: slot + 1 }, true);
                let exported_slot = g.save();
                g.call_runtime(Intrinsic::LoadImport, &[Arg::Reg(exporter), Arg::Reg(exported_slot)]);
                g.check_hole(reference);
            }),
            place => {
                self.load_place(place, reference.is_immutable);
                self.check_hole(reference);
            }
        }
    }

    /// A name that is not declared gives `undefined`.
    pub fn load_variable_for_typeof(&mut self, id: ReferenceId) {
        let reference = &self.scopes[id];
        match reference.place {
            Place::Global => {
                let name = self.name_constant(reference.name);
                self.emit_with_slot(|slot| LdaGlobalInsideTypeof(name, slot));
            }
            Place::Dynamic => {
                self.resolve_binding(id);
                self.unless(JumpIfUndefined, |g| g.get_binding(Arg::Accumulator, id));
            }
            _ => self.load_variable(id),
        }
    }

    fn check_hole(&mut self, reference: &Reference) {
        if reference.needs_hole_check {
            let name = self.name_constant(reference.name);
            self.builder.set_position(reference.position);
            self.emit(ThrowReferenceErrorIfHole(name));
        }
    }

    /// Loads the holder of a name that is looked up at run time.
    pub fn resolve_binding(&mut self, id: ReferenceId) {
        let name = self.name_constant(self.scopes[id].name);
        self.builder.set_position(self.scopes[id].position);
        self.call_runtime(Intrinsic::ResolveBinding, &[Arg::Reg(Reg::CONTEXT), Arg::Const(name)]);
    }

    pub fn get_binding(&mut self, holder: Arg, id: ReferenceId) {
        let name = self.name_constant(self.scopes[id].name);
        self.call_runtime(Intrinsic::GetBinding, &[holder, Arg::Const(name), Arg::Bool(self.is_strict)]);
    }

    /// Assigns the accumulator to a variable that is not dynamic, or initialises it.
    pub fn store_variable(&mut self, id: ReferenceId) {
        let reference = &self.scopes[id];
        if reference.place == Place::Global {
            let name = self.name_constant(reference.name);
            if reference.initializes() {
                return self.call_runtime(Intrinsic::InitializeGlobalLexical, &[Arg::Const(name), Arg::Accumulator]);
            }
            self.builder.set_position(reference.position);
            return self.emit_with_slot(|slot| StaGlobal(name, slot));
        }
        if reference.needs_hole_check && reference.kind != VariableKind::Import {
            self.with_temporaries(|g| {
                let value = g.save();
                g.load_variable(id);
                g.emit(Ldar(value));
            });
        }
        if reference.initializes() || !reference.kind.is_read_only() {
            self.store_place(reference.place);
        } else if reference.kind != VariableKind::FunctionName || self.is_strict {
            self.builder.set_position(reference.position);
            self.throw_error(Intrinsic::ThrowTypeError, "Assignment to constant variable.");
        }
    }

    pub fn delete_variable(&mut self, id: ReferenceId) {
        match self.scopes[id].place {
            Place::Global => self.emit(LdaNull),
            Place::Dynamic => self.resolve_binding(id),
            _ => return self.emit(LdaFalse),
        }
        let name = self.name_constant(self.scopes[id].name);
        self.call_runtime(Intrinsic::DeleteBinding, &[Arg::Accumulator, Arg::Const(name)]);
    }
}
