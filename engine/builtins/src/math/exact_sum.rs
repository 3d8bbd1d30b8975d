//! Adds doubles without rounding, for `Math.sumPrecise`.

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;

/// The least positive double is 2 to this power.
const LEAST_EXPONENT: i32 = -1074;

/// A running sum.
pub struct ExactSum {
    /// The finite terms, in multiples of the least double. Limb `n` weighs 2³²ⁿ and has room for 2⁴² terms.
    limbs: [i128; 64],
    /// The sum of the terms that are infinite or NaN.
    non_finite: f64,
    only_negative_zeros: bool,
}

impl Default for ExactSum {
    fn default() -> Self {
        Self { limbs: [0; 64], non_finite: 0.0, only_negative_zeros: true }
    }
}

impl ExactSum {
    pub fn add(&mut self, term: f64) {
        self.only_negative_zeros &= term == 0.0 && term.is_sign_negative();
        if !term.is_finite() {
            self.non_finite += term;
            return;
        }
        let bits = term.abs().to_bits();
        let shift = (bits >> 52).saturating_sub(1);
        let magnitude = i128::from(bits - (shift << 52)) << (shift % 32);
        self.limbs[shift as usize / 32] += if term < 0.0 { -magnitude } else { magnitude };
    }

    /// The double nearest to the sum.
    pub fn rounded(&self) -> f64 {
        if self.only_negative_zeros {
            return -0.0;
        }
        if self.non_finite != 0.0 {
            return self.non_finite;
        }
        let (sign, total) = self.limbs.iter().rev().fold(BigInt::ZERO, |total, limb| (total << 32) + limb).into_parts();
        // The top 64 bits, with the lowest standing for all that were dropped, round as the whole would.
        let dropped = total.bits().saturating_sub(64);
        let inexact = total.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let top = (total >> dropped).to_u64().unwrap_or_default() | u64::from(inexact);
        let magnitude = libm::scalbn(top as f64, dropped as i32 + LEAST_EXPONENT);
        if sign == Sign::Minus { -magnitude } else { magnitude }
    }
}
