//! Amounts of time, memory and failures, as flags and settings spell them.

use std::time::Duration;

use crate::spin::Wanted;

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let units = [('h', 3600.0), ('m', 60.0)];
    let in_unit =
        units.into_iter().find_map(|(letter, unit)| Some((text.strip_suffix(letter)?, unit)));
    let (digits, unit) = in_unit.unwrap_or((text.trim_end_matches('s'), 1.0));
    let number = digits
        .parse::<f64>()
        .ok()
        .map(|number| number * unit)
        .filter(|number| *number > 0.0 && *number < 1e9);
    number.map(Duration::from_secs_f64).ok_or("expected seconds above 0")
}

pub fn megabytes(text: &str) -> Result<u64, &'static str> {
    let text = text.trim_end_matches('B');
    let (digits, unit) =
        text.strip_suffix('G').map_or((text.trim_end_matches('M'), 1), |digits| (digits, 1024));
    digits
        .parse::<u32>()
        .ok()
        .filter(|&number| number > 0 && number < 1 << 30)
        .map(|number| u64::from(number) * unit)
        .ok_or("expected megabytes above 0")
}

pub fn failures(text: &str) -> Result<usize, &'static str> {
    let count = if text == "all" { Some(Wanted::MOST) } else { text.parse().ok() };
    count.filter(|count| (1..=Wanted::MOST).contains(count)).ok_or("expected `all`, or 1 to 10000")
}
