//! Puts each node in a layer, and gives long edges a lane through the layers that they cross.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// More unconnected steps than this wrap into rows.
const LONGEST_LOOSE_ROW: usize = 4;

/// Slots `0..nodes` are the nodes. The others are pieces of lanes. Every link joins neighbouring layers.
pub(super) struct Layers {
    pub nodes: usize,
    pub layer_of: Vec<usize>,
    pub above: Vec<Vec<usize>>,
    pub below: Vec<Vec<usize>>,
    /// For each node, the lane that its long edges share, from the layer below it downwards.
    lanes: Vec<Vec<usize>>,
}

impl Layers {
    pub fn new(nodes: usize, edges: &[(usize, usize)]) -> Self {
        let mut layers = Self {
            nodes,
            layer_of: rank(nodes, edges),
            above: vec![Vec::new(); nodes],
            below: vec![Vec::new(); nodes],
            lanes: vec![Vec::new(); nodes],
        };
        let mut downward: Vec<(usize, usize, usize)> =
            edges.iter().filter_map(|&(from, to)| Some((layers.crossed(from, to)?, from, to))).collect();
        downward.sort_unstable();
        downward.dedup();
        // Lanes could grow with the square of the plan. Past this many slots, the longest edges go straight.
        let most_slots = 8 * nodes + 1000;
        for (crossed, from, to) in downward {
            let missing = crossed.saturating_sub(layers.lanes[from].len());
            if layers.layer_of.len() + missing > most_slots {
                continue;
            }
            (0..missing).for_each(|_| layers.lengthen_lane(from));
            let last = layers.lanes[from][..crossed].last().copied().unwrap_or(from);
            layers.join(last, to);
        }
        layers
    }

    /// The lane slots that an edge passes. An edge that got no lane, or that leads upwards, has none.
    pub fn lane(&self, from: usize, to: usize) -> &[usize] {
        self.crossed(from, to).and_then(|crossed| self.lanes[from].get(..crossed)).unwrap_or_default()
    }

    pub fn is_lane(&self, slot: usize) -> bool {
        slot >= self.nodes
    }

    fn crossed(&self, from: usize, to: usize) -> Option<usize> {
        self.layer_of[to].checked_sub(self.layer_of[from] + 1)
    }

    fn lengthen_lane(&mut self, node: usize) {
        let (last, slot) = (self.lanes[node].last().copied().unwrap_or(node), self.layer_of.len());
        self.layer_of.push(self.layer_of[last] + 1);
        self.above.push(Vec::new());
        self.below.push(Vec::new());
        self.lanes[node].push(slot);
        self.join(last, slot);
    }

    fn join(&mut self, upper: usize, lower: usize) {
        self.below[upper].push(lower);
        self.above[lower].push(upper);
    }
}

fn rank(nodes: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let mut followers = vec![Vec::new(); nodes];
    let mut needs = vec![0usize; nodes];
    for &(from, to) in edges {
        followers[from].push(to);
        needs[to] += 1;
    }
    let mut layer_of = earliest_layers(&followers, needs.clone());

    // A step that needs nothing stands just above its first use, not at the far top.
    for node in (0..nodes).filter(|node| needs[*node] == 0) {
        let first_use = followers[node].iter().map(|follower| layer_of[*follower]).min();
        layer_of[node] = first_use.unwrap_or(0).saturating_sub(1);
    }
    let loose: Vec<usize> = (0..nodes).filter(|n| needs[*n] == 0 && followers[*n].is_empty()).collect();
    let per_row = loose.len().isqrt().max(LONGEST_LOOSE_ROW);
    loose.iter().enumerate().for_each(|(count, node)| layer_of[*node] = count / per_row);
    layer_of
}

/// Each node one layer below the lowest that it needs. A cycle is entered at its first node in reading order.
fn earliest_layers(followers: &[Vec<usize>], mut waiting: Vec<usize>) -> Vec<usize> {
    let nodes = followers.len();
    let mut ready: BinaryHeap<_> = (0..nodes).filter(|node| waiting[*node] == 0).map(Reverse).collect();
    let (mut layer_of, mut done) = (vec![0; nodes], vec![false; nodes]);
    let mut unvisited = 0..nodes;
    while let Some(node) = ready.pop().map(|next| next.0).or_else(|| unvisited.find(|node| !done[*node])) {
        done[node] = true;
        for &follower in followers[node].iter().filter(|follower| !done[**follower]) {
            layer_of[follower] = layer_of[follower].max(layer_of[node] + 1);
            waiting[follower] -= 1;
            if waiting[follower] == 0 {
                ready.push(Reverse(follower));
            }
        }
    }
    layer_of
}
