//! A test for pytest.

mod arrays;
mod literal;

use std::collections::BTreeSet;
use std::path::Path;

use gb_core::record::Frame;
use gb_core::source::SourceFile;
use gb_syntax::{Invocation, Passing, invocation_at};

use super::{Call, Gaps, Repro, Runner, is_identifier, manifests};
use literal::{Literals, string};

const HELPERS: &str = include_str!("helpers.py.in");
const IMPORTS: [&str; 6] = ["ast", "asyncio", "importlib", "os", "sys", "types"];

pub fn write(call: &Call) -> Option<Repro> {
    let (frame, failure) = (call.frame, &call.record.failure);
    // A comprehension or a nested function gives way to the function around it.
    let invocation = invocation_at(call.source.text(), call.line).filter(|it| {
        it.path.last() == frame.function.as_ref() && call.is_worth_calling(it.parameters.len())
    })?;
    let top = failure.frames.iter().find(|frame| frame.module.as_deref() == Some("__main__"));
    let main_module = top.map(module_of).unwrap_or_default();
    let mut literals =
        Literals { main_module: &main_module, helpers: BTreeSet::new(), gaps: Gaps::default() };
    let body = body(frame, &invocation, &mut literals);

    let mut setup = vec![format!("sys.path.append({})", string(&import_root(frame)))];
    setup.extend(django_setup(call.file));
    if let Some((top, file)) =
        top.and_then(|top| Some((top, top.file.as_ref()?))).filter(|_| body.contains(&string(&main_module)))
    {
        setup.extend(
            (import_root(top) != import_root(frame))
                .then(|| format!("sys.path.append({})", string(&import_root(top)))),
        );
        if let Some(source) =
            SourceFile::read(Path::new(file)).filter(|source| !source.text().contains("__main__"))
        {
            literals.helpers.insert("load_script");
            setup.push(format!(
                "load_script({}, {}, {})",
                string(&main_module),
                string(file),
                crate::today::line_today(&source, top).unwrap_or(u32::MAX)
            ));
        }
    }
    let is_used = |helper: &&str| {
        literals.helpers.iter().any(|name| helper.lines().next().is_some_and(|line| line.contains(name)))
    };
    let mut parts: Vec<String> =
        HELPERS.split("\n\n\n").filter(is_used).map(|helper| helper.trim_end().to_owned()).collect();
    parts.push(setup.join("\n"));
    let gaps = literals.gaps.comments("    #");
    let name: String =
        invocation.path.join("_").chars().filter(|it| it.is_alphanumeric() || *it == '_').collect();
    parts.push(format!("def test_{}():\n{gaps}{body}", name.trim_matches('_')));
    let code = parts.join("\n\n\n");
    let imports: String = IMPORTS
        .iter()
        .filter(|name| {
            code.split(|it: char| !it.is_alphanumeric() && it != '.')
                .any(|word| word.starts_with(&format!("{name}.")))
        })
        .map(|name| format!("import {name}\n"))
        .collect();
    Some(Repro {
        function: format!("{}.{}", module_of(frame), invocation.path.join(".")),
        runner: Runner::Pytest,
        file_name: "test_repro.py",
        test: format!("{}{imports}\n\n{code}", call.heading("#", &literals.gaps)),
        gaps: literals.gaps.0,
        source: call.file.to_owned(),
    })
}

/// Django's models cannot be imported before its settings.
fn django_setup(file: &Path) -> Option<String> {
    let (folder, manager) = manifests(file, &["manage.py"]).next()?;
    let settings = manager.text().split_once("DJANGO_SETTINGS_MODULE")?.1.split(['"', '\'']).nth(2)?;
    Some(format!(
        "sys.path.append({})\nos.environ.setdefault(\"DJANGO_SETTINGS_MODULE\", {})\nimportlib.import_module(\"django\").setup()",
        string(&folder.to_string_lossy()),
        string(settings)
    ))
}

fn body(frame: &Frame, invocation: &Invocation, literals: &mut Literals) -> String {
    let is_decorated = |name: &str| invocation.decorators.iter().any(|decorator| decorator == name);
    let (mut lines, mut arguments) = (Vec::new(), Vec::new());
    for (name, passing) in invocation.parameters.iter().filter(|(name, _)| is_identifier(name)) {
        let value = match frame.values.as_ref().and_then(|values| values.get(name)) {
            // The object is still empty, or half built.
            Some(value) if arguments.is_empty() && frame.function.as_deref() == Some("__init__") => {
                literals.of(&gb_core::value::Value { fields: Vec::new(), cut: false, ..value.clone() }, name)
            }
            Some(value) => literals.of(value, name),
            None => literals.missing(name, "was not captured"),
        };
        if invocation.reassigned.contains(name) {
            literals.gaps.reassigned(name);
        }
        // Apart from our helpers, which a parameter may be named like.
        let variable = if ["find", "rebuild", "asyncio", "list", "set", "float"].contains(&name.as_str()) {
            format!("{name}_")
        } else {
            name.clone()
        };
        lines.push(format!("{variable} = {value}"));
        arguments.push(match passing {
            Passing::Position => variable,
            Passing::Keyword => format!("{name}={variable}"),
            Passing::Positions => format!("*{variable}"),
            Passing::Keywords => format!("**{variable}"),
        });
    }
    let mut path = invocation.path.clone();
    if let [.., class, name] = path.as_mut_slice()
        && name.starts_with("__")
        && !name.ends_with("__")
    {
        *name = format!("_{}{name}", class.trim_start_matches('_'));
    }
    let accessors = [
        ("property", ".fget"),
        ("getter", ".fget"),
        ("setter", ".fset"),
        ("deleter", ".fdel"),
        ("cached_property", ".func"),
        ("classmethod", ".__func__"),
    ];
    let accessor = accessors.iter().find(|(decorator, _)| is_decorated(decorator)).map_or("", |it| it.1);
    let call =
        format!("{}{accessor}({})", literals.find(&module_of(frame), &path.join(".")), arguments.join(", "));
    lines.push(match (invocation.is_async, invocation.is_generator) {
        _ if is_decorated("contextmanager") => format!("with {call}:\n        pass"),
        (false, false) => call,
        (false, true) => format!("list({call})"),
        (true, false) => format!("asyncio.run({call})"),
        (true, true) => format!("\n    async def drain():\n        return [item async for item in {call}]\n\n    asyncio.run(drain())"),
    });
    lines.iter().map(|line| format!("    {line}\n")).collect()
}

fn module_of(frame: &Frame) -> String {
    let file = Path::new(frame.file.as_deref().unwrap_or_default());
    frame.module.clone().filter(|module| module != "__main__" && module != "__mp_main__").unwrap_or_else(
        || {
            let packages = file
                .ancestors()
                .skip(1)
                .take_while(|folder| folder.join("__init__.py").exists())
                .filter_map(Path::file_name);
            let mut parts: Vec<_> =
                file.file_stem().into_iter().chain(packages).map(|part| part.to_string_lossy()).collect();
            parts.reverse();
            parts.join(".")
        },
    )
}

/// The folder from which the frame's module is imported.
fn import_root(frame: &Frame) -> String {
    let file = Path::new(frame.file.as_deref().unwrap_or_default());
    let levels = module_of(frame).split('.').count() + usize::from(file.ends_with("__init__.py"));
    file.ancestors().nth(levels).unwrap_or(file).to_string_lossy().into_owned()
}
