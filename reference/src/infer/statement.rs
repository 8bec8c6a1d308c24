//! What a statement says of the input: bounds such as `1 ≤ n ≤ 10^5`, and words such as "positive" or "distinct".

use super::guess::{Guess, Kind};
use regex::Regex;
use std::sync::LazyLock;

/// Only the start of a long statement is read.
const MAX_BYTES: usize = 64 << 10;
const NUMBER: &str = r"-?\d+(?:\.\d+)?(?:e\d+|(?: ?\* ?\d+)? ?\^ ?\d+)?(?: ?- ?1\b)?";
const NAME: &str = r"\|?[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9,]*[A-Za-z0-9]|\[\w+\])?\|?";

#[derive(Default)]
pub(crate) struct Statement {
    text: String,
    /// Its section on the input, or else all of it.
    of_input: String,
    constraints: Vec<Constraint>,
}

/// Of one name. A bound that is another name is left out.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Constraint {
    pub name: String,
    pub bounds: [Option<i64>; 2],
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

fn value_of(written: &str) -> Option<i64> {
    let written = written.replace(' ', "");
    let (written, less) =
        written.strip_suffix("-1").filter(|rest| !rest.is_empty()).map_or((&*written, 0), |rest| (rest, 1));
    let (sign, written) = written.strip_prefix('-').map_or((1, written), |rest| (-1, rest));
    let factor = |factor: &str| match factor.split_once('^') {
        Some((base, exponent)) => base.parse::<i128>().ok()?.checked_pow(exponent.parse().ok()?),
        None => factor
            .parse()
            .ok()
            .or_else(|| factor.parse::<f64>().ok().filter(|it| it.fract() == 0.0).map(|it| it as i128)),
    };
    let product = written.split('*').try_fold(1i128, |product, part| product.checked_mul(factor(part)?))?;
    (sign * product - less).try_into().ok()
}

/// Mathematics as one would type it.
fn plain(written: &str) -> String {
    static SPELLINGS: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
        [
            (r"\\leq?(?:slant)?\b|≤|⩽|&le;", " <= "),
            (r"\\lt\b|&lt;", " < "),
            (r"\\cdot|\\times|[·×⋅]", "*"),
            (r"\\(?:mathit|mathrm|texttt|textit|text|left|right)\b|[${}`]", ""),
            (r"(?:\\[,; ]|[\s~])+", " "),
            (r"(\d)[ ,](\d{3})\b(?:[ ,](\d{3})\b)?(?:[ ,](\d{3})\b)?", "$1$2$3$4"),
            ("−", "-"),
        ]
        .map(|(from, to)| (pattern(from), to))
    });
    SPELLINGS.iter().fold(written.to_owned(), |text, (from, to)| from.replace_all(&text, *to).into_owned())
}

/// `chain` is such as `0 <= l < r <= 100`.
fn constraints_in(chain: &str) -> Vec<Constraint> {
    let links: Vec<&str> = chain.split('<').collect();
    let is_strict = |place: usize| i64::from(!links[place].starts_with('='));
    let bare = |place: usize| links[place].trim_start_matches('=').trim();
    let last = links.len() - 1;
    let least = value_of(bare(0)).map(|it| it.saturating_add(is_strict(1)));
    let most = value_of(bare(last)).map(|it| it.saturating_sub(is_strict(last)));
    // In `1 <= k <= n`, the last name is only a bound.
    let end = if last > 1 || most.is_some() { last } else { links.len() };
    let named = (usize::from(least.is_some() || last > 1)..end).flat_map(|place| bare(place).split(", "));
    let name = |written: &str| written.trim_matches('|').split(['_', '[']).next().unwrap_or_default().to_owned();
    let names = named.flat_map(|it| if it.contains('_') { vec![it] } else { it.split(',').collect() });
    names
        .map(|it| Constraint { name: name(it.trim()), bounds: [least, most] })
        .filter(|_| least.or(most).is_some())
        .collect()
}

