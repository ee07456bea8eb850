//! The Spanish of what the libraries return.

use gb_change::diff::Side;
use gb_change::signals::Gap;
use gb_change::signals::check::{Detail, Evidence};
use gb_core::record::SCHEMA;
use gb_graph::EdgeKind;
use gb_graph::boundaries::{CallViolation, SurfaceViolation, Violation};
use gb_graph::gate::Fault;
use gb_history::repro::NoTest;
use gb_history::{LineFault, Refusal};
use gb_memory::code::Stale;
use gb_query::change::{ChangeError, NotCovered};
use gb_query::repro::NotRun;
use gb_testing::recording::RecordingError;
use gb_testing::run::RunError;
use gb_testing::selection::{Disuse, Doubt, Reason};
use gb_workspace::TreeError;
use gb_workspace::git::GitError;

use super::Localised;

impl Localised for GitError {
    fn spanish(&self) -> Option<String> {
        let hint = |is_shallow| {
            if is_shallow { "; este clon es superficial, y `git fetch --unshallow` lo completa" } else { "" }
        };
        Some(match self {
            Self::NoRepository(path) => format!("{} no está en un repositorio git", path.display()),
            Self::NotRun(cause) => format!("no se puede ejecutar git: {cause}"),
            Self::UnknownCommit { name, is_shallow } => {
                format!("git no conoce ningún commit llamado {name}{}", hint(*is_shallow))
            }
            Self::NoMergeBase { range, is_shallow } => {
                format!("los dos lados de {range} no comparten ningún commit{}", hint(*is_shallow))
            }
            Self::EmptyRange => "el rango está vacío".into(),
            Self::Unreadable { path, cause } => format!("no se puede leer {}: {cause}", path.display()),
            Self::NoWorktree(path) => format!("git no enumera ningún worktree en {}", path.display()),
            Self::Failed(_) => return None,
        })
    }
}

impl Localised for TreeError {
    fn spanish(&self) -> Option<String> {
        if let Self::Git(error) = self { error.spanish() } else { None }
    }
}

impl Localised for Fault {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::Setup(_) => return None,
            Self::Cycle(cycle) => {
                let unit = cycle.larger_unit().map(|unit| format!(" (por {unit})")).unwrap_or_default();
                let tangle = cycle.tangled().map(|modules| format!(", en una maraña de {modules} módulos"));
                format!("ciclo{unit}: {}{}", cycle.arrows("más"), tangle.unwrap_or_default())
            }
            Self::Import(Violation { importer, imported, through, rule, .. }) if !through.is_empty() => {
                format!("{importer} llega a {imported} por {}, contra {rule}", through.join(" -> "))
            }
            Self::Import(Violation { importer, imported, rule, kind, .. }) => {
                let verb = match kind {
                    EdgeKind::Implicit => "usa",
                    EdgeKind::Declared => "declara usar",
                    _ => "importa",
                };
                format!("{importer} {verb} {imported}, contra {rule}")
            }
            Self::Call(CallViolation { caller, callee, rule, .. }) => {
                format!("{caller} llama a {callee}, contra {rule}")
            }
            Self::Surface(SurfaceViolation { caller, callee, module, public, .. }) => {
                format!("{caller} llama a {callee}, y {module} solo ofrece {}", public.join(", "))
            }
        })
    }
}

impl Localised for ChangeError {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::IsAFile(path) => format!("{} es un fichero; indica la carpeta", path.display()),
            Self::Tree(error) => error.spanish()?,
        })
    }
}

impl Localised for Detail {
    fn spanish(&self) -> Option<String> {
        let named =
            |test: &str| if test.is_empty() { "el nivel superior".to_owned() } else { test.to_owned() };
        Some(match self {
            Self::TestFileDeleted => "se borró el fichero de test".into(),
            Self::RenamedOut { path } => format!("ahora es {path}, que no es una ruta de test"),
            Self::TestsRemoved { removed, added } => {
                format!("tests eliminados: {removed}, añadidos: {added}")
            }
            Self::AssertionsRemoved { test, removed, added } => {
                format!("{}: aserciones eliminadas: {removed}, añadidas: {added}", named(test))
            }
            Self::AssertionsWeakened { test } => {
                format!("{}: menos aserciones comparan un valor", named(test))
            }
            Self::SkipsAdded(count) => format!("omisiones añadidas: {count}"),
            Self::WeakenersAdded(count) => format!("aserciones más laxas añadidas: {count}"),
            Self::SignatureChanged { qual, was, now } => {
                format!("{qual}: {was} pasó a ser {now}, y ningún llamante cambió")
            }
        })
    }
}

