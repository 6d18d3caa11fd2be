//! Pairs the items of two lists, and explains their new order with the fewest moves.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

/// For each item of either list, the index of its partner in the other.
pub(super) struct Pairs {
    pub(super) of_old: Vec<Option<usize>>,
    pub(super) of_new: Vec<Option<usize>>,
}

/// One row of both lists merged.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slot {
    pub(super) old: Option<usize>,
    pub(super) new: Option<usize>,
    pub(super) moved: bool,
}

impl Pairs {
    pub(super) fn new<T>(old: &[T], new: &[T]) -> Self {
        Self { of_old: vec![None; old.len()], of_new: vec![None; new.len()] }
    }

    /// Pairs the items that are still single and have the same key, first with first.
    pub(super) fn by<'a, T, K: Hash + Eq>(
        mut self,
        old: &'a [T],
        new: &'a [T],
        key: impl Fn(&'a T) -> Option<K>,
    ) -> Self {
        let mut singles: HashMap<K, VecDeque<usize>> = HashMap::new();
        for index in (0..old.len()).filter(|index| self.of_old[*index].is_none()) {
            if let Some(key) = key(&old[index]) {
                singles.entry(key).or_default().push_back(index);
            }
        }
        for (index, item) in new.iter().enumerate() {
            if self.of_new[index].is_none()
                && let Some(partner) = key(item).and_then(|key| singles.get_mut(&key)?.pop_front())
            {
                self.of_new[index] = Some(partner);
                self.of_old[partner] = Some(index);
            }
        }
        self
    }

    pub(super) fn all_slots(&self) -> Vec<Slot> {
        self.slots(&Vec::from_iter(0..self.of_old.len()), &Vec::from_iter(0..self.of_new.len()))
    }

    /// Merges some of the items, given in ascending order: the new ones, and each removed one where it stood.
    /// An item whose partner is not among them has moved.
    pub(super) fn slots(&self, old: &[usize], new: &[usize]) -> Vec<Slot> {
        let partners = new.iter().filter_map(|index| self.of_new[*index]);
        let kept = longest_rising(&Vec::from_iter(partners.filter(|index| old.binary_search(index).is_ok())));
        // Each removed item follows the last one before it that kept its place.
        let mut removed_after: HashMap<Option<usize>, Vec<Slot>> = HashMap::new();
        let mut anchor = None;
        for &index in old {
            if kept.contains(&index) {
                anchor = Some(index);
            } else if self.of_old[index].is_none() {
                removed_after.entry(anchor).or_default().push(Slot {
                    old: Some(index),
                    new: None,
                    moved: false,
                });
            }
        }
        let mut slots = removed_after.remove(&None).unwrap_or_default();
        for &index in new {
            let partner = self.of_new[index];
            let moved = partner.is_some_and(|partner| !kept.contains(&partner));
            slots.push(Slot { old: partner, new: Some(index), moved });
            slots.extend(removed_after.remove(&partner).into_iter().flatten());
        }
        slots
    }
}

/// A longest rising subsequence of distinct numbers.
fn longest_rising(numbers: &[usize]) -> HashSet<usize> {
    let mut ends: Vec<usize> = Vec::new();
    let mut before = vec![None; numbers.len()];
    for (position, number) in numbers.iter().enumerate() {
        let length = ends.partition_point(|end| numbers[*end] < *number);
        before[position] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    std::iter::successors(ends.last().copied(), |position| before[*position]).map(|p| numbers[p]).collect()
}
