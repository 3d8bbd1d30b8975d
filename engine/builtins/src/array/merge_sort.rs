//! A stable sort whose comparisons may fail or contradict each other. The standard library's panics on the latter.

const SHORT: usize = 64;

/// The indices `0..length`, ordered so that `is_before` holds for no index and an earlier one.
///
/// Sorting indices leaves the values where the collector can see them.
pub fn sorted_order<E>(
    length: usize,
    is_before: &mut dyn FnMut(usize, usize) -> Result<bool, E>,
) -> Result<Vec<u32>, E> {
    let mut order: Vec<u32> = (0..length as u32).collect();
    sort(&mut order, &mut Vec::with_capacity(length / 2), is_before)?;
    Ok(order)
}

fn sort<E>(
    order: &mut [u32],
    left: &mut Vec<u32>,
    is_before: &mut dyn FnMut(usize, usize) -> Result<bool, E>,
) -> Result<(), E> {
    if order.len() < SHORT {
        return insertion_sort(order, is_before);
    }
    let middle = order.len() / 2;
    sort(&mut order[..middle], left, is_before)?;
    sort(&mut order[middle..], left, is_before)?;
    // One comparison spares the merge of halves that are in order, which makes sorted input linear.
    if !is_before(order[middle] as usize, order[middle - 1] as usize)? {
        return Ok(());
    }
    left.clear();
    left.extend_from_slice(&order[..middle]);
    let (mut next, mut right) = (0, middle);
    for &item in left.iter() {
        while right < order.len() && is_before(order[right] as usize, item as usize)? {
            order[next] = order[right];
            (next, right) = (next + 1, right + 1);
        }
        order[next] = item;
        next += 1;
    }
    Ok(())
}

/// Keeps the run at the start, and inserts the rest by bisection. V8 asks the same questions of a short array, so a
/// comparator that logs, or that is inconsistent, gives what its author saw there.
fn insertion_sort<E>(order: &mut [u32], is_before: &mut dyn FnMut(usize, usize) -> Result<bool, E>) -> Result<(), E> {
    let [first, second, ..] = *order else { return Ok(()) };
    let (is_descending, mut run) = (is_before(second as usize, first as usize)?, 2);
    while run < order.len() && is_before(order[run] as usize, order[run - 1] as usize)? == is_descending {
        run += 1;
    }
    if is_descending {
        order[..run].reverse();
    }
    for next in run..order.len() {
        let (item, mut low, mut high) = (order[next], 0, next);
        while low < high {
            let middle = (low + high) / 2;
            if is_before(item as usize, order[middle] as usize)? { high = middle } else { low = middle + 1 }
        }
        order.copy_within(low..next, low + 1);
        order[low] = item;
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
            assert_eq!(sorted_order::<()>(length, &mut |a, b| Ok(key(a) < key(b))), Ok(expected));
        }
    }
}
