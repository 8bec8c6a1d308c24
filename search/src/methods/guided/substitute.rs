//! Inputs that would mend a comparison if its operands came straight from the input.

use crate::{distance::Miss, outline::Relation, step::Value};
use assize_reference::{Gene, Genome, Role};

/// A gene this near to an operand is taken for its source, since programs count and index from what they read.
const NEAR: f64 = 2.0;
const MAX_SOURCES: usize = 3;

/// The gene's value after a change by this much of what the program sees. An inequality is rather passed than missed.
pub(super) fn shifted(gene: &Gene, value: i64, by: f64, wanted: Relation) -> i64 {
    let steps = if wanted == Relation::Equal { by.round() } else { (by.abs() - 1e-6).ceil().max(1.0).copysign(by) };
    (i128::from(value).saturating_add(steps as i128)).clamp(gene.least.into(), gene.most.into()) as i64
}

/// The likeliest first.
pub(super) fn candidates(genome: &dyn Genome, values: &[i64], miss: &Miss) -> Vec<Vec<i64>> {
    let mut all = match &miss.operands {
        [Value::Text(left), Value::Text(right)] => texts(genome, values, [left, right], miss.wanted),
        _ => numbers(genome.genes(), values, miss),
    };
    all.retain(|candidate| candidate != values);
    all.dedup();
    all
}

/// For each operand, the genes that it may have come from.
fn sources(genes: &[Gene], values: &[i64], miss: &Miss) -> [Vec<usize>; 2] {
    miss.operands.each_ref().map(|operand| {
        let offset = |index: usize| Some((values[index] as f64 / genes[index].unit as f64 - operand.number()?).abs());
        let mut near: Vec<(usize, f64)> = (0..genes.len()).filter_map(|index| Some((index, offset(index)?))).collect();
        near.retain(|(index, offset)| *offset <= NEAR && genes[*index].least < genes[*index].most);
        near.sort_by(|left, right| left.1.total_cmp(&right.1));
        let least = near.first().map_or(0.0, |(_, offset)| *offset);
        near.into_iter().filter(|(_, offset)| *offset == least).take(MAX_SOURCES).map(|(index, _)| index).collect()
    })
}

/// Where two inputs stand in the wrong order, exchanging them gives another order of the same values.
pub(super) fn exchange(genes: &[Gene], values: &[i64], miss: &Miss) -> Option<Vec<i64>> {
    let sources = sources(genes, values, miss);
    let (&[left], &[right]) = (&sources[0][..], &sources[1][..]) else { return None };
    let fits = |index: usize, value: i64| (genes[index].least..=genes[index].most).contains(&value);
    let is_possible = !matches!(miss.wanted, Relation::Equal | Relation::Unequal)
        && genes[left].unit == genes[right].unit
        && fits(left, values[right])
        && fits(right, values[left]);
    is_possible.then(|| {
        let mut exchanged = values.to_vec();
        exchanged.swap(left, right);
        exchanged
    })
}

fn numbers(genes: &[Gene], values: &[i64], miss: &Miss) -> Vec<Vec<i64>> {
    let sources = sources(genes, values, miss);
    let moved = |indices: &[usize], sign: f64| {
        let mut changed = values.to_vec();
        for &index in indices {
            let by = sign * miss.shift * genes[index].unit as f64;
            changed[index] = shifted(&genes[index], values[index], by, miss.wanted);
            if miss.wanted == Relation::Unequal && changed[index] == values[index] {
                changed[index] = shifted(&genes[index], values[index], -by, miss.wanted);
            }
        }
        changed
    };
    let mut all = Vec::from_iter(exchange(genes, values, miss));
    // Equal inputs move together first, since they may have been made equal to pass an earlier decision.
    let sides = [(&sources[1], -1.0), (&sources[0], 1.0)];
    all.extend(sides.iter().filter(|_| sources[0] != sources[1]).map(|(indices, sign)| moved(indices, *sign)));
    for (indices, sign) in sides.into_iter().filter(|(indices, _)| indices.len() > 1 || sources[0] == sources[1]) {
        all.extend(indices.iter().map(|index| moved(&[*index], sign)));
    }
    all
}

fn texts(genome: &dyn Genome, values: &[i64], [left, right]: [&String; 2], wanted: Relation) -> Vec<Vec<i64>> {
    let starts = genome.genes().iter().enumerate().filter(|(_, gene)| matches!(gene.role, Role::Text(_)));
    let mut found = Vec::new();
    let mut guessed = Vec::new();
    for ((at, _), (old, new)) in starts.flat_map(|start| [(start, (left, right)), (start, (right, left))]) {
        let text = genome.text_at(values, at);
        let mut changed = values.to_vec();
        let new = if wanted == Relation::Equal { new.clone() } else { format!("{new}a") };
        // The program may have cut the text, or changed its case.
        match text.to_ascii_lowercase().find(&old.to_ascii_lowercase()).filter(|_| !old.is_empty() || text.is_empty()) {
            Some(start) => genome.set_text(
                found.push_mut(changed),
                at,
                &[&text[..start], &new, &text[start + old.len()..]].concat(),
            ),
            None => {
                genome.set_text(&mut changed, at, &new);
                guessed.push(changed);
            }
        }
    }
    found.into_iter().chain(guessed).take(2 * MAX_SOURCES).collect()
}
