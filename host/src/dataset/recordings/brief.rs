//! Examples of a label that is briefer than a window, such as a fall: the window that is centred on it.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

/// The classes whose `runs` are mostly shorter than a `window`. One that is no model's needs two runs,
/// since a single one may be a slip.
pub fn classes<K: Eq + Hash>(
    runs: impl Iterator<Item = (K, usize)>,
    window: usize,
    is_new: bool,
) -> HashSet<K> {
    let mut counts = HashMap::<K, (usize, usize)>::new();
    for (class, rows) in runs {
        let (all, brief) = counts.entry(class).or_default();
        (*all, *brief) = (*all + 1, *brief + usize::from(rows < window));
    }
    let is_brief = |&(all, brief): &(usize, usize)| 2 * brief > all && (all > 1 || !is_new);
    counts
        .into_iter()
        .filter(|(_, own)| is_brief(own))
        .map(|(class, _)| class)
        .collect()
}

/// The window around the run at `index` of a recording's `brief` ones. Unless that run fills half of it,
/// it must hold no other.
pub fn around(
    brief: &[Range<usize>],
    index: usize,
    window: usize,
    rows: usize,
) -> Option<Range<usize>> {
    let own = &brief[index];
    let before = index.checked_sub(1).map_or(0, |index| brief[index].end);
    let clear = before..brief.get(index + 1).map_or(rows, |next| next.start);
    let room = if clear.len() < window && 2 * own.len() >= window {
        0..rows
    } else {
        clear
    };
    (own.len() < window && room.len() >= window).then(|| {
        let start = (own.start + own.end).saturating_sub(window) / 2;
        let start = start.clamp(room.start, room.end - window);
        start..start + window
    })
}
