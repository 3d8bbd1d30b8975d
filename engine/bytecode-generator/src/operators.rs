//! Unary, binary and logical operators, as values and as conditions.

use crate::generator::{Generator, as_smi};
use t8_bytecode::Instruction::{self, *};
use t8_bytecode::{Intrinsic, Label, Reg, Slot, TypeofLiteral};
use t8_syntax::ast::{
    BinaryOperator as B, Expr, ExpressionKind as E, LogicalOperator as L, Operand, UnaryOperator as U,
};

/// The value of a number, with or without a minus sign.
pub(crate) fn number_literal(expression: Expr<'_>) -> Option<f64> {
    match expression.kind {
        E::Number(value) => Some(value),
        E::Unary(U::Minus, operand) => {
            if let E::Number(value) = operand.kind {
                Some(-value)
            } else {
                None
            }
        }
        _ => None,
    }
}

fn is_negated(operator: B) -> bool {
    matches!(operator, B::NotEqual | B::StrictNotEqual)
}

fn is_equality(operator: B) -> bool {
    is_negated(operator) || matches!(operator, B::Equal | B::StrictEqual)
}

fn is_test(operator: B) -> bool {
    is_equality(operator)
        || matches!(operator, B::Less | B::Greater | B::LessOrEqual | B::GreaterOrEqual | B::In | B::Instanceof)
}

fn is_boolean(expression: Expr<'_>) -> bool {
    match expression.kind {
        E::Boolean(_) | E::PrivateIn(..) | E::Unary(U::Not | U::Delete, _) => true,
        E::Binary { rest: [.., last], .. } => is_test(last.operator),
        _ => false,
    }
}

/// `!=` and `!==` give the instruction of their opposite.
fn register_form(operator: B) -> fn(Reg, Slot) -> Instruction {
    match operator {
        B::Add => Add,
        B::Sub => Sub,
        B::Mul => Mul,
        B::Div => Div,
        B::Mod => Mod,
        B::Exp => Exp,
        B::BitwiseAnd => BitwiseAnd,
        B::BitwiseOr => BitwiseOr,
        B::BitwiseXor => BitwiseXor,
        B::ShiftLeft => ShiftLeft,
        B::ShiftRight => ShiftRight,
        B::ShiftRightLogical => ShiftRightLogical,
        B::Equal | B::NotEqual => TestEqual,
        B::StrictEqual | B::StrictNotEqual => TestEqualStrict,
        B::Less => TestLessThan,
        B::Greater => TestGreaterThan,
        B::LessOrEqual => TestLessThanOrEqual,
        B::GreaterOrEqual => TestGreaterThanOrEqual,
        B::Instanceof => TestInstanceOf,
        B::In => |left, _| TestIn(left),
    }
}

fn smi_form(operator: B) -> Option<fn(i32, Slot) -> Instruction> {
    Some(match operator {
        B::Add => AddSmi,
        B::Sub => SubSmi,
        B::Mul => MulSmi,
        B::Div => DivSmi,
        B::Mod => ModSmi,
        B::BitwiseAnd => BitwiseAndSmi,
        B::BitwiseOr => BitwiseOrSmi,
        B::BitwiseXor => BitwiseXorSmi,
        B::ShiftLeft => ShiftLeftSmi,
        B::ShiftRight => ShiftRightSmi,
        B::ShiftRightLogical => ShiftRightLogicalSmi,
        _ => return None,
    })
}

/// The literal of `typeof x == "literal"`.
fn typeof_literal(expression: Expr<'_>) -> Option<TypeofLiteral> {
    let E::String(string) = expression.kind else { return None };
    TypeofLiteral::ALL.into_iter().find(|literal| literal.name().encode_utf16().eq(string.iter().copied()))
}

