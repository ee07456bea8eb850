//! A throwable that is logged at error level is a failure.

use crate::Program;
use crate::runtimes::local;

const FAIL: &str = r#"
    static void fail(int count) {
        long doubled = count * 2L;
        throw new IllegalStateException("too many", new java.io.IOException("closed"));
    }
    static RuntimeException caught(int count) {
        try { fail(count); return null; } catch (RuntimeException error) { return error; }
    }"#;

/// `setup` declares `log`, and `off` which is disabled. Their output has no time in it.
fn only_errors_are_recorded(jars: Option<&str>, files: &[(&str, &str)], setup: &str, calls: [&str; 3]) {
    let [error, warning, disabled] = calls;
    let members = format!(
        r#"{FAIL}
        public static void main(String[] words) throws Exception {{
            {setup}
            RuntimeException error = caught(1);
            {warning}
            error = caught(2);
            {disabled}
            error = null;
            {error}
            error = caught(21);
            {warning}
            {error}
            {error}
        }}"#
    );
    let program = Program::compile_against(&members, &["-g"], jars);
    for (name, content) in files {
        program.0.write(format!("orders/target/classes/{name}"), content);
    }
    let steady = |java: &mut std::process::Command| {
        java.env("GB_LOCALS", "1").arg("-Djava.util.logging.SimpleFormatter.format=%4$s %5$s%6$s%n");
    };
    program.with("", steady, |seen| {
        assert!((seen.run.stdout.clone() + &seen.run.stderr).contains("too many"), "{:#?}", seen.run);
        assert_eq!(
            (seen.local("doubled"), &seen.only()["source"], &seen.only()["survived"]),
            ("42", &"logging".into(), &true.into())
        );
        assert_eq!(program.counts(), [1]);
    });
}

#[test]
fn the_jdks_loggers() {
    let setup = r#"var log = java.util.logging.Logger.getLogger("shop");
        var off = java.util.logging.Logger.getLogger("off");
        off.setLevel(java.util.logging.Level.OFF);"#;
    let warning = r#"log.log(java.util.logging.Level.WARNING, "mild", error);"#;
    let disabled = r#"off.log(java.util.logging.Level.SEVERE, "unheard", error);"#;
    for error in [
        r#"log.log(java.util.logging.Level.SEVERE, "failed", error);"#,
        r#"System.getLogger("shop").log(System.Logger.Level.ERROR, "failed", error);"#,
    ] {
        only_errors_are_recorded(None, &[], setup, [error, warning, disabled]);
    }
}

#[test]
fn logback_also_behind_the_bridge_that_spring_boot_installs() {
    let configuration = r#"<configuration>
        <appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%p %m%n</pattern></encoder></appender>
        <logger name="off" level="OFF"/><root level="INFO"><appender-ref ref="out"/></root>
    </configuration>"#;
    let setup = r#"var log = org.slf4j.LoggerFactory.getLogger("shop");
        var off = org.slf4j.LoggerFactory.getLogger("off");
        org.slf4j.bridge.SLF4JBridgeHandler.removeHandlersForRootLogger();
        org.slf4j.bridge.SLF4JBridgeHandler.install();"#;
    for jars in ["logback-1.2", "logback-1.6"] {
        for error in [
            r#"log.error("order {} failed", 7, error);"#,
            r#"java.util.logging.Logger.getLogger("shop").log(java.util.logging.Level.SEVERE, "failed", error);"#,
        ] {
            let calls = [error, r#"log.warn("mild", error);"#, r#"off.error("unheard", error);"#];
            only_errors_are_recorded(Some(jars), &[("logback.xml", configuration)], setup, calls);
        }
    }
}

const LOG4J_CALLS: [&str; 3] =
    [r#"log.error("failed", error);"#, r#"log.warn("mild", error);"#, r#"off.error("unheard", error);"#];

#[test]
fn log4j_1() {
    let setup = r#"var log = org.apache.log4j.Logger.getLogger("shop");
        var off = org.apache.log4j.Logger.getLogger("off");
        log.addAppender(new org.apache.log4j.ConsoleAppender(new org.apache.log4j.SimpleLayout()));
        off.setLevel(org.apache.log4j.Level.OFF);"#;
    only_errors_are_recorded(Some("log4j-1.2"), &[], setup, LOG4J_CALLS);
}

#[test]
fn log4j_2() {
    let setup = r#"var log = org.apache.logging.log4j.LogManager.getLogger("shop");
        var off = org.apache.logging.log4j.LogManager.getLogger("off");"#;
    for jars in ["log4j-2.17", "log4j-2.26"] {
        for pattern in ["%p %m%n", "%p %m%n%ex"] {
            let configuration = format!(
                r#"<Configuration>
                <Appenders><Console name="out"><PatternLayout pattern="{pattern}"/></Console></Appenders>
                <Loggers><Logger name="off" level="OFF"/><Root level="INFO"><AppenderRef ref="out"/></Root></Loggers>
                </Configuration>"#
            );
            only_errors_are_recorded(Some(jars), &[("log4j2.xml", &configuration)], setup, LOG4J_CALLS);
        }
    }
}

#[test]
fn one_failure_is_one_record_and_each_caller_has_its_own() {
    let members = format!(
        r#"{FAIL}
        static void log(Throwable error) {{
            var log = java.util.logging.Logger.getLogger("shop");
            log.setUseParentHandlers(false);
            log.log(java.util.logging.Level.SEVERE, "failed", error);
        }}
        static RuntimeException below(int depth) {{ return depth == 0 ? caught(21) : below(depth - 1); }}
        static void often() {{ log(below(10)); }} static void once() {{ log(below(10)); }}
        public static void main(String[] words) throws Exception {{
            Runnable rethrowing = () -> {{ var error = caught(21); log(error); throw error; }};
            switch (words[0]) {{
                case "rethrown" -> rethrowing.run();
                case "task" -> new FutureTask<>(rethrowing, 0).run();
                case "handler" -> {{ Thread.setDefaultUncaughtExceptionHandler((thread, error) -> log(error)); fail(21); }}
                case "shared" -> {{
                    var shared = new RuntimeException("shared", null, false, false) {{}};
                    for (int n = 0; n < 3; n++) log(shared);
                }}
                default -> {{ for (int n = 0; n < 15; n++) often(); once(); }}
            }}
        }}"#
    );
    let program = Program::compile(&members, "-g");
    for (case, source, survived) in
        [("rethrown", "logging", false), ("task", "logging", true), ("handler", "uncaught", false)]
    {
        program.unbudgeted(case, |seen| {
            assert_eq!(
                (&seen.only()["source"], &seen.only()["survived"]),
                (&source.into(), &survived.into())
            );
            assert_eq!(program.counts(), [1]);
        });
    }
    program.unbudgeted("shared", |_| assert_eq!(program.counts(), [3]));
    program.unbudgeted("callers", |seen| {
        assert_eq!((program.counts(), local(seen.records.last().unwrap(), "count")), (vec![1, 15], "21"));
    });
    program.with("callers", |it| _ = it.env("GB_CAPTURE", "uncaught"), |seen| seen.none());
}
