//! A function's control flow as a list of tests and jumps, and the paths through it.

use crate::step::{SiteId, Step};
use std::collections::{BTreeSet, HashMap, VecDeque};

/// Loops are enumerated for up to this many turns.
const TURNS: u8 = 2;
/// Enumeration gives up after this many instructions for each path that it may find.
const WORK_PER_PATH: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Label(usize);

#[derive(Clone, Copy)]
pub(crate) enum Test {
    Decision(SiteId),
    Always(bool),
    /// It may go either way, and leaves no trace.
    Unseen,
}

#[derive(Clone, Copy)]
pub(crate) enum Instruction {
    /// Goes on where the test is true, and else to the label.
    Unless(Test, Label),
    Jump(Label),
    /// A decision that can go only one way here.
    Pass(Step),
    /// Starts the count of a loop's turns.
    Enter(Label),
    Turn(Label),
    Exit,
}

#[derive(Default)]
pub(crate) struct Flow {
    instructions: Vec<Instruction>,
    places: Vec<Option<usize>>,
}

pub(crate) type Path = Vec<Step>;

impl Flow {
    pub fn label(&mut self) -> Label {
        self.places.push(None);
        Label(self.places.len() - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.places[label.0] = Some(self.instructions.len());
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }

    pub fn length(&self) -> usize {
        self.instructions.len()
    }

    /// Takes back the instruction at this place, unless others have followed it.
    pub fn forget_if_last(&mut self, at: usize) {
        if self.instructions.len() == at + 1 {
            self.instructions.pop();
            self.places
                .iter_mut()
                .rev()
                .take_while(|place| **place == Some(at + 1))
                .for_each(|place| *place = Some(at));
        }
    }

    /// Where an instruction may lead, and with what step. The place after the last instruction is the exit.
    fn successors(&self, at: usize) -> Vec<(usize, Option<Step>)> {
        let end = self.instructions.len();
        let to = |label: Label| self.places[label.0].unwrap_or(end);
        match self.instructions[at] {
            Instruction::Unless(Test::Decision(site), label) => {
                vec![(at + 1, Some(Step { site, taken: true })), (to(label), Some(Step { site, taken: false }))]
            }
            Instruction::Unless(Test::Unseen, label) => vec![(at + 1, None), (to(label), None)],
            Instruction::Unless(Test::Always(false), label) | Instruction::Jump(label) => vec![(to(label), None)],
            Instruction::Pass(step) => vec![(at + 1, Some(step))],
            Instruction::Exit => vec![(end, None)],
            _ => vec![(at + 1, None)],
        }
    }

    /// Every path on which no loop turns more than twice, unless there are more than `most`.
    pub fn paths(&self, most: usize) -> Option<Vec<Path>> {
        let mut paths = Vec::new();
        let mut known = BTreeSet::new();
        let mut pending = vec![(0, Path::new(), HashMap::<Label, u8>::new())];
        for _ in 0..WORK_PER_PATH.saturating_mul(most) {
            let Some((at, path, mut turns)) = pending.pop() else { return Some(paths) };
            match self.instructions.get(at) {
                None => {
                    paths.extend(known.insert(path.clone()).then_some(path));
                    if paths.len() > most {
                        return None;
                    }
                    continue;
                }
                Some(Instruction::Enter(label)) => _ = turns.remove(label),
                Some(Instruction::Turn(label)) if turns.get(label) == Some(&TURNS) => continue,
                Some(Instruction::Turn(label)) => *turns.entry(*label).or_default() += 1,
                Some(_) => {}
            }
            let successors = self.successors(at);
            let states = std::iter::repeat_n((path, turns), successors.len());
            for ((next, step), (mut path, turns)) in successors.into_iter().rev().zip(states) {
                path.extend(step);
                pending.push((next, path, turns));
            }
        }
        None
    }

    /// Each step out of each place, with the shortest ways to it and from it, where there are any.
    fn through_each_step<'f, T>(
        &'f self,
        join: impl Fn(Path, [Option<Path>; 2]) -> Option<T> + 'f,
    ) -> impl Iterator<Item = T> + 'f {
        let end = self.instructions.len();
        let forward: Vec<_> = (0..end).map(|at| self.successors(at)).chain([Vec::new()]).collect();
        let mut backward = vec![Vec::new(); end + 1];
        for (at, edges) in forward.iter().enumerate() {
            edges.iter().for_each(|&(next, step)| backward[next].push((at, step)));
        }
        let from_entry = Tree::grown(&forward, 0);
        let to_exit = Tree::grown(&backward, end);
        let edges =
            forward.into_iter().enumerate().flat_map(|(at, edges)| edges.into_iter().map(move |edge| (at, edge)));
        edges.filter_map(move |(at, (next, step))| {
            let step = step?;
            let before = from_entry.steps(at)?;
            join(before.into_iter().rev().chain([step]).collect(), [at, next].map(|place| to_exit.steps(place)))
        })
    }

    /// A basis: for each outcome of each decision, the shortest way to it and then the shortest way out.
    pub fn basis(&self, most: usize) -> Vec<Path> {
        let mut known = BTreeSet::new();
        let all = self.through_each_step(|way_in, [_, way_out]| Some([way_in, way_out?].concat()));
        all.filter(|path| known.insert(path.clone())).take(most).collect()
    }

    /// The ways into each loop that has no way out.
    pub fn dead_ends(&self) -> Vec<Path> {
        self.through_each_step(|way_in, [before, after]| (before.is_some() && after.is_none()).then_some(way_in))
            .collect()
    }
}

/// Shortest ways to a root: each place's neighbour towards it, and the step between them.
struct Tree(HashMap<usize, Option<(usize, Option<Step>)>>);

impl Tree {
    fn grown(edges: &[Vec<(usize, Option<Step>)>], root: usize) -> Self {
        let mut parents = HashMap::from([(root, None)]);
        let mut queue = VecDeque::from([root]);
        while let Some(at) = queue.pop_front() {
            for &(next, step) in &edges[at] {
                parents.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    Some((at, step))
                });
            }
        }
        Self(parents)
    }

    fn steps(&self, mut from: usize) -> Option<Path> {
        let mut steps = Path::new();
        while let Some((parent, step)) = *self.0.get(&from)? {
            steps.extend(step);
            from = parent;
        }
        Some(steps)
    }
}
