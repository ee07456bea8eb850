//! A test for JUnit. Captured text only ever becomes a string literal or a checked number.

use gb_core::java::is_platform;
use gb_core::value::{Kind, Value};
use gb_syntax::java_invocation_at;

use super::{Call, Gaps, Repro, Runner, integer, is_identifier, manifests, quoted};

const HELPERS: &str = include_str!("helpers.java.in");
const COLLECTIONS: [&str; 11] = [
    "ArrayDeque", "ArrayList", "HashMap", "HashSet", "LinkedHashMap", "LinkedHashSet", "LinkedList",
    "PriorityQueue", "TreeMap", "TreeSet", "Vector",
];

pub fn write(call: &Call) -> Option<Repro> {
    let method = java_invocation_at(call.source.text(), call.line)
        .filter(|it| Some(&it.name) == call.frame.function.as_ref())?;
    let has_a_receiver = !method.is_static && method.name != "<init>";
    let is_main = method.name == "main" && call.is_a_caller;
    (call.is_worth_calling(method.parameters.len() + usize::from(has_a_receiver)) && !is_main)
        .then_some(())?;
    let (class, mut gaps) = (call.frame.module.as_deref()?, Gaps::default());
    let mut variable = |name: &str| match call.value(name) {
        Some(value) => of(value, name, &mut gaps),
        None => missing(name, "was not captured; compile with javac -g", &mut gaps),
    };
    let receiver = if has_a_receiver { variable("this") } else { "null".to_owned() };
    let arguments =
        Vec::from_iter(method.parameters.iter().map(|(name, _)| variable(name))).join(",\n            ");
    method.reassigned.iter().for_each(|name| gaps.reassigned(name));
    let signature = format!(
        "{}({})",
        method.name,
        Vec::from_iter(method.parameters.iter().map(|it| it.1.as_str())).join(", ")
    );
    let build = manifests(call.file, &["pom.xml", "build.gradle", "build.gradle.kts"])
        .map(|(_, it)| it.text().to_owned())
        .collect::<String>();
    let is_junit_4 =
        (build.contains("<artifactId>junit<") || build.contains("junit:junit")) && !build.contains("jupiter");
    let test = format!(
        "{}import java.lang.reflect.*;\nimport java.util.*;\n\npublic class ReproTest {{\n    @org.junit.{}Test\n    public void {}() throws Throwable {{\n{}        \
         call({}, {},\n            {receiver},\n            new Object[] {{{arguments}}});\n    }}\n\n{HELPERS}}}\n",
        call.heading("//", &gaps),
        if is_junit_4 { "" } else { "jupiter.api." },
        if is_identifier(&method.name) {
            format!("{}Fails", method.name)
        } else {
            "constructorFails".to_owned()
        },
        gaps.comments("        //"),
        quoted(class),
        quoted(&signature),
    );
    Some(Repro {
        function: format!("{class}.{}", method.name),
        runner: Runner::Junit,
        file_name: "ReproTest.java",
        gaps: gaps.0,
        test,
        source: call.file.to_owned(),
    })
}

fn missing(path: &str, why: &str, gaps: &mut Gaps) -> String {
    gaps.add(path, why);
    "null /* FILL IN */".to_owned()
}

fn of(value: &Value, path: &str, gaps: &mut Gaps) -> String {
    let unbuildable = gaps.look_at(value, path);
    build(value, path, gaps).unwrap_or_else(|| missing(path, &unbuildable, gaps))
}

