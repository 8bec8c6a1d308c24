//! What a hunt tries next. It depends only on the seed and on the results of earlier rounds, not on timing.

use super::{
    Extent, Hunter, Reach,
    boundary::{Answer, beside_a_change},
};
use crate::{
    InputModel,
    model::{Shape, Style, Taste},
    random::Random,
    sampler,
    shrink::Shrinkable,
    tokens::Tokens,
};
use assize_judge::{Data, Digest, Result, TestCase};
use std::collections::{BTreeMap, HashSet, VecDeque};

/// Longer inputs are tried later, and are not mutated.
const SMALL_BYTES: usize = 4 << 10;
const MAX_KINDS_OF_ANSWER: usize = 200;
const KEPT_OF_EACH_KIND: usize = 40;
const ASKED_BEFORE_TRUST: u32 = 20;
/// Where so many larger inputs in a row are invalid, the model lacks a rule that only small ones keep by chance.
const REFUSED_BEFORE_STAYING_SMALL: u32 = 8;
const SMALL_SIZES: [u64; 7] = [2, 3, 4, 6, 8, 12, 20];
/// A find beyond the inferred model is only doubtful, so it is not looked for before this many inputs are made.
const MADE_BEFORE_STRETCHING: u64 = 300;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Sample,
    Mutate,
    MutateTokens,
    Generate,
    /// Beyond what the examples share.
    Stretch,
    /// Beside a change in the answer.
    Border,
}

const WAYS: [Way; 6] = [Way::Sample, Way::Mutate, Way::MutateTokens, Way::Generate, Way::Stretch, Way::Border];

pub(super) enum Plan {
    Stored(Box<TestCase>),
    /// An edge of the model, or what a guide found.
    Given(Data),
    /// A batch of the answer table.
    Sweep(usize),
    Shape(Shape),
    /// With the count of those made before it.
    Make(Way, u64),
}

pub(super) struct Inputs<'h, 'a> {
    hunter: &'h Hunter<'a>,
    constants: &'h super::Constants,
    random: Random,
    opening: VecDeque<Plan>,
    large: VecDeque<Plan>,
    batches_planned: usize,
    made: u64,
    /// For each way, how many inputs it made and how many of them were new and valid.
    tallies: [(u32, u32); WAYS.len()],
    /// For each way, how many inputs were tried and how many of them were valid.
    validity: [(u32, u32); WAYS.len()],
    /// How many drawn inputs beyond the small sizes have been refused since the last that was valid.
    refused_at_size: u32,
    /// By the look of their answer, so that those with a rare one are mutated as often as the rest.
    corpus: BTreeMap<Vec<u8>, Vec<Vec<u8>>>,
    seen: HashSet<Digest>,
    /// By variable of the model, its values in the examples.
    shown: Vec<Vec<i64>>,
    pub stretches: bool,
    pub stays_within: Option<Extent>,
}

/// Words stay, and a number of several digits is only a number.
fn look_of(answer: &Data) -> Result<Vec<u8>> {
    let start = answer.read(200)?;
    let words = start.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).take(3);
    let plain = |word: &[u8]| match word {
        [b'0' | b'1'] | [b'-', b'1'] => word.to_vec(),
        _ if word.iter().any(u8::is_ascii_digit) => vec![b'#', word.len().ilog2() as u8, u8::from(word[0] == b'-')],
        _ => word[..word.len().min(4)].to_vec(),
    };
    Ok(words.flat_map(plain).collect())
}

