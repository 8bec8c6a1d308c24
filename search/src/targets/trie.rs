//! Paths that share their starts.

use crate::step::Step;

#[derive(Default)]
pub(super) struct Node {
    children: Vec<(Step, usize)>,
    /// Whether a run has come this far.
    pub is_reached: bool,
    /// The number of the path that ends here.
    pub end: Option<usize>,
}

pub(super) struct Trie(Vec<Node>);

impl Default for Trie {
    fn default() -> Self {
        Self(vec![Node::default()])
    }
}

impl Trie {
    fn child(&self, node: usize, step: Step) -> Option<usize> {
        self.0[node].children.iter().find(|(own, _)| *own == step).map(|(_, child)| *child)
    }

    /// The root, and then the node after each step, as far as the path is in the trie.
    fn along<'t>(&'t self, path: &'t [Step]) -> impl Iterator<Item = usize> + 't {
        let mut steps = path.iter();
        std::iter::successors(Some(0), move |node| self.child(*node, *steps.next()?))
    }

    pub fn get(&self, path: &[Step]) -> Option<&Node> {
        self.along(path).nth(path.len()).map(|node| &self.0[node])
    }

    pub fn insert(&mut self, path: &[Step]) -> &mut Node {
        let mut node = 0;
        for step in path {
            node = self.child(node, *step).unwrap_or_else(|| {
                let child = self.0.len();
                self.0.push(Node::default());
                self.0[node].children.push((*step, child));
                child
            });
        }
        &mut self.0[node]
    }

    pub fn would_reach_more(&self, path: &[Step]) -> bool {
        self.along(path).any(|node| !self.0[node].is_reached)
    }

    pub fn reach(&mut self, path: &[Step]) {
        self.along(path).collect::<Vec<_>>().into_iter().for_each(|node| self.0[node].is_reached = true);
    }

    /// Each start of the path with its last step flipped, where that is in the trie and no run has reached it.
    pub fn unreached_turns(&self, path: &[Step]) -> Vec<Vec<Step>> {
        let is_open =
            |node, step: &Step| self.child(node, step.flipped()).is_some_and(|child| !self.0[child].is_reached);
        let turns = self.along(path).zip(path).enumerate().filter(|(_, (node, step))| is_open(*node, step));
        turns.map(|(length, (_, step))| [&path[..length], &[step.flipped()]].concat()).collect()
    }
}
