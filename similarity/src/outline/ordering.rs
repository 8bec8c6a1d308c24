//! Puts the statements of each block in one order, whichever of the equal ones their author chose.
//!
//! Each comes right after those that it depends on. Where that leaves a choice, their hashes make it.

use super::{Statement, Symbol};
use crate::hash_of;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Stands for input, output and jumps, whose order always matters.
const WORLD: u32 = u32::MAX;

/// What a statement may change, without those within it.
#[derive(Clone, Copy)]
pub enum Effects {
    None,
    OnFirstVariable,
    Unknown,
}

/// A statement, with all that lies within it.
#[derive(Default)]
struct Unit {
    in_order: Vec<usize>,
    reads: FxHashSet<u32>,
    writes: FxHashSet<u32>,
    hash: u64,
}

fn variables_of(statement: &Statement) -> impl Iterator<Item = u32> {
    statement.symbols.iter().filter_map(|symbol| if let Symbol::Variable(it) = symbol { Some(*it) } else { None })
}

fn shape_of(statement: &Statement) -> u64 {
    let is_fixed = |symbol: &&Symbol| matches!(symbol, Symbol::Fixed(_));
    hash_of((statement.symbols.len(), Vec::from_iter(statement.symbols.iter().filter(is_fixed))))
}

/// For each statement, a hash that also tells `a = 0` from `b = 0`, by how the two variables are used.
fn hashes_of(statements: &[Statement]) -> Vec<u64> {
    let shapes = Vec::from_iter(statements.iter().map(shape_of));
    let mut roles = FxHashMap::<u32, u64>::default();
    for (statement, shape) in statements.iter().zip(&shapes) {
        for (place, variable) in variables_of(statement).enumerate() {
            let role = roles.entry(variable).or_default();
            *role = role.wrapping_add(hash_of((shape, place)));
        }
    }
    // The shape leads, so that a change elsewhere seldom moves a statement.
    let hash = |(statement, shape): (&Statement, &u64)| {
        shape << 32 | hash_of(Vec::from_iter(variables_of(statement).map(|it| roles[&it]))) >> 32
    };
    statements.iter().zip(&shapes).map(hash).collect()
}

/// For each unit, the earlier ones that it cannot pass.
fn dependencies(units: &[Unit]) -> Vec<Vec<usize>> {
    let mut writers = FxHashMap::<u32, usize>::default();
    let mut readers = FxHashMap::<u32, Vec<usize>>::default();
    let of_unit = |(number, unit): (usize, &Unit)| {
        let mut earlier =
            Vec::from_iter(unit.reads.iter().chain(&unit.writes).filter_map(|it| writers.get(it).copied()));
        for variable in &unit.writes {
            earlier.extend(readers.remove(variable).into_iter().flatten());
            writers.insert(*variable, number);
        }
        unit.reads.difference(&unit.writes).for_each(|variable| readers.entry(*variable).or_default().push(number));
        earlier
    };
    units.iter().enumerate().map(of_unit).collect()
}

/// Adds a block's units to the one that holds them.
fn absorb(holder: &mut Unit, units: Vec<Unit>) {
    let dependencies = dependencies(&units);
    let needed = FxHashSet::from_iter(dependencies.iter().flatten().copied());
    // What is taken from the stack last stands nearest to its user: that which only sets a variable.
    let stacked = |mut some: Vec<usize>| {
        some.sort_by_key(|it| (units[*it].writes.contains(&WORLD), units[*it].hash, std::cmp::Reverse(*it)));
        some.into_iter().map(|number| (number, false))
    };
    let mut pending = Vec::from_iter(stacked((0..units.len()).filter(|it| !needed.contains(it)).collect()));
    let mut is_seen = vec![false; units.len()];
    while let Some((number, is_ready)) = pending.pop() {
        if is_ready {
            holder.in_order.extend(&units[number].in_order);
        } else if !std::mem::replace(&mut is_seen[number], true) {
            pending.push((number, true));
            pending.extend(stacked(dependencies[number].clone()));
        }
    }
    for unit in units {
        holder.reads.extend(unit.reads);
        holder.writes.extend(unit.writes);
    }
}

/// Function by function.
pub fn in_one_order(statements: Vec<Statement>) -> Vec<Statement> {
    let hashes = hashes_of(&statements);
    // The units that are complete, by their section and their holder. Each list has the last first.
    let mut blocks = BTreeMap::<_, Vec<Unit>>::new();
    for (number, statement) in statements.iter().enumerate().rev() {
        let reads = FxHashSet::from_iter(variables_of(statement));
        let writes = match statement.effects {
            Effects::None => FxHashSet::default(),
            Effects::OnFirstVariable => variables_of(statement).take(1).collect(),
            Effects::Unknown => variables_of(statement).take(1).chain([WORLD]).collect(),
        };
        let mut unit = Unit { in_order: vec![number], reads, writes, hash: hashes[number] };
        let inner = blocks.remove(&(statement.section, Some(number))).unwrap_or_default();
        absorb(&mut unit, inner.into_iter().rev().collect());
        blocks.entry((statement.section, statement.parent)).or_default().push(unit);
    }
    let mut whole = Unit::default();
    blocks.into_values().for_each(|units| absorb(&mut whole, units.into_iter().rev().collect()));
    let mut statements = Vec::from_iter(statements.into_iter().map(Some));
    whole.in_order.into_iter().filter_map(|number| statements[number].take()).collect()
}
