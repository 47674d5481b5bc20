//! One running copy of a script.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rquickjs::{Ctx, Function, Object, Persistent, Value};

use super::Game;
use super::state::Parsed;
use crate::error::{Result, bug};
use crate::field::Field;
use crate::interpreter::{Evaluated, Interpreter, Limits, Site, Source, freeze_all, helper};
use crate::manifest::Manifest;
use crate::member::Member;

pub(super) type Saved = Persistent<Function<'static>>;

pub struct Instance {
    pub(super) values: Values,
    /// The states of the latest calls, the newest first.
    pub(super) recent: RefCell<Vec<Rc<Parsed>>>,
    pub(super) last_call: Cell<Option<Member>>,
    /// Comes last, since it must outlive every value.
    pub(super) interpreter: Interpreter,
}

pub(super) struct Values {
    pub game: Persistent<Value<'static>>,
    /// Each function and its line, indexed by `Member`.
    pub members: Vec<Option<(Saved, Option<usize>)>>,
    /// Names a top-level variable that has changed.
    pub changed_variable: Option<Saved>,
    pub object_prototype: Persistent<Object<'static>>,
    pub is_extensible: Saved,
    pub freeze: Saved,
    /// These are compiled when they are first needed.
    pub random: OnceCell<Saved>,
    pub board: OnceCell<Saved>,
}

impl Instance {
    /// Only the first copy of a script logs as it loads, or is timed. A later one does the same
    /// work, and must not fail because the machine is busy.
    pub fn new(source: &Source, is_first: bool) -> Result<(Self, Manifest)> {
        let interpreter = Interpreter::new(Limits::GAME)?;
        let (values, manifest) = interpreter.enter(is_first, |ctx| {
            let budget = &interpreter.budget;
            if !is_first {
                budget.renew_untimed();
            }
            let script = interpreter.evaluate(&ctx, source)?;
            budget.renew_untimed();
            Values::read(&ctx, script, source).map_err(|error| {
                let site = Site { source, function: None, line: source.line_of_export() };
                let error = site.locate(&ctx, budget, error);
                budget.overrun_in_freezing().map_or(error, |why| site.fault(None, &why))
            })
        })?;
        let (recent, last_call) = Default::default();
        let instance = Self { values, recent, last_call, interpreter };
        instance.check_nothing_is_pending(source)?;
        Ok((instance, manifest))
    }

    pub fn call<T>(
        &self,
        source: &Source,
        manifest: &Manifest,
        may_log: bool,
        body: impl FnOnce(&Game) -> Result<T>,
    ) -> Result<T> {
        let answer = self.interpreter.enter(may_log, |ctx| {
            let game = Game { ctx, instance: self, source, manifest };
            body(&game).map_err(|error| game.locate(error))
        });
        self.check_nothing_is_pending(source).and(answer)
    }

    pub fn last_call_site<'a>(&self, source: &'a Source) -> Site<'a> {
        let member = self.last_call.get();
        let line = member.and_then(|member| self.values.members[member as usize].as_ref()?.1);
        let line = line.or_else(|| source.line_of_export());
        Site { source, function: member.map(Member::name), line }
    }

    fn check_nothing_is_pending(&self, source: &Source) -> Result<()> {
        if self.interpreter.has_pending_job() {
            let why = "a game cannot use async functions, await or import()";
            return Err(self.last_call_site(source).fault(None, why));
        }
        Ok(())
    }
}

impl Values {
    fn read<'js>(
        ctx: &Ctx<'js>,
        script: Evaluated<'js>,
        source: &Source,
    ) -> Result<(Self, Manifest)> {
        let game = Field::new("the game", script.default_export);
        let manifest = Manifest::read(&game)?;
        let save = |function: Function<'js>| Persistent::save(ctx, function);
        let read_member = |member: &Member| -> Result<_> {
            let function = game.get(member.name())?.value.into_function();
            Ok(function.map(|function| (save(function.clone()), function.get("lineNumber").ok())))
        };
        let members = Member::ALL.iter().map(read_member).collect::<Result<_>>()?;
        let lock = helper(ctx, "lock", include_str!("../js/lock.js"))?;
        let freeze_all = Function::new(ctx.clone(), freeze_all)?;
        let changed_variable: Option<Function> =
            lock.call((game.value.clone(), script.eval, source.possible_variables(), freeze_all))?;
        let object: Object = ctx.globals().get("Object")?;
        let Some(object_prototype) = Object::new(ctx.clone())?.get_prototype() else {
            return bug("objects have no prototype");
        };
        let values = Self {
            game: Persistent::save(ctx, game.value.clone()),
            members,
            changed_variable: changed_variable.map(save),
            object_prototype: Persistent::save(ctx, object_prototype),
            is_extensible: save(object.get("isExtensible")?),
            freeze: save(helper(ctx, "freeze", include_str!("../js/freeze.js"))?),
            random: OnceCell::new(),
            board: OnceCell::new(),
        };
        Ok((values, manifest))
    }
}
