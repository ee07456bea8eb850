//! The program runs as it would unarmed, and the agent's log tells what it did.

use crate::Program;
use crate::runtimes::{old_versions, tools};

const FAILING: &str = r#"
    public static void main(String[] words) throws Exception {
        String note = "private " + "remark";
        FutureTask<Integer> task = new FutureTask<>(() -> Integer.parseInt(note));
        task.run();
        try { task.get(); } catch (ExecutionException error) { error.printStackTrace(); }
        java.util.logging.Logger log = java.util.logging.Logger.getLogger("shop");
        log.setUseParentHandlers(false);
        log.log(java.util.logging.Level.SEVERE, note, new Error(note));
        System.out.println(new TreeSet<>(Arrays.asList(
            Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toArray())));
        throw new IllegalStateException(note);
    }"#;

#[test]
fn on_an_old_java_the_agent_does_nothing() {
    let program = Program::compile_against(FAILING, &["-g", "--release", "8"], None);
    let check = |seen: &crate::Observed| {
        assert!(seen.run.stderr.contains("IllegalStateException: private remark"), "{}", seen.run.stderr);
        assert!(program.log().ends_with("the agent does nothing: this Java is older than 17\n"));
        seen.none();
    };
    program.on(old_versions("openjdk", "bin/java"), "", |_| {}, check);
}

#[test]
fn the_log_names_what_was_done_and_holds_nothing_of_the_programs() {
    let program = Program::compile(FAILING, "-g");
    program.unbudgeted("", |seen| {
        let log = program.log();
        for line in ["armed on Java", "watching java.lang.Thread.", "java.lang.Error from logging is in the"]
        {
            assert!(log.contains(line), "{log}");
        }
        assert!(seen.on_disk.contains("private remark") && !log.contains("remark"), "{log}");
    });
}

#[test]
fn the_jvms_own_checks_find_no_fault_in_any_mode() {
    let program = Program::compile(FAILING, "-g");
    for mode in ["-Xcheck:jni", "-Xint", "-Xshare:off"] {
        let adjust = |java: &mut std::process::Command| _ = java.env("GB_LOCALS", "1").arg(mode);
        program.with("", adjust, |seen| {
            let notes = Vec::from_iter(seen.records.iter().map(|it| crate::runtimes::local(it, "note")));
            assert_eq!(notes, ["\"private remark\""; 3]);
        });
    }
}

#[test]
fn compiled_code_gives_the_same_locals_and_a_full_stack_does_no_harm() {
    let members = r#"
        record Point(int x, int y) {}
        static int area(int n) {
            Point corner = new Point(n, 2);
            if (n == 3_000_000) throw new IllegalStateException();
            return corner.x() * corner.y();
        }
        static void down() { try { down(); } catch (StackOverflowError error) { throw new IllegalStateException(); } }
        public static void main(String[] words) {
            try { down(); } catch (IllegalStateException error) { System.out.println("back"); }
            for (int n = 0; ; n++) area(n);
        }"#;
    Program::compile(members, "-g")
        .unbudgeted("", |seen| assert_eq!(seen.local("corner"), "Point{x=3000000, y=2}"));
}

#[test]
fn a_library_that_is_loaded_again_and_again_keeps_four_loaders_alive_at_most() {
    let members = r#"
        public static void main(String[] words) throws Exception {
            var loaders = new ArrayList<java.lang.ref.WeakReference<Object>>();
            for (int n = 0; n < 12; n++) {
                var jar = new java.net.URL[] { java.nio.file.Path.of(words[0]).toUri().toURL() };
                try (var loader = new java.net.URLClassLoader(jar, null)) {
                    Class.forName("org.apache.log4j.spi.ThrowableInformation", true, loader);
                    loaders.add(new java.lang.ref.WeakReference<>(loader));
                }
            }
            System.gc();
            System.out.println(loaders.stream().filter(it -> it.get() != null).count() <= 4);
        }"#;
    let (program, jar) = (Program::compile(members, "-g"), tools().join("jars/log4j-1.2/reload4j.jar"));
    program.run(jar.to_str().unwrap(), |seen| {
        assert_eq!(seen.run.stdout, "true\n");
        assert!(program.log().contains("newer copies of the class are loaded"));
    });
}
