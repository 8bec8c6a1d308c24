//! A function's arguments as genes, as the driver reads them, and as JSON.

mod bounds;

pub use bounds::{Bounds, Domain};

use assize_judge::function::{Parameter, Scalar, Shape, Signature};
use assize_reference::{Gene, Genome, Role};
use bounds::{MILLIONTHS, bounds_for};
use serde_json::{Value, json};
use std::fmt::Write;

const DEFAULT_VALUES: (i64, i64) = (-1_000_000, 1_000_000);
const DEFAULT_ITEMS: (i64, i64) = (0, 8);
const DEFAULT_LETTERS: (i64, i64) = (0, 24);
const PRINTABLE: (i64, i64) = (32, 126);
const MAX_LENGTH: i64 = 1000;
const MAX_GENES: usize = 100_000;

/// Where a parameter's genes are: its length, if it has one, and then each item's.
struct Slot {
    shape: Shape,
    start: usize,
    item_genes: usize,
}

pub(crate) struct Arguments {
    /// Tells the driver which function to call.
    header: String,
    genes: Vec<Gene>,
    slots: Vec<Slot>,
}

/// The whole multiples of `1 / unit` that lie within both the bounds and the limits.
fn within(bounds: &Bounds, unit: i64, (least, most): (i64, i64), what: &str) -> Result<(i64, i64), String> {
    let step = MILLIONTHS / i128::from(unit);
    let low = -(-bounds.ends.0).div_euclid(step);
    let high = bounds.ends.1.div_euclid(step);
    let low = low.max(least.into());
    let high = high.min(most.into());
    if low <= high { Ok((low as i64, high as i64)) } else { Err(format!("the range `{bounds}` is empty for {what}")) }
}

fn lengths(domain: &Domain, names: &[&str], default: (i64, i64)) -> Result<(i64, i64), String> {
    let named = |all| names.iter().find_map(|name| bounds_for(all, Some(name)));
    // A range for a C array's length parameter is one for its length.
    let of_parameter = names.get(1).and_then(|name| bounds_for(&domain.values, Some(name)));
    match named(&domain.lengths).or(of_parameter).or(bounds_for(&domain.lengths, None)) {
        None => Ok(default),
        Some(bounds) if bounds.ends.1 > i128::from(MAX_LENGTH) * MILLIONTHS => {
            Err(format!("`{bounds}` is too long for `{}`; a length may be at most {MAX_LENGTH}", names[0]))
        }
        Some(bounds) => within(bounds, 1, (0, MAX_LENGTH), &format!("the length of `{}`", names[0])),
    }
}

fn scalar_genes(scalar: Scalar, parameter: &Parameter, domain: &Domain, is_item: bool) -> Result<Vec<Gene>, String> {
    let own = bounds_for(&domain.values, Some(&parameter.name));
    let what = format!("`{}`, whose type is `{}`", parameter.name, parameter.written);
    let ends = |bounds: Option<&Bounds>, unit, limits, default| {
        bounds.map_or(Ok(default), |it| within(it, unit, limits, &what))
    };
    let number = |unit: i64, limits: (i64, i64)| {
        let default = ((DEFAULT_VALUES.0 * unit).max(limits.0), (DEFAULT_VALUES.1 * unit).min(limits.1));
        let (least, most) = ends(own.or(bounds_for(&domain.values, None)), unit, limits, default)?;
        let mut gene = Gene::new(Role::Number, least, most);
        gene.unit = unit;
        Ok(vec![gene])
    };
    let letters = || ends(own, 1, (1, 127), PRINTABLE);
    match scalar {
        Scalar::Integer { least, most } => number(1, (least, most)),
        Scalar::Float => number(MILLIONTHS as i64, (-i64::MAX, i64::MAX)),
        Scalar::Boolean => ends(own, 1, (0, 1), (0, 1)).map(|(least, most)| vec![Gene::new(Role::Number, least, most)]),
        Scalar::Character => letters().map(|(least, most)| vec![Gene::new(Role::Letter, least, most)]),
        Scalar::Text => {
            let lengths = if is_item { DEFAULT_LETTERS } else { lengths(domain, &[&parameter.name], DEFAULT_LETTERS)? };
            Ok(Gene::text(lengths, lengths.1.max(1) as usize, letters()?))
        }
    }
}

