use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use gb_arming::python::Python;
use gb_history::{History, Scope};

use crate::arguments::PythonChoice;
use crate::failure::Failure;
use crate::operation::Operation;
use crate::output::notify;
use gb_query::card::Card;

const PROGRAM: &[(&str, &str)] = &[
    ("checkout.py", include_str!("../../../../demo/checkout.py")),
    ("pricing.py", include_str!("../../../../demo/pricing.py")),
    ("test_pricing.py", include_str!("../../../../demo/test_pricing.py")),
    // Enough for the folder to count as a project.
    (".git/HEAD", ""),
];

/// Crash a small program in a throwaway environment, and show its card
#[derive(clap::Args)]
pub struct Demo {
    #[command(flatten)]
    python: PythonChoice,
}

impl Operation for Demo {
    const NAME: &'static str = "demo";
    type Report = Card;

    fn run(&self) -> Result<Card, Failure> {
        let unwritable = |error| Failure::new(format!("cannot write in the temporary folder: {error}"));
        let folder = tempfile::Builder::new().prefix("gb-demo-").tempdir().map_err(unwritable)?;
        let [project, environment, home] = ["shop", "venv", "history"].map(|name| folder.path().join(name));
        fs::create_dir_all(project.join(".git")).map_err(unwritable)?;
        PROGRAM
            .iter()
            .try_for_each(|(name, text)| fs::write(project.join(name), text))
            .map_err(unwritable)?;

        let mut create = Command::new(self.python.find()?.executable);
        run(
            create.args(["-m", "venv", "--without-pip"]).arg(&environment).current_dir(folder.path()),
            &home,
        )?;
        let python = Python::find(Some(&environment))?;
        python.arm()?;
        notify("armed a throwaway environment and ran `python checkout.py` in it; this is `gb last`");
        run(Command::new(&python.executable).args(["-B", "checkout.py"]).current_dir(&project), &home)?;

        let history = History::at(home);
        let entry =
            history.newest(&Scope::default())?.ok_or_else(|| Failure::new("the crash was not captured"))?;
        Ok(Card::open(&history, &entry, false)?)
    }

    /// The user's own history is left alone.
    fn usage_name(&self) -> &'static str {
        ""
    }
}

fn run(command: &mut Command, history: &Path) -> Result<(), Failure> {
    let outcome = command.env("GB_HOME", history).env_remove("GB_DISABLE").stdin(Stdio::null()).output();
    outcome
        .map(drop)
        .map_err(|error| Failure::new(format!("cannot run {:?}: {error}", command.get_program())))
}
