//! The shells that gb writes exports for.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shell {
    #[value(alias = "bash", alias = "zsh")]
    Sh,
    Fish,
    #[value(alias = "pwsh")]
    Powershell,
}

impl Shell {
    pub fn usual() -> Self {
        match std::env::var("SHELL") {
            Ok(shell) if shell.ends_with("fish") => Self::Fish,
            Err(_) if cfg!(windows) => Self::Powershell,
            _ => Self::Sh,
        }
    }

    pub fn assignment(self, name: &str, value: Option<&str>) -> String {
        match (self, value) {
            (Self::Sh, None) => format!("unset {name};"),
            (Self::Sh, Some(value)) => format!("export {name}='{}';", value.replace('\'', r"'\''")),
            (Self::Fish, None) => format!("set -e {name};"),
            (Self::Fish, Some(value)) => {
                format!("set -gx {name} '{}';", value.replace('\\', r"\\").replace('\'', r"\'"))
            }
            (Self::Powershell, None) => format!("$env:{name} = $null;"),
            (Self::Powershell, Some(value)) => {
                // PowerShell takes typographic quotes for plain ones.
                let doubled = |it: char| std::iter::repeat_n(it, if "'‘’‚‛".contains(it) { 2 } else { 1 });
                format!("$env:{name} = '{}';", value.chars().flat_map(doubled).collect::<String>())
            }
        }
    }
}