impl Arguments {
    /// Every parameter must have a shape.
    pub fn new(signature: &Signature, header: String, domain: &Domain) -> Result<Self, String> {
        let mut arguments = Self { header, genes: Vec::new(), slots: Vec::new() };
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let shape = parameter.shape.ok_or("a parameter's type is not supported")?;
            let start = arguments.genes.len();
            let mut item_genes = 0;
            match shape {
                Shape::One(scalar) => arguments.genes.extend(scalar_genes(scalar, parameter, domain, false)?),
                Shape::List(scalar) | Shape::Pointer(scalar, _) => {
                    let length = signature.parameters.iter().find(|it| it.shape == Some(Shape::LengthOf(index)));
                    // Arrays such as those of `dot(a, b, n)` share one length, which none may fall short of.
                    let shared = signature.parameters.iter().find(|it| matches!(it.shape, Some(Shape::LengthOf(_))));
                    let names: Vec<&str> =
                        [parameter].into_iter().chain(length.or(shared)).map(|it| it.name.as_str()).collect();
                    let (least, most) = match (shape, length, lengths(domain, &names, DEFAULT_ITEMS)?) {
                        // Nothing tells the function of a shorter array.
                        (Shape::Pointer(_, declared), None, (_, most)) => {
                            [declared.map_or(most, |it| it as i64); 2].into()
                        }
                        (Shape::Pointer(_, Some(declared)), _, (least, most)) => {
                            (least.min(declared as i64), most.min(declared as i64))
                        }
                        (.., lengths) => lengths,
                    };
                    let item = scalar_genes(scalar, parameter, domain, true)?;
                    if start.saturating_add(item.len().saturating_mul(most as usize)) > MAX_GENES {
                        return Err(format!("the arguments would hold more than {MAX_GENES} values; lower --length"));
                    }
                    item_genes = item.len();
                    arguments.genes.push(Gene::new(Role::Count, least, most));
                    arguments.genes.extend(item.repeat(most as usize));
                }
                Shape::LengthOf(_) => {}
            }
            arguments.slots.push(Slot { shape, start, item_genes });
        }
        Ok(arguments)
    }

    /// Gives each scalar with its first gene, and each list as its length and then its items.
    fn visit(&self, values: &[i64], slot: &Slot, visit: &mut dyn FnMut(Option<Scalar>, usize)) {
        match slot.shape {
            Shape::One(scalar) => visit(Some(scalar), slot.start),
            Shape::LengthOf(list) => {
                visit(Some(Scalar::Integer { least: 0, most: MAX_LENGTH }), self.slots[list].start)
            }
            Shape::List(scalar) | Shape::Pointer(scalar, _) => {
                visit(None, slot.start);
                (0..values[slot.start] as usize)
                    .for_each(|item| visit(Some(scalar), slot.start + 1 + item * slot.item_genes));
            }
        }
    }

    /// What each parameter was searched over, as in `x: 0..100` or `s: length 0..24, codes 32..126`.
    pub fn ranges(&self, signature: &Signature) -> Vec<String> {
        let span = |at: usize| {
            let Gene { least, most, unit, .. } = self.genes[at];
            match unit {
                1 => format!("{least}..{most}"),
                _ => format!("{}..{}", least as f64 / unit as f64, most as f64 / unit as f64),
            }
        };
        let of_scalar = |scalar: Scalar, at: usize| match scalar {
            Scalar::Text => format!("length {}, codes {}", span(at), span(at + 1)),
            Scalar::Character => format!("codes {}", span(at)),
            _ => span(at),
        };
        let range = |slot: &Slot| match slot.shape {
            Shape::One(scalar) => of_scalar(scalar, slot.start),
            Shape::LengthOf(list) => span(self.slots[list].start),
            _ if self.genes[slot.start].most == 0 => "length 0".into(),
            Shape::List(scalar) | Shape::Pointer(scalar, _) => {
                format!("length {}, items {}", span(slot.start), of_scalar(scalar, slot.start + 1))
            }
        };
        signature.parameters.iter().zip(&self.slots).map(|(it, slot)| format!("{}: {}", it.name, range(slot))).collect()
    }

    pub fn json(&self, values: &[i64]) -> Vec<Value> {
        let of_slot = |slot: &Slot| {
            let mut whole = Value::Null;
            self.visit(values, slot, &mut |scalar, at| {
                let value = match scalar {
                    None => json!([]),
                    Some(Scalar::Integer { .. }) => json!(values[at]),
                    Some(Scalar::Float) => json!(values[at] as f64 / MILLIONTHS as f64),
                    Some(Scalar::Boolean) => json!(values[at] == 1),
                    Some(Scalar::Character) => json!(values[at] as u8 as char),
                    Some(Scalar::Text) => json!((self as &dyn Genome).text_at(values, at)),
                };
                match &mut whole {
                    Value::Array(items) => items.push(value),
                    _ => whole = value,
                }
            });
            whole
        };
        self.slots.iter().map(of_slot).collect()
    }
}

impl Genome for Arguments {
    fn genes(&self) -> &[Gene] {
        &self.genes
    }

    /// The number of arguments, and then each value after a letter for its type.
    fn express(&self, values: &[i64]) -> Option<Vec<u8>> {
        let mut text = format!("{}{}", self.header, self.slots.len());
        for slot in &self.slots {
            self.visit(values, slot, &mut |scalar, at| {
                let value = values[at];
                let _ = match scalar {
                    None => write!(text, " a {value}"),
                    Some(Scalar::Integer { .. }) => write!(text, " i {value}"),
                    Some(Scalar::Float) => write!(text, " f {}", value as f64 / MILLIONTHS as f64),
                    Some(Scalar::Boolean) => write!(text, " b {value}"),
                    Some(Scalar::Character) => write!(text, " c {value}"),
                    Some(Scalar::Text) => write!(text, " s {value}").and_then(|()| {
                        values[at + 1..][..value as usize].iter().try_for_each(|code| write!(text, " c {code}"))
                    }),
                };
            });
        }
        Some(text.into_bytes())
    }

    fn is_complete(&self) -> bool {
        self.genes.iter().all(|gene| gene.unit == 1)
    }
}
