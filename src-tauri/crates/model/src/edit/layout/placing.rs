//! Gives ordered layers their coordinates: each box as near to its neighbours as the others allow.

use super::{Point, Size, layers::Layers, ordering};

const GAP_ACROSS: f64 = 32.0;
const GAP_DOWN: i32 = 52;
const ROUNDS: usize = 3;
/// The weight of a slot that gives way to any other.
const YIELDING: f64 = 1e-4;

#[derive(Debug, Clone, Default)]
pub(super) struct Drawing {
    pub size: Size,
    /// For each node.
    pub corners: Vec<Point>,
    /// For each edge.
    pub bends: Vec<Vec<Point>>,
}

pub(super) fn draw(sizes: &[Size], edges: &[(usize, usize)]) -> Drawing {
    let layers = Layers::new(sizes.len(), edges);
    let rows = ordering::order(&layers);
    let size = |slot: usize| sizes.get(slot).copied().unwrap_or_default();
    let half_widths: Vec<f64> = (0..layers.layer_of.len()).map(|s| f64::from(size(s).width) / 2.0).collect();

    let mut across = Across { layers: &layers, centres: vec![0.0; half_widths.len()], half_widths };
    rows.iter().for_each(|row| across.settle(row, &layers.above));
    for _ in 0..ROUNDS {
        rows.iter().rev().for_each(|row| across.settle(row, &layers.below));
        rows.iter().for_each(|row| across.settle(row, &layers.above));
    }
    let lefts = across.lefts();

    let mut bands = Vec::with_capacity(rows.len());
    let mut top = 0;
    for row in &rows {
        let bottom = top + row.iter().map(|slot| size(*slot).height).max().unwrap_or(0);
        bands.push((top, bottom));
        top = bottom + GAP_DOWN;
    }
    let bends = |&(from, to): &(usize, usize)| {
        let lane = layers.lane(from, to).chunk_by(|a, b| lefts[*a] == lefts[*b]);
        let straight_part = |slots: &[usize]| {
            let (first, last) = (slots[0], slots[slots.len() - 1]);
            [bands[layers.layer_of[first]].0, bands[layers.layer_of[last]].1]
                .map(|y| Point { x: lefts[first], y })
        };
        // A box beside a taller one leads its edges straight down past it before they turn.
        let (row_top, row_bottom) = bands[layers.layer_of[from]];
        let clearing = (row_top + sizes[from].height < row_bottom)
            .then(|| Point { x: lefts[from] + sizes[from].width / 2, y: row_bottom });
        clearing.into_iter().chain(lane.flat_map(straight_part)).collect()
    };
    Drawing {
        size: Size {
            width: lefts.iter().enumerate().map(|(slot, left)| left + size(slot).width).max().unwrap_or(0),
            height: top - GAP_DOWN,
        },
        corners: (0..sizes.len()).map(|n| Point { x: lefts[n], y: bands[layers.layer_of[n]].0 }).collect(),
        bends: edges.iter().map(bends).collect(),
    }
}

struct Across<'a> {
    layers: &'a Layers,
    centres: Vec<f64>,
    half_widths: Vec<f64>,
}

/// Slots that touch, and so move as one.
struct Block {
    slots: usize,
    weight: f64,
    shift: f64,
}

impl Across<'_> {
    /// Where a slot would like to be, and how much. Steps line up with steps, and lanes with lanes.
    fn wish(&self, slot: usize, neighbours: &[usize]) -> (f64, f64) {
        let is_lane = self.layers.is_lane(slot);
        let alike = |other: &&usize| self.layers.is_lane(**other) == is_lane;
        let mut centres: Vec<f64> = neighbours.iter().filter(alike).map(|n| self.centres[*n]).collect();
        let weight = if centres.is_empty() || is_lane { YIELDING } else { 1.0 };
        if centres.is_empty() {
            centres.extend(neighbours.iter().map(|other| self.centres[*other]));
        }
        centres.sort_by(f64::total_cmp);
        match centres.len() {
            0 => (self.centres[slot], YIELDING),
            count => (centres[(count - 1) / 2].midpoint(centres[count / 2]), weight),
        }
    }

    /// The least-squares answer to the row's wishes that keeps its order and gaps (isotonic regression).
    fn settle(&mut self, row: &[usize], neighbours: &[Vec<usize>]) {
        let mut packed = Vec::with_capacity(row.len());
        let mut blocks: Vec<Block> = Vec::new();
        let mut left = 0.0;
        for &slot in row {
            let centre = left + self.half_widths[slot];
            left = centre + self.half_widths[slot] + GAP_ACROSS;
            packed.push(centre);
            let (wish, weight) = self.wish(slot, &neighbours[slot]);
            let mut block = Block { slots: 1, weight, shift: wish - centre };
            while let Some(before) = blocks.pop_if(|before| before.shift > block.shift) {
                let weight = before.weight + block.weight;
                let shift = (before.shift * before.weight + block.shift * block.weight) / weight;
                block = Block { slots: before.slots + block.slots, weight, shift };
            }
            blocks.push(block);
        }
        let shifts = blocks.iter().flat_map(|block| std::iter::repeat_n(block.shift, block.slots));
        for ((slot, centre), shift) in row.iter().zip(packed).zip(shifts) {
            self.centres[*slot] = centre + shift;
        }
    }

    /// Each slot's left side in whole pixels, the leftmost at 0.
    fn lefts(&self) -> Vec<i32> {
        let lefts = self.centres.iter().zip(&self.half_widths).map(|(centre, half)| centre - half);
        let least = lefts.clone().fold(f64::INFINITY, f64::min);
        lefts.map(|left| (left - least).round() as i32).collect()
    }
}