impl Localised for Evidence {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::Code(_) => return None,
            Self::Call { caller, file, line } => format!("{caller} en {file}:{line}"),
        })
    }
}

impl Localised for Gap {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::LeftOut(path) => format!("{path} queda fuera del grafo, y no se leyó."),
            Self::TooLarge(path) => format!("{path} es demasiado grande para leerlo."),
            Self::NotText(path) => format!("{path} no es un fichero de texto legible."),
            Self::Unparsed { path, side, problem, was_compared } => {
                let extent = if *was_compared { "se leyó en parte" } else { "no se comparó" };
                let when = if *side == Side::After { "ahora" } else { "antes del cambio" };
                format!("{path} {extent} ({when}, {problem}).")
            }
        })
    }
}

impl Localised for NotCovered {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::File(gap) => gap.spanish()?,
            Self::Rule(fault) => format!("Regla no aplicada: {}", fault.localised()),
            Self::Always => {
                "No se leen: valores esperados, snapshots, mocks ni la configuración del ejecutor de tests."
                    .into()
            }
        })
    }
}

impl Localised for Reason {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::NothingChanged => "no hay cambios".into(),
            Self::Reached => "pueden llegar a lo que cambió".into(),
            Self::NoneReached => "ningún test puede llegar a lo que cambió".into(),
            Self::Learned => "usaron lo cambiado en su última ejecución, o pueden hacerlo".into(),
            Self::Doubt(doubt) => doubt.spanish()?,
        })
    }
}

impl Localised for Doubt {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::UnreadableRange(cause) => format!("no se puede leer el cambio: {}", cause.localised()),
            Self::OutsideRoot(path) => format!("{path} cambió fuera de esta carpeta"),
            Self::NotSource(path) => {
                format!("{path} no es código que el grafo lea, y cualquier test puede usarlo")
            }
            Self::Unparsed(path) => format!("{path} no se puede analizar"),
            Self::SharedSetup(path) => format!("{path} prepara los tests"),
            Self::Unmeasured(language) => format!("la selección no se ha medido para {language}"),
            Self::Doctests => "pytest recoge doctests, que no tienen aristas".into(),
            Self::BrokenImport(place) => format!("hay un import roto en {place}"),
            Self::LoadedUnseen(path) => {
                format!("el cambio llega a {path}, que ningún test importa y un framework puede cargar")
            }
            Self::NoTestReached => "no se ve ningún test que llegue al cambio".into(),
            Self::LockFile(path) => format!("cambió el fichero de bloqueo {path}"),
            Self::Settings(path) => {
                format!("cambió {path}, que dice qué se instala o cómo se ejecutan los tests")
            }
            Self::ChangedSinceRecording(path) => {
                format!("{path} ha cambiado desde que se grabaron los tests")
            }
            Self::OtherRuntime(language) => format!(
                "el entorno de {language}, o lo que tiene instalado, ha cambiado desde que se grabaron los tests"
            ),
            Self::Recording(cause) => format!("no se puede usar la grabación: {}", cause.localised()),
            Self::Asked => "se pidió la suite entera".into(),
        })
    }
}

impl Localised for Disuse {
    fn spanish(&self) -> Option<String> {
        let Self::Removed(path) = self;
        Some(format!("no se usa la grabación: {path} ya no está, y solo el grafo sabe quién lo cargaba"))
    }
}

impl Localised for RecordingError {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::Absent => "aún no hay nada grabado aquí; ejecuta `gb tests --learn`".into(),
            Self::Damaged(path) => format!("{} está dañado, o no es una grabación de gb", path.display()),
            Self::OtherVersion(path) => {
                format!("{} se grabó con otra versión de gb; ejecuta `gb tests --learn`", path.display())
            }
            Self::Unreadable { path, cause } => format!("no se puede leer {}: {cause}", path.display()),
            Self::Unwritable { path, cause } => format!("no se puede escribir {}: {cause}", path.display()),
        })
    }
}

