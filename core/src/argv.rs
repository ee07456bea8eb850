//! The shape of a command line: what was asked, without what it was asked of.

const WORDS_KEPT: usize = 64;

const CODE_ENDINGS: &[&str] = &[".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ru", ".php", ".lua", ".jar"];
/// What follows the module in `shop.main:app`. Any other word there could be a password.
const APP_NAMES: &[&str] =
    &["api", "app", "application", "create_app", "create_app()", "make_app", "make_app()"];

/// The program's base name, its flags, the code that it was given, and a first word that looks like a subcommand.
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
            _ if index == 0 => base_name(word.strip_suffix("/__main__.py").unwrap_or(word)).to_owned(),
            _ if is_subcommand => word.clone(),
            None if !is_flag && names_code(word) => base_name(word).to_owned(),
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

fn names_code(word: &str) -> bool {
    let is_plain =
        |text: &str| text.len() <= 200 && text.chars().all(|it| it.is_alphanumeric() || "-_./".contains(it));
    match word.split_once(':') {
        Some((module, name)) => is_plain(module) && APP_NAMES.contains(&name),
        None => is_plain(word) && CODE_ENDINGS.iter().any(|ending| word.ends_with(ending)),
    }
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_app_is_named() {
        let argv = "/venv/uvicorn/__main__.py shop.main:app src/jobs.py -u bob:hunter2 people.csv".split(' ');
        let shape = super::shape(&Vec::from_iter(argv.map(String::from)));
        assert_eq!(shape.join(" "), "uvicorn shop.main:app jobs.py -u <arg> <arg>");
    }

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
