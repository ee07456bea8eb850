//! The argument that names a Python.

use std::path::PathBuf;

use gb_arming::python::Python;

#[derive(clap::Args)]
pub struct PythonChoice {
    /// An interpreter or an environment [default: $VIRTUAL_ENV, else the Python on PATH]
    #[arg(id = "python", long = "python", value_name = "PATH")]
    pub named: Option<PathBuf>,
}

impl PythonChoice {
    pub fn find(&self) -> Result<Python, gb_arming::Error> {
        Python::find(self.named.as_deref())
    }
}
