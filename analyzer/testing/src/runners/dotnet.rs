//! `dotnet test`, which always runs whole.

use gb_syntax::Language;

use super::{Jobs, Ran, Runner, Settings, Share, Site, TestCommand};

pub(super) struct Dotnet;

impl Runner for Dotnet {
    fn family(&self) -> Option<Language> {
        Some(Language::CSharp)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &["*.sln", "*.slnx", "*.csproj", "*.fsproj"], "dotnet test")
    }

    fn jobs(&self, site: Site, _settings: &Settings, _share: &Share) -> Jobs {
        Ok(Vec::from_iter(
            self.declared(site).map(|_| site.job(&["dotnet", "test"], Ran(r"(?i)total( tests)?: +[1-9]"))),
        ))
    }
}
