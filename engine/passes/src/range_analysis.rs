//! Removes the checks that the typer's ranges, and the comparisons on the way to them, show cannot fail.

use crate::scoped::{Scoped, entry_condition, positive};
use crate::{Context, Type, typer};
use t8_config::{Fault, Rule};
use t8_ir::{BlockId, Checks, Dominators, Kinds, NodeId, Op, Rep};
use t8_runtime::{BinaryOp, Comparison};

/// What is known of an int32.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    /// At least this much less than the node.
    Under(NodeId, f64),
    Over(NodeId, f64),
    Natural,
}

struct Ranges<'a, 'b> {
    context: &'a mut Context<'b>,
    dominators: Dominators,
    bounds: Scoped<Bound>,
    block: BlockId,
}

pub fn run(context: &mut Context) {
    if context.types.is_empty() {
        return;
    }
    let mut ranges =
        Ranges { dominators: Dominators::new(context.graph), bounds: Scoped::new(), block: BlockId(0), context };
    for block in ranges.context.graph.order.clone() {
        ranges.block = block;
        entry_condition(ranges.context.graph, block).inspect(|&shown| ranges.learn(shown));
        for index in 0..ranges.context.graph[block].nodes.len() {
            ranges.visit(ranges.context.graph[block].nodes[index]);
        }
    }
}

impl Ranges<'_, '_> {
    /// The nodes that this pass replaces are replaced by constants, which have no type, so inputs are left as they were.
    fn operands(&self, node: NodeId) -> [NodeId; 2] {
        let inputs = &self.context.graph[node].inputs;
        [inputs[0], inputs[inputs.len() - 1]]
    }

    fn type_of(&self, node: NodeId) -> Type {
        self.context.types[node.index()]
    }

    /// A node's type at the current point.
    fn range(&self, node: NodeId) -> Type {
        self.bounds.about(node, self.block, &self.dominators).fold(self.type_of(node), |range, bound| match bound {
            Bound::Under(other, gap) => Type { max: range.max.min(self.type_of(other).max - gap), ..range },
            Bound::Over(other, gap) => Type { min: range.min.max(self.type_of(other).min + gap), ..range },
            Bound::Natural => Type { min: range.min.max(0.0), ..range },
        })
    }

    fn learn(&mut self, (condition, truth): (NodeId, bool)) {
        use Comparison::*;
        let op = self.context.graph.op(condition);
        if !matches!(op, Op::Below | Op::CompareInt32(_)) {
            return;
        }
        let [left, right] = self.operands(condition);
        let (lower, upper, gap) = match (op, truth) {
            (Op::Below, true) if self.type_of(right).min >= 0.0 => {
                self.bounds.learn(left, self.block, Bound::Natural);
                (left, right, 1.0)
            }
            (Op::CompareInt32(Less), true) | (Op::CompareInt32(GreaterOrEqual), false) => (left, right, 1.0),
            (Op::CompareInt32(LessOrEqual), true) | (Op::CompareInt32(Greater), false) => (left, right, 0.0),
            (Op::CompareInt32(Greater), true) | (Op::CompareInt32(LessOrEqual), false) => (right, left, 1.0),
            (Op::CompareInt32(GreaterOrEqual), true) | (Op::CompareInt32(Less), false) => (right, left, 0.0),
            _ => return,
        };
        self.bounds.learn(lower, self.block, Bound::Under(upper, gap));
        self.bounds.learn(upper, self.block, Bound::Over(lower, gap));
    }

