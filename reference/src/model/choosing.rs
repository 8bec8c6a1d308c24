//! Chooses one value of a variable, or mends the one that a draft has.

use super::{Kind, MAX_VALUES, Style, Value, Variable, expression::Scope};
use std::collections::{HashMap, HashSet};

/// A number that breaks a rule gives way to one this near, or else to one of as many drawn ones.
const NEARBY: i64 = 12;
const ATTEMPTS: i64 = 100;

/// The values that a `distinct` variable has taken, with a way past each run of taken numbers.
#[derive(Default)]
pub(super) struct Taken {
    texts: HashSet<Vec<char>>,
    next_number: HashMap<i64, i64>,
    /// For each rule such as `distinct(x, y)`, its place and the values.
    tuples: HashSet<(usize, Vec<i64>)>,
}

impl Taken {
    fn first_free(&mut self, from: i64) -> Option<i64> {
        let mut at = from;
        let mut passed = Vec::new();
        while let Some(&next) = self.next_number.get(&at) {
            passed.push(at);
            at = Some(next).filter(|next| *next != at)?;
        }
        self.next_number.extend(passed.into_iter().map(|number| (number, at)));
        Some(at)
    }
}

/// What a value should be, as far as the model allows.
pub(super) struct Wish<'w> {
    pub draft: Option<&'w Value>,
    /// Where there is no draft, this goes before the style's own choice.
    pub wanted: Option<i64>,
    /// What a bound on its sum has left for it.
    pub room: i64,
}

impl Variable {
    /// It is the variable at `index`, whose latest value in `scope` the result becomes.
    pub(super) fn choose(
        &self,
        index: usize,
        wish: &Wish,
        scope: &mut Scope,
        taken: &mut Taken,
        style: &mut Style,
    ) -> Result<Value, String> {
        let (least, most) = self.bounds(scope)?;
        let most = most.min(wish.room).max(least);
        let word = match &self.kind {
            Kind::Text(alphabet) if wish.draft.is_none() => style.word(alphabet, least..=most).map(Value::Text),
            _ => None,
        };
        let draft = wish.draft.or(word.as_ref());
        let measure = match draft.map(Value::measure).or(wish.wanted) {
            Some(measure) => measure.clamp(least, most),
            None if self.is_selector() => style.kind(most),
            None if self.is_size => style.count(least, most),
            None => style.number_of(index, least, most, self.unit()),
        };
        let value = match &self.kind {
            Kind::Text(alphabet) => self.choose_text(draft, alphabet, (measure, most), scope, taken, style),
            _ => self.choose_number(index, measure, (least, most), scope, taken, style).map(Value::Number),
        };
        let value = value.ok_or_else(|| match self.kind {
            Kind::Text(_) if !(0..=MAX_VALUES as i64).contains(&measure) => {
                format!("the length of `{}` must be from 0 to {MAX_VALUES}", self.name)
            }
            _ if self.has_rules() => format!("no value of `{}` keeps to its rules", self.name),
            _ => format!("there are too few values for `{}` to be distinct", self.name),
        })?;
        scope.latest[index] = value.measure();
        Ok(value)
    }

    fn choose_number(
        &self,
        index: usize,
        wanted: i64,
        (least, most): (i64, i64),
        scope: &mut Scope,
        taken: &mut Taken,
        style: &mut Style,
    ) -> Option<i64> {
        if !self.distinct && !self.has_rules() {
            return Some(wanted);
        }
        // A rule such as `c == a + b` names the one value that will do.
        let sides = self.conditions.iter().flat_map(|condition| condition.expression.compared());
        let named: Vec<i64> = sides.filter_map(|side| side.in_parts(self.unit(), scope)).collect();
        let around = |centre: i64, reach: i64| {
            (0..=reach).flat_map(move |step| [centre.saturating_add(step), centre.saturating_sub(step)]).skip(1)
        };
        let reach = if self.is_size { most.min(wanted.saturating_add(ATTEMPTS)) } else { most };
        let by_chance = (0..ATTEMPTS).map(|_| style.random.between(least, reach));
        let candidates = around(wanted, if self.has_rules() { NEARBY } else { 0 })
            .chain(named.into_iter().flat_map(|number| around(number, 1)))
            .chain([least])
            .chain(by_chance.take_while(|_| self.has_rules()));
        for candidate in candidates {
            let number = if self.distinct { taken.first_free(candidate) } else { Some(candidate) };
            let Some(number) = number.filter(|number| (least..=most).contains(number)) else { continue };
            scope.latest[index] = number;
            let tuple = |names: &Vec<usize>| names.iter().map(|other| scope.latest[*other]).collect::<Vec<i64>>();
            let tuples: Vec<_> = self.distinct_with.iter().map(tuple).enumerate().collect();
            if self.check_rules(&Value::Number(number), scope).is_ok()
                && !tuples.iter().any(|it| taken.tuples.contains(it))
            {
                taken.tuples.extend(tuples);
                taken.next_number.extend(self.distinct.then_some((number, number.saturating_add(1))));
                return Some(number);
            }
        }
        None
    }

    fn choose_text(
        &self,
        draft: Option<&Value>,
        alphabet: &[char],
        (measure, most): (i64, i64),
        scope: &Scope,
        taken: &mut Taken,
        style: &mut Style,
    ) -> Option<Value> {
        let length = usize::try_from(measure).ok().filter(|length| *length <= MAX_VALUES)?;
        let mut text = if let Some(Value::Text(text)) = draft { text.clone() } else { Vec::new() };
        text.truncate(length);
        for place in text.len()..length {
            let letters = (0, alphabet.len() as i64 - 1);
            let patterned = style.pattern.map(|pattern| pattern.value((place, length), 0, letters, style.random));
            text.push(patterned.map_or_else(|| style.letter(alphabet), |letter| alphabet[letter as usize]));
        }
        let filler = if alphabet.contains(&'a') { 'a' } else { *alphabet.last()? };
        for attempt in 0..ATTEMPTS {
            for place in 0..text.len() {
                text[place] = if self.is_stray_space(&text, place) { filler } else { text[place] };
            }
            let is_sentinel = self.has_rules() && self.check_rules(&Value::Text(text.clone()), scope).is_err();
            if !is_sentinel && (!self.distinct || taken.texts.insert(text.clone())) {
                return Some(Value::Text(text));
            }
            let length = style.random.between(measure, most.min(measure + attempt));
            text = (0..length).map(|_| *style.random.pick(alphabet)).collect();
        }
        None
    }
}