impl Localised for RunError {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::Interrupted { .. } => "interrumpido".into(),
            Self::NotStarted { program, cause } => format!("no se puede lanzar {program}: {cause}"),
            Self::NoPytest(python) => format!("pytest no está instalado para {}", python.display()),
            Self::NoRunner(language) => {
                format!("no se conoce un ejecutor para los tests de este proyecto en {}", language.id())
            }
            Self::NoTests => "este proyecto no tiene ficheros de test ni un ejecutor conocido".into(),
            Self::NotIsolated(path) => {
                format!("{path} se elige, y no está en la copia aislada; añádelo con `git add`")
            }
            Self::Conflict { top, cause } => {
                format!("los cambios de {} no se pueden aplicar: {}", top.display(), cause.localised())
            }
            Self::AddedTwice(path) => format!("dos worktrees añaden cada uno su {path}"),
            Self::NotCopied { path, cause } => format!("no se puede copiar {path}: {cause}"),
            Self::NothingLearned(code) => {
                format!(
                    "el ejecutor salió con {code} sin informar de lo que usan sus tests, y no se aprendió nada"
                )
            }
            Self::NotRecorded(obstacle) => format!("la ejecución no se grabó: {}", obstacle.localised()),
            Self::NotKept(cause) => format!("no se puede guardar lo aprendido: {}", cause.localised()),
            Self::Git(error) => error.spanish()?,
            Self::Tree(error) => error.spanish()?,
            Self::Io(_) => return None,
        })
    }
}

impl Localised for gb_testing::run::Obstacle {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::Needs(what) => format!("el grabador necesita {what}"),
            Self::Conflicts(setting) => format!("el grabador interferiría con {setting}"),
            Self::NotSetUp(cause) => format!("no se puede preparar el grabador: {cause}"),
            Self::NoReport => "el grabador no vio ningún test, o su proceso se cortó".into(),
        })
    }
}

impl Localised for gb_history::Error {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::NoHome => "no hay carpeta personal donde guardar el historial; define GB_HOME".into(),
            Self::Unreadable { path, source } => format!("no se puede leer {}: {source}", path.display()),
            Self::Unwritable { path, source } => format!("no se puede escribir {}: {source}", path.display()),
            Self::Damaged { path, source } => format!("{} está dañado: {source}", path.display()),
        })
    }
}

impl Localised for Refusal {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::Unreadable { file, cause } => format!("no se puede leer {}: {cause}", file.display()),
            Self::Line { file, line, fault } => format!("{file}:{line}: {}", fault.localised()),
        })
    }
}

impl Localised for LineFault {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::TooLong { mebibytes } => format!("supera el límite de {mebibytes} MiB"),
            Self::NotARecord(cause) => format!("no es un registro: {cause}"),
            Self::UnknownSchema => format!(
                "no es un registro de esquema 1 a {SCHEMA}; `gb import` lee `gb export --format jsonl`"
            ),
            Self::BadId(id) => format!("{id:?} no es el id de una captura"),
        })
    }
}

impl Localised for NoTest {
    fn spanish(&self) -> Option<String> {
        Some(match self {
            Self::Snapshot => "es una instantánea, y nada falló en ella".into(),
            Self::Language(language) => format!(
                "solo se escriben tests para Python, JavaScript, TypeScript y Java, y este es de {language}"
            ),
            Self::NoValues(reason) => format!(
                "esta captura no tiene árboles de valores; {}",
                reason.as_deref().unwrap_or("quizá sea de galaxy-brain 0.7")
            ),
            Self::NoFunction => {
                "falló fuera de toda función a la que pueda llamar un test, o esa función ya no existe".into()
            }
        })
    }
}

impl Localised for NotRun {
    fn spanish(&self) -> Option<String> {
        let Self::NoRunner(name) = self else { return None };
        Some(format!("{name} no está instalado en este proyecto"))
    }
}

impl Localised for Stale {
    fn spanish(&self) -> Option<String> {
        Some(format!("{} {}", self.code, if self.is_gone { "ya no existe" } else { "ha cambiado" }))
    }
}