impl Statement {
    pub fn read(written: &str) -> Self {
        static CHAIN: LazyLock<Regex> = LazyLock::new(|| {
            let names = format!("{NAME}(?:, ?{NAME})*");
            pattern(&format!(
                "(?:(?:{NUMBER}|{NAME}) ?<=? ?)?{names}(?: ?<=? ?{NAME})*? ?<=? ?(?:{NUMBER})|(?:{NUMBER}) ?<=? ?{names}(?: ?<=? ?{NAME})*"
            ))
        });
        static INPUT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?im)^(?:#+ *|\\section\*?\{|\\begin\{)(?:input|indata|constraints)"));
        static OUTPUT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?im)^(?:#+ *|\\section\*?\{|\\begin\{)(?:output|utdata)"));
        let written = &written[..written.floor_char_boundary(MAX_BYTES)];
        let from_input = INPUT.find(written).map_or(written, |heading| &written[heading.start()..]);
        let mut constraints: Vec<Constraint> = Vec::new();
        // The first bounds of a name are the widest. Those of subtasks follow.
        for found in CHAIN.find_iter(&plain(from_input)).flat_map(|chain| constraints_in(chain.as_str())) {
            if constraints.iter().all(|earlier| earlier.name != found.name) {
                constraints.push(found);
            }
        }
        let of_input = OUTPUT.find(from_input).map_or(from_input, |heading| &from_input[..heading.start()]);
        Self { text: plain(written).to_lowercase(), of_input: plain(of_input).to_lowercase(), constraints }
    }

    fn says(&self, words: &str) -> bool {
        pattern(&format!(r"\b(?:{words})")).is_match(&self.text)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.says(&regex::escape(&word.to_lowercase()))
    }

    pub fn says_positive(&self) -> bool {
        self.says("positive|natural number") && !self.says("negative")
    }

    /// Whether it speaks of integers or real numbers, and sets no bound on their sign.
    pub fn allows_any_sign(&self) -> bool {
        self.says("integer|real number|negative")
            && !self.says_positive()
            && !self.says("non-? ?negative|unsigned|not (be )?negative")
    }

    pub fn says_whole_numbers(&self) -> bool {
        self.says("integer|whole number") && !self.says("real|float|decimal|double")
    }

    pub fn says_distinct(&self) -> bool {
        let words = r"\b(?:distinct|different|unique|no two|no duplicate|permutation|olika|unika|différent|verschieden|distint)";
        pattern(words).is_match(&self.of_input)
    }