impl<'h, 'a> Inputs<'h, 'a> {
    pub fn new(hunter: &'h Hunter<'a>, constants: &'h super::Constants) -> Result<Self> {
        let mut inputs = Self {
            hunter,
            constants,
            random: Random::new(hunter.seed, 0),
            opening: VecDeque::new(),
            large: VecDeque::new(),
            batches_planned: 0,
            made: 0,
            tallies: [(0, 0); WAYS.len()],
            validity: [(0, 0); WAYS.len()],
            refused_at_size: 0,
            corpus: BTreeMap::new(),
            seen: HashSet::new(),
            shown: Vec::new(),
            stretches: hunter.grounds.has_wider(),
            stays_within: None,
        };
        for (place, &case) in hunter.scrutiny.examples.iter().enumerate() {
            let is_early = place == 0 || place < 16 && case.input.read(SMALL_BYTES + 1)?.len() <= SMALL_BYTES;
            if is_early { &mut inputs.opening } else { &mut inputs.large }.push_back(Plan::Stored(case.clone().into()));
            inputs.keep(&case.input, &case.answer)?;
        }
        if let Some(model) = hunter.model(Reach::Sure)? {
            inputs.shown = model.numbers_in(inputs.corpus.values().flatten().map(Vec::as_slice));
            let mut random = Random::new(0, 0);
            for taste in [Taste::Simplest, Taste::Least, Taste::Greatest] {
                let edge = model.sample(&mut Style::new(&mut random, taste, 1));
                inputs.opening.extend(edge.map(|query| Plan::Given(model.render(&model.pack(&[query])).into())));
            }
            inputs.large.extend(model.shapes().into_iter().map(Plan::Shape));
        }
        Ok(inputs)
    }

    pub fn try_next(&mut self, inputs: Vec<Data>) {
        self.opening.extend(inputs.into_iter().filter(|input| !self.seen.contains(&input.digest())).map(Plan::Given));
    }

    pub fn next_round(&mut self, length: usize) -> Result<Vec<Plan>> {
        let exam = self.hunter.exam;
        let has_parents = !self.corpus.is_empty();
        let has_model = self.hunter.model(Reach::Sure)?.is_some();
        let has_few_numbers = self.hunter.model(Reach::Sure)?.is_some_and(InputModel::is_few_numbers)
            && exam.table.is_none()
            && exam.oracle.can_answer();
        let has_generator = exam.oracle.model().is_some_and(|model| model.generator.is_some());
        let may_edit_tokens = exam.oracle.format()?.is_none() && !exam.oracle.validators()?.is_empty();
        let shares = [
            (has_model || self.hunter.grounds.calls(Reach::Sure).is_some(), 400),
            (has_model && has_parents, 400),
            (may_edit_tokens && has_parents, 150),
            (has_generator, 400),
            (self.stretches && self.made >= MADE_BEFORE_STRETCHING, 100),
            // Each costs dozens of the reference's runs.
            (has_few_numbers && self.made >= MADE_BEFORE_STRETCHING, 20),
        ];
        let weights: Vec<usize> = (shares.iter().zip(self.tallies))
            .map(|(&(is_possible, share), (made, useful))| {
                usize::from(is_possible) * (share * (useful as usize + 5) / (made as usize + 5)).max(share / 10)
            })
            .collect();
        let sweep_length = exam.table.as_ref().map_or(0, |table| table.grid.inputs());
        let mut round = Vec::new();
        for turn in 0..length {
            let is_sweeping = self.batches_planned < sweep_length && self.made >= 32 && turn % 4 != 0;
            let fixed =
                self.opening.pop_front().or_else(|| self.large.pop_front_if(|_| self.made >= 32 && turn % 4 == 1));
            round.extend(fixed.or_else(|| {
                if is_sweeping {
                    self.batches_planned += 1;
                    return Some(Plan::Sweep(self.batches_planned - 1));
                }
                let mut ticket = self.random.below(weights.iter().sum::<usize>().max(1));
                let mut ways = WAYS.into_iter().zip(&weights);
                let (way, _) =
                    ways.find(|(_, weight)| ticket.checked_sub(**weight).map(|rest| ticket = rest).is_none())?;
                self.made += 1;
                Some(Plan::Make(if has_model && is_large(self.made) { Way::Sample } else { way }, self.made))
            }));
        }
        Ok(round)
    }

