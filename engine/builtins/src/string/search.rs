//! Finding one string in another (§6.1.4.1, §6.1.4.2).

use t8_runtime::{Chars, JsResult, Vm};

/// StringIndexOf.
#[inline]
pub fn index_of(vm: &mut Vm, text: Chars, wanted: Chars, from: usize) -> JsResult<Option<usize>> {
    let Some(last) = text.len().checked_sub(wanted.len()).filter(|&last| from <= last) else { return Ok(None) };
    let offset = match (text, wanted) {
        (Chars::Latin1(text), Chars::Latin1(&[unit])) if vm.config.fast_paths => memchr::memchr(unit, &text[from..]),
        (Chars::Latin1(text), Chars::Latin1(wanted)) if vm.config.fast_paths => {
            memchr::memmem::find(&text[from..], wanted)
        }
        _ => return first_match(vm, text, wanted, from..last + 1),
    };
    vm.charge(offset.unwrap_or(last - from) as u64 / 16)?;
    Ok(offset.map(|offset| from + offset))
}

/// StringLastIndexOf.
pub fn last_index_of(vm: &mut Vm, text: Chars, wanted: Chars, from: usize) -> JsResult<Option<usize>> {
    let Some(last) = text.len().checked_sub(wanted.len()) else { return Ok(None) };
    first_match(vm, text, wanted, (0..last.min(from) + 1).rev())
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
