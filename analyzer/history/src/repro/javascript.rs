//! A test for vitest or jest. Captured text only ever becomes a string literal or a checked number.

use std::path::{Path, PathBuf};

use gb_core::source::SourceFile;
use gb_core::value::{Kind, Value};
use gb_syntax::{Binding, JsModule, js_module};
use gb_workspace::manifests::PackageJson;

use super::{Call, Gaps, Repro, Runner, integer, is_identifier, quoted};

const MODULES_SEARCHED: usize = 60;
const ENDINGS: [&str; 9] = ["", ".ts", ".tsx", ".js", ".jsx", ".cjs", ".mjs", "/index.ts", "/index.js"];
const REBUILD: &str = "/** An instance with this state. Its constructor is not run. */
const rebuild = (type, fields) => Object.create(type.prototype, Object.getOwnPropertyDescriptors(fields));\n";

struct Writer {
    /// The function's own, those of the stack, then what they import, as far as classes were looked for.
    modules: Vec<(PathBuf, JsModule)>,
    searched: usize,
    /// Positions in `modules`. Each is `moduleN` in the test.
    used: Vec<usize>,
    rebuilds: bool,
    gaps: Gaps,
}

pub fn write(call: &Call) -> Option<Repro> {
    let own = js_module(call.source.text(), &call.file.to_string_lossy())?;
    let function = own.functions.iter().find(|it| it.lines.contains(&call.line))?;
    let name = function.path.last()?;
    // A callback inside it has other variables.
    let ran = call.frame.function.as_deref()?.rsplit('.').next()?;
    (ran == name
        || (name.starts_with("exports[")
            && own.functions.iter().all(|function| function.path.last().is_none_or(|it| it != ran))
            && has_all(call, &function.parameters))
        || (name == "default" && has_all(call, &function.parameters)))
    .then_some(())?;
    let is_a_method = function.path.iter().any(|part| part == "prototype");
    call.is_worth_calling(function.parameters.len() + usize::from(function.rest.is_some() || is_a_method))
        .then_some(())?;
    let mut writer =
        Writer { modules: Vec::new(), searched: 0, used: Vec::new(), rebuilds: false, gaps: Gaps::default() };
    let stack = call
        .record
        .failure
        .frames
        .iter()
        .rev()
        .filter(|it| !it.is_library)
        .filter_map(|it| it.file.as_deref().map(Path::new));
    [call.file].into_iter().chain(stack).for_each(|file| writer.load(file));
    let root = writer.export(0, &function.path[0])?;
    let member =
        |path: &[String]| root.clone() + &path.iter().skip(1).map(|key| key_of(key)).collect::<String>();

    let mut arguments =
        Vec::from_iter(function.parameters.iter().map(|binding| writer.argument(call, binding)));
    arguments.extend(function.rest.as_ref().map(|name| format!("...{}", writer.variable(call, name))));
    let is_a_parameter =
        |name: &String| function.parameters.iter().any(|it| matches!(it, Binding::Name(own) if own == name));
    function
        .assigned
        .iter()
        .filter(|(name, line)| *line < call.line && is_a_parameter(name))
        .for_each(|(name, _)| writer.gaps.reassigned(name));
    let list = |arguments: &[String]| {
        arguments.iter().map(|it| format!("\n    {it},")).collect::<String>()
            + if arguments.is_empty() { "" } else { "\n  " }
    };
    let is_called_with_new =
        function.is_constructor || call.value("this").is_some_and(|it| it.type_name == *name);
    let mut invocation = match () {
        _ if is_called_with_new => format!("new ({})({})", member(&function.path), list(&arguments)),
        _ if is_a_method => format!(
            "{}.call({})",
            member(&function.path),
            list(&[vec![writer.variable(call, "this")], arguments].concat())
        ),
        _ => format!("{}({})", member(&function.path), list(&arguments)),
    };
    invocation = if function.is_generator {
        format!("for await (const _ of {invocation})")
    } else {
        format!("await {invocation}")
    };

    let uses_jest = call
        .file
        .ancestors()
        .skip(1)
        .filter_map(PackageJson::in_folder)
        .find_map(|manifest| ["vitest", "jest"].into_iter().find(|runner| manifest.uses(runner)))
        == Some("jest");
    let title = function
        .path
        .iter()
        .filter(|it| *it != "prototype")
        .map(|it| it.trim_start_matches("exports[").trim_end_matches(']'));
    let title = Vec::from_iter(
        call.file.file_stem().and_then(|it| it.to_str()).into_iter().chain(title).filter(|it| !it.is_empty()),
    )
    .join(".");
    let (heading, gaps) = (call.heading("//", &writer.gaps), writer.gaps.comments("  //"));
    let helpers = if writer.rebuilds { format!("\n{REBUILD}") } else { String::new() };
    Some(Repro {
        test: format!(
            "{heading}{}{helpers}\ntest({}, async () => {{\n{gaps}  {invocation};\n}});\n",
            writer.imports(uses_jest),
            quoted(&title)
        ),
        function: title,
        runner: if uses_jest { Runner::Jest } else { Runner::Vitest },
        file_name: if uses_jest { "repro.test.js" } else { "repro.test.mjs" },
        gaps: writer.gaps.0,
        source: call.file.to_owned(),
    })
}

