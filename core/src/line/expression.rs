//! The chains of names, fields and keys in a line of source, in any language.

/// Each takes a key alone.
const LOOKUPS: [&str; 6] = ["at", "fetch", "find", "get", "get_mut", "getValue"];
/// What each gives reads as its receiver does.
const TRANSPARENT: [&str; 10] =
    ["as_ref", "as_str", "borrow", "c_str", "clone", "lock", "read", "to_owned", "to_string", "unwrap"];
const DEEPEST_NESTING: usize = 3;

#[derive(Debug, PartialEq)]
pub struct Chain<'a> {
    pub root: &'a str,
    /// Each with the text of the chain before it.
    pub steps: Vec<(&'a str, Step<'a>)>,
    /// What follows the chain.
    pub rest: &'a str,
}

#[derive(Debug, PartialEq)]
pub enum Step<'a> {
    Field(&'a str),
    /// `plan()` or `getPlan()`
    Getter(&'a str),
    Key(Operand<'a>),
}

#[derive(Debug, PartialEq)]
pub enum Operand<'a> {
    Text(&'a str),
    Number(&'a str),
    /// Ruby's `:name`.
    Symbol(&'a str),
    Chain(Chain<'a>),
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || "_$@".contains(character)
}

pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|character| !is_in_a_name(character)).filter(|word| !word.is_empty())
}

/// Every chain that begins in the line, with where it does.
pub fn chains(line: &str) -> impl Iterator<Item = (usize, Chain<'_>)> {
    let begins = |at: &usize| {
        !line[..*at].ends_with(|before| is_in_a_name(before) || before == '.') && !line[..*at].ends_with("->")
    };
    line.char_indices().map(|(at, _)| at).filter(begins).filter_map(|at| Some((at, Chain::at(&line[at..])?)))
}

fn name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|character| !is_in_a_name(character)).unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

impl<'a> Chain<'a> {
    pub fn at(text: &'a str) -> Option<Self> {
        Self::nested(text, DEEPEST_NESTING)
    }

    fn nested(text: &'a str, depth: usize) -> Option<Self> {
        let (root, rest) = name(text).filter(|_| !text.starts_with(|first: char| first.is_ascii_digit()))?;
        let mut chain = Self { root, steps: Vec::new(), rest };
        while let Some((step, rest)) = step(chain.rest, depth) {
            chain.steps.extend(step.map(|step| (&text[..text.len() - chain.rest.len()], step)));
            chain.rest = rest;
        }
        Some(chain)
    }
}

fn step(text: &str, depth: usize) -> Option<(Option<Step<'_>>, &str)> {
    let key = |inside, closing| {
        let (key, rest) = operand(inside, depth.checked_sub(1)?)?;
        Some((Some(Step::Key(key)), rest.trim_start().strip_prefix(closing)?))
    };
    if let Some(inside) = text.strip_prefix('[') {
        return key(inside, ']');
    }
    let (member, rest) = name(text.strip_prefix('.').or(text.strip_prefix("->"))?)?;
    match (rest.strip_prefix("()"), rest.strip_prefix('(')) {
        (Some(rest), _) => Some(((!TRANSPARENT.contains(&member)).then_some(Step::Getter(member)), rest)),
        (_, Some(inside)) => LOOKUPS.contains(&member).then(|| key(inside, ')'))?,
        _ => Some((Some(Step::Field(member)), rest)),
    }
}

fn operand(text: &str, depth: usize) -> Option<(Operand<'_>, &str)> {
    let text = text.trim_start_matches([' ', '&', '*']);
    Some(match text.chars().next()? {
        quote @ ('"' | '\'') => {
            // An escape or an interpolation makes it another text.
            let (content, rest) =
                text[1..].split_once(quote).filter(|it| !it.0.contains(['\\', '$', '#']))?;
            (Operand::Text(content), rest)
        }
        ':' => name(&text[1..]).map(|(name, rest)| (Operand::Symbol(&text[..=name.len()]), rest))?,
        '0'..='9' => {
            let (digits, rest) =
                name(text).filter(|(it, _)| it.parse::<u64>().is_ok_and(|n| n.to_string() == *it))?;
            (Operand::Number(digits), rest)
        }
        _ => Chain::nested(text, depth)
            .map(|chain| (chain.rest, chain))
            .map(|(rest, it)| (Operand::Chain(it), rest))?,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_chain_ends_where_it_cannot_be_followed() {
        let shape = |text| Chain::at(text).map(|it| (it.steps.len(), it.rest));
        assert_eq!(shape("self.rates.get(&order.plan.as_str()).unwrap() * 2"), Some((2, " * 2")));
        assert_eq!(shape("$config['db'][0]->host;"), Some((3, ";")));
        assert_eq!(shape("rates.get(plan, 0)"), Some((0, ".get(plan, 0)")));
        assert_eq!(shape("rates[f\"{plan}\"]"), Some((0, "[f\"{plan}\"]")));
        assert_eq!(shape("3[x]"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(18), ..ProptestConfig::default() })]

        #[test]
        fn a_chain_is_a_part_of_its_line(line in r#"([a-cñ0:&'" .\[\]()]|get\(|->){0,40}"#) {
            for (at, chain) in chains(&line) {
                prop_assert!(line[at..].starts_with(chain.root) && line.ends_with(chain.rest));
                prop_assert!(chain.steps.iter().all(|(before, _)| line[at..].starts_with(before)));
            }
        }
    }
}