impl<'a> Generator<'_, 'a> {
    pub fn unary(&mut self, expression: Expr<'a>, operator: U, operand: Expr<'a>) {
        if let Some(value) = number_literal(expression) {
            return self.load_number(value);
        }
        match operator {
            U::Minus | U::Plus | U::BitwiseNot => {
                self.value(operand);
                self.builder.set_position(expression.start);
                self.emit_with_slot(match operator {
                    U::Minus => Negate,
                    U::Plus => ToNumber,
                    _ => BitwiseNot,
                });
            }
            U::Not => {
                self.value(operand);
                self.emit(if is_boolean(operand) { LogicalNot } else { ToBooleanLogicalNot });
            }
            U::Typeof => {
                self.value_for_typeof(operand);
                self.emit(TypeOf);
            }
            U::Void => {
                self.effect(operand);
                self.emit(LdaUndefined);
            }
            U::Delete => self.delete(operand),
        }
    }

    fn value_for_typeof(&mut self, operand: Expr<'a>) {
        if let E::Identifier(id) = operand.kind { self.load_variable_for_typeof(id) } else { self.value(operand) }
    }

    fn delete(&mut self, operand: Expr<'a>) {
        match operand.kind {
            E::Identifier(id) => self.delete_variable(id),
            E::OptionalChain(chain) => self.optional_chain(|g| g.delete(chain), |g| g.emit(LdaTrue)),
            E::Member { object, key, .. } if matches!(object.kind, E::Super { .. }) => {
                self.super_access(object, key);
                self.throw_error(Intrinsic::ThrowReferenceError, "Unsupported reference to 'super'");
            }
            E::Member { object, key, position } => {
                let object = self.operand(object, operand.end);
                self.load_member_key(key);
                self.builder.set_position(position);
                self.emit(if self.is_strict { DeletePropertyStrict(object) } else { DeletePropertySloppy(object) });
            }
            _ => {
                self.effect(operand);
                self.emit(LdaTrue);
            }
        }
    }

    pub fn binary(&mut self, first: Expr<'a>, rest: &'a [Operand<'a>]) {
        self.binary_unnegated(first, rest);
        self.negate_after(rest[rest.len() - 1].operator);
    }

    fn negate_after(&mut self, operator: B) {
        if is_negated(operator) {
            self.emit(LogicalNot);
        }
    }

    /// If the last operator is `!=` or `!==`, this gives the opposite.
    fn binary_unnegated(&mut self, first: Expr<'a>, rest: &'a [Operand<'a>]) {
        self.first_operation(first, rest[0]);
        for pair in rest.windows(2) {
            self.negate_after(pair[0].operator);
            self.operate(None, pair[1]);
        }
    }

    fn first_operation(&mut self, mut left: Expr<'a>, mut right: Operand<'a>) {
        let commutes = matches!(right.operator, B::Mul | B::BitwiseAnd | B::BitwiseOr | B::BitwiseXor);
        let is_swapped = commutes && number_literal(left).and_then(as_smi).is_some()
            || is_equality(right.operator) && (matches!(left.kind, E::Null) || typeof_literal(left).is_some());
        if is_swapped {
            std::mem::swap(&mut left, &mut right.value);
        }
        if let E::Unary(U::Typeof, operand) = left.kind
            && let Some(literal) = typeof_literal(right.value).filter(|_| is_equality(right.operator))
        {
            self.value_for_typeof(operand);
            return self.emit(TestTypeOf(literal));
        }
        let register = self.variable_register(left, right.value.end);
        if register.is_none() {
            self.value(left);
        }
        self.operate(register, right);
    }

    /// The single test that compares the accumulator with `null` or `undefined`.
    fn nil_test(&self, right: Operand<'a>) -> Option<Instruction> {
        let strict_test = match right.value.kind {
            E::Null => TestNull,
            E::Identifier(id) if self.is_undefined(id) => TestUndefined,
            E::Unary(U::Void, operand) if number_literal(operand).is_some() => TestUndefined,
            _ => return None,
        };
        match right.operator {
            B::Equal | B::NotEqual => Some(TestUndetectable),
            B::StrictEqual | B::StrictNotEqual => Some(strict_test),
            _ => None,
        }
    }

    /// Applies an operator whose left side is in `left`, or else in the accumulator.
    pub fn operate(&mut self, left: Option<Reg>, right: Operand<'a>) {
        let with_smi = smi_form(right.operator).zip(number_literal(right.value).and_then(as_smi));
        let on_accumulator =
            with_smi.map(|(form, smi)| form(smi, self.builder.slot())).or_else(|| self.nil_test(right));
        let instruction = match (on_accumulator, left) {
            (Some(instruction), None) => instruction,
            (Some(instruction), Some(left)) => {
                self.emit(Ldar(left));
                instruction
            }
            (None, _) => self.with_temporaries(|g| {
                let left = left.unwrap_or_else(|| g.save());
                g.value(right.value);
                register_form(right.operator)(left, g.builder.slot())
            }),
        };
        self.builder.set_position(right.position);
        self.emit(instruction);
    }

    /// Jumps if the accumulator, which holds `operand`, is already the result of `operator`.
    pub fn short_circuit(&mut self, operator: L, operand: Expr<'a>, end: Label) {
        if operator != L::Coalesce {
            return self.jump_on_accumulator(is_boolean(operand), operator == L::Or, end);
        }
        self.unless(JumpIfUndefinedOrNull, |g| g.emit(Jump(end)));
    }

    pub fn logical(&mut self, operator: L, operands: &'a [Expr<'a>]) {
        let end = self.builder.label();
        for (index, operand) in operands.iter().enumerate() {
            self.value(operand);
            if index + 1 < operands.len() {
                self.short_circuit(operator, operand, end);
            }
        }
        self.builder.bind(end);
    }

    fn jump_on_accumulator(&mut self, is_boolean: bool, wanted: bool, target: Label) {
        self.emit(match (is_boolean, wanted) {
            (true, true) => JumpIfTrue(target),
            (true, false) => JumpIfFalse(target),
            (false, true) => JumpIfToBooleanTrue(target),
            (false, false) => JumpIfToBooleanFalse(target),
        });
    }

    /// Jumps if the truth of `test` is `wanted`, and otherwise falls through.
    pub fn jump_if(&mut self, test: Expr<'a>, wanted: bool, target: Label) {
        match test.kind {
            E::Boolean(truth) if truth != wanted => {}
            E::Number(value) if (value != 0.0) != wanted => {}
            E::Boolean(_) | E::Number(_) => self.emit(Jump(target)),
            E::Unary(U::Not, operand) => self.jump_if(operand, !wanted, target),
            E::Logical(operator @ (L::And | L::Or), [others @ .., last]) => {
                let decisive = operator == L::Or;
                let after = self.builder.label();
                for operand in others {
                    self.jump_if(operand, decisive, if decisive == wanted { target } else { after });
                }
                self.jump_if(last, wanted, target);
                self.builder.bind(after);
            }
            E::Binary { first, rest: rest @ [.., last] } => {
                self.binary_unnegated(first, rest);
                if is_test(last.operator) {
                    self.builder.jump_on_test(wanted != is_negated(last.operator), target);
                } else {
                    self.jump_on_accumulator(false, wanted, target);
                }
            }
            _ => {
                self.value(test);
                self.jump_on_accumulator(is_boolean(test), wanted, target);
            }
        }
    }
}