/// For a function that has no name to be known by.
fn has_all(call: &Call, parameters: &[Binding]) -> bool {
    parameters.iter().all(|it| !matches!(it, Binding::Name(name) if call.value(name).is_none()))
}

fn key_of(key: &str) -> String {
    if is_identifier(key) { format!(".{key}") } else { format!("[{}]", quoted(key)) }
}

impl Writer {
    fn load(&mut self, file: &Path) {
        if self.modules.len() < MODULES_SEARCHED && self.modules.iter().all(|(known, _)| known != file) {
            let module = SourceFile::read(file).and_then(|source| js_module(source.text(), file.to_str()?));
            self.modules.extend(module.map(|module| (file.to_owned(), module)));
        }
    }

    fn export(&mut self, position: usize, name: &str) -> Option<String> {
        let (_, key) = self.modules.get(position)?.1.exports.iter().find(|(own, _)| own == name)?;
        self.used.extend((!self.used.contains(&position)).then_some(position));
        Some(format!(
            "module{}{}",
            self.used.iter().position(|it| *it == position)? + 1,
            key.as_deref().map(key_of).unwrap_or_default()
        ))
    }

    /// A record has only the name of a class, so it is looked for in the modules nearest to the stack.
    fn class(&mut self, name: &str) -> Option<String> {
        for position in 0.. {
            let (file, module) = self.modules.get(position)?;
            if module.exports.iter().any(|(own, _)| own == name) {
                return (!module.sealed.iter().any(|it| it == name)).then(|| self.export(position, name))?;
            } else if position == self.searched {
                let found = |import: &String| {
                    let stems = [import.as_str(), import.trim_end_matches(".js")];
                    let mut paths = stems.into_iter().flat_map(|stem| {
                        ENDINGS.map(|ending| file.with_file_name(format!("{stem}{ending}")))
                    });
                    paths.find(|path| path.is_file()).map(|path| gb_core::platform::real_path(&path))
                };
                Vec::from_iter(module.neighbours.iter().filter_map(found))
                    .iter()
                    .for_each(|file| self.load(file));
                self.searched += 1;
            }
        }
        None
    }

    fn imports(&self, uses_jest: bool) -> String {
        let requires = self.used.iter().any(|it| self.modules[*it].1.is_commonjs);
        let opening = match (uses_jest, requires) {
            (true, _) => "",
            (false, false) => "import { test } from \"vitest\";\n",
            (false, true) => {
                "import { createRequire } from \"node:module\";\nimport { test } from \"vitest\";\n\nconst require = createRequire(import.meta.url);\n"
            }
        };
        let import = |(number, position): (usize, &usize)| match &self.modules[*position] {
            (file, module) if uses_jest || module.is_commonjs => {
                format!("const module{number} = require({});\n", quoted(&file.to_string_lossy()))
            }
            (file, _) => format!("import * as module{number} from {};\n", quoted(&file.to_string_lossy())),
        };
        opening.to_owned() + &(1..).zip(&self.used).map(import).collect::<String>()
    }

