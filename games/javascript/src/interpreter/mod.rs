//! A QuickJS context that has no clock, randomness or input, and keeps within a budget.

mod budget;
mod console;
mod fault;
mod freeze;
mod source;

use std::rc::Rc;

pub use budget::{Budget, Limits, PlayoutWork};
pub use fault::Site;
pub use freeze::freeze_all;
use rquickjs::context::intrinsic::{Eval, Json, MapSet, Promise, RegExp, TypedArrays};
use rquickjs::{Context, Ctx, Function, Module, Object, Runtime, Value};
pub use source::Source;

use crate::error::{Error, Result, bug};
use crate::ffi::runtime::{CountingAllocator, use_this_stack};

/// Half of the smallest stack that a Rust thread has.
const MAX_STACK_BYTES: usize = 1 << 20;

/// Appended to a script, to reach its top-level variables.
const EVAL_EXPORT: &str = "\n;export const __parlorEval = (__parlorCode) => eval(__parlorCode);";

pub struct Interpreter {
    context: Context,
    pub budget: Rc<Budget>,
}

/// A script that has run to its end.
pub struct Evaluated<'js> {
    pub default_export: Value<'js>,
    /// Evaluates code in the script's top-level scope.
    pub eval: Function<'js>,
}

impl Interpreter {
    pub fn new(limits: Limits) -> Result<Self> {
        let budget = Rc::new(Budget::new(limits));
        let runtime = Runtime::new_with_alloc(CountingAllocator(budget.clone()))?;
        runtime.set_max_stack_size(MAX_STACK_BYTES);
        let polled = budget.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || polled.poll())));
        // Modules need promises, though a script is not given them.
        let context =
            Context::custom::<(Eval, RegExp, Json, MapSet, TypedArrays, Promise)>(&runtime)?;
        let interpreter = Self { context, budget };
        interpreter.enter(false, |ctx| interpreter.install_globals(&ctx))?;
        Ok(interpreter)
    }

    /// Runs `body` in the context, with a new budget.
    pub fn enter<T>(&self, may_log: bool, body: impl FnOnce(Ctx) -> T) -> T {
        self.budget.renew();
        self.budget.log_bytes.set(if may_log { console::MAX_BYTES_PER_CALL } else { 0 });
        self.context.with(|ctx| {
            use_this_stack(&ctx);
            body(ctx)
        })
    }

    /// Whether the script has left something to be done later, which never will be.
    pub fn has_pending_job(&self) -> bool {
        self.context.runtime().is_job_pending()
    }

    fn install_globals(&self, ctx: &Ctx) -> Result<()> {
        let (asked, written) = (self.budget.clone(), self.budget.clone());
        let is_open = Function::new(ctx.clone(), move || console::is_open(&asked))?;
        let write =
            Function::new(ctx.clone(), move |text: String| console::write(&written, &text))?;
        let install = helper(ctx, "globals", include_str!("../js/globals.js"))?;
        Ok(install.call((is_open, write))?)
    }

    /// Runs a script's top level.
    pub fn evaluate<'js>(&self, ctx: &Ctx<'js>, source: &Source) -> Result<Evaluated<'js>> {
        let site = Site { source, function: None, line: source.line_of_import() };
        run_module(ctx, source).map_err(|error| site.locate(ctx, &self.budget, error))
    }
}

fn run_module<'js>(ctx: &Ctx<'js>, source: &Source) -> Result<Evaluated<'js>> {
    let declare = |text: &str| Module::declare(ctx.clone(), &source.name[..], text);
    let module = declare(&[&source.text, EVAL_EXPORT].concat()).or_else(|_| {
        // A missing bracket must not be blamed on what was appended.
        ctx.catch();
        declare(source.text.trim_end())
    })?;
    let (module, promise) = module.eval()?;
    promise.result::<()>().ok_or_else(|| Error::Bug("a script cannot use await".into()))??;
    let exports: Object = module.namespace()?;
    if !exports.contains_key("default")? {
        return bug("the file has no default export: write `export default { ... }`");
    }
    Ok(Evaluated { default_export: exports.get("default")?, eval: exports.get("__parlorEval")? })
}

/// Loads one of this crate's own modules, whose default export is a function.
pub fn helper<'js>(ctx: &Ctx<'js>, name: &str, code: &str) -> Result<Function<'js>> {
    let (module, promise) = Module::declare(ctx.clone(), format!("<{name}>"), code)?.eval()?;
    promise.result::<()>().transpose()?;
    Ok(module.get("default")?)
}
