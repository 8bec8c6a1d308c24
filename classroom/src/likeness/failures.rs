//! Two programs that fail in the same rare way.

use super::Work;
use assize_judge::{Digest, Judgement, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// A failure is rare if one in so many has it, or only a pair.
const ONE_IN: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Mistake {
    digest: String,
    /// What two programs with it do.
    words: String,
}

/// How many of a class make each mistake.
pub(super) struct Tally<'w> {
    counts: HashMap<&'w str, usize>,
    most: usize,
}

impl Mistake {
    /// A time-out or a compile error says too little.
    pub fn in_judgement(judgement: &Judgement) -> Option<Self> {
        let failure = judgement.failure.as_ref()?;
        let case = failure.case.as_ref()?;
        let how = match judgement.verdict {
            Verdict::WA => "print the same wrong output",
            Verdict::RTE => "crash",
            _ => return None,
        };
        let failed = judgement.cases.iter().filter(|case| matches!(case.verdict, Verdict::WA | Verdict::RTE));
        let failed = Vec::from_iter(failed.map(|case| (&case.name, case.verdict.to_string())));
        let cases = if failed.len() == 1 { "case".into() } else { format!("{} cases", failed.len()) };
        Some(Self {
            digest: Digest::of(&(&failed, &failure.input, &failure.got)).to_string(),
            words: format!("Both fail the same {cases}, and {how} on {case}"),
        })
    }
}

impl<'w> Tally<'w> {
    pub fn of(class: &[&'w Work]) -> Self {
        let mut counts = HashMap::new();
        for mistake in class.iter().filter_map(|work| work.mistake.as_ref()) {
            *counts.entry(&*mistake.digest).or_default() += 1;
        }
        Self { counts, most: (class.len() / ONE_IN).max(2) }
    }

    pub fn rare_in_both(&self, [one, other]: [&Work; 2]) -> Option<String> {
        let Mistake { digest, words } = one.mistake.as_ref()?;
        if other.mistake.as_ref()?.digest != *digest {
            return None;
        }
        match self.counts[&**digest] {
            ..=2 => Some(format!("{words}. Nobody else does.")),
            count => (count <= self.most).then(|| format!("{words}. In all, {count} programs do.")),
        }
    }
}
