//! Dates as text (§21.4.4.36 to §21.4.4.43). Every time value here is finite.

use jiff::tz::TimeZone;

use super::calendar::{self, MS_PER_MINUTE};

const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
pub const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

fn padded_year(year: i64) -> String {
    format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs())
}

/// §21.4.1.32 Date Time String Format.
pub fn iso(time: f64) -> String {
    let [year, month, day, hour, minute, second, ms, _] = calendar::split(time);
    let year = if (0..=9999).contains(&year) { format!("{year:04}") } else { format!("{year:+07}") };
    format!("{year}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{ms:03}Z", month + 1)
}

/// `Tue, 14 Nov 2023 22:13:20 GMT`
pub fn utc(time: f64, _: &TimeZone) -> String {
    let [year, month, day, hour, minute, second, _, weekday] = calendar::split(time);
    let (weekday, month, year) = (WEEKDAYS[weekday as usize], MONTHS[month as usize], padded_year(year));
    format!("{weekday}, {day:02} {month} {year} {hour:02}:{minute:02}:{second:02} GMT")
}

/// `Tue Nov 14 2023`
pub fn date(time: f64, zone: &TimeZone) -> String {
    let [year, month, day, .., weekday] = calendar::split(calendar::to_local(time, zone));
    format!("{} {} {day:02} {}", WEEKDAYS[weekday as usize], MONTHS[month as usize], padded_year(year))
}

/// `23:13:20 GMT+0100 (CET)`
pub fn time(time: f64, zone: &TimeZone) -> String {
    let local = calendar::to_local(time, zone);
    let [_, _, _, hour, minute, second, ..] = calendar::split(local);
    let offset = (local - time) as i64 / MS_PER_MINUTE;
    let info = zone.to_offset_info(calendar::equivalent_instant(time));
    let (offset, name) = (offset / 60 * 100 + offset % 60, info.abbreviation());
    let name = if name == "UTC" { "Coordinated Universal Time" } else { name };
    format!("{hour:02}:{minute:02}:{second:02} GMT{offset:+05} ({name})")
}

/// §21.4.4.41.4 ToDateString.
pub fn date_and_time(instant: f64, zone: &TimeZone) -> String {
    format!("{} {}", date(instant, zone), time(instant, zone))
}

/// `11/14/2023`, as in the locale en-US.
pub fn locale_date(time: f64, zone: &TimeZone) -> String {
    let [year, month, day, ..] = calendar::split(calendar::to_local(time, zone));
    format!("{}/{day}/{year}", month + 1)
}

/// `11:13:20 PM`, as in the locale en-US.
pub fn locale_time(time: f64, zone: &TimeZone) -> String {
    let [_, _, _, hour, minute, second, ..] = calendar::split(calendar::to_local(time, zone));
    format!("{}:{minute:02}:{second:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" })
}

/// `11/14/2023, 11:13:20 PM`, as in the locale en-US.
pub fn locale_date_and_time(time: f64, zone: &TimeZone) -> String {
    format!("{}, {}", locale_date(time, zone), locale_time(time, zone))
}
