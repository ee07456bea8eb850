//! One small graph in rows. dagre ranks, orders and routes it; a wide result is packed to fit a screen.

use std::collections::BTreeMap;

use dagre::graph::Graph;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

/// As the page's `scene.js` draws a box.
const BOX: Point = (176.0, 52.0);
const GAP: Point = (20.0, 44.0);
/// The room that an edge takes between two boxes.
const LANE: f64 = 10.0;
/// A drawing up to this many boxes wide keeps dagre's alignment.
const ROOMY_COLUMNS: f64 = 5.0;
const FEWEST_COLUMNS: usize = 7;

pub type Point = (f64, f64);

pub struct Drawing {
    pub places: Vec<Point>,
    /// For each edge, where it crosses the rows between its ends.
    pub routes: Vec<Vec<Point>>,
}

pub fn draw(nodes: usize, edges: &[(usize, usize)]) -> Drawing {
    let mut drawing = layered(nodes, edges);
    if drawing.places.iter().any(|place| place.0 > ROOMY_COLUMNS * (BOX.0 + GAP.0)) {
        drawing.pack();
    }
    drawing
}

fn layered(nodes: usize, edges: &[(usize, usize)]) -> Drawing {
    let mut graph: Graph<NodeLabel, EdgeLabel> = Graph::new();
    for node in 0..nodes {
        graph.set_node(
            node.to_string(),
            Some(NodeLabel { width: BOX.0, height: BOX.1, ..NodeLabel::default() }),
        );
    }
    for (from, to) in edges {
        graph.set_edge(from.to_string(), to.to_string(), Some(EdgeLabel::default()), None);
    }
    let options = LayoutOptions { nodesep: GAP.0, ranksep: GAP.1, edgesep: LANE, ..LayoutOptions::default() };
    dagre::layout(&mut graph, Some(options));
    let place = |node: usize| graph.node(&node.to_string()).and_then(|it| it.x.zip(it.y)).unwrap_or_default();
    let places = Vec::from_iter((0..nodes).map(place));
    let route = |&(from, to): &(usize, usize)| {
        let points =
            graph.edge(&from.to_string(), &to.to_string(), None).into_iter().flat_map(|it| &it.points);
        let is_between = |y: f64| (y - places[from].1) * (y - places[to].1) < 0.0;
        let in_rows = points.filter(|point| is_between(point.y) && places.iter().any(|it| it.1 == point.y));
        in_rows.map(|point| (point.x, point.y)).collect()
    };
    Drawing { routes: edges.iter().map(route).collect(), places }
}

impl Drawing {
    /// Closes the gaps of each row and centres it. One that is still too long wraps.
    fn pack(&mut self) {
        let columns = FEWEST_COLUMNS.max((self.places.len() as f64 * 1.6).sqrt() as usize);
        let mut rows: BTreeMap<i64, Vec<(&mut Point, f64)>> = BTreeMap::new();
        let boxes = self.places.iter_mut().map(|point| (point, BOX.0 + GAP.0));
        for (point, width) in boxes.chain(self.routes.iter_mut().flatten().map(|point| (point, LANE))) {
            rows.entry(point.1 as i64).or_default().push((point, width));
        }
        let mut y = BOX.1 / 2.0;
        for mut row in rows.into_values() {
            row.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
            let boxes = row.iter().filter(|(_, width)| *width > LANE).count();
            let per_line = boxes.div_ceil(boxes.div_ceil(columns).max(1)).max(1);
            let mut lines: Vec<Vec<(&mut Point, f64)>> = Vec::new();
            let mut seen = 0usize;
            for item in row {
                seen += usize::from(item.1 > LANE);
                lines.resize_with(seen.div_ceil(per_line).max(1), Vec::new);
                lines[seen.saturating_sub(1) / per_line].push(item);
            }
            for line in lines {
                let mut x = -line.iter().map(|(_, width)| width).sum::<f64>() / 2.0;
                for (point, width) in line {
                    *point = (x + width / 2.0, y);
                    x += width;
                }
                y += BOX.1 + GAP.1;
            }
        }
    }
}