    /// Whether a sentence promises that there is an answer, or only one. Validators seldom check that.
    pub fn promises_an_answer(&self) -> bool {
        static PROMISE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"guarant|garant|\bassume|\banta\b|always|alltid|toujours|immer|\bgivna\b"));
        static ANSWER: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"\b(solution|answer|lösning|lösung|svar|exist|reach)|possible|möjlig|möglich|at least one (way|path|route|valid)",
            )
        });
        self.text.split(". ").any(|sentence| PROMISE.is_match(sentence) && ANSWER.is_match(sentence))
    }

    pub fn has_number(&self, number: &str) -> bool {
        pattern(&format!(r"(^|[^\w)]){}\b", regex::escape(number))).is_match(&self.text)
    }

    pub fn says_not_empty(&self) -> bool {
        self.says("non-? ?empty|not (be )?empty|never empty|at least one")
    }

    pub fn says_sorted(&self) -> bool {
        self.says(r"(is|are|given|a|already|listed|come)( in)?( strictly)? (sorted|ordered|(non-?)?(in|de)creasing|ascending|descending)")
    }

    pub fn allows_any_graph(&self) -> bool {
        self.says(r"disconnected|not (necessarily |be |always )?connected|components?|impossible|unreachable|no (such )?(path|route|way)")
    }

    pub fn allows_loops(&self) -> bool {
        self.says(r"(may|can|might) (be|have|contain) (multiple|several|parallel|more than one|self|loops)")
    }

    /// The bounds that words such as "from 0 to 100" set, which are of use where the input has one kind of value.
    /// Of a list, "at least 2" may as well speak of its length.
    pub(super) fn bounds_in_words(&self, is_of_list: bool) -> [Option<i64>; 2] {
        let range = pattern(&format!(r"(?:\bfrom |\bbetween |\brange |\()(-?\d+) ?(?:to|and|-|–|\.\.) ?({NUMBER})"));
        if let Some(found) = range.captures(&self.of_input) {
            return [value_of(&found[1]), value_of(&found[2])];
        }
        let after =
            |words: &str| value_of(&pattern(&format!(r"\b(?:{words}) ({NUMBER})")).captures(&self.of_input)?[1]);
        let above = after("greater than").map(|it| it.saturating_add(1));
        let least = after("at least|greater than or equal to|no less than").or(above);
        [least, after("at most|less than or equal to|no (?:more|greater) than")].map(|it| it.filter(|_| !is_of_list))
    }

    /// Pairs the constraints with the fields, in their order. Nothing is paired unless all of one side are.
    pub(super) fn constraints_of(&self, guess: &Guess) -> Vec<(usize, Constraint)> {
        let is_bounded =
            |index: &usize| !guess.fields[*index].is_hidden && !matches!(guess.fields[*index].kind, Kind::Choice(_));
        let fields: Vec<usize> = (0..guess.fields.len()).filter(is_bounded).collect();
        let fits = |field: &usize, constraint: &Constraint| {
            let (least, most) = guess.fields[*field].seen;
            constraint.bounds[0].is_none_or(|it| it <= least) && constraint.bounds[1].is_none_or(|it| most <= it)
        };
        let numbers: Vec<usize> =
            fields.iter().copied().filter(|it| !matches!(guess.fields[*it].kind, Kind::Text(_))).collect();
        // The count of the cases comes first, and is no field.
        let constraints =
            [&self.constraints[..], self.constraints.get(usize::from(guess.cases.is_some())..).unwrap_or(&[])];
        // A statement may bound only its counts, or only its values.
        let is_count = |it: &Constraint| {
            self.says(&format!(r"{} (lines|rows|numbers|integers|values|words|test)", it.name.to_lowercase()))
        };
        let counts = self.constraints.iter().filter(|it| is_count(it)).count();
        let is_of_one_kind = |field: &usize| match guess.fields[*field].is_size {
            true => counts == self.constraints.len(),
            false => counts == 0,
        };
        let some: Vec<usize> = numbers.iter().copied().filter(is_of_one_kind).collect();
        for (fields, constraints) in
            [&fields, &numbers, &some].into_iter().flat_map(|it| constraints.map(|each| (it, each)))
        {
            if !fields.is_empty()
                && fields.len() == constraints.len()
                && fields.iter().zip(constraints).all(|(field, it)| fits(field, it))
            {
                return fields.iter().copied().zip(constraints.iter().cloned()).collect();
            }
        }
        Vec::new()
    }

    /// A bound or two say how large an input is. More mostly tie its values to each other too.
    pub(super) fn has_many_constraints(&self) -> bool {
        self.constraints.len() > 2
    }

    pub(super) fn has_constraints(&self) -> bool {
        !self.constraints.is_empty()
    }
}

#[test]
fn bounds_are_read_as_statements_write_them() {
    let written = r"If $x < 3$, stop.
\section*{Input} $n$ ($1 \leq n, m \le 2 \cdot 10^{5}$), $0 \le f_i < d_i \le 1\,000\,000$, 1 ≤ k ≤ n, `|s| < 100`,
and $-2^{31} \le a_{i,j} \le 2^{31}-1$. In group 1, $n \le 10$.";
    let found: Vec<_> = Statement::read(written).constraints.into_iter().map(|it| (it.name, it.bounds)).collect();
    let wanted = [
        ("n", [Some(1), Some(200_000)]),
        ("m", [Some(1), Some(200_000)]),
        ("f", [Some(0), Some(1_000_000)]),
        ("d", [Some(0), Some(1_000_000)]),
        ("k", [Some(1), None]),
        ("s", [None, Some(99)]),
        ("a", [Some(i32::MIN.into()), Some(i32::MAX.into())]),
    ];
    assert_eq!(found, wanted.map(|(name, bounds)| (name.to_owned(), bounds)));
}
