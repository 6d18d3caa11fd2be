//! The three-way merge of an order.

use super::records::Sides;
use crate::compare::{self, DiffTag};
use std::collections::{HashMap, HashSet};

/// Each order holds every key that either side has, once. They are equal unless a key is contested.
pub(super) struct Orders<'a> {
    pub mine_wins: Vec<&'a str>,
    pub theirs_wins: Vec<&'a str>,
    /// The keys that both sides moved, to different places.
    pub contested: HashSet<&'a str>,
}

pub(super) fn merge<'a>(keys: Sides<&[&'a str]>) -> Orders<'a> {
    let sets = keys.map(|keys| keys.iter().copied().collect::<HashSet<_>>());
    let in_all = |key: &&str| [&sets.base, &sets.mine, &sets.theirs].iter().all(|set| set.contains(key));
    let common = keys.map(|keys| keys.iter().copied().filter(in_all).collect::<Vec<_>>());
    let [mine_moved, theirs_moved] = [&common.mine, &common.theirs].map(|side| moved(&common.base, side));
    let contested: HashSet<&str> = mine_moved
        .iter()
        .filter(|(k, after)| theirs_moved.get(*k).is_some_and(|a| a != *after))
        .map(|(k, _)| *k)
        .collect();
    let only_mine = |key: &str| !sets.theirs.contains(key);
    let i_alone_moved = |key: &str| mine_moved.contains_key(key) && !theirs_moved.contains_key(key);
    Orders {
        mine_wins: overlay(keys, |key| only_mine(key) || i_alone_moved(key) || contested.contains(key)),
        theirs_wins: overlay(keys, |key| only_mine(key) || i_alone_moved(key)),
        contested,
    }
}

/// The fewest keys whose moves turn `base` into `side`, each with the key that it now follows.
fn moved<'a>(base: &[&'a str], side: &[&'a str]) -> HashMap<&'a str, Option<&'a str>> {
    let operations = compare::pieces(base, side);
    let places = operations.iter().filter(|op| op.tag() != DiffTag::Equal).flat_map(|op| op.new_range());
    places.map(|place| (side[place], place.checked_sub(1).map(|before| side[before]))).collect()
}

/// Their order, with the keys that I place put after whatever they follow in mine.
fn overlay<'a>(keys: Sides<&[&'a str]>, i_place: impl Fn(&str) -> bool) -> Vec<&'a str> {
    let mut followers: HashMap<Option<&str>, Vec<&str>> = HashMap::new();
    let mut anchor = None;
    for &key in keys.mine {
        match i_place(key) {
            true => followers.entry(anchor).or_default().push(key),
            false => anchor = Some(key),
        }
    }
    let mut order = followers.remove(&None).unwrap_or_default();
    for &key in keys.theirs.iter().filter(|key| !i_place(key)) {
        order.push(key);
        order.extend(followers.remove(&Some(key)).unwrap_or_default());
    }
    order
}
