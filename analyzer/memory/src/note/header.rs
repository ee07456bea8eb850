//! A note's header. 0.7 wrote a value as the raw rest of its line, and Obsidian writes YAML: both are
//! read, and what we write is both. Lines that we do not change stay as they were typed.

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Header {
    fields: Vec<Field>,
}

#[derive(Debug, Clone, PartialEq)]
struct Field {
    /// In lower case, with `_` between words. Empty for a comment.
    key: String,
    /// Its first line, and those that continue it.
    lines: Vec<String>,
}

impl Header {
    pub fn parse(text: &str) -> Self {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let margin = text.lines().find(|line| !line.trim().is_empty()).map_or(0, indent);
        let mut fields: Vec<Field> = Vec::new();
        for line in text.lines() {
            let opens = indent(line) <= margin && !line.trim_start().starts_with(['-', '#']);
            match (line.split_once(':').filter(|_| opens), fields.last_mut()) {
                (Some((key, _)), _) => {
                    let key = unquoted(key.trim()).to_lowercase().replace(['-', ' '], "_");
                    fields.push(Field { key, lines: vec![line.trim_start().to_owned()] });
                }
                (None, Some(last)) => last.lines.push(line.to_owned()),
                (None, None) => fields.push(Field { key: String::new(), lines: vec![line.to_owned()] }),
            }
        }
        Self { fields }
    }

    /// Empty when the key is absent.
    pub fn text(&self, key: &str) -> String {
        let Some((first, rest)) = self.value(key) else { return String::new() };
        let is_block = matches!(first, "|" | ">" | "|-" | ">-" | "|+" | ">+") && !rest.is_empty();
        let lines = [first].into_iter().filter(|first| !is_block && !first.is_empty()).chain(rest);
        unquoted(&lines.collect::<Vec<_>>().join(" "))
    }

    /// `[a, b]`, `a, b`, or an item a line.
    pub fn list(&self, key: &str) -> Vec<String> {
        let Some((first, rest)) = self.value(key) else { return Vec::new() };
        let items: Vec<String> = if first.is_empty() && rest.iter().all(|line| line.starts_with('-')) {
            rest.iter().map(|line| unquoted(line[1..].trim())).collect()
        } else {
            let all = self.text(key);
            let is_bare_link = all.starts_with("[[") && !all.starts_with("[[[");
            let inner = all.strip_prefix('[').and_then(|it| it.strip_suffix(']')).filter(|_| !is_bare_link);
            split_items(inner.unwrap_or(&all)).map(|item| unquoted(item.trim())).collect()
        };
        items.into_iter().filter(|item| !item.is_empty()).collect()
    }

    pub fn set_text(&mut self, key: &str, value: &str) {
        self.set(key, scalar(value, false));
    }

    pub fn set_list(&mut self, key: &str, items: &[String]) {
        self.set(key, format!("[{}]", Vec::from_iter(items.iter().map(|it| scalar(it, true))).join(", ")));
    }

