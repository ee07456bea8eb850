//! Failures as applications meet them: answered with 5xx, printed, left in a future, or failing a test.

use serde_json::json;

use crate::support::Run;
use crate::{Program, javas};

const FAIL: &str = "static int fail(int count) { int doubled = count * 2; throw new IllegalStateException(\"too many\"); }\n";

const SERVERS: &str = r#"
    static int status(String path) {
        try { return path.contains("21") ? fail(21) : Integer.parseInt(path); }
        catch (NumberFormatException error) { return 404; }
    }
    static <T extends Throwable> T noted(jakarta.servlet.http.HttpServletResponse response, Throwable wrapper) throws T { response.setStatus(500); throw (T) wrapper; }
    public static void main(String[] words) throws Exception {
        java.util.logging.Logger.getLogger("").getHandlers()[0].setLevel(java.util.logging.Level.OFF);
        int port;
        if (words[0].equals("jdk")) {
            var server = com.sun.net.httpserver.HttpServer.create(new java.net.InetSocketAddress("127.0.0.1", 0), 0);
            server.createContext("/", exchange -> {
                try { exchange.sendResponseHeaders(status(exchange.getRequestURI().getPath()), -1); }
                catch (IllegalStateException error) { exchange.sendResponseHeaders(500, -1); }
            });
            server.start();
            port = server.getAddress().getPort();
        } else {
            var tomcat = new org.apache.catalina.startup.Tomcat();
            tomcat.setPort(0);
            tomcat.getConnector().setProperty("address", "127.0.0.1");
            var context = tomcat.addContext("", null);
            tomcat.addServlet("", "orders", new jakarta.servlet.http.HttpServlet() {
                public void doGet(jakarta.servlet.http.HttpServletRequest request, jakarta.servlet.http.HttpServletResponse response) throws java.io.IOException, jakarta.servlet.ServletException {
                    try { response.sendError(status(request.getRequestURI())); }
                    catch (IllegalStateException error) {
                        switch (words[0]) { case "setStatus" -> response.setStatus(500); case "sendError" -> response.sendError(500);
                            case "wrapped" -> throw Main.<RuntimeException>noted(response, new jakarta.servlet.ServletException(error)); default -> throw error; }
                    }
                }
            });
            context.addServletMappingDecoded("/*", "orders");
            tomcat.start();
            port = tomcat.getConnector().getLocalPort();
        }
        for (var path : List.of("/orders/21?page=2&token=" + new StringBuilder("t3rc3s").reverse(), "/absent"))
            System.out.println(((java.net.HttpURLConnection) java.net.URI.create("http://127.0.0.1:" + port + path).toURL().openConnection()).getResponseCode());
        System.exit(0);
    }"#;

#[test]
fn an_error_that_is_answered_with_5xx_names_its_request() {
    let program = Program::compile_against(&format!("{FAIL}{SERVERS}"), &["-g"], Some("tomcat"));
    for case in ["jdk", "setStatus", "sendError", "wrapped", "unhandled"] {
        program.unbudgeted(case, |seen| {
            assert_eq!(
                (seen.local("doubled"), &seen.only()["source_kind"], seen.run.stdout.as_str()),
                ("42", &json!("request"), "500\n404\n")
            );
            let card = program.0.gb(&["last"]).stdout;
            assert!(
                card.contains("\nGET /orders/21 ")
                    && card.contains("token=<redacted>")
                    && !seen.on_disk.contains("s3cr3t"),
                "{card}"
            );
        });
    }
}

const FUTURES: &str = r#"
    static <T extends Future<?>> T done(T future) { while (!future.isDone()) Thread.onSpinWait(); return future; }
    static CompletableFuture<Integer> failing() { return done(CompletableFuture.supplyAsync(() -> fail(21))); }
    public static void main(String[] words) throws Exception {
        var pool = new ForkJoinPool(2);
        try {
            switch (words[0]) {
                case "dropped" -> failing();
                case "dropped after a stage" -> failing().thenApply(total -> total + 1);
                case "submitted" -> done(pool.submit(() -> fail(21)));
                case "joined" -> failing().thenApply(total -> total + 1).join();
                case "got" -> failing().get();
                case "handled" -> failing().handle((total, error) -> 0);
                case "recovered" -> done(CompletableFuture.supplyAsync(() -> fail(21)).exceptionally(error -> 0));
                case "submitted and got" -> pool.submit(() -> fail(21)).get();
                case "submitted and joined" -> pool.submit(() -> fail(21)).join();
                case "parallel" -> java.util.stream.IntStream.range(0, 64).parallel().forEach(Main::fail);
                default -> fail(21);
            }
        } catch (Exception error) {
            if (words[0].equals("printed")) error.printStackTrace();
            else error.printStackTrace(new java.io.PrintWriter(new java.io.StringWriter()));
        }
    }"#;

#[test]
fn a_future_that_nobody_asks_and_a_printed_trace() {
    let program = Program::compile(&format!("{FAIL}{FUTURES}"), "-g");
    for (case, kind) in
        [("dropped", "task"), ("dropped after a stage", "task"), ("submitted", "task"), ("printed", "log")]
    {
        program.unbudgeted(case, |seen| {
            assert_eq!((seen.local("doubled"), &seen.only()["source_kind"]), ("42", &json!(kind)))
        });
    }
    for case in [
        "joined", "got", "handled", "recovered", "submitted and got", "submitted and joined", "parallel",
        "made into text",
    ] {
        program.unbudgeted(case, |seen| seen.none());
    }
}

#[test]
fn testng_gives_the_test_that_failed_and_not_what_a_passing_one_printed() {
    let program = Program::compile_against("", &["-g"], Some("testng"));
    let sources = [
        ("Cart", include_str!("../scenarios/jvm/src/main/java/shop/Cart.java")),
        ("CartTest", include_str!("../scenarios/jvm/src/test/java/shop/CartTest.java")),
    ];
    let mut javac = program.0.command(javas()[0].with_file_name("javac"));
    for (class, source) in sources {
        let path = crate::SOURCE.replace("Main", class);
        program.0.write(&path, source);
        javac.arg(path);
    }
    assert_eq!(Run::of(javac.args(["-g", "-cp", &program.1, "-d", "orders/target/classes"])).code, Some(0));
    let mut java = program.0.command(&javas()[0]);
    let seen = program.0.observe(
        java.args([&program.agent(), "-cp", &program.1, "org.testng.TestNG", "-testclass", "shop.CartTest"])
            .env("GB_LOCALS", "1"),
    );
    assert_eq!((seen.local("doubled"), &seen.only()["test"]), ("42", &json!("shop.CartTest#totals")));
}

/// As Undertow does.
#[test]
fn a_wrapper_that_is_logged_and_its_cause_that_is_answered_are_one_failure() {
    let servers = SERVERS.replace(
        "catch (IllegalStateException error) { exchange",
        r#"catch (IllegalStateException error) {
            java.util.logging.Logger.getLogger("server").log(java.util.logging.Level.SEVERE, "failed", new jakarta.servlet.ServletException(error));
            new Error("made on the way to the error page");
            exchange"#,
    );
    Program::compile_against(&format!("{FAIL}{servers}"), &["-g"], Some("tomcat")).unbudgeted(
        "jdk",
        |seen| {
            assert_eq!(seen.only()["exception"]["type"], "java.lang.IllegalStateException");
            assert_eq!(
                (seen.local("doubled"), &seen.only()["request"]["path"]),
                ("42", &json!("/orders/21"))
            );
        },
    );
}
