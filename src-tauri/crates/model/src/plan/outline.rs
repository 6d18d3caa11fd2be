use super::{FailurePolicy, Plan, Step};
use petgraph::visit::{Dfs, Walker};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

/// A plan's steps as a flat list in reading order, with the order that they must run in.
#[derive(Debug)]
pub struct Outline<'a> {
    pub nodes: Vec<Node<'a>>,
    by_id: HashMap<&'a str, usize>,
}

#[derive(Debug)]
pub struct Node<'a> {
    pub step: &'a Step,
    /// As a reader sees it: `2`, or `2.1` in a phase.
    pub number: String,
    pub parent: Option<usize>,
    /// The nodes that must finish first: its needs, its phases' needs, and its own children.
    pub after: Vec<usize>,
}

impl<'a> Outline<'a> {
    /// Accepts any plan: unknown needs are left out, and of duplicate ids the first counts.
    pub fn new(plan: &'a Plan) -> Self {
        let mut outline = Self { nodes: Vec::new(), by_id: HashMap::new() };
        outline.add(&plan.steps, None);
        for index in 0..outline.nodes.len() {
            let Node { step, parent, .. } = outline.nodes[index];
            let mut after: Vec<usize> = step.needs.iter().filter_map(|id| outline.index(id)).collect();
            // A parent comes before its children, so it holds only needs at this point.
            after.extend(parent.iter().flat_map(|parent| &outline.nodes[*parent].after));
            outline.nodes[index].after = after;
        }
        for index in 0..outline.nodes.len() {
            if let Some(parent) = outline.nodes[index].parent {
                outline.nodes[parent].after.push(index);
            }
        }
        outline
    }

    fn add(&mut self, steps: &'a [Step], parent: Option<usize>) {
        for (position, step) in steps.iter().enumerate() {
            let number = match parent {
                Some(parent) => format!("{}.{}", self.nodes[parent].number, position + 1),
                None => (position + 1).to_string(),
            };
            let index = self.nodes.len();
            self.by_id.entry(&step.id).or_insert(index);
            self.nodes.push(Node { step, number, parent, after: Vec::new() });
            self.add(&step.children, Some(index));
        }
    }

    pub fn index(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    pub fn node(&self, id: &str) -> Option<&Node<'a>> {
        self.index(id).map(|index| &self.nodes[index])
    }

    /// The node itself, then the phases that hold it, from the inside out.
    pub fn with_phases(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| self.nodes[*index].parent)
    }

    /// The steps in a phase, at any depth. They follow it in reading order.
    pub fn inside(&self, index: usize) -> impl Iterator<Item = usize> {
        (index + 1..self.nodes.len())
            .take_while(move |it| self.nodes[*it].parent.is_some_and(|parent| parent >= index))
    }

    /// The node that repeats this one for each item: itself, or a group around it.
    pub fn fan_of(&self, index: usize) -> Option<usize> {
        self.with_phases(index).filter(|index| self.nodes[*index].step.for_each.is_some()).last()
    }

    /// The step's own failure policy, or else its phase's, or else the plan's.
    pub fn policy(&self, plan: &Plan, index: usize) -> FailurePolicy {
        let own = self.with_phases(index).find_map(|index| self.nodes[index].step.on_failure);
        own.or(plan.on_failure).unwrap_or_default()
    }

    /// The order of execution: reading order wherever the needs allow. Nodes behind a cycle are missing.
    pub fn order(&self) -> Vec<usize> {
        let mut waiting: Vec<usize> = self.nodes.iter().map(|node| node.after.len()).collect();
        let mut followers = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.after.iter().for_each(|before| followers[*before].push(index));
        }
        let mut ready: BinaryHeap<_> = (0..waiting.len()).filter(|i| waiting[*i] == 0).map(Reverse).collect();
        let mut order = Vec::with_capacity(waiting.len());
        while let Some(Reverse(index)) = ready.pop() {
            order.push(index);
            for &follower in &followers[index] {
                waiting[follower] -= 1;
                if waiting[follower] == 0 {
                    ready.push(Reverse(follower));
                }
            }
        }
        order
    }

    /// An edge leads from each node to those that it waits for.
    fn graph(&self) -> DiGraph<(), (), usize> {
        let mut graph = DiGraph::default();
        let ids: Vec<_> = self.nodes.iter().map(|_| graph.add_node(())).collect();
        for (index, node) in self.nodes.iter().enumerate() {
            graph.extend_with_edges(node.after.iter().map(|before| (ids[index], ids[*before])));
        }
        graph
    }

    /// The nodes that have finished before this one starts.
    pub(crate) fn finished_before(&self, index: usize) -> HashSet<usize> {
        let needs = self.with_phases(index).flat_map(|it| &self.nodes[it].step.needs);
        reached(&self.graph(), needs.filter_map(|id| self.index(id)))
    }

    /// The nodes that have finished before this one does.
    pub(crate) fn awaited_by(&self, index: usize) -> HashSet<usize> {
        reached(&self.graph(), self.nodes[index].after.iter().copied())
    }

    /// These nodes, and all that cannot finish before one of them.
    pub(crate) fn waiting_for(&self, nodes: impl Iterator<Item = usize>) -> HashSet<usize> {
        let mut graph = self.graph();
        graph.reverse();
        reached(&graph, nodes)
    }

    /// The repeated group that `used` is in, unless `user` is too. Outside it, the step has no single result.
    pub(crate) fn group_hiding(&self, used: usize, user: Option<usize>) -> Option<usize> {
        self.fan_of(used).filter(|fan| *fan != used && Some(*fan) != user.and_then(|it| self.fan_of(it)))
    }

    /// Each group of nodes that wait for one another, in reading order.
    pub fn cycles(&self) -> Vec<Vec<usize>> {
        let graph = self.graph();
        let mut cycles: Vec<Vec<usize>> = kosaraju_scc(&graph)
            .into_iter()
            .filter(|group| group.len() > 1 || graph.contains_edge(group[0], group[0]))
            .map(|group| group.into_iter().map(|node| node.index()).collect())
            .collect();
        cycles.iter_mut().for_each(|cycle| cycle.sort_unstable());
        cycles.sort();
        cycles
    }

    /// Answers "does this node always finish before that one?" in constant time.
    pub(crate) fn precedence(&self) -> impl Fn(usize, usize) -> bool + use<> {
        // One bit for each pair of steps: 12.5 MB at the limit of 10,000.
        let words = self.nodes.len().div_ceil(64);
        let mut earlier = vec![0u64; words * self.nodes.len()];
        for index in self.order() {
            for &before in &self.nodes[index].after {
                for word in 0..words {
                    earlier[index * words + word] |= earlier[before * words + word];
                }
                earlier[index * words + before / 64] |= 1 << (before % 64);
            }
        }
        move |before, index| earlier[index * words + before / 64] & (1 << (before % 64)) != 0
    }
}

fn reached(graph: &DiGraph<(), (), usize>, from: impl Iterator<Item = usize>) -> HashSet<usize> {
    let mut search = Dfs::empty(graph);
    search.stack.extend(from.map(petgraph::graph::NodeIndex::new));
    search.iter(graph).map(|node| node.index()).collect()
}