    fn visit(&mut self, node: NodeId) {
        let (op, result) = (self.context.graph.op(node), self.type_of(node));
        if op.rep() == Rep::Bool {
            if let Some((_, truth)) = self.decide(node).filter(|&(rule, _)| self.context.allow(rule, node)) {
                let constant = self.context.graph.boolean(truth);
                self.context.graph.replace(node, constant);
            }
            return;
        }
        match op {
            Op::Check(_) => self.learn(positive(self.context.graph, self.context.graph.input(node, 0), true)),
            Op::Int32(op, checks) if !checks.is_empty() => self.drop_checks(node, op, checks),
            Op::Float64ToInt32(checks) => {
                let [input, _] = self.operands(node);
                let loses_sign = self.type_of(input).minus_zero && checks.contains(Checks::MINUS_ZERO);
                if self.type_of(input).is_within(Type::INT32)
                    && !loses_sign
                    && self.context.allow(Rule::TypedCheck, node)
                {
                    self.context.graph.rewrite(node, Op::TruncateFloat64, &[input]);
                }
            }
            Op::Uint32ToFloat64
                if self.range(self.operands(node)[0]).min >= 0.0 && self.context.allow(Rule::TypedCheck, node) =>
            {
                self.context.graph[node].op = Op::Int32ToFloat64;
            }
            _ if op.rep() == Rep::Int32
                && result.min == result.max
                && self.context.allow(Rule::TypedConstant, node) =>
            {
                let constant = self.context.graph.int32(result.min as i32);
                self.context.graph.replace(node, constant);
            }
            _ => {}
        }
    }

    fn decide(&self, node: NodeId) -> Option<(Rule, bool)> {
        let [left, right] = self.operands(node);
        let (a, b) = (self.range(left).hull(), self.range(right).hull());
        match self.context.graph.op(node) {
            Op::Is(tested) => Some((Rule::TypedCheck, a.kinds.test(tested)?)),
            _ if !a.has_range() || !b.has_range() => None,
            Op::Below => {
                let is_under = || {
                    self.bounds.about(left, self.block, &self.dominators).any(|bound| bound == Bound::Under(right, 1.0))
                };
                let is_natural = a.min >= 0.0 || self.context.planted(Fault::BoundsIgnoreNegative);
                (is_natural && (a.max < b.min || is_under())).then_some((Rule::BoundsCheck, true))
            }
            Op::CompareInt32(comparison) | Op::CompareFloat64(comparison) => {
                let truth = if comparison.is_equality() {
                    (a.max < b.min || b.max < a.min).then_some(false)?
                } else {
                    Some(comparison.test(a.min, b.max)).filter(|&truth| truth == comparison.test(a.max, b.min))?
                };
                (!truth || !(a.nan || b.nan)).then_some((Rule::TypedCondition, truth))
            }
            Op::ToBoolean => {
                (Kinds::NUMBER.contains(a.kinds) && !a.nan && !a.may_be(0.0)).then_some((Rule::TypedCondition, true))
            }
            _ => None,
        }
    }

    fn drop_checks(&mut self, node: NodeId, op: BinaryOp, mut checks: Checks) {
        let inputs = self.operands(node);
        let [left, right] = inputs.map(|input| self.range(input));
        if !left.has_range() || !right.has_range() {
            return;
        }
        let exact = typer::int32(self.context, op, left, right);
        let cannot_overflow = match op {
            BinaryOp::Div => false,
            BinaryOp::Mod => !right.may_be(0.0),
            _ if self.context.planted(Fault::OverflowOneSided) => exact.min >= Type::INT32.min,
            _ => exact.is_within(Type::INT32),
        };
        let may_be_minus_zero = match op {
            BinaryOp::Mul if self.context.planted(Fault::MinusZeroOneSided) => left.may_be(0.0) && right.min < 0.0,
            BinaryOp::Mul => (left.may_be(0.0) && right.min < 0.0) || (right.may_be(0.0) && left.min < 0.0),
            BinaryOp::Div => left.may_be(0.0) && right.min < 0.0,
            _ => left.min < 0.0,
        };
        for (check, is_needless, rule) in [
            (Checks::OVERFLOW, cannot_overflow, Rule::OverflowCheck),
            (Checks::MINUS_ZERO, !may_be_minus_zero, Rule::MinusZeroCheck),
        ] {
            if checks.contains(check) && is_needless && self.context.allow(rule, node) {
                checks.remove(check);
            }
        }
        self.context.graph.rewrite(node, Op::Int32(op, checks), &inputs);
    }
}