    /// `None` where the plan gives nothing, or nothing new.
    pub fn input_of(&self, plan: &Plan, answer: Answer) -> Result<Option<Data>> {
        let input = match plan {
            Plan::Stored(case) => Some(case.input.clone()),
            Plan::Given(input) => Some(input.clone()),
            Plan::Sweep(batch) => self.hunter.exam.table.as_ref().map(|table| table.grid.input(*batch)),
            Plan::Shape(shape) => self.shaped(shape)?,
            Plan::Make(Way::Stretch, _) if !self.stretches => None,
            Plan::Make(Way::Border, number) => {
                let mut random = Random::new(self.hunter.seed, *number);
                let taste = *random.pick(&[Taste::Uniform, Taste::AnySize]);
                let search = |model| beside_a_change(model, &mut Style::new(&mut random, taste, 0), answer);
                self.hunter
                    .model(Reach::Sure)?
                    .map_or(Ok(None), search)?
                    .map(Data::from)
                    .filter(|it| !self.seen.contains(&it.digest()))
            }
            Plan::Make(way, number) => self.make(*way, *number)?,
        };
        Ok(match input.as_ref().zip(self.stays_within) {
            Some((input, extent)) if !extent.covers(input)? => None,
            _ => input,
        })
    }

    fn make(&self, way: Way, number: u64) -> Result<Option<Data>> {
        let mut random = Random::new(self.hunter.seed, number);
        let reach = if way == Way::Stretch { Reach::Wide } else { Reach::Sure };
        let model = self.hunter.model(reach)?;
        if way == Way::Generate {
            let input = self.hunter.exam.oracle.generate(random.between(0, i32::MAX.into()) as u64)?;
            return Ok(input.filter(|input| !self.seen.contains(&input.digest())));
        }
        let stays_small = self.refused_at_size >= REFUSED_BEFORE_STAYING_SMALL;
        // Such a number would make it large, and the next one does not.
        let number = number + u64::from(stays_small && is_beyond_small(number));
        let attempt = |_| {
            let parent = self.any_parent(&mut random);
            let donor = self.any_parent(&mut random);
            let size = size_for(number, &mut random);
            let mut style = Style::varied(&mut random, size);
            style.constants = &self.constants.numbers;
            style.words = &self.constants.words;
            style.shown = &self.shown;
            if way == Way::Sample && model.is_some() && number >= 32 && style.random.one_in(3) {
                style.taste = Taste::ByVariable;
            }
            let text = match way {
                Way::Sample | Way::Stretch if let Some(calls) = self.hunter.grounds.calls(reach) => {
                    calls.draw(&mut style)?.to_string().into_bytes()
                }
                Way::Sample | Way::Stretch => sample(model?, number, &mut style)?,
                Way::Mutate => model?.render(&model?.mutate(&model?.parse(parent?).ok()?, &mut style)?),
                _ => {
                    let mut tokens = Tokens::read(parent?);
                    for _ in 0..*style.random.pick(&[1, 1, 1, 2]) {
                        tokens.mutate(&Tokens::read(donor?), &mut style)?;
                    }
                    tokens.text()
                }
            };
            Some(Data::from(text)).filter(|input| !self.seen.contains(&input.digest()))
        };
        Ok((0..if is_large(number) { 2 } else { 8 }).find_map(attempt))
    }

    fn shaped(&self, shape: &Shape) -> Result<Option<Data>> {
        let at_full_size = |model: &InputModel| Some(model.input_of(&[model.shaped(shape, model.full_size())?]));
        Ok(self.hunter.model(Reach::Sure)?.and_then(at_full_size))
    }

    /// Whether the validators have accepted nearly all inputs of this kind, so that they need see only one that fails.
    pub fn is_trusted(&self, plan: &Plan) -> bool {
        let Plan::Make(way @ (Way::Sample | Way::Mutate), number) = plan else { return false };
        let (asked, valid) = self.validity[*way as usize];
        asked >= ASKED_BEFORE_TRUST && 20 * valid >= 19 * asked && !is_large(*number)
    }

