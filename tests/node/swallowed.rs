//! Failures that Express and the test runner keep to themselves.

use crate::runtimes::tools;
use crate::support::Sandbox;
use crate::{armed_run, in_project, nodes};

#[test]
fn an_error_that_reaches_expresss_final_handler() {
    for packages in ["npm", "npm-oldest"] {
        let program = format!(
            "const app = require({:?})();\napp.get('/:plan', (request) => {{ const plan = request.params.plan; null[plan] }});\n\
             const server = app.listen(0, '127.0.0.1', async () => {{\n  for (const path of ['gold', 'a/b']) \
             console.log((await fetch(`http://127.0.0.1:${{server.address().port}}/${{path}}`)).status);\n  server.close().closeAllConnections();\n}});",
            tools().join(packages).join("node_modules/express")
        );
        let sandbox = Sandbox::with(&[("main.js", &program)]);
        in_project(&sandbox, &["main.js"], |seen| {
            assert_eq!(
                (seen.local("plan"), seen.run.stdout.as_str(), &seen.only()["source"]),
                ("'gold'", "500\n404\n", &"express".into())
            );
        });
        armed_run(&sandbox, &["main.js"], &[("GB_CAPTURE", "uncaught")]).none();
    }
}

#[test]
fn the_hook_is_no_part_of_a_test_runs_coverage() {
    let program = "require('node:test')('totals', () => { const total = 41; if (total < 42) null.x });";
    let arguments = ["--test", "--experimental-test-coverage", "--test-reporter=lcov", "cart.js"];
    in_project(&Sandbox::with(&[("cart.js", program)]), &arguments, |seen| {
        assert_eq!((seen.run.stdout.matches("SF:").count(), seen.local("total")), (1, "41"));
    });
}

#[test]
fn a_failing_test_with_its_name_and_no_expected_failure() {
    let program = "const { describe, it } = require('node:test'), assert = require('node:assert');\ndescribe('cart', () => {\n\
        it('totals', () => { const total = 41; assert.equal(total, 42) });\n\
        it('rejects', () => assert.throws(() => null.x));\nit.todo('later', () => null.x);\n});";
    let sandbox = Sandbox::with(&[("cart.test.js", program)]);
    for node in nodes() {
        let seen = sandbox.observe(sandbox.armed(&node).arg("--test"));
        assert_eq!(
            (seen.local("total"), &seen.only()["test"], seen.run.code),
            ("41", &"cart > totals".into(), Some(1))
        );
    }
}
