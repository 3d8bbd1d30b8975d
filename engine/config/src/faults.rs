//! Planted faults: mistakes that a compiler writer could make, switched on by name to measure the fuzzer.

use crate::{Pass, Rule, Tier};
use serde::{Deserialize, Serialize};

macro_rules! faults {
    ($($variant:ident $name:literal $tier:ident $rule:ident $about:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Fault { $(#[doc = $about] #[serde(rename = $name)] $variant,)* }

        impl Fault {
            pub const ALL: &[Fault] = &[$(Fault::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Fault::$variant => $name,)* }
            }

            /// The lowest tier that has the fault.
            pub fn tier(self) -> Tier {
                match self { $(Fault::$variant => Tier::$tier,)* }
            }

            /// The rule that the fault spoils.
            pub fn rule(self) -> Rule {
                match self { $(Fault::$variant => Rule::$rule,)* }
            }

            pub fn about(self) -> &'static str {
                match self { $(Fault::$variant => $about,)* }
            }
        }
    };
}

faults! {
    BaselineAddWraps "baseline-add-wraps" Sparkplug BaselineAdd "the Smi fast path of + and - has no overflow check";
    BaselineMultiplyMinusZero "baseline-multiply-minus-zero" Sparkplug BaselineMultiply "a Smi product of zero is never -0";
    BaselineUnsignedShift "baseline-unsigned-shift" Sparkplug BaselineShift "the result of >>> is taken to fit in a Smi";
    BaselineEmptyString "baseline-empty-string" Sparkplug BaselineToBoolean "every cell is true, the empty string too";
    NegateZero "negate-zero" Maglev Negation "negating the int32 zero gives 0";
    NanCompare "nan-compare" Maglev NumberCompare "a <= b on doubles is built as !(a > b)";
    StaleGlobal "stale-global" Maglev GlobalConstant "a constant global is used without a dependency";
    StalePrototype "stale-prototype" Maglev LoadProperty "an inherited constant is used without a dependency";
    ElementKindUnchecked "element-kind-unchecked" Maglev StoreElement "a store into Smi elements truncates a double";
    InlinedExtraArgument "inlined-missing-argument" Maglev InlineCall "a missing argument of an inlined call repeats the last one";
    FilterLeavesGaps "filter-leaves-gaps" Turbofan InlineCallback "an inlined filter stores each element at its old index";
    PeelAssumesInvariant "peel-assumes-invariant" Turbofan PeelLoop "a variable that the first iteration left alone is taken never to change";
    PeelSharesContext "peel-shares-context" Turbofan PeelScopedLoop "the iterations after the peeled one all start from the same context";
    UntagMinusZero "untag-minus-zero" Maglev UntagInt32 "the constant -0 counts as an int32 input of a phi";
    UntagUnsigned "untag-unsigned" Maglev UntagFloat64 "an int32 input of a phi of doubles is converted as unsigned";
    FoldAddZero "fold-add-zero" Maglev FoldIdentity "x + 0 on doubles becomes x, which keeps -0";
    InexactReciprocal "inexact-reciprocal" Maglev FoldStrength "division by any constant becomes multiplication";
    CommutedSubtract "commuted-subtract" Maglev CommonValue "a - b and b - a get the same value number";
    NumberImpliesSmi "number-implies-smi" Maglev KnownCondition "a value that was checked to be a number is taken for a Smi";
    StoreAliasIgnored "store-alias-ignored" Maglev ForwardField "a store leaves what is known about other objects' fields";
    ElementAliasIgnored "element-alias-ignored" Maglev ForwardElement "a store leaves what is known about elements at another index variable";
    EscapeLosesStore "escape-loses-store" Turbofan ScalarReplacement "a merge takes a removed object's fields from one side only";
    EscapeKeepsFirstItem "escape-keeps-first-item" Turbofan ScalarList "an item of a removed list is never overwritten";
    TyperModulusSign "typer-modulus-sign" Turbofan TypeModulus "a remainder is typed as never negative";
    TyperShiftRange "typer-shift-range" Turbofan TypeShift "the result of >> is typed as never negative";
    OverflowOneSided "overflow-one-sided" Turbofan OverflowCheck "an overflow check goes when only the lower bound is safe";
    MinusZeroOneSided "minus-zero-one-sided" Turbofan MinusZeroCheck "a product is taken to be -0 only if its left side can be zero";
    TruncateProduct "truncate-product" Turbofan TruncateFloat "a product beyond 2**53 is computed in 32 bits";
    TruncateCheckedProduct "truncate-checked-product" Turbofan TruncateChecked "a truncated int32 product loses its overflow check";
    DeadOperator "dead-operator" Maglev DeadCall "an unused generic operator is removed, and with it any valueOf that it calls";
    DeadInCaller "dead-in-caller" Maglev DeadValue "a value that only an inlined call's caller needs after a deopt is removed";
    ModulusMinusZero "modulus-minus-zero" Maglev LowerModulus "an int32 remainder of zero from a negative dividend is 0";
    NanIsTruthy "nan-is-truthy" Maglev LowerToBoolean "an unboxed NaN is true";
    ParallelMoveCycle "parallel-move-cycle" Maglev KeepAcrossEdge "a cycle of moves on an edge is run without a temporary";
    SpillSingle "spill-single-precision" Maglev KeepAcrossCall "a double is saved across a call in single precision";
    DeoptUnsigned "deopt-unsigned" Maglev DeoptUnboxed "an int32 is rebuilt as unsigned";
    DeoptFloatPrecision "deopt-float-precision" Maglev DeoptUnboxedDouble "a double is rebuilt through single precision";
}

impl Fault {
    pub fn pass(self) -> Pass {
        self.rule().pass()
    }
}

impl std::str::FromStr for Fault {
    type Err = String;

    fn from_str(name: &str) -> Result<Fault, String> {
        if !cfg!(feature = "faults") {
            return Err("this build has no planted faults; build it with the `faults` feature".to_owned());
        }
        let found = Fault::ALL.iter().copied().find(|fault| fault.name() == name);
        found.ok_or_else(|| format!("no planted fault is named `{name}`; `tierdiff faults` lists them"))
    }
}

/// The faults that are switched on. Without the `faults` feature every hook folds away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Faults(u128);

impl Faults {
    pub fn new(faults: &[Fault]) -> Faults {
        Faults(faults.iter().fold(0, |bits, &fault| bits | 1 << fault as u32))
    }

    #[inline]
    pub fn has(self, fault: Fault) -> bool {
        cfg!(feature = "faults") && self.0 >> fault as u32 & 1 == 1
    }
}
