//! The variables that the suites of the hooks leave out.

use crate::shop;

#[test]
fn switches_and_the_runners_exports() {
    shop().expect(
        r#"
        0 ¦ for off in '' 0 FALSE No off; do GB_QUIET=$off gb-run python3 main.py 2>&1 | grep galaxy-brain || exit; done
        1 ¦ GB_QUIET=anything gb-run python3 main.py ¦ ![galaxy-brain]
        0 ¦ unset GB_HOME; gb-run python3 main.py; ls ~/.galaxy-brain/index.jsonl
        0 ¦ TRACEPARENT=00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01 gb-run python3 main.py; gb last --json ¦ "trace_id": "0af7651916cd43dd8448eb211c80319c" ¦ "parent_span": "b7ad6b7169203331"
        0 ¦ gb-run printenv GB_SESSION_ID | grep -Ex '[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}'
        0 ¦ gb-run sh -c 'test $GB_PPID = $PPID'
        0 ¦ gb-run sh -c 'test -f "$GB_PHP_HOOK"'
        0 ¦ touch -d yesterday mapa.html; GB_MAPA_HIJO=1 GB_OPEN_CMD=false gb graph && ! test -s mapa.html
        "#,
    );
}

#[test]
fn spanish_covers_the_notice_the_console_tests_and_check() {
    let sandbox = shop();
    sandbox.prepare("python3 -m venv --without-pip ../venv; gb export >../export");
    let english = [
        "the", "is", "of", "in", "to", "and", "with", "by", "for", "from", "not", "are", "that", "it", "ago",
        "kept", "captured", "capture", "captures", "read", "would", "cannot", "already", "saved", "on",
        "off",
    ];
    let mut faults = Vec::new();
    for line in [
        "gb-run python3 main.py 2>&1 | tail -1",
        "gb last --full",
        "gb last --since 0.001",
        "gb show none",
        "gb list",
        "gb list --chrono",
        "gb list --pending",
        "cd ..; gb list --pending",
        "gb on --python ../venv",
        "gb status --python ../venv",
        "gb off --python ../venv",
        "gb tests",
        "gb tests none..HEAD",
        "gb check",
        "gb check --staged --brief",
        "gb repro none",
        "gb export none",
        "gb import ../export absent main.py",
        "gb prune --dry-run --max-size 0",
        "gb prune --max-size 0",
    ] {
        let run = sandbox.shell(&format!("export GB_LANG=es_ES.UTF-8; {line}"));
        let has_spoken = !run.stdout.is_empty() || !run.stderr.is_empty();
        faults.extend((!has_spoken).then(|| format!("{line}: says nothing")));
        // Without the program's own lines, commands to type, and the words of the system or of a parser.
        let is_ours = |line: &&str| !line.contains('│') && !line.contains("ValueError");
        for said in run.stdout.lines().chain(run.stderr.lines()).filter(is_ours) {
            let said = [": No such", ": expected", "7 días"]
                .iter()
                .fold(said, |it, end| it.split(end).next().unwrap());
            let said = said.replace("gb on", "").replace("gb off", "");
            if said.split([' ', ',', ';', ':']).any(|word| english.contains(&&*word.to_lowercase())) {
                faults.push(format!("{line}: {said}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    sandbox.expect(
        r#"
        0 ¦ GB_LANG=es gb prune --max-size 0 ¦ capturas
        0 ¦ GB_LANG=en_GB gb prune --max-size 0 ¦ captures
        0 ¦ GB_LANG=es gb check --json ¦ "signal": "ASSERT_REMOVED" ¦ "flags"
        "#,
    );
}
