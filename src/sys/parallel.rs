use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Fewer items than this are done sooner than a thread starts.
const WORTH_THREADS: usize = 16;

/// Maps in order, on every core once there is enough to do.
pub fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    if items.len() < WORTH_THREADS {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let share = || {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|index| *index < items.len());
        std::iter::from_fn(claim).map(|index| (index, work(&items[index]))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from).min(8);
        let others: Vec<_> = (1..cores).map(|_| scope.spawn(share)).collect();
        let mut results = share();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
