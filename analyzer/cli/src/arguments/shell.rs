//! The shells that gb writes exports for.

use std::path::{Path, PathBuf};

use gb_core::folders::variable;
use gb_query::setup::StartUp;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shell {
    #[value(alias = "bash", alias = "zsh")]
    Sh,
    Fish,
    #[value(alias = "pwsh")]
    Powershell,
    Cmd,
}

impl Shell {
    pub fn usual() -> Self {
        match std::env::var("SHELL") {
            Ok(shell) if shell.ends_with("fish") => Self::Fish,
            Ok(shell) if shell.ends_with("pwsh") => Self::Powershell,
            Err(_) if cfg!(windows) => Self::Powershell,
            _ => Self::Sh,
        }
    }

    pub fn assignment(self, name: &str, value: Option<&str>) -> String {
        match (self, value) {
            (Self::Sh, None) => format!("unset {name};"),
            (Self::Sh, Some(value)) => format!("export {name}={};", self.quoted(value)),
            (Self::Fish, None) => format!("set -e {name};"),
            (Self::Fish, Some(value)) => format!("set -gx {name} {};", self.quoted(value)),
            (Self::Powershell, None) => format!("$env:{name} = $null;"),
            (Self::Powershell, Some(value)) => format!("$env:{name} = {};", self.quoted(value)),
            (Self::Cmd, value) => {
                format!("set {}", self.quoted(&format!("{name}={}", value.unwrap_or_default())))
            }
        }
    }

    fn quoted(self, text: &str) -> String {
        match self {
            Self::Sh => format!("'{}'", text.replace('\'', r"'\''")),
            Self::Fish => format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'")),
            Self::Powershell => {
                // It reads a program's output and an old profile in a code page, so only ASCII arrives whole.
                let piece = |unit: u16| match u8::try_from(unit) {
                    Ok(b'\'') => "''".to_owned(),
                    Ok(byte @ ..128) => char::from(byte).to_string(),
                    _ => format!("' + [char]{unit:#x} + '"),
                };
                let quoted = format!("'{}'", String::from_iter(text.encode_utf16().map(piece)));
                if text.is_ascii() { quoted } else { format!("({quoted})") }
            }
            Self::Cmd => {
                // Each quote inside the text ends or begins the quoting, and between them cmd acts on its marks.
                let escaped = |piece: &str| {
                    String::from_iter(
                        piece
                            .chars()
                            .flat_map(|it| "^&|<>()".contains(it).then_some('^').into_iter().chain([it])),
                    )
                };
                let pieces = text
                    .split('"')
                    .enumerate()
                    .map(|(at, piece)| if at % 2 == 1 { escaped(piece) } else { piece.to_owned() });
                format!("\"{}\"", Vec::from_iter(pieces).join("\""))
            }
        }
    }

    /// The line names gb by its path, and does nothing once gb is gone.
    pub fn start_up(self, gb: &Path) -> StartUp {
        let (gb, home) = (self.quoted(&gb.to_string_lossy()), std::env::home_dir());
        let in_home = |file: &str| home.as_ref().map(|home| home.join(file));
        let settings = || variable("XDG_CONFIG_HOME").or_else(|| in_home(".config"));
        let program =
            variable("SHELL").and_then(|shell| shell.file_name().map(PathBuf::from)).unwrap_or_default();
        let file = match self {
            Self::Sh if program.ends_with("zsh") => {
                variable("ZDOTDIR").or(home.clone()).map(|folder| folder.join(".zshrc"))
            }
            // There each terminal is a login shell.
            Self::Sh if program.ends_with("bash") => {
                in_home(if cfg!(target_os = "macos") { ".bash_profile" } else { ".bashrc" })
            }
            Self::Sh if program.to_string_lossy().ends_with("csh") || program.ends_with("nu") => None,
            Self::Sh => in_home(".profile"),
            Self::Fish => settings().map(|folder| folder.join("fish/conf.d/gb.fish")),
            Self::Powershell if !cfg!(windows) => {
                settings().map(|folder| folder.join("powershell/profile.ps1"))
            }
            Self::Powershell if gb_workspace::programs::find(&["pwsh"]).is_some() => {
                in_home("Documents/PowerShell/profile.ps1")
            }
            Self::Powershell => in_home("Documents/WindowsPowerShell/profile.ps1"),
            Self::Cmd => None,
        };
        let line = match self {
            Self::Sh => format!("if [ -x {gb} ]; then eval \"$({gb} env --shell sh)\"; fi # gb setup"),
            Self::Fish => format!("if test -x {gb}; {gb} env --shell fish | source; end # gb setup"),
            Self::Powershell => format!(
                "if (Test-Path -LiteralPath {gb}) {{ & {gb} env --shell powershell | Out-String | Invoke-Expression }} # gb setup"
            ),
            Self::Cmd => "for /f \"delims=\" %i in ('gb env --shell cmd') do @%i".to_owned(),
        };
        StartUp { file, line }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_gets_only_ascii() {
        let assignment = |value| Shell::Powershell.assignment("A", Some(value));
        assert_eq!(assignment(r"C:\O'Hara $x"), r"$env:A = 'C:\O''Hara $x';");
        assert_eq!(assignment("Zoë’s"), "$env:A = ('Zo' + [char]0xeb + '' + [char]0x2019 + 's');");
    }
}
