//! Lays a graph out in layers, top to bottom, in time close to linear.
//!
//! Each open phase is laid out by itself, and then stands in the graph around it as one large box.

mod layers;
mod ordering;
mod placing;
#[cfg(test)]
mod tests;

use crate::plan::{Outline, Plan};
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::{HashMap, HashSet};

const STEP: Size = Size { width: 264, height: 104 };
const PHASE_HEADER: i32 = 60;
const PHASE_PADDING: i32 = 24;

/// Any nodes and edges. Cycles are allowed; repeated ids and edges to unknown nodes are left out.
#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
pub struct Graph {
    /// In reading order, which breaks ties. A phase comes before the nodes that it holds.
    pub nodes: Vec<GraphNode>,
    pub edges: Vec<GraphEdge>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct GraphNode {
    pub id: String,
    pub parent: Option<String>,
    /// A folded phase is drawn as one step, and takes over the edges of what it holds.
    pub folded: bool,
}

/// `to` needs `from`.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct GraphEdge {
    pub from: String,
    pub to: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Type)]
pub struct Layout {
    pub width: i32,
    pub height: i32,
    /// The nodes that are not folded away, in the order given.
    pub boxes: Vec<Placed>,
    pub routes: Vec<Route>,
}

/// A box by its top left corner, in pixels from the corner of the whole drawing.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Placed {
    pub id: String,
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
    /// An open phase: a frame around other boxes, with room for its title at the top.
    pub open: bool,
}

/// An edge, from the middle of the bottom of one box to the middle of the top of another.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Route {
    pub from: String,
    pub to: String,
    /// The points between its ends that lead it around other boxes.
    pub via: Vec<Point>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Debug, Clone, Copy, Default)]
struct Size {
    width: i32,
    height: i32,
}

impl Point {
    fn plus(self, other: Self) -> Self {
        Self { x: self.x.saturating_add(other.x), y: self.y.saturating_add(other.y) }
    }
}

impl Graph {
    /// The plan's steps and their needs, with every phase open.
    pub fn of(plan: &Plan) -> Self {
        let outline = Outline::new(plan);
        let mut graph = Self::default();
        for node in &outline.nodes {
            let id = &node.step.id;
            let parent = node.parent.map(|parent| outline.nodes[parent].step.id.clone());
            graph.nodes.push(GraphNode { id: id.clone(), parent, folded: false });
            let edge = |from: &String| GraphEdge { from: from.clone(), to: id.clone() };
            graph.edges.extend(node.step.needs.iter().map(edge));
        }
        graph
    }
}

/// The nodes that show, as a tree. Index 0 is the drawing itself.
struct Tree<'a> {
    members: Vec<Member<'a>>,
    /// The member that stands for each id: itself, or the folded phase that hides it.
    shown_as: HashMap<&'a str, usize>,
}

#[derive(Default)]
struct Member<'a> {
    id: &'a str,
    folded: bool,
    parent: usize,
    depth: usize,
    /// Its place among its parent's children.
    place: usize,
    children: Vec<usize>,
    /// Edges between its children, by their places.
    edges: Vec<(usize, usize)>,
}

/// An edge, and where it is laid out: in the innermost phase that holds both of its ends.
struct Link {
    from: usize,
    to: usize,
    laid_in: Option<(usize, usize)>,
}

impl<'a> Tree<'a> {
    fn new(nodes: &'a [GraphNode]) -> Self {
        let (mut members, mut shown_as) = (vec![Member::default()], HashMap::new());
        for GraphNode { id, parent, folded } in nodes {
            if shown_as.contains_key(id.as_str()) {
                continue;
            }
            let parent: usize = parent.as_deref().and_then(|id| shown_as.get(id)).copied().unwrap_or(0);
            if members[parent].folded {
                shown_as.insert(id.as_str(), parent);
                continue;
            }
            let (index, depth) = (members.len(), members[parent].depth + 1);
            let place = members[parent].children.len();
            members[parent].children.push(index);
            members.push(Member { id, folded: *folded, parent, depth, place, ..Member::default() });
            shown_as.insert(id.as_str(), index);
        }
        Self { members, shown_as }
    }

    fn link(&mut self, from: usize, to: usize) -> Link {
        let (mut a, mut b) = (from, to);
        while self.members[a].parent != self.members[b].parent {
            let deeper = if self.members[a].depth > self.members[b].depth { &mut a } else { &mut b };
            *deeper = self.members[*deeper].parent;
        }
        let laid_in = (a != b).then(|| {
            let (phase, edge) = (self.members[a].parent, (self.members[a].place, self.members[b].place));
            self.members[phase].edges.push(edge);
            (phase, self.members[phase].edges.len() - 1)
        });
        Link { from, to, laid_in }
    }
}

pub fn layout(graph: &Graph) -> Layout {
    let mut tree = Tree::new(&graph.nodes);
    let mut seen = HashSet::new();
    let mut links = Vec::new();
    for edge in &graph.edges {
        if let (Some(&from), Some(&to)) = (tree.shown_as.get(&*edge.from), tree.shown_as.get(&*edge.to))
            && from != to
            && seen.insert((from, to))
        {
            links.push(tree.link(from, to));
        }
    }
    let members = tree.members;

    // Inner phases come later in the list, so going backwards sizes each before the phase that holds it.
    let mut sizes = vec![STEP; members.len()];
    let mut drawings = vec![placing::Drawing::default(); members.len()];
    for (index, member) in members.iter().enumerate().rev().filter(|(_, m)| !m.children.is_empty()) {
        let inner: Vec<Size> = member.children.iter().map(|child| sizes[*child]).collect();
        drawings[index] = placing::draw(&inner, &member.edges);
        let Size { width, height } = drawings[index].size;
        sizes[index] =
            Size { width: width + 2 * PHASE_PADDING, height: height + PHASE_HEADER + PHASE_PADDING };
    }

    let mut origins = vec![Point::default(); members.len()];
    let mut boxes = Vec::with_capacity(members.len());
    for (index, member) in members.iter().enumerate().skip(1) {
        let corner = origins[member.parent].plus(drawings[member.parent].corners[member.place]);
        origins[index] = corner.plus(Point { x: PHASE_PADDING, y: PHASE_HEADER });
        let (Point { x, y }, Size { width, height }) = (corner, sizes[index]);
        boxes.push(Placed { id: member.id.into(), x, y, width, height, open: !member.children.is_empty() });
    }
    let route = |link: &Link| Route {
        from: members[link.from].id.into(),
        to: members[link.to].id.into(),
        via: link.laid_in.map_or_else(Vec::new, |(phase, edge)| {
            drawings[phase].bends[edge].iter().map(|point| point.plus(origins[phase])).collect()
        }),
    };
    let Size { width, height } = drawings[0].size;
    Layout { width, height, boxes, routes: links.iter().map(route).collect() }
}
