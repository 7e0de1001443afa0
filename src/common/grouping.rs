//! Groups items by a key and keeps their order, so that output is the same from run to run.

use std::hash::Hash;

use foldhash::HashMap;

/// The items in classes of equal `key`, in the order of their first members.
pub fn by_key<T, K: Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut positions, mut classes) = (HashMap::default(), Vec::<Vec<T>>::new());
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(classes.len());
        match classes.get_mut(position) {
            Some(class) => class.push(item),
            None => classes.push(vec![item]),
        }
    }
    classes
}
