//! Learns a guess's bounds and rules. A rule that the tests keep is true if the validators refuse to have it broken.

use super::{Guess, Kind, layout};
use crate::{
    Constants, Input, InputModel,
    model::{Style, Taste},
    random::Random,
    tokens::Tokens,
};

const GUESSES_TRIED: usize = 8;
const LARGEST_SIZE: i64 = 200_000;
const LOWER: usize = 0;
const UPPER: usize = 1;

struct Learner<'a> {
    guess: Guess,
    /// Those that the guess fits.
    tests: Vec<&'a [u8]>,
    is_valid: &'a dyn Fn(&[u8]) -> bool,
    random: Random,
}

/// `is_valid` asks the validators, and says no once the time is up.
pub(in crate::hunt) fn guess_model(
    tests: &[Vec<u8>],
    constants: &Constants,
    is_valid: &dyn Fn(&[u8]) -> bool,
) -> Option<InputModel> {
    let learners = layout::guesses(&tests.iter().map(|test| Tokens::read(test)).collect::<Vec<_>>()).into_iter();
    let learners = learners.filter_map(|guess| {
        let model = guess.model()?;
        let tests: Vec<&[u8]> = tests.iter().map(Vec::as_slice).filter(|test| model.parse(test).is_ok()).collect();
        (!tests.is_empty()).then(|| Learner { guess, tests, is_valid, random: Random::new(0, 0) })
    });
    let mut chosen = None;
    for mut learner in learners.take(GUESSES_TRIED) {
        let has_counts = learner.guess.fields.iter().any(|field| field.is_size);
        // A count that is tied to more than its list may not move alone, and still beats having none.
        if (has_counts || chosen.is_none()) && learner.counts_count() {
            chosen = Some(learner);
            break;
        }
        chosen.get_or_insert(learner);
    }
    let mut learner = chosen?;
    learner.learn(constants);
    learner.guess.model()
}

