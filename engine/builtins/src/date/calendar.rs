//! Time values and the proleptic Gregorian calendar (§21.4.1).

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

pub const MS_PER_MINUTE: i64 = 60_000;
const MS_PER_DAY: i64 = 86_400_000;
const MAX_TIME: f64 = 8.64e15;
/// The calendar, weekdays included, repeats every 400 years.
const DAYS_PER_ERA: i64 = 146_097;
/// From 1 March of the year 0 to the epoch. Years counted from March end with their leap day.
const EPOCH_DAY: i64 = 719_468;

pub const YEAR: usize = 0;
pub const MONTH: usize = 1;
pub const DAY: usize = 2;
pub const HOUR: usize = 3;
pub const MINUTE: usize = 4;
pub const SECOND: usize = 5;
pub const MILLISECOND: usize = 6;
pub const WEEKDAY: usize = 7;

/// The fields of a finite time value, indexed by [`YEAR`] to [`WEEKDAY`]. Months count from 0.
pub fn split(time: f64) -> [i64; 8] {
    let (day, ms) = ((time as i64).div_euclid(MS_PER_DAY), (time as i64).rem_euclid(MS_PER_DAY));
    let (era, day_of_era) = ((day + EPOCH_DAY).div_euclid(DAYS_PER_ERA), (day + EPOCH_DAY).rem_euclid(DAYS_PER_ERA));
    let guess = day_of_era / 365;
    let year = guess - i64::from(days_before_year(guess) > day_of_era);
    let day_of_year = day_of_era - days_before_year(year);
    let months_since_march = (5 * day_of_year + 2) / 153;
    [
        era * 400 + year + i64::from(months_since_march >= 10),
        (months_since_march + 2) % 12,
        day_of_year - days_before_month(months_since_march) + 1,
        ms / 3_600_000,
        ms / MS_PER_MINUTE % 60,
        ms / 1000 % 60,
        ms % 1000,
        (day + 4).rem_euclid(7),
    ]
}

fn days_before_year(year: i64) -> i64 {
    year * 365 + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400)
}

fn days_before_month(months_since_march: i64) -> i64 {
    (153 * months_since_march + 2) / 5
}

/// MakeDate of MakeDay and MakeTime (§21.4.1.27 to §21.4.1.29). Fields may be out of their ranges.
pub fn join(fields: [f64; 7]) -> f64 {
    let [year, month, day, hour, minute, second, ms] = fields.map(f64::trunc);
    let months_since_march = year * 12.0 + month - 2.0;
    if !fields.iter().all(|field| field.is_finite()) || months_since_march.is_nan() || months_since_march.abs() > 1e13 {
        return f64::NAN;
    }
    let months = months_since_march as i64;
    let first_of_month = days_before_year(months.div_euclid(12)) + days_before_month(months.rem_euclid(12)) - EPOCH_DAY;
    let time_of_day = hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + ms;
    (first_of_month as f64 + day - 1.0) * MS_PER_DAY as f64 + time_of_day
}

/// §21.4.1.31 TimeClip.
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time.trunc() + 0.0 } else { f64::NAN }
}

/// §21.4.1.30 MakeFullYear.
pub fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}

/// An instant that has the same zone rules as `time`, within the years that jiff covers.
pub fn equivalent_instant(time: f64) -> Timestamp {
    const ERA: i64 = DAYS_PER_ERA * MS_PER_DAY;
    let time = time as i64;
    let within = if (time / ERA).abs() < 4 { time } else { time % ERA + 3 * ERA * time.signum() };
    Timestamp::from_second(within.div_euclid(1000)).unwrap_or_default()
}

/// §21.4.1.25 LocalTime.
pub fn to_local(time: f64, zone: &TimeZone) -> f64 {
    time + 1000.0 * f64::from(zone.to_offset(equivalent_instant(time)).seconds())
}

/// §21.4.1.26 UTC. A skipped or repeated time is read with the offset from before the change.
pub fn from_local(local: f64, zone: &TimeZone) -> f64 {
    let (AmbiguousOffset::Unambiguous { offset }
    | AmbiguousOffset::Gap { before: offset, .. }
    | AmbiguousOffset::Fold { before: offset, .. }) =
        zone.to_ambiguous_timestamp(Offset::UTC.to_datetime(equivalent_instant(local))).offset();
    local - 1000.0 * f64::from(offset.seconds())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_jiff_and_round_trips() {
        for time in (-100_000..100_000).map(|step| step * 1_234_567_891_i64) {
            let civil = Offset::UTC.to_datetime(Timestamp::from_millisecond(time).unwrap());
            let fields = split(time as f64);
            let expected = [civil.year(), i16::from(civil.month()) - 1, civil.day().into(), civil.hour().into()];
            assert_eq!(fields[..=HOUR], expected.map(i64::from));
            assert_eq!(join(std::array::from_fn(|field| fields[field] as f64)), time as f64);
        }
    }

    #[test]
    fn skipped_and_repeated_hours_use_the_earlier_offset() {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        let utc_hour =
            |month, day, hour| split(from_local(join([2017.0, month, day, hour, 30.0, 0.0, 0.0]), &zone))[HOUR];
        assert_eq!([utc_hour(2.0, 12.0, 2.0), utc_hour(10.0, 5.0, 1.0)], [7, 5]);
    }
}
