//! The language of the rule file.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::covering_names;
use crate::Project;

const FORBIDS: &str = "-/->";
const DECLARES: &str = "=>";
const OFFERS: &str = "::";
const INERT: &str = "inert:";
/// The group whose members need no rule, and its name in galaxy-brain 0.7.
const EXEMPT: [&str; 2] = ["EXEMPT", "FUERA"];
/// How many arrows the groups may expand to.
const ARROW_LIMIT: usize = 1_000_000;

#[derive(Debug, Default)]
pub struct Rules {
    /// `-/->`, with groups expanded.
    pub forbidden: Vec<Arrow>,
    /// `=>`, with groups expanded.
    pub declared: Vec<Arrow>,
    pub surfaces: Vec<Surface>,
    pub exempt: BTreeSet<String>,
    /// The paths that no test depends on, as patterns of a `.gitignore`.
    pub inert: Vec<String>,
    pub malformed: Vec<Malformed>,
    /// From a source and a target to the first of `forbidden` between them.
    by_ends: FxHashMap<String, FxHashMap<String, usize>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Arrow {
    pub source: String,
    pub target: String,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Surface {
    pub module: String,
    pub public: Vec<String>,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct Malformed {
    pub line: u32,
    pub text: String,
    pub reason: &'static str,
}

type Groups = FxHashMap<String, Vec<String>>;

impl Rules {
    pub fn parse(text: &str) -> Self {
        let mut rules = Self::default();
        let mut groups = Groups::default();
        for (line, text) in statements(text) {
            if let Err(reason) = rules.add(&text, line, &mut groups) {
                rules.malformed.push(Malformed { line, text, reason });
            }
        }
        for (index, arrow) in rules.forbidden.iter().enumerate() {
            rules
                .by_ends
                .entry(arrow.source.clone())
                .or_default()
                .entry(arrow.target.clone())
                .or_insert(index);
        }
        rules
    }

    /// Whether any line restricts an import or a call.
    pub fn restrict(&self) -> bool {
        !self.forbidden.is_empty() || !self.surfaces.is_empty()
    }

    /// The first rule that forbids one module to use another.
    pub fn forbidding(&self, source: &str, target: &str) -> Option<&Arrow> {
        let by_target = covering_names(source).filter_map(|name| self.by_ends.get(name));
        let matches =
            by_target.flat_map(|targets| covering_names(target).filter_map(|name| targets.get(name)));
        matches.min().map(|&index| &self.forbidden[index])
    }

    /// Keeps only the symbols of the languages in which a call could break a rule.
    pub fn focus(&self, project: &mut Project) {
        let callers = project.file_ids().filter(|&file| self.restrict_calls_from(project.module_name(file)));
        project.focus_on(&callers.collect::<Vec<_>>());
    }

    pub(super) fn restrict_calls_from(&self, module: &str) -> bool {
        !self.surfaces.is_empty() || covering_names(module).any(|name| self.by_ends.contains_key(name))
    }

    fn add(&mut self, text: &str, line: u32, groups: &mut Groups) -> Result<(), &'static str> {
        let has = |operator| text.contains(operator);
        let room = ARROW_LIMIT - self.forbidden.len() - self.declared.len();
        if let Some(patterns) = text.strip_prefix(INERT).filter(|_| !has("=") && !has(">") && !has(OFFERS)) {
            self.inert.extend(list(patterns)?);
        } else if has(DECLARES) && !has(OFFERS) {
            self.declared.extend(arrows(sides(text, DECLARES)?, line, groups, room)?);
        } else if has(FORBIDS) {
            self.forbidden.extend(arrows(sides(text, FORBIDS)?, line, groups, room)?);
        } else if has(OFFERS) {
            let (module, public) = sides(text, OFFERS)?;
            self.surfaces.push(Surface { module: one_name(module)?.to_owned(), public: list(public)?, line });
        } else if has("=") {
            let (name, members) = sides(text, "=")?;
            let members = list(members)?;
            if EXEMPT.contains(&name) {
                self.exempt.extend(members.iter().cloned());
            }
            groups.insert(one_name(name)?.to_owned(), members);
        } else if has(">") || has("→") {
            return Err("unknown arrow: write -/-> to forbid a dependency, or => to declare one");
        } else {
            return Err("not a rule: write A -/-> B, A => B, A :: names, or GROUP = A, B");
        }
        Ok(())
    }
}

impl Arrow {
    pub fn as_prohibition(&self) -> String {
        format!("{} {FORBIDS} {}", self.source, self.target)
    }
}

/// The statements without their comments, each with the line where it starts.
fn statements(text: &str) -> Vec<(u32, String)> {
    let mut statements: Vec<(u32, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line
            .split('#')
            .next()
            .unwrap_or_default()
            .trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
        let starts_anew =
            ["=", FORBIDS, OFFERS].iter().any(|operator| line.contains(operator)) || line.starts_with(INERT);
        match statements.last_mut() {
            _ if line.is_empty() => {}
            Some((_, open)) if open.ends_with(',') && !starts_anew => open.extend([" ", line]),
            _ => statements.push((number, line.to_owned())),
        }
    }
    statements
}

fn sides<'a>(text: &'a str, operator: &str) -> Result<(&'a str, &'a str), &'static str> {
    let (left, right) = text.split_once(operator).unwrap_or_default();
    let (left, right) = (left.trim(), right.trim());
    if left.is_empty() || right.is_empty() {
        return Err("one side is empty");
    }
    if [left, right]
        .iter()
        .any(|side| side.contains(['=', '>', '<']) || operator == OFFERS && side.contains(OFFERS))
    {
        return Err("a line holds one operator");
    }
    if [left, right].iter().any(|side| side.contains('*')) {
        return Err("there are no wildcards: a name already covers everything below it");
    }
    Ok((left, right))
}

