//! The shape of a command line: what was asked, without what it was asked of.

const WORDS_KEPT: usize = 64;

/// The program's base name, its flags, and a first word that looks like a subcommand.
pub(crate) fn shape(argv: &[String]) -> Vec<String> {
    let mut after_separator = false;
    let mut shape_of = |(index, word): (usize, &String)| {
        let is_name = |name: &str| {
            name.len() <= 40
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        let is_subcommand = index == 1
            && word.len() <= 24
            && word.starts_with(|first: char| first.is_ascii_lowercase())
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(&byte));
        let is_flag = !after_separator && word.starts_with('-') && word.parse::<f64>().is_err();
        after_separator |= word == "--";
        match word.split_once('=') {
            _ if index == 0 => base_name(word).to_owned(),
            _ if is_subcommand => word.clone(),
            Some((flag, _)) if is_flag && flag.starts_with("--") && is_name(flag) => format!("{flag}=<val>"),
            _ if is_flag && is_name(word) && (word.starts_with("--") || word.len() <= 2) => word.clone(),
            // `-phunter2` glues a value to its flag.
            _ if is_flag && word.as_bytes().get(1).is_some_and(u8::is_ascii_alphabetic) => {
                let is_cluster = word.len() <= 4 && word[1..].bytes().all(|byte| byte.is_ascii_alphabetic());
                if is_cluster { word.clone() } else { format!("{}<val>", &word[..2]) }
            }
            _ => "<arg>".to_owned(),
        }
    };
    argv.iter().take(WORDS_KEPT).enumerate().map(&mut shape_of).collect()
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_go_and_flags_stay() {
        let argv: Vec<String> = "/opt/app.py migrate -vv --db=x --to 12 -phunter2 -5 -- --file"
            .split(' ')
            .map(Into::into)
            .collect();
        assert_eq!(
            super::shape(&argv).join(" "),
            "app.py migrate -vv --db=<val> --to <arg> -p<val> <arg> -- <arg>"
        );
    }
}
