//! Finding one string in another (§6.1.4.1, §6.1.4.2).

use t8_runtime::{Chars, JsResult, Vm};

/// Trying each position in turn is quick enough for a text to find that is no longer than this.
const SHORT: usize = 16;

/// StringIndexOf.
#[inline]
pub fn index_of(vm: &mut Vm, text: Chars, wanted: Chars, from: usize) -> JsResult<Option<usize>> {
    let Some(last) = text.len().checked_sub(wanted.len()).filter(|&last| from <= last) else { return Ok(None) };
    let offset = match (text, wanted) {
        (Chars::Latin1(text), Chars::Latin1(&[unit])) if vm.config.fast_paths => memchr::memchr(unit, &text[from..]),
        (Chars::Latin1(text), Chars::Latin1(wanted)) if vm.config.fast_paths => {
            memchr::memmem::find(&text[from..], wanted)
        }
        _ if wanted.len() > SHORT && vm.config.fast_paths => {
            linear_search(text.slice(from..text.len()).iter(), wanted.to_vec())
        }
        _ => return first_match(vm, text, wanted, from..last + 1),
    };
    vm.charge(offset.unwrap_or(last - from) as u64 / 16)?;
    Ok(offset.map(|offset| from + offset))
}

/// StringLastIndexOf.
pub fn last_index_of(vm: &mut Vm, text: Chars, wanted: Chars, from: usize) -> JsResult<Option<usize>> {
    let Some(last) = text.len().checked_sub(wanted.len()) else { return Ok(None) };
    let last = last.min(from);
    if wanted.len() <= SHORT || !vm.config.fast_paths {
        return first_match(vm, text, wanted, (0..last + 1).rev());
    }
    let offset = linear_search(text.slice(0..last + wanted.len()).iter().rev(), wanted.iter().rev().collect());
    vm.charge(offset.unwrap_or(last) as u64 / 16).map(|()| offset.map(|offset| last - offset))
}

/// Knuth, Morris and Pratt's search, which never reads a unit of the text twice.
fn linear_search(mut text: impl Iterator<Item = u16>, wanted: Vec<u16>) -> Option<usize> {
    // For each prefix, the longest shorter one that also ends it.
    let mut borders = vec![0u32; wanted.len() + 1];
    let extend = |borders: &[u32], mut matched: usize, unit: u16| {
        while matched > 0 && wanted[matched] != unit {
            matched = borders[matched] as usize;
        }
        matched + usize::from(wanted[matched] == unit)
    };
    for end in 1..wanted.len() {
        borders[end + 1] = extend(&borders, borders[end] as usize, wanted[end]) as u32;
    }
    let mut matched = 0;
    let last = text.position(|unit| {
        matched = extend(&borders, matched, unit);
        matched == wanted.len()
    })?;
    Some(last + 1 - wanted.len())
}

fn first_match(
    vm: &mut Vm,
    text: Chars,
    wanted: Chars,
    starts: impl Iterator<Item = usize>,
) -> JsResult<Option<usize>> {
    let (first, mut skipped) = (wanted.get(0), 0);
    for start in starts {
        skipped += 1;
        if first.is_none() || text.get(start) == first {
            vm.charge((std::mem::take(&mut skipped) + wanted.len() as u64) / 16 + 1)?;
            if occurs_at(text, wanted, start) {
                return Ok(Some(start));
            }
        }
    }
    vm.charge(skipped / 16).map(|()| None)
}

#[inline]
pub fn occurs_at(text: Chars, wanted: Chars, start: usize) -> bool {
    start + wanted.len() <= text.len() && text.slice(start..start + wanted.len()) == wanted
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_linear_search_finds_the_first_occurrence() {
        let units = |bits: u32, length: u32| (0..length).map(|at| (bits >> at & 1) as u16).collect::<Vec<_>>();
        for (text, wanted) in (0..1 << 10).flat_map(|text| (0..1 << 5).map(move |wanted| (text, wanted))) {
            let (text, wanted) = (units(text, 10), units(wanted, 5));
            let expected = text.windows(5).position(|window| window == wanted);
            assert_eq!(super::linear_search(text.into_iter(), wanted), expected);
        }
    }
}
