//! Work on all cores, with results in order.

use crate::cli::workers::Pipeline;

/// Items go to a thread in batches, since handing over a result can cost more than making it.
const BATCH: usize = 128;

/// Calls `take` with each item and what `work` made of it, in the order of `items` whatever the timing.
///
/// Each thread has a buffer, which `work` may use as it likes.
pub fn map_in_order<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&T, &mut Vec<u8>) -> R + Sync,
    mut take: impl FnMut(&T, R),
) {
    let work = &work;
    let new_worker = || {
        let mut buffer = Vec::new();
        move |batch: &'a [T]| batch.iter().map(|item| (item, work(item, &mut buffer))).collect::<Vec<_>>()
    };
    let mut take_all = |made: Vec<(&T, R)>| made.into_iter().for_each(|(item, result)| take(item, result));
    std::thread::scope(|scope| {
        let mut pipeline = Pipeline::with_at_most(items.len().div_ceil(BATCH), scope, new_worker);
        for batch in items.chunks(BATCH) {
            if let Some(made) = pipeline.push(batch) {
                take_all(made);
            }
        }
        while let Some(made) = pipeline.pop() {
            take_all(made);
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_result_comes_in_order() {
        for count in [0, 1, 33, 5000] {
            let (items, mut taken) = (Vec::from_iter(0..count), Vec::new());
            super::map_in_order(&items, |item, _| item * 2, |item, double| taken.push(double - item));
            assert_eq!(taken, items);
        }
    }
}