fn build(value: &Value, path: &str, gaps: &mut Gaps) -> Option<String> {
    let (raw, name) = (value.text.as_deref().unwrap_or_default(), value.type_name.as_str());
    let text = quoted(raw);
    let class = Vec::from_iter(value.module.as_deref().into_iter().chain([name])).join(".");
    let collection = |usual| match name {
        "List" | "Set" | "Map" => {
            Some(format!("new {usual}<Object{}>", if name == "Map" { ", Object" } else { "" }))
        }
        _ if class == "java.util.concurrent.ConcurrentHashMap" => Some(format!("new {class}<>")),
        _ => (COLLECTIONS.contains(&name) && is_platform(&class)).then(|| format!("new {name}<>")),
    };
    Some(match (value.kind, name) {
        (Kind::Null, _) => "null".to_owned(),
        (Kind::Bool, _) => (raw == "true").to_string(),
        (Kind::Int, "long") => format!("{}L", integer(raw)?),
        (Kind::Int, "short" | "byte") => format!("({name}) {}", integer(raw)?),
        (Kind::Int, _) => integer(raw)?.to_owned(),
        (Kind::Float, _) => format!("{}.valueOf({text})", if name == "float" { "Float" } else { "Double" }),
        (Kind::String, "char[]") => format!("{text}.toCharArray()"),
        (Kind::String, "StringBuilder") => format!("new StringBuilder({text})"),
        (Kind::String, _) => text,
        (Kind::Bytes, _) => format!("{text}.getBytes(\"ISO-8859-1\")"),
        (Kind::Literal, "char") => format!("{text}.charAt(1)"),
        (Kind::Literal, "BigDecimal" | "BigInteger") => format!("new java.math.{name}({text})"),
        (Kind::Literal, "URI" | "URL") => format!("new java.net.{name}({text})"),
        (Kind::Literal, "File") => format!("new java.io.File({text})"),
        (Kind::Literal, "UnixPath" | "WindowsPath") => format!("java.nio.file.Paths.get({text})"),
        (Kind::Literal, "UUID") => format!("UUID.fromString({text})"),
        (Kind::Literal, "Currency") => format!("Currency.getInstance({text})"),
        (Kind::Literal, "Locale") => format!("Locale.forLanguageTag({})", text.replace('_', "-")),
        (Kind::Literal, "Pattern") => format!("java.util.regex.Pattern.compile({text})"),
        (Kind::Literal, "Date") => format!("Date.from(java.time.Instant.parse({text}))"),
        (Kind::Literal, "ZoneRegion" | "ZoneOffset") => format!("java.time.ZoneId.of({text})"),
        (Kind::Literal, _) if class.starts_with("java.time.") && is_identifier(name) => {
            format!("java.time.{name}.parse({text})")
        }
        (Kind::Definition, "Class") => format!("type({})", quoted(raw.strip_prefix("class ")?)),
        (Kind::Enum, _) => format!("member({}, {})", quoted(&class), quoted(value.data.as_ref()?)),
        (Kind::List | Kind::Set, _) => {
            let items = Vec::from_iter(
                value.items.iter().enumerate().map(|(at, item)| of(item, &format!("{path}[{at}]"), gaps)),
            );
            let array = format!("new Object[] {{{}}}", items.join(", "));
            let usual = if value.kind == Kind::Set { "LinkedHashSet" } else { "ArrayList" };
            if name.is_empty() { array } else { format!("{}(Arrays.asList({array}))", collection(usual)?) }
        }
        (Kind::Map, _) => {
            let (map, entries) = (
                collection("LinkedHashMap")?,
                value.entries.iter().map(|(key, item)| {
                    let key = of(key, &format!("a key of {path}"), gaps);
                    format!(", {key}, {}", of(item, &format!("{path}.get({key})"), gaps))
                }),
            );
            format!("filled({map}(){})", entries.collect::<String>())
        }
        (Kind::Object, _) if class == "java.util.Optional" => {
            format!("Optional.ofNullable({})", of(value.member("value")?, path, gaps))
        }
        (Kind::Object, _) if class == "java.lang.Object" => "new Object()".to_owned(),
        (Kind::Object, _) if !is_platform(&class) => {
            let fields = value.fields.iter().map(|(name, field)| {
                format!(", {}, {}", quoted(name), of(field, &format!("{path}.{name}"), gaps))
            });
            format!("rebuild({}{})", quoted(&class), fields.collect::<String>())
        }
        _ => return None,
    })
}
