//! Reads the one trace format that every language's runtime writes. A trace comes from untrusted code.

use crate::{
    outline::{Operand, Outline, Role},
    step::{SiteId, Step, Value},
};
use std::collections::HashMap;

/// Past this many bytes a runtime records no more. It may stop one record short of it.
const FULL_BYTES: usize = (1 << 20) - 80;

pub(crate) const HITS_IN_ROUTE: usize = 2;

pub(crate) fn common_length<T: PartialEq>(left: &[T], right: &[T]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}

#[derive(Debug, PartialEq)]
pub(crate) enum Event {
    Step(Step),
    Value(SiteId, Value),
}

enum Record {
    Event(Event),
    Mark(SiteId),
}

/// Ends at the first record that is cut short or of no known kind.
fn records(mut bytes: &[u8]) -> impl Iterator<Item = (SiteId, Record)> {
    fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
        bytes.split_off(..N)?.try_into().ok()
    }
    std::iter::from_fn(move || {
        let head = u32::from_le_bytes(take(&mut bytes)?);
        let site = head >> 3;
        let kind = head & 7;
        let value = match kind {
            0 | 1 => return Some((site, Record::Event(Event::Step(Step { site, taken: kind == 1 })))),
            2 => return Some((site, Record::Mark(site))),
            3 => Value::Whole(i64::from_le_bytes(take(&mut bytes)?)),
            4 => Value::Real(f64::from_le_bytes(take(&mut bytes)?)),
            5 => {
                let [length] = take(&mut bytes)?;
                Value::Text(String::from_utf8_lossy(bytes.split_off(..usize::from(length))?).into_owned())
            }
            _ => return None,
        };
        Some((site, Record::Event(Event::Value(site, value))))
    })
}

/// What one process did in one run.
pub(crate) struct Walk {
    pub events: Vec<Event>,
    /// The path that was taken: the decisions of the function under test, or of the whole program.
    pub steps: Vec<Step>,
    /// The path as it is held against targets, and the event of each of its steps. In a function, a loop of more
    /// than two turns keeps only its first and its last. In a program, each step keeps only its first hits.
    pub route: Vec<Step>,
    pub places: Vec<usize>,
    /// False where the runtime stopped recording some decision.
    pub is_whole: bool,
}

impl Walk {
    /// Records that the outline has no place for are dropped.
    pub fn read(bytes: &[u8], outline: &Outline, function: Option<usize>, most_hits: usize) -> Self {
        let events = events(bytes, outline);
        let own = |(place, event): (usize, &Event)| match event {
            Event::Step(step) if function.is_none() || outline.site(step.site).owner == function => {
                Some((*step, place))
            }
            _ => None,
        };
        let placed: Vec<(Step, usize)> = events.iter().enumerate().filter_map(own).collect();
        let steps: Vec<Step> = placed.iter().map(|(step, _)| *step).collect();
        let mut hits = HashMap::<Step, usize>::new();
        let mut is_capped = |step: &Step| *hits.entry(*step).and_modify(|count| *count += 1).or_insert(1) >= most_hits;
        // The turns of a loop that has no other decision are all alike, so none is missed.
        let has_plain_turns = |step: &Step| match &outline.site(step.site).role {
            Role::Decision { repeats: Some(it), .. } => outline
                .decisions(function)
                .all(|other| other == step.site || !it.span.contains(&outline.site(other).offset)),
            _ => false,
        };
        let is_whole = bytes.len() < FULL_BYTES
            && (steps.len() < most_hits || steps.iter().filter(|step| is_capped(step)).all(has_plain_turns));
        let (route, places) =
            if function.is_some() { folded(placed, outline) } else { thinned(placed) }.into_iter().unzip();
        Self { events, steps, route, places, is_whole }
    }

    /// An operand's value as it was for the event at `place`, which is a hit of the site `since`.
    pub fn value<'v>(&'v self, operand: &'v Operand, place: usize, since: Option<SiteId>) -> Option<&'v Value> {
        let tap = match operand {
            Operand::Literal(value) => return Some(value),
            Operand::Tapped(tap) => tap,
        };
        let is_earlier_hit = |event: &Event| matches!(event, Event::Step(step) if Some(step.site) == since);
        let recent = self.events[..place].iter().rev().take_while(|event| !is_earlier_hit(event));
        [&self.events[place]].into_iter().chain(recent).find_map(|event| match event {
            Event::Value(site, value) if site == tap => Some(value),
            _ => None,
        })
    }
}

/// A switch marks its value and then the arm that it enters, if any. That becomes one decision for each arm tried.
fn events(bytes: &[u8], outline: &Outline) -> Vec<Event> {
    let mut events = Vec::with_capacity(bytes.len() / 8);
    let mut open_arms = &[][..];
    let refuse = |arms: &[SiteId], events: &mut Vec<Event>| {
        events.extend(arms.iter().map(|&site| Event::Step(Step { site, taken: false })));
    };
    for (site, record) in records(bytes) {
        let Some(site) = outline.sites.get(site as usize) else { continue };
        // A mark with no switch open is an arm that was fallen into.
        let arms = std::mem::take(&mut open_arms);
        match (record, &site.role) {
            (Record::Mark(marked), role) => {
                let entered = arms.iter().position(|arm| *arm == marked);
                refuse(&arms[..entered.unwrap_or(arms.len())], &mut events);
                events.extend(entered.map(|_| Event::Step(Step { site: marked, taken: true })));
                match role {
                    Role::Switch(arms) => open_arms = arms,
                    Role::Communication => events.push(Event::Step(Step { site: marked, taken: true })),
                    _ => {}
                }
            }
            (Record::Event(event @ Event::Value(..)), Role::Operand(_)) => {
                open_arms = arms;
                events.push(event);
            }
            (Record::Event(event @ Event::Step(_)), Role::Decision { .. }) => {
                refuse(arms, &mut events);
                events.push(event);
            }
            _ => {}
        }
    }
    refuse(open_arms, &mut events);
    events
}

fn thinned(mut steps: Vec<(Step, usize)>) -> Vec<(Step, usize)> {
    let mut hits = HashMap::<Step, usize>::new();
    steps.retain(|(step, _)| *hits.entry(*step).and_modify(|count| *count += 1).or_insert(1) <= HITS_IN_ROUTE);
    steps
}

fn folded(steps: Vec<(Step, usize)>, outline: &Outline) -> Vec<(Step, usize)> {
    struct OpenLoop<'o> {
        site: SiteId,
        span: &'o std::ops::Range<usize>,
        taken: usize,
        /// The length of the route where the second turn starts.
        second_turn: usize,
    }
    let mut route = Vec::with_capacity(steps.len());
    let mut open = Vec::<OpenLoop>::new();
    for (step, place) in steps {
        let site = outline.site(step.site);
        while open.pop_if(|inner| !inner.span.contains(&site.offset)).is_some() {}
        route.push((step, place));
        let Role::Decision { repeats: Some(repetition), .. } = &site.role else { continue };
        let fresh = OpenLoop { site: step.site, span: &repetition.span, taken: 0, second_turn: 0 };
        let mut current = open.pop_if(|inner| inner.site == step.site).unwrap_or(fresh);
        if step.taken {
            current.taken += 1;
            if current.taken <= repetition.taken_in_two_turns {
                current.second_turn = route.len();
            }
            route.truncate(current.second_turn);
            open.push(current);
        }
    }
    route
}