fn one_name(side: &str) -> Result<&str, &'static str> {
    if side.contains(',') { Err("a side is one name: define a group for several") } else { Ok(side) }
}

fn list(side: &str) -> Result<Vec<String>, &'static str> {
    let mut seen = BTreeSet::new();
    let names = side.split(|it: char| it == ',' || it.is_whitespace());
    let names: Vec<String> =
        names.filter(|it| !it.is_empty() && seen.insert(*it)).map(String::from).collect();
    if names.is_empty() { Err("one side is empty") } else { Ok(names) }
}

fn arrows(
    (left, right): (&str, &str),
    line: u32,
    groups: &Groups,
    room: usize,
) -> Result<Vec<Arrow>, &'static str> {
    let expand =
        |side| one_name(side).map(|name| groups.get(name).cloned().unwrap_or_else(|| vec![name.to_owned()]));
    let (sources, targets) = (expand(left)?, expand(right)?);
    if sources.len() * targets.len() > room {
        return Err("the groups expand to more than a million rules");
    }
    let uses_a_group = groups.contains_key(left) || groups.contains_key(right);
    let pairs = sources.iter().flat_map(|source| targets.iter().map(move |target| (source, target)));
    let pairs = pairs.filter(|(source, target)| !uses_a_group || source != target);
    let arrows: Vec<Arrow> = pairs
        .map(|(source, target)| Arrow { source: source.clone(), target: target.clone(), line })
        .collect();
    if arrows.is_empty() {
        Err("both sides are the same one name, so the line says nothing")
    } else {
        Ok(arrows)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_name_covers_whole_parts_and_the_first_rule_wins() {
        let rules = Rules::parse("a.b -/-> x.y\na -/-> x\n");
        let line = |source, target| rules.forbidding(source, target).map(|rule| rule.line);
        assert_eq!(line("a.b.c", "x.y:ts"), Some(1));
        assert_eq!(line("a.bc", "x.y"), Some(2));
        assert_eq!(line("ab", "x"), None);
        assert_eq!(line("A", "x"), None);
    }

    #[test]
    fn groups_continue_over_lines_and_never_pair_a_name_with_itself() {
        let rules = Rules::parse("G = a, # first\n\n  b c,\nG -/-> G\n");
        assert_eq!(rules.malformed, []);
        assert_eq!(rules.forbidden.len(), 6);
        assert!(rules.forbidden.iter().all(|arrow| arrow.source != arrow.target && arrow.line == 4));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn no_line_with_an_arrow_is_passed_over(
            words in prop::collection::vec(
                prop::sample::select(&["a", "é.b", " ", ",", "-/->", "=>", "-->", "->", "=", "::", "*"][..]),
                1..7,
            ),
        ) {
            let line = words.concat();
            let rules = Rules::parse(&line);
            let outcomes = rules.forbidden.len() + rules.declared.len() + rules.surfaces.len() + rules.malformed.len();
            prop_assert!(outcomes <= 1);
            prop_assert!(outcomes == 1 || !line.contains('>'), "{line:?}");
            for arrow in rules.forbidden.iter().chain(&rules.declared) {
                prop_assert!(!arrow.source.is_empty() && !arrow.target.contains('>'));
            }
        }
    }
}
