//! Boxing, unboxing and arithmetic.

use crate::emit::{Lowering, TAG, ZERO, float, int, test, test32, test64, value};
use crate::routines::routine;
use crate::{Binary, Instruction, Operand, Test, Unary, Width};
use t8_config::{DeoptReason, Fault, Rule};
use t8_ir::{Checks, MathFunction, NodeId, Op};
use t8_runtime::{BinaryOp, Value};

fn machine_op(op: BinaryOp) -> Binary {
    match op {
        BinaryOp::Add => Binary::Add,
        BinaryOp::Sub => Binary::Sub,
        BinaryOp::Mul => Binary::Mul,
        BinaryOp::Div => Binary::Div,
        BinaryOp::Mod | BinaryOp::Exp => Binary::Rem,
        BinaryOp::Or => Binary::Or,
        BinaryOp::Xor => Binary::Xor,
        BinaryOp::And => Binary::And,
        BinaryOp::ShiftLeft => Binary::ShiftLeft,
        BinaryOp::ShiftRight => Binary::ShiftRight,
        BinaryOp::ShiftRightLogical => Binary::ShiftRightLogical,
    }
}

fn constant(operand: Operand) -> Option<i32> {
    if let Operand::Bits(bits) = operand { Some(bits as i32) } else { None }
}

fn power_of_two(operand: Operand) -> Option<i32> {
    constant(operand).filter(|&value| value > 1 && value.count_ones() == 1)
}

/// Whether the processor can round a double to a whole number.
fn can_round() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::is_x86_feature_detected!("sse4.1");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