impl Learner<'_> {
    fn learn(&mut self, constants: &Constants) {
        let all = 0..self.guess.fields.len();
        self.find_graph();
        let ends = self.guess.graph.map_or(0..0, |(from, _)| from..from + 2);
        let free: Vec<usize> = all.filter(|field| !ends.contains(field)).collect();
        for &field in &free {
            self.find_order(field);
            self.find_letters(field, constants);
        }
        // While one value is tried at a bound, those that depend on it must be free to follow.
        for &index in &free {
            let field = &mut self.guess.fields[index];
            let widest = match field.kind {
                Kind::Number { decimals } if !field.is_size => [-1, 1].map(|sign| sign * 10i64.pow(18 - decimals)),
                _ => [0, LARGEST_SIZE],
            };
            field.bounds =
                [widest[0].min(field.seen.0), widest[1].max(field.seen.1)].map(|bound| vec![bound.to_string()]);
        }
        self.bound_edge_count();
        free.iter().rev().for_each(|&field| self.find_relations(field));
        let (sizes, values): (Vec<usize>, _) = free.into_iter().partition(|&field| self.guess.fields[field].is_size);
        for field in values.into_iter().chain(sizes) {
            [LOWER, UPPER].into_iter().for_each(|side| self.find_bound(field, side, constants));
        }
    }

    fn holds(&self, guess: &Guess) -> bool {
        guess.model().is_some_and(|model| self.tests.iter().all(|test| model.parse(test).is_ok()))
    }

    /// Whether the validators accept a test that is changed in one field, within `loose` and outside `strict`.
    fn accepts(&mut self, loose: &Guess, strict: Option<&Guess>, field: usize, taste: Taste, tries: usize) -> bool {
        let (Some(loose), strict) = (loose.model(), strict.and_then(Guess::model)) else { return false };
        let tests: Vec<Input> = self.tests.iter().filter_map(|test| loose.parse(test).ok()).collect();
        let mut asked: Vec<Vec<u8>> = Vec::new();
        let attempts = if taste == Taste::Uniform { 60 } else { 2 * tries };
        for test in tests.iter().cycle().take(attempts) {
            let Some(changed) = loose.vary(test, field, &mut Style::new(&mut self.random, taste, 2)) else { continue };
            let text = loose.render(&changed);
            let is_new = taste != Taste::Uniform || changed != *test;
            if is_new && !asked.contains(&text) && strict.as_ref().is_none_or(|strict| strict.parse(&text).is_err()) {
                if (self.is_valid)(&text) {
                    return true;
                }
                asked.push(text);
            }
            if asked.len() == tries {
                break;
            }
        }
        false
    }

    /// Whether the validators accept a field at this bound, beyond which it is in no test.
    fn reaches(&mut self, field: usize, side: usize, bound: &str) -> bool {
        let loose = self.guess.with(field, |it| it.bounds[side] = vec![bound.into()]);
        let short_of_it = loose.with(field, |it| it.bounds[side] = vec![format!("{bound}{}", ["+1", "-1"][side])]);
        self.accepts(&loose, Some(&short_of_it), field, [Taste::Least, Taste::Greatest][side], 2)
    }

    fn counts_count(&mut self) -> bool {
        let sizes: Vec<usize> =
            (0..self.guess.fields.len()).filter(|&field| self.guess.fields[field].is_size).collect();
        sizes.into_iter().all(|field| {
            let (least, most) = self.guess.fields[field].seen;
            let differs = least < most && self.tests.len() > 2;
            differs
                || self.reaches(field, UPPER, &(most + 1).to_string())
                || self.reaches(field, LOWER, &(least - 1).to_string())
        })
    }

    fn is_repeated(&self, field: usize) -> bool {
        self.guess.lines.iter().any(|(repeat, fields)| repeat.is_some() && fields.contains(&field))
    }

    /// The names that a field's bounds may use.
    fn earlier(&self, field: usize) -> Vec<String> {
        let own =
            self.guess.lines.iter().find(|(_, fields)| fields.contains(&field)).map_or(0, |(_, fields)| fields.start);
        let is_usable =
            |other: &usize| self.guess.fields[*other].is_integer() && (*other >= own || !self.is_repeated(*other));
        (0..field).filter(is_usable).rev().take(6).map(|other| self.guess.fields[other].name.clone()).collect()
    }

    fn find_graph(&mut self) {
        let are_ends = |fields: &std::ops::Range<usize>| {
            self.guess.fields[fields.clone()].iter().take(2).filter(|it| it.is_integer() && !it.is_size).count() == 2
        };
        let starts: Vec<usize> = self
            .guess
            .lines
            .iter()
            .filter(|(repeat, fields)| repeat.is_some() && are_ends(fields))
            .map(|(_, fields)| fields.start)
            .collect();
        for from in starts {
            for (nodes, first) in
                self.earlier(from).into_iter().rev().flat_map(|nodes| [(nodes.clone(), 1), (nodes, 0)])
            {
                let bounds = [vec![first.to_string()], vec![format!("{nodes}-{}", 1 - first)]];
                let any =
                    self.guess.with(from, |it| it.bounds = bounds.clone()).with(from + 1, |it| it.bounds = bounds);
                let beyond = any.with(from + 1, |it| it.bounds[UPPER][0] += "+1");
                if !self.holds(&any) || self.accepts(&beyond, Some(&any), from + 1, Taste::Greatest, 2) {
                    continue;
                }
                let shaped = |shape| Guess { graph: Some((from, shape)), ..any.clone() };
                let is_counted_by_nodes =
                    self.guess.lines.iter().any(|line| line.1.start == from && line.0 == Some(format!("{nodes}-1")));
                for (shape, looser) in [
                    ("tree", shaped("simple")),
                    ("connected", shaped("simple")),
                    ("dag", shaped("simple")),
                    ("simple", any.clone()),
                ] {
                    let strict = shaped(shape);
                    // Fewer edges are the surest way to cut a graph in two.
                    let varied = if shape == "connected" { self.edge_count(from).unwrap_or(from) } else { from };
                    let looser = if varied == from {
                        looser
                    } else {
                        looser.with(varied, |it| it.bounds[LOWER] = vec!["1".into()])
                    };
                    let strict_there = Guess { graph: strict.graph, ..looser.clone() };
                    if (shape != "tree" || is_counted_by_nodes)
                        && self.holds(&strict)
                        && !self.accepts(&looser, Some(&strict_there), varied, Taste::Uniform, 4)
                    {
                        self.guess = strict;
                        return;
                    }
                }
            }
        }
    }

    fn edge_count(&self, from: usize) -> Option<usize> {
        let count = self.guess.lines.iter().find(|(_, fields)| fields.start == from)?.0.as_ref()?;
        self.guess.fields.iter().position(|field| field.name == *count)
    }

    fn bound_edge_count(&mut self) {
        let Some((from, shape)) = self.guess.graph else { return };
        let nodes = self.guess.fields[from].bounds[UPPER][0].split('-').next().unwrap_or_default().to_owned();
        let Some(count) = self.edge_count(from) else { return };
        let bounded = self.guess.with(count, |it| {
            it.bounds[UPPER].push(format!("{nodes}*({nodes}-1)/2"));
            it.bounds[LOWER].extend((shape == "connected").then(|| format!("{nodes}-1")));
        });
        if self.holds(&bounded) {
            self.guess = bounded;
        }
    }

    fn find_order(&mut self, field: usize) {
        for rule in ["distinct", "sorted"] {
            let loose = self.guess.clone();
            let strict = self.guess.with(field, |it| it.rules.push(rule));
            if self.holds(&strict) && !self.accepts(&loose, Some(&strict), field, Taste::Uniform, 4) {
                self.guess = strict;
            }
        }
    }

    fn find_letters(&mut self, field: usize, constants: &Constants) {
        let Kind::Text { letters, words } = self.guess.fields[field].kind.clone() else { return };
        let loose = self.guess.clone();
        let choice = self.guess.with(field, |it| it.kind = Kind::Choice(words.clone()));
        let are_keywords =
            words.len() <= 12 && words.iter().all(|word| word.len() > 1 && word.chars().all(char::is_alphabetic));
        if are_keywords && self.holds(&choice) && !self.accepts(&loose, Some(&choice), field, Taste::Uniform, 6) {
            self.guess = choice;
            return;
        }
        let classes = ['a'..='z', 'A'..='Z', '0'..='9']
            .into_iter()
            .filter(|class| letters.iter().any(|letter| class.contains(letter)));
        let quoted = constants.words.iter().filter(|word| word.len() == 1 && *word != " ").take(16);
        for more in classes.map(String::from_iter).chain(quoted.cloned()) {
            let strict = self.guess.clone();
            let loose = strict.with(field, |it| {
                if let Kind::Text { letters, .. } = &mut it.kind {
                    letters.extend(more.chars());
                }
            });
            // One accepted letter may be luck, as an `f` is in a hexadecimal number.
            if (0..more.len().min(3)).all(|_| self.accepts(&loose, Some(&strict), field, Taste::Uniform, 2)) {
                self.guess = loose;
            }
        }
    }

    /// Keeps a bound such as `n-1` if a value may be at it, and not past it.
    fn find_relations(&mut self, field: usize) {
        if !matches!(self.guess.fields[field].kind, Kind::Number { decimals: 0 } | Kind::Text { .. }) {
            return;
        }
        for (other, side) in self.earlier(field).into_iter().flat_map(|other| [(other.clone(), LOWER), (other, UPPER)])
        {
            let outwards = [-1, 1][side];
            let bound = |offset: i64| format!("{other}{:+}", offset * outwards);
            let bounded = |guess: &Guess, offset| guess.with(field, |it| it.bounds[side].push(bound(offset)));
            for offset in [-1, 0] {
                if self.holds(&bounded(&self.guess, offset)) && !self.reaches(field, side, &bound(offset + 1)) {
                    if !self.holds(&bounded(&self.guess, offset - 1)) || self.reaches(field, side, &bound(offset)) {
                        self.guess = bounded(&self.guess, offset);
                    }
                    break;
                }
            }
        }
    }

    /// A binary search among the validators' own constants, and round numbers.
    fn find_bound(&mut self, field: usize, side: usize, constants: &Constants) {
        let it = &self.guess.fields[field];
        let (outwards, seen) = [(-1, it.seen.0), (1, it.seen.1)][side];
        let Ok(widest) = it.bounds[side][0].parse::<i64>() else { return };
        if matches!(it.kind, Kind::Choice(_)) || it.bounds[side].len() > 1 {
            return;
        }
        let round =
            (0..19).map(|power| 10i64.pow(power)).chain([0, 2, 3, 5, 20, 50]).flat_map(|number| [number, -number]);
        let candidates =
            constants.numbers.iter().copied().chain(round).flat_map(|number| [number, number.saturating_sub(outwards)]);
        let between = seen.min(widest)..=seen.max(widest);
        let mut candidates: Vec<i64> = candidates.filter(|number| between.contains(number)).chain([seen]).collect();
        candidates.sort_by_key(|number| number.abs_diff(seen));
        candidates.dedup();
        let reached = candidates[1..].partition_point(|number| self.reaches(field, side, &number.to_string()));
        self.guess.fields[field].bounds[side] = vec![candidates[reached].to_string()];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::tests::{model, sampled};

    /// The share of a guessed model's samples that the true model accepts, and the largest number in them.
    fn guessed(truth: &str, tests: &[&str]) -> (f64, i64) {
        let truth = model(truth);
        let tests: Vec<Vec<u8>> = tests.iter().map(|test| test.as_bytes().into()).collect();
        let guess = guess_model(&tests, &Constants::default(), &|text| truth.parse(text).is_ok()).unwrap();
        let mut random = Random::new(1, 0);
        let mut samples: Vec<Vec<u8>> = (0..100).map(|_| guess.render(&sampled(&guess, &mut random))).collect();
        samples.retain(|text| truth.parse(text).is_ok());
        let numbers = samples.iter().flat_map(|text| crate::shrink::Shrinkable::numbers(&Tokens::read(text)));
        (samples.len() as f64 / 100.0, numbers.max().unwrap_or(0))
    }

    #[test]
    fn common_formats_are_learnt_from_a_sample_or_two() {
        let array = r#"format = ["n k", "a[n]"]
            values = { n = { int = [1, 1000] }, k = { int = [1, "n"] }, a = { int = [-5, 1e9], sorted = true, distinct = true } }"#;
        let tree = r#"format = ["n", "n-1 * u v w"]
            values = { n = { int = [2, 1000] }, u = { int = [1, "n"] }, v = { int = [1, "n"] }, w = { int = [1, 1000] } }
            graph = { edges = ["u", "v"], shape = "tree" }"#;
        let grid = r##"format = ["h w", "h * row", "q", "q * l r"]
            values.h = { int = [1, 100] }
            values.w = { int = [1, 100] }
            values.row = { string = ".#", length = "w" }
            values.q = { int = [1, 100] }
            values.l = { int = [0, 1e6] }
            values.r = { int = ["l", 1e6] }"##;
        for (truth, tests, largest) in [
            (array, &["4 2\n1 5 7 9\n"][..], 1_000_000_000),
            (tree, &["4\n1 2 7\n3 2 9\n2 4 8\n"], 1000),
            (grid, &["2 3\n..#\n#..\n1\n4 9\n", "1 2\n.#\n3\n1 2\n5 5\n0 7\n"], 1_000_000),
        ] {
            let (valid, reached) = guessed(truth, tests);
            assert!(valid > 0.9 && reached == largest, "{valid} valid, up to {reached}:\n{truth}");
        }
    }
}
