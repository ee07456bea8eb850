//! How values are read.

use crate::Program;

const TYPES: &str = r#"
    enum Colour { RED { public String toString() { throw new Error(); } } }
    record Point(int x, Double y) { public String toString() { System.out.println("ran"); return ""; } }
    static class Guarded extends ArrayList<Integer> {
        Guarded() { super(List.of(1)); }
        public Iterator<Integer> iterator() { System.out.println("ran"); return null; }
        public int size() { System.out.println("ran"); return 0; }
    }
    static class Login { String user = "bob"; char[] password = ("s3cr" + 3 + "t").toCharArray(); Login self = this; }
    static class Odd extends RuntimeException {
        int status = 404;
        public String getMessage() { System.out.println("asked"); return "odd"; }
    }"#;

#[test]
fn the_jdks_types_read_as_people_know_them_and_none_of_the_programs_code_runs() {
    let cases = [
        ("new Object[] { 1, 2.5f, 'c', true, null, \"é\\n\" }", "[1, 2.5, 'c', true, null, \"é\\n\"]"),
        ("new long[30_000_000]", "[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, …29999990 more]"),
        ("List.of(Colour.RED, new Point(1, 2.0))", "List[Colour.RED, Point{x=1, y=2.0}]"),
        ("Collections.unmodifiableMap(new TreeMap<>(Map.of(\"a\", Set.of(1))))", "TreeMap{\"a\"=Set{1}}"),
        ("new HashMap<>(Map.of(\"apiKey\", \"abc\"))", "HashMap{\"apiKey\"=<redacted>}"),
        ("new Guarded()", "Guarded[1]"),
        ("new Login()", "Login{user=\"bob\", password=<redacted>, self=<cycle to Login>}"),
        ("Optional.of(new java.math.BigDecimal(\"19.99\"))", "Optional{value=19.99}"),
        (
            "Arrays.asList(java.time.LocalDate.of(2024, 2, 29), java.nio.file.Path.of(\"/srv\"), new Date(0))",
            "List[2024-02-29, /srv, 1970-01-01T00:00:00Z]",
        ),
        ("Thread.currentThread()", "Thread{…}"),
    ];
    let body: String =
        cases.iter().enumerate().map(|(at, (value, _))| format!("Object v{at} = {value};\n")).collect();
    let program = Program::compile(
        &format!("{TYPES}\npublic static void main(String[] words) {{\n{body}throw new Odd();\n}}"),
        "-g",
    );
    program.run("", |seen| {
        cases
            .iter()
            .enumerate()
            .for_each(|(at, (_, shown))| assert_eq!(seen.local(&format!("v{at}")), *shown));
        assert_eq!(seen.only()["exception"]["values"]["status"]["text"], "404");
    });
}

#[test]
fn views_wrappers_and_quoted_causes_neither_run_the_programs_code_nor_exhaust_the_stack() {
    let members = r#"static int calls;
    public static void main(String[] words) throws Exception {
        TreeSet<Integer> sorted = new TreeSet<>((one, other) -> { calls++; return one - other; });
        sorted.addAll(List.of(1, 2, 3));
        Set<Integer> view = sorted.headSet(3);
        Collection<Integer> wrapped = new ArrayList<>();
        for (int n = 0; n < 20000; n++) wrapped = Collections.synchronizedCollection(wrapped);
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> System.out.println(calls));
        Exception cause = new Exception() { public String toString() { calls++; return ""; } };
        calls = 0;
        throw new java.rmi.RemoteException("lost", cause);
    }"#;
    Program::compile(members, "-g").run("", |seen| {
        assert_eq!((seen.run.stdout.as_str(), seen.local("sorted")), ("0\n", "TreeSet{1, 2, 3}"));
    });
}

#[test]
fn annotated_fields_are_hidden_and_no_class_is_loaded_to_know_it() {
    let members = r#"
    @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @interface Sensitive {}
    static class Unused {}
    static class Person { @Sensitive int year = 1900 + 87; }
    static class Patient extends Person {
        @com.fasterxml.jackson.annotation.JsonAlias({ "a", "b" })
        @com.fasterxml.jackson.annotation.JsonProperty(value = "r", access = com.fasterxml.jackson.annotation.JsonProperty.Access.WRITE_ONLY)
        String riddle = String.join("", "mar", "zipan");
        @com.fasterxml.jackson.annotation.JsonProperty(access = com.fasterxml.jackson.annotation.JsonProperty.Access.READ_ONLY)
        String ward = "north";
        @Sensitive Unused unused;
    }
    record Visit(@Sensitive String reason, int room) {}
    static class Refused extends RuntimeException { @Sensitive String reason = String.join("", "chil", "blain"); }
    public static class Loaded implements Runnable {
        public void run() {
            Object patient = new Patient(), visit = new Visit(String.join("", "hic", "cups"), 4);
            throw new Refused();
        }
    }
    public static void main(String[] words) throws Exception {
        var classes = new java.net.URL[] { Main.class.getProtectionDomain().getCodeSource().getLocation() };
        var loader = new java.net.URLClassLoader(classes, null) {
            public Class<?> loadClass(String name) throws ClassNotFoundException {
                System.out.println(name);
                return super.loadClass(name);
            }
        };
        ((Runnable) loader.loadClass("shop.Main$Loaded").getConstructor().newInstance()).run();
    }"#;
    let checked = |java: &mut std::process::Command| _ = java.env("GB_LOCALS", "1").arg("-Xcheck:jni");
    Program::compile_against(members, &["-g"], Some("jackson")).with("", checked, |seen| {
        assert_eq!(
            seen.local("patient"),
            "Patient{year=<redacted>, riddle=<redacted>, ward=\"north\", unused=null}"
        );
        assert_eq!(seen.local("visit"), "Visit{reason=<redacted>, room=4}");
        for hidden in ["marzipan", "hiccups", "chilblain"] {
            assert!(!seen.on_disk.contains(hidden), "{}", seen.on_disk);
        }
    });
}

#[test]
fn the_static_fields_of_the_line_and_the_keys_nearest_to_a_missing_one() {
    let program = Program::compile(
        "static final Map<String, Double> RATES = new HashMap<>(Map.of(\"golden\", 1.5));
         static int seats = 3;
         record Order(String plan) {}
         static double price(Order order) {
             return RATES.get(order.plan()) * seats;
         }
         public static void main(String[] words) { for (int n = 0; n < 200; n++) RATES.put(\"plan\" + n, 0.0); price(new Order(\"gold\")); }",
        "-g",
    );
    program.unbudgeted("", |seen| {
        assert_eq!(
            (crate::runtimes::lookup(seen.only()), crate::runtimes::global(seen.only(), "seats")),
            ("RATES gold golden".into(), "3".into())
        );
    });
}