impl Lowering<'_> {
    pub fn boxed(&mut self, op: Op, input: Operand) -> Operand {
        if op == Op::BoxInt32 {
            let wide = self.unary(Unary::Widen, input);
            return self.int64(Binary::Or, wide, TAG);
        }
        let bits = self.unary(Unary::FloatToBits, input);
        let double = self.int64(Binary::Sub, bits, TAG);
        if op == Op::BoxFloat64 {
            return double;
        }
        let (whole, back) = self.round_trip(input);
        let (smi, back) = (self.boxed(Op::BoxInt32, whole), self.unary(Unary::FloatToBits, back));
        self.select(Width::I64, test64(Test::Equal, back, bits), smi, double)
    }

    /// The nearest int32 to a double in their range, or the even one of two. The sum has no bits left for a fraction.
    fn nearest(&mut self, number: Operand) -> Operand {
        let sum = self.binary(Width::F64, Binary::Add, number, float((3u64 << 51) as f64));
        let bits = self.unary(Unary::FloatToBits, sum);
        self.unary(Unary::Narrow, bits)
    }

    /// A double as an int32, if it is one, and that as a double again.
    fn round_trip(&mut self, number: Operand) -> (Operand, Operand) {
        let whole = self.nearest(number);
        (whole, self.unary(Unary::IntToFloat, whole))
    }

    pub fn unbox_double(&mut self, tagged: Operand) -> Operand {
        let bits = self.int64(Binary::Add, tagged, TAG);
        self.unary(Unary::BitsToFloat, bits)
    }

    pub fn number(&mut self, node: NodeId) -> Operand {
        let (op, count) = (self.graph.op(node), self.graph[node].inputs.len());
        if op == Op::BoxBool {
            return self.choose(self.graph.input(node, 0), Width::I64, [Value::TRUE, Value::FALSE].map(value));
        }
        let left = self.input(node, 0);
        let right = if count > 1 { self.input(node, 1) } else { left };
        match op {
            Op::UnboxInt32 => self.unary(Unary::Narrow, left),
            Op::UnboxNumber => self.unless(
                Width::F64,
                !test64(Test::Below, left, TAG),
                |this| this.unbox_double(left),
                |this| {
                    let whole = this.unary(Unary::Narrow, left);
                    this.unary(Unary::IntToFloat, whole)
                },
            ),
            Op::TruncateNumber => {
                let double = self.label();
                self.jump_if(test64(Test::Below, left, TAG), double);
                self.either(
                    Width::I32,
                    double,
                    |this| this.unary(Unary::Narrow, left),
                    |this| {
                        let number = this.unbox_double(left);
                        this.truncate(number)
                    },
                )
            }
            Op::OddballToNumber => {
                let low_bit = self.int64(Binary::And, left, Operand::Bits(1));
                let zero_or_one = self.int64(Binary::Or, low_bit, TAG);
                let is_undefined = test64(Test::Equal, left, value(Value::UNDEFINED));
                let oddball = self.select(Width::I64, is_undefined, value(Value::NAN), zero_or_one);
                self.select(Width::I64, test64(Test::Overlaps, left, TAG), left, oddball)
            }
            Op::Int32ToFloat64 => self.unary(Unary::IntToFloat, left),
            Op::Uint32ToFloat64 => {
                let long = self.unary(Unary::Widen, left);
                self.unary(Unary::LongToFloat, long)
            }
            Op::TruncateFloat64 => self.truncate(left),
            Op::Float64ToInt32(checks) => {
                let (whole, back) = self.round_trip(left);
                self.deopt_if(!test(Test::Equal, Width::F64, back, left), DeoptReason::LostPrecision);
                if checks.contains(Checks::MINUS_ZERO) {
                    let bits = self.unary(Unary::FloatToBits, left);
                    self.deopt_if(test64(Test::Equal, bits, float(-0.0)), DeoptReason::MinusZero);
                }
                whole
            }
            Op::Clamp => self.clamp(left),
            Op::Int32(op, checks) => self.int32_arithmetic(op, checks, left, right),
            Op::Int64(op, checks) if checks.is_empty() => self.int64(machine_op(op), left, right),
            Op::Int64(op, _) => self.checked(Width::I64, op, [left, right]),
            Op::Int32Min => self.select(Width::I32, test32(Test::Less, left, right), left, right),
            Op::Int32Max => self.select(Width::I32, test32(Test::Less, left, right), right, left),
            Op::CountLeadingZeros => self.unary(Unary::CountLeadingZeros, left),
            Op::Float64(op @ (BinaryOp::Mod | BinaryOp::Exp)) => {
                self.float_call(routine!(float64), op as u64, [left, right])
            }
            Op::Float64(op) => self.binary(Width::F64, machine_op(op), left, right),
            Op::Math(function) => self.math(function, left, right),
            _ => unreachable!("{op} is lowered elsewhere"),
        }
    }

    fn float_call(&mut self, routine: u64, selector: u64, operands: [Operand; 2]) -> Operand {
        let [left, right] = operands.map(|operand| self.unary(Unary::FloatToBits, operand));
        let bits = self.call(routine, &[Operand::Bits(selector), left, right]);
        self.unary(Unary::BitsToFloat, bits)
    }

    fn truncate(&mut self, number: Operand) -> Operand {
        let exactly = |this: &mut Self| {
            let bits = this.unary(Unary::FloatToBits, number);
            this.preserving_call(routine!(truncate), bits)
        };
        let long = if self.allow(Rule::LowerTruncate) {
            let long = self.unary(Unary::FloatToLong, number);
            let past_greatest = self.int64(Binary::Sub, long, Operand::Bits(i64::MAX as u64));
            let saturations = if self.rewrites.planted(Fault::TruncateSaturates) { 0 } else { 2 };
            self.unless(Width::I64, test64(Test::Below, past_greatest, Operand::Bits(saturations)), |_| long, exactly)
        } else {
            exactly(self)
        };
        self.unary(Unary::Narrow, long)
    }

    fn clamp(&mut self, number: Operand) -> Operand {
        if !self.allow(Rule::LowerClamp) {
            let bits = self.unary(Unary::FloatToBits, number);
            let long = self.call(routine!(clamp), &[bits]);
            return self.unary(Unary::Narrow, long);
        }
        let number = self.select(Width::F64, test(Test::Less, Width::F64, ZERO, number), number, ZERO);
        let mut number =
            self.select(Width::F64, test(Test::Less, Width::F64, number, float(255.0)), number, float(255.0));
        if self.rewrites.planted(Fault::ClampRoundsTiesUp) {
            number = self.binary(Width::F64, Binary::Add, number, float(1e-12));
        }
        self.nearest(number)
    }

    fn math(&mut self, function: MathFunction, first: Operand, second: Operand) -> Operand {
        use MathFunction::*;
        let by_call = |this: &mut Self| this.float_call(routine!(math), function as u64, [first, second]);
        let is_less = |left, right| test(Test::Less, Width::F64, left, right);
        match function {
            Abs => self.unary(Unary::Abs, first),
            Sqrt => self.unary(Unary::Sqrt, first),
            Fround => self.unary(Unary::RoundToSingle, first),
            Floor | Ceil | Trunc | Round if can_round() && self.allow(Rule::LowerRounding) => {
                if function == Round && self.rewrites.planted(Fault::RoundAddsHalf) {
                    let raised = self.binary(Width::F64, Binary::Add, first, float(0.5));
                    return self.unary(Unary::Floor, raised);
                }
                let op = match function {
                    Floor => Unary::Floor,
                    Trunc => Unary::Trunc,
                    _ => Unary::Ceil,
                };
                let whole = self.unary(op, first);
                if function != Round {
                    return whole;
                }
                let [middle, below] = [0.5, 1.0].map(|step| self.binary(Width::F64, Binary::Sub, whole, float(step)));
                self.select(Width::F64, is_less(first, middle), below, whole)
            }
            Min | Max if self.allow(Rule::LowerMinMax) => {
                // NaN and the two zeroes are left to the routine, along with any other equal pair.
                let difference = self.binary(Width::F64, Binary::Sub, first, second);
                let distance = self.unary(Unary::Abs, difference);
                let takes_first = if function == Min { is_less(first, second) } else { is_less(second, first) };
                let least = if self.rewrites.planted(Fault::MinMaxMixesZeroes) { float(-1.0) } else { ZERO };
                self.unless(
                    Width::F64,
                    !is_less(least, distance),
                    |this| this.select(Width::F64, takes_first, first, second),
                    by_call,
                )
            }
            _ => by_call(self),
        }
    }

    fn int32_arithmetic(&mut self, op: BinaryOp, checks: Checks, left: Operand, right: Operand) -> Operand {
        let rule = match op {
            BinaryOp::Add | BinaryOp::Sub => Rule::LowerAdd,
            BinaryOp::Mul => Rule::LowerMultiply,
            BinaryOp::Div => Rule::LowerDivide,
            BinaryOp::Mod => Rule::LowerModulus,
            _ => return self.int32(machine_op(op), left, right),
        };
        if !self.allow(rule) {
            let [left, right] = [left, right].map(|operand| self.unary(Unary::Widen, operand));

            let smi = self
                .call(routine!(int32), &[Operand::Bits(op as u64), Operand::Bits(checks.bits().into()), left, right]);
            if !checks.is_empty() {
                self.deopt_if(test64(Test::Equal, smi, ZERO), DeoptReason::Overflow);
            }
            return self.unary(Unary::Narrow, smi);
        }
        if matches!(op, BinaryOp::Div | BinaryOp::Mod)
            && checks.contains(Checks::OVERFLOW)
            && constant(right).is_none_or(|by| by == 0)
        {
            self.deopt_if(test32(Test::Equal, right, ZERO), DeoptReason::DivisionByZero);
        }
        let result = match op {
            BinaryOp::Div => self.divide(checks, left, right),
            BinaryOp::Mod => self.remainder(left, right),
            _ if checks.contains(Checks::OVERFLOW) => self.checked(Width::I32, op, [left, right]),
            _ => self.int32(machine_op(op), left, right),
        };
        let is_skipped = op == BinaryOp::Mod && self.rewrites.planted(Fault::ModulusMinusZero);
        let keeps_sign = op != BinaryOp::Mod && constant(right).is_some_and(|by| by > 0);
        if checks.contains(Checks::MINUS_ZERO) && !is_skipped && !keeps_sign {
            // A result of zero is really -0 if the operand that gives the sign is negative.
            self.rarely(test32(Test::Equal, result, ZERO), |this| {
                let sign = if op == BinaryOp::Mod { left } else { this.int32(Binary::Or, left, right) };
                this.deopt_if(test32(Test::Less, sign, ZERO), DeoptReason::MinusZero);
            });
        }
        result
    }

    fn checked(&mut self, width: Width, op: BinaryOp, operands: [Operand; 2]) -> Operand {
        let exit = self.deopt(DeoptReason::Overflow);
        self.define(width, |var| Instruction::Checked(var, machine_op(op), operands, exit))
    }

    fn divide(&mut self, checks: Checks, left: Operand, right: Operand) -> Operand {
        if let Some(power) = power_of_two(right) {
            let mut dividend = left;
            if !checks.is_empty() {
                self.deopt_if(test32(Test::Overlaps, left, int(power - 1)), DeoptReason::LostPrecision);
            } else if !self.rewrites.planted(Fault::QuotientRoundsDown) {
                dividend = self.towards_zero(left, power).0;
            }
            return self.int32(Binary::ShiftRight, dividend, int(power.trailing_zeros() as i32));
        }
        // A quotient of int32s is never so near a whole number that rounding to a double reaches it.
        let [dividend, divisor] = [left, right].map(|operand| self.unary(Unary::IntToFloat, operand));
        let quotient = self.binary(Width::F64, Binary::Div, dividend, divisor);
        if checks.is_empty() {
            let long = self.unary(Unary::FloatToLong, quotient);
            let whole = self.unary(Unary::Narrow, long);
            return self.select(Width::I32, test32(Test::Equal, right, ZERO), ZERO, whole);
        }
        let (whole, back) = self.round_trip(quotient);
        self.deopt_if(!test(Test::Equal, Width::F64, back, quotient), DeoptReason::LostPrecision);
        whole
    }

    /// A dividend, moved so that a shift rounds it towards zero, and how far it was moved.
    fn towards_zero(&mut self, dividend: Operand, power: i32) -> (Operand, Operand) {
        let sign = self.int32(Binary::ShiftRight, dividend, int(31));
        let bias = self.int32(Binary::And, sign, int(power - 1));
        (self.int32(Binary::Add, dividend, bias), bias)
    }

    /// Zero for a divisor of zero.
    fn remainder(&mut self, left: Operand, right: Operand) -> Operand {
        if let Some(power) = power_of_two(right) {
            let (biased, bias) = self.towards_zero(left, power);
            let masked = self.int32(Binary::And, biased, int(power - 1));
            return self.int32(Binary::Sub, masked, bias);
        }
        // The machine traps on 0, and may on -1. Either leaves no remainder, as 1 does.
        let divisor = if constant(right).is_some_and(|by| by > 0) {
            right
        } else {
            let next = self.int32(Binary::Add, right, int(1));
            self.select(Width::I32, test32(Test::Below, next, int(2)), int(1), right)
        };
        self.int32(Binary::Rem, left, divisor)
    }
}
