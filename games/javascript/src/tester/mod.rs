//! Runs an author's test file on a script. Each test has an interpreter of its own, apart from the
//! game's, and reaches the game only as the engine does.

mod requests;

use std::fmt::Write;

use rquickjs::{Ctx, Exception, Function, Value};

use crate::error::{Result, bug, single_line};
use crate::field::Field;
use crate::interpreter::{Interpreter, Limits, Site, Source, helper};
use crate::script::Script;

pub struct Report {
    pub text: String,
    pub failed: u32,
}

pub fn run(script: &'static Script, source: &Source) -> Result<Report> {
    let names = with_tests(source, |tests| {
        let names = tests.keys()?;
        for name in &names {
            let test = tests.get(name)?;
            test.value.as_function().ok_or_else(|| test.wrong("a function"))?;
        }
        if names.is_empty() { bug("the file has no tests") } else { Ok(names) }
    })?;
    let (mut text, mut failed) = (String::new(), 0);
    for name in &names {
        let shown = single_line(name, 200);
        _ = match with_tests(source, |tests| run_test(script, tests.get(name)?.value)) {
            Ok(()) => writeln!(text, "ok     {shown}"),
            Err(error) => {
                failed += 1;
                writeln!(text, "FAILED {shown}\n       {}", error.message())
            }
        };
    }
    _ = writeln!(text, "{} passed, {failed} failed", names.len() - failed as usize);
    Ok(Report { text, failed })
}

/// Runs the test file in a new interpreter, and gives `body` its default export.
fn with_tests<T>(source: &Source, body: impl FnOnce(Field) -> Result<T>) -> Result<T> {
    let interpreter = Interpreter::new(Limits::TEST)?;
    interpreter.enter(true, |ctx| {
        let tests =
            Field::new("the default export", interpreter.evaluate(&ctx, source)?.default_export);
        let site = Site { source, function: None, line: source.line_of_export() };
        body(tests).map_err(|error| site.locate(&ctx, &interpreter.budget, error))
    })
}

fn run_test<'js>(script: &'static Script, test: Value<'js>) -> Result<()> {
    let ctx = test.ctx().clone();
    let ask = Function::new(ctx.clone(), move |ctx: Ctx<'js>, request: Value<'js>| {
        requests::answer(script, &ctx, &Field::new("the request", request)).or_else(|error| {
            let exception = Exception::from_message(ctx.clone(), error.message())?;
            exception
                .as_object()
                .set("name", if error.is_refusal() { "Refused" } else { "Error" })?;
            Err(exception.throw())
        })
    })?;
    let random: Value = helper(&ctx, "random", include_str!("../js/random.js"))?.call((0, 0))?;
    let table = helper(&ctx, "table", include_str!("../js/table.js"))?;
    let tester = helper(&ctx, "tester", include_str!("../js/tester.js"))?;
    let result: Value = tester.call((test, table, ask, random))?;
    if result.is_promise() { bug("a test cannot be async") } else { Ok(()) }
}
