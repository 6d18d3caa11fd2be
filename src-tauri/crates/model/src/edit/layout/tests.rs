use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Nodes are written `id` or `phase/id`, with `!` after a folded one; edges `from>to`.
fn graph(nodes: &str, edges: &str) -> Graph {
    let node = |word: &str| {
        let name = word.trim_end_matches('!');
        let (parent, id) = name.split_once('/').map_or((None, name), |(p, id)| (Some(p.into()), id));
        GraphNode { id: id.into(), parent, folded: word.ends_with('!') }
    };
    let edge = |word: &str| word.split_once('>').map(|(a, b)| GraphEdge { from: a.into(), to: b.into() });
    Graph {
        nodes: nodes.split_whitespace().map(node).collect(),
        edges: edges.split_whitespace().filter_map(edge).collect(),
    }
}

fn placed<'a>(layout: &'a Layout, id: &str) -> &'a Placed {
    layout.boxes.iter().find(|placed| placed.id == id).unwrap()
}

fn holds(outer: &Placed, inner: &Placed) -> bool {
    outer.x < inner.x
        && outer.y < inner.y
        && inner.x + inner.width < outer.x + outer.width
        && inner.y + inner.height < outer.y + outer.height
}

fn apart(a: &Placed, b: &Placed) -> bool {
    a.x + a.width <= b.x || b.x + b.width <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y
}

#[test]
fn a_branch_is_symmetric_and_keeps_reading_order() {
    let drawn = layout(&graph("a b c d e", "a>b a>c b>d c>d d>e"));
    let [a, b, c, d, e] = ["a", "b", "c", "d", "e"].map(|id| placed(&drawn, id));
    assert!(b.x < c.x && b.y == c.y);
    assert_eq!([a.x, d.x, e.x], [(b.x + c.x) / 2; 3]);
}

#[test]
fn a_long_edge_goes_around_a_straight_chain() {
    let drawn = layout(&graph("a b c d", "a>b b>c c>d a>d"));
    assert!(drawn.boxes.iter().all(|placed| placed.x == drawn.boxes[0].x));
    let (b, c, via) = (placed(&drawn, "b"), placed(&drawn, "c"), &drawn.routes[3].via);
    assert_eq!(via.iter().map(|point| point.y).collect::<Vec<_>>(), [b.y, c.y + c.height]);
    assert!(via.iter().all(|point| point.x > b.x + b.width));
}

#[test]
fn crossings_that_reading_order_would_give_are_removed() {
    let drawn = layout(&graph("a b c x y z", "a>x a>y b>z c>x c>x"));
    let ends: Vec<_> =
        drawn.routes.iter().map(|r| (placed(&drawn, &r.from).x, placed(&drawn, &r.to).x)).collect();
    assert_eq!(ends.len(), 4);
    assert!(ends.iter().all(|a| ends.iter().all(|b| !(a.0 < b.0 && a.1 > b.1))), "{drawn:?}");
}

#[test]
fn a_folded_phase_takes_over_the_edges_of_its_steps() {
    let drawn = layout(&graph("a p! p/b p/c d", "a>b b>c c>d b>d"));
    assert_eq!(drawn.boxes.iter().map(|placed| &*placed.id).collect::<Vec<_>>(), ["a", "p", "d"]);
    let routes: Vec<_> = drawn.routes.iter().map(|route| (&*route.from, &*route.to)).collect();
    assert_eq!(routes, [("a", "p"), ("p", "d")]);
    assert!(!placed(&drawn, "p").open);
}

#[test]
fn unconnected_steps_wrap_into_rows() {
    let nodes: Vec<String> = (0..100).map(|n| n.to_string()).collect();
    let drawn = layout(&graph(&nodes.join(" "), ""));
    assert_eq!(drawn.boxes.iter().filter(|placed| placed.y == 0).count(), 10);
    assert_eq!(layout(&Graph::default()), Layout::default());
}

#[test]
fn thousands_of_long_edges_get_a_bounded_number_of_lanes() {
    let mut edges: Vec<(usize, usize)> = (1..5000).map(|n| (n - 1, n)).collect();
    edges.extend((0..2500).map(|n| (n, n + 2500)));
    assert!(layers::Layers::new(5000, &edges).layer_of.len() <= 41_000);
    assert_eq!(placing::draw(&[STEP; 5000], &edges).bends.len(), edges.len());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 128, ..Default::default() })]

    #[test]
    fn boxes_never_overlap_whatever_the_edges_and_phases(
        nodes in prop::collection::vec((prop::option::weighted(0.4, 0..30u8), prop::bool::weighted(0.1)), 1..30),
        edges in prop::collection::vec((0..32u8, 0..32u8), 0..60),
    ) {
        let node = |(id, (parent, folded)): (usize, &(Option<u8>, bool))| {
            GraphNode { id: id.to_string(), parent: parent.map(|p| p.to_string()), folded: *folded }
        };
        let drawn = layout(&Graph {
            nodes: nodes.iter().enumerate().map(node).collect(),
            edges: edges.iter().map(|(a, b)| GraphEdge { from: a.to_string(), to: b.to_string() }).collect(),
        });
        for (index, a) in drawn.boxes.iter().enumerate() {
            prop_assert!(a.x >= 0 && a.x + a.width <= drawn.width && a.y + a.height <= drawn.height);
            for b in &drawn.boxes[index + 1..] {
                prop_assert!(apart(a, b) || (a.open && holds(a, b)), "{a:?} {b:?}");
            }
        }
    }

    #[test]
    fn without_cycles_every_edge_leads_down(edges in prop::collection::vec((0..20u8, 0..20u8), 0..50)) {
        let nodes: Vec<String> = (0..20).map(|n| n.to_string()).collect();
        let edges: Vec<String> = edges.iter().map(|(a, b)| format!("{}>{}", a.max(b), a.min(b))).collect();
        let drawn = layout(&graph(&nodes.join(" "), &edges.join(" ")));
        for route in &drawn.routes {
            prop_assert!(placed(&drawn, &route.from).y + STEP.height < placed(&drawn, &route.to).y);
        }
    }
}
