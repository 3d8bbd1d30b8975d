//! A stable sort whose comparisons may fail or contradict each other. The standard library's panics on the latter.

/// The indices `0..length`, ordered so that no index is followed by one that it `is_after`.
///
/// Sorting indices leaves the values where the collector can see them.
pub fn sorted_order<E>(
    length: usize,
    is_after: &mut dyn FnMut(usize, usize) -> Result<bool, E>,
) -> Result<Vec<u32>, E> {
    let mut order: Vec<u32> = (0..length as u32).collect();
    sort(&mut order, &mut Vec::with_capacity(length / 2), is_after)?;
    Ok(order)
}

fn sort<E>(
    order: &mut [u32],
    left: &mut Vec<u32>,
    is_after: &mut dyn FnMut(usize, usize) -> Result<bool, E>,
) -> Result<(), E> {
    let middle = order.len() / 2;
    if middle == 0 {
        return Ok(());
    }
    sort(&mut order[..middle], left, is_after)?;
    sort(&mut order[middle..], left, is_after)?;
    // One comparison spares the merge of halves that are in order, which makes sorted input linear.
    if middle >= 4 && !is_after(order[middle - 1] as usize, order[middle] as usize)? {
        return Ok(());
    }
    left.clear();
    left.extend_from_slice(&order[..middle]);
    let (mut next, mut right) = (0, middle);
    for &item in left.iter() {
        while right < order.len() && is_after(item as usize, order[right] as usize)? {
            order[next] = order[right];
            (next, right) = (next + 1, right + 1);
        }
        order[next] = item;
        next += 1;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_stable_and_loses_nothing_to_a_contradictory_comparison() {
        for length in 0..100 {
            let key = |index: usize| index * 7919 % 13;
            let mut expected: Vec<u32> = (0..length as u32).collect();
            let mut shuffled = sorted_order::<()>(length, &mut |a, b| Ok(key(a + 3 * b) % 2 == 0)).unwrap();
            shuffled.sort();
            assert_eq!(shuffled, expected);
            expected.sort_by_key(|&index| key(index as usize));
            assert_eq!(sorted_order::<()>(length, &mut |a, b| Ok(key(a) > key(b))), Ok(expected));
        }
    }
}