    fn missing(&mut self, path: &str, why: &str) -> String {
        self.gaps.add(path, why);
        "undefined /* FILL IN */".to_owned()
    }

    fn variable(&mut self, call: &Call, name: &str) -> String {
        call.value(name)
            .map(|value| self.of(value, name))
            .unwrap_or_else(|| self.missing(name, "was not captured"))
    }

    fn argument(&mut self, call: &Call, binding: &Binding) -> String {
        match binding {
            Binding::Name(name) => self.variable(call, name),
            Binding::Object(members) => {
                format!(
                    "{{ {} }}",
                    Vec::from_iter(members.iter().map(|(key, it)| format!(
                        "[{}]: {}",
                        quoted(key),
                        self.argument(call, it)
                    )))
                    .join(", ")
                )
            }
            Binding::Array(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|it| self.argument(call, it))).join(", "))
            }
            Binding::Unknown => self.missing("an argument", "was taken apart, and not kept"),
        }
    }

    fn of(&mut self, value: &Value, path: &str) -> String {
        let unbuildable = self.gaps.look_at(value, path);
        self.build(value, path).unwrap_or_else(|| self.missing(path, &unbuildable))
    }

    fn build(&mut self, value: &Value, path: &str) -> Option<String> {
        let text = value.text.as_deref().unwrap_or_default();
        let mut items = || {
            Vec::from_iter(
                value.items.iter().enumerate().map(|(at, item)| self.of(item, &format!("{path}[{at}]"))),
            )
            .join(", ")
        };
        Some(match (value.kind, value.type_name.as_str()) {
            (Kind::Null | Kind::Bool, _) => {
                ["null", "undefined", "true", "false"].into_iter().find(|it| *it == text)?.to_owned()
            }
            (Kind::Int, "bigint") => format!("{}n", integer(text.strip_suffix('n')?)?),
            (Kind::Int | Kind::Float, _) => text.parse::<f64>().ok().map(|_| text.to_owned())?,
            (Kind::String, _) => quoted(text),
            (Kind::Bytes, "Buffer") => format!("Buffer.from({}, \"latin1\")", quoted(text)),
            (Kind::Bytes, "Uint8Array") => {
                format!("new Uint8Array(Buffer.from({}, \"latin1\"))", quoted(text))
            }
            (Kind::Literal, "Date") => format!("new Date({})", quoted(text)),
            (Kind::Literal, "URL") => {
                format!("new URL({})", quoted(text.strip_prefix("URL(")?.strip_suffix(')')?))
            }
            (Kind::Literal, "RegExp") => text
                .strip_prefix('/')?
                .rsplit_once('/')
                .map(|(source, flags)| format!("new RegExp({}, {})", quoted(source), quoted(flags)))?,
            (Kind::List, "Array") => format!("[{}]", items()),
            (
                Kind::List,
                typed @ ("Float32Array" | "Float64Array" | "Int16Array" | "Int32Array" | "Uint16Array"
                | "Uint32Array"),
            )
            | (Kind::Set, typed @ "Set") => {
                format!("new {typed}([{}])", items())
            }
            (Kind::Map, "Map") => {
                let entries = value.entries.iter().map(|(key, item)| {
                    let key = self.of(key, &format!("a key of {path}"));
                    format!("[{key}, {}]", self.of(item, &format!("{path}.get({key})")))
                });
                format!("new Map([{}])", Vec::from_iter(entries).join(", "))
            }
            (Kind::Object, class) => {
                let class = if class == "Object" { None } else { Some(self.class(class)?) };
                let field = |(name, field): &(String, Value)| {
                    // Written plainly, `__proto__` would set the prototype.
                    let key = if is_identifier(name) && name != "__proto__" {
                        name.clone()
                    } else {
                        format!("[{}]", quoted(name))
                    };
                    format!(" {key}: {}", self.of(field, &format!("{path}.{name}")))
                };
                let fields = format!("{{{} }}", Vec::from_iter(value.fields.iter().map(field)).join(","));
                self.rebuilds |= class.is_some();
                class.map_or(fields.clone(), |class| format!("rebuild({class}, {fields})"))
            }
            _ => return None,
        })
    }
}