    /// Adds the items that the list lacks.
    pub fn extend_list(&mut self, key: &str, added: impl IntoIterator<Item = String>) {
        let mut items = self.list(key);
        let before = items.len();
        for item in added {
            if !items.contains(&item) {
                items.push(item);
            }
        }
        if items.len() > before {
            self.set_list(key, &items);
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.fields.retain(|field| field.key != key);
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().flat_map(|field| &field.lines).map(String::as_str)
    }

    fn set(&mut self, key: &str, value: String) {
        let field = Field { key: key.to_owned(), lines: vec![format!("{key}: {value}")] };
        let place = self.fields.iter().position(|it| it.key == key);
        self.remove(key);
        self.fields.insert(place.unwrap_or(self.fields.len()), field);
    }

    fn value(&self, key: &str) -> Option<(&str, Vec<&str>)> {
        let (first, rest) = self.fields.iter().rfind(|field| field.key == key)?.lines.split_first()?;
        let rest =
            rest.iter().map(|line| line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#'));
        Some((first.split_once(':')?.1.trim(), rest.collect()))
    }
}

/// Only a value that is one whole quotation loses its quotes.
fn unquoted(value: &str) -> String {
    let within = |open: char, close: char| value.strip_prefix(open)?.strip_suffix(close);
    let double = within('"', '"').and_then(|inner| {
        serde_json::from_str(value).ok().or_else(|| (!inner.contains('"')).then(|| inner.to_owned()))
    });
    let single = within('\'', '\'').filter(|inner| !inner.replace("''", "").contains('\''));
    double.or_else(|| single.map(|inner| inner.replace("''", "'"))).unwrap_or_else(|| value.to_owned())
}

/// Splits at the commas outside quotations and links.
fn split_items(list: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut is_escaped, mut depth, mut is_fresh) = (None, false, 0usize, true);
    list.split(move |character: char| {
        let splits = character == ',' && quote.is_none() && depth == 0;
        match (quote, character) {
            (Some('"'), _) if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) if open == character => quote = None,
            (None, '"' | '\'') if is_fresh => quote = Some(character),
            (None, '[') => depth += 1,
            (None, ']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_fresh = splits || is_fresh && character.is_whitespace();
        splits
    })
}

/// Bare where YAML reads the same text back, and quoted otherwise.
fn scalar(value: &str, in_list: bool) -> String {
    let is_keyword =
        ["true", "false", "null", "yes", "no", "on", "off"].contains(&value.to_lowercase().as_str());
    let is_bare = value.starts_with(|first: char| first.is_alphanumeric() || "_/(.".contains(first))
        && !value.ends_with(|last: char| last == ':' || last.is_whitespace())
        && !value.contains(": ")
        && !value.contains(" #")
        && !value.contains(|it: char| it.is_control() || in_list && ",[]{}\"'".contains(it))
        && !is_keyword
        && value.parse::<f64>().is_err();
    if is_bare { value.to_owned() } else { serde_json::Value::from(value).to_string() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn every_spelling_of_a_list_reads_alike() {
        for text in [
            "tags: [a, b c]", "Tags: a, b c", "TAGS : [\"a\", 'b c']", "tags:\n  - a\n  - \"b c\"",
            "tags:\n- a\n# why\n- b c", "tags: \"a, b c\"", "  tags: [a,\n    b c]",
        ] {
            assert_eq!(Header::parse(text).list("tags"), ["a", "b c"], "{text}");
        }
        for text in ["serves: [[G1]], [[G2]]", "serves: [[[G1]], [[G2]]]", "serves: [\"[[G1]]\", \"[[G2]]\"]"]
        {
            assert_eq!(Header::parse(text).list("serves"), ["[[G1]]", "[[G2]]"], "{text}");
        }
    }

    #[test]
    fn a_raw_value_is_the_rest_of_its_line() {
        for value in
            ["Prices live: shop/pricing.py # here", "\"a\" is not \"b\"", "'tis Ann's", "[draft] plan"]
        {
            assert_eq!(Header::parse(&format!("description: {value}")).text("description"), value);
        }
        assert_eq!(Header::parse("description: >-\n  two\n  lines").text("description"), "two lines");
        assert_eq!(Header::parse(r#"about: "C:\shop""#).text("about"), r"C:\shop");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 512, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_is_written_reads_back(
            around in "([a-c]?[-:#\\[\\]\"', >|é]{0,4}\n){0,4}",
            value in "[-a:#\\[\\]\"', \\\\\n>é]{0,12}",
            items in prop::collection::vec("[-a:#\\[\\]\"', \\\\\né]{1,8}", 0..4),
        ) {
            let mut header = Header::parse(around.trim_start());
            header.set_text("description", &value);
            header.set_list("tags", &items);
            let read = Header::parse(&header.lines().collect::<Vec<_>>().join("\n"));
            prop_assert_eq!((read.text("description"), read.list("tags")), (value, items));
        }
    }
}
