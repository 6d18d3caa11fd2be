//! Orders each layer so that few edges cross.

use super::layers::Layers;

const SWEEPS: usize = 8;

/// The slots of each layer, left to right.
pub(super) fn order(layers: &Layers) -> Vec<Vec<usize>> {
    let mut rows = depth_first(layers);
    let mut place = vec![0; layers.layer_of.len()];
    rows.iter().for_each(|row| number(row, &mut place));
    let mut best = (crossings(layers, &rows, &place), rows.clone());
    for sweep in 0..SWEEPS {
        if best.0 == 0 {
            break;
        }
        match sweep % 2 {
            0 => rows.iter_mut().for_each(|row| sort_towards(row, &layers.above, &mut place)),
            _ => rows.iter_mut().rev().for_each(|row| sort_towards(row, &layers.below, &mut place)),
        }
        let count = crossings(layers, &rows, &place);
        if count < best.0 {
            best = (count, rows.clone());
        }
    }
    best.1
}

/// A first order that keeps reading order, and has no crossings where the graph is a tree.
fn depth_first(layers: &Layers) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); layers.layer_of.iter().max().map_or(0, |last| last + 1)];
    let mut seen = vec![false; layers.layer_of.len()];
    let mut stack: Vec<usize> = (0..layers.nodes).rev().collect();
    while let Some(slot) = stack.pop() {
        if !std::mem::replace(&mut seen[slot], true) {
            rows[layers.layer_of[slot]].push(slot);
            stack.extend(layers.below[slot].iter().rev());
        }
    }
    rows
}

fn number(row: &[usize], place: &mut [usize]) {
    row.iter().enumerate().for_each(|(index, slot)| place[*slot] = index);
}

/// Sorts a row by the mean place of each slot's neighbours. Slots that have none stay where they are.
fn sort_towards(row: &mut [usize], neighbours: &[Vec<usize>], place: &mut [usize]) {
    let is_linked = |slot: usize| !neighbours[slot].is_empty();
    let mean = |slot: usize| {
        neighbours[slot].iter().map(|other| place[*other]).sum::<usize>() as f64
            / neighbours[slot].len() as f64
    };
    let mut linked: Vec<(f64, usize)> =
        row.iter().filter(|slot| is_linked(**slot)).map(|slot| (mean(*slot), *slot)).collect();
    linked.sort_by(|a, b| a.0.total_cmp(&b.0));
    row.iter_mut().filter(|slot| is_linked(**slot)).zip(linked).for_each(|(slot, (_, next))| *slot = next);
    number(row, place);
}

fn crossings(layers: &Layers, rows: &[Vec<usize>], place: &[usize]) -> usize {
    let mut count = 0;
    for pair in rows.windows(2) {
        // A Fenwick tree of the links seen so far, by the place of their lower end counted from the right.
        let mut tree = vec![0usize; pair[1].len() + 1];
        let from_right = |lower: &usize| pair[1].len() - place[*lower];
        for upper in &pair[0] {
            for mut index in layers.below[*upper].iter().map(|lower| from_right(lower) - 1) {
                while index > 0 {
                    count += tree[index];
                    index &= index - 1;
                }
            }
            for mut index in layers.below[*upper].iter().map(from_right) {
                while index < tree.len() {
                    tree[index] += 1;
                    index += index & index.wrapping_neg();
                }
            }
        }
    }
    count
}