    fn any_parent(&self, random: &mut Random) -> Option<&[u8]> {
        let kind = self.corpus.values().nth(random.below(self.corpus.len().max(1)))?;
        // The shorter of two, or inputs would only ever grow.
        [random.pick(kind), random.pick(kind)].into_iter().map(Vec::as_slice).min_by_key(|text| text.len())
    }

    /// `answer` is given where the input was valid and the program passed.
    pub fn learn(&mut self, plan: &Plan, input: Option<&Data>, answer: Option<&Data>) -> Result<()> {
        if let Plan::Make(way, _) = plan {
            let (made, useful) = &mut self.tallies[*way as usize];
            *made += 1;
            *useful += u32::from(answer.is_some());
            let (asked, valid) = &mut self.validity[*way as usize];
            *asked += u32::from(input.is_some());
            *valid += u32::from(answer.is_some());
        }
        if matches!(plan, Plan::Make(Way::Sample, number) if is_beyond_small(*number))
            && input.is_some()
            && self.refused_at_size < REFUSED_BEFORE_STAYING_SMALL
        {
            self.refused_at_size = if answer.is_some() { 0 } else { self.refused_at_size + 1 };
        }
        self.seen.extend(input.map(Data::digest));
        match (plan, input.zip(answer)) {
            (Plan::Make(Way::Stretch, _), _) => Ok(()),
            (Plan::Make(..) | Plan::Given(_), Some((input, answer))) => self.keep(input, answer),
            _ => Ok(()),
        }
    }

    fn keep(&mut self, input: &Data, answer: &Data) -> Result<()> {
        // A package with only long tests still needs one to start from.
        let most = if self.corpus.is_empty() { 256 * SMALL_BYTES } else { SMALL_BYTES };
        let text = input.read(most + 1)?;
        let look = look_of(answer)?;
        if text.len() <= most && (self.corpus.len() < MAX_KINDS_OF_ANSWER || self.corpus.contains_key(&look)) {
            match self.corpus.entry(look).or_default() {
                // The first few stay, since they are the package's own or the smallest.
                kind if kind.len() == KEPT_OF_EACH_KIND => kind[8 + self.random.below(KEPT_OF_EACH_KIND - 8)] = text,
                kind => kind.push(text),
            }
        }
        Ok(())
    }
}

/// A large input costs as much as hundreds of small ones, so after the first few they are rare.
fn is_large(number: u64) -> bool {
    [48, 96, 160].contains(&number) || number.is_multiple_of(256)
}

fn is_beyond_small(number: u64) -> bool {
    number >= 32 && number.is_multiple_of(8)
}

fn size_for(number: u64, random: &mut Random) -> u64 {
    match number {
        _ if is_large(number) => sampler::LARGEST_SIZE,
        ..32 => 1 + number / 8,
        _ if number.is_multiple_of(32) => 1000,
        _ if is_beyond_small(number) => 60,
        _ => *random.pick(&SMALL_SIZES),
    }
}

fn sample(model: &InputModel, number: u64, style: &mut Style) -> Option<Vec<u8>> {
    let most = model.batch().1;
    let is_large = is_large(number);
    style.full = is_large && number != 160 || style.random.one_in(6);
    if number == 48 {
        style.taste = Taste::Greatest;
    }
    let count = match number {
        _ if is_large => most,
        ..16 => 1,
        _ => *style.random.pick(&[1, 2, 3, 20, 100, most]),
    };
    let mut queries = Vec::new();
    let mut values = 0;
    let mut tally = model.tally();
    while queries.len() < count.min(most) && values < if is_large { sampler::LARGEST_SIZE as usize } else { 2000 } {
        let query = model.sample_any_figure(style).ok()?;
        if !tally.admits(&query) {
            break;
        }
        values += queries.push_mut(query).size().max(1);
        if !is_large && style.random.one_in(4) {
            style.change_taste();
        }
    }
    Some(model.render(&model.pack(&queries)))
}
