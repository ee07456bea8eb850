//! Why every test has to run.

use std::fmt;

use gb_core::settings::localised;

#[derive(Debug, Clone)]
pub enum Doubt {
    UnreadableRange(String),
    OutsideRoot(String),
    NotSource(String),
    Unparsed(String),
    SharedSetup(String),
    Unmeasured(&'static str),
    Doctests,
    BrokenImport(String),
    LoadedUnseen(String),
    NoTestReached,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, english, spanish) = match self {
            Self::UnreadableRange(cause) => {
                (&**cause, "the change cannot be read: {}", "no se puede leer el cambio: {}")
            }
            Self::OutsideRoot(path) => {
                (&**path, "{} changed outside this folder", "{} cambió fuera de esta carpeta")
            }
            Self::NotSource(path) => (
                &**path,
                "{} is not source that the graph reads, and any test may use it",
                "{} no es código que el grafo lea, y cualquier test puede usarlo",
            ),
            Self::Unparsed(path) => (&**path, "{} does not parse", "{} no se puede analizar"),
            Self::SharedSetup(path) => (&**path, "{} sets up the tests", "{} prepara los tests"),
            Self::Unmeasured(language) => {
                (*language, "narrowing has not been measured for {}", "la selección no se ha medido para {}")
            }
            Self::Doctests => (
                "",
                "pytest collects doctests, which have no edges",
                "pytest recoge doctests, que no tienen aristas",
            ),
            Self::BrokenImport(place) => (&**place, "an import is broken at {}", "hay un import roto en {}"),
            Self::LoadedUnseen(path) => (
                &**path,
                "the change reaches {}, which no test imports and a framework may load",
                "el cambio llega a {}, que ningún test importa y un framework puede cargar",
            ),
            Self::NoTestReached => {
                ("", "no test is seen to reach the change", "no se ve ningún test que llegue al cambio")
            }
        };
        f.write_str(&localised(english, spanish).replacen("{}", subject, 1))
    }
}
