//! Freezes a script's tables. In JavaScript this would take several times as long as building them.

use std::collections::HashSet;

use rquickjs::{Array, Ctx, Function, Object, Result, Value};

use crate::ffi::runtime::{address_of, class_of, for_each_data_member, freeze};

/// The objects that have been reached, each once.
#[derive(Default)]
struct Found<'js> {
    objects: Vec<Object<'js>>,
    addresses: HashSet<usize>,
}

impl<'js> Found<'js> {
    fn add(&mut self, value: Value<'js>) {
        if let Some(object) = value.into_object()
            && self.addresses.insert(address_of(&object))
        {
            self.objects.push(object);
        }
    }

    fn add_all(&mut self, values: &Array<'js>) -> Result<()> {
        values.iter().try_for_each(|value| value.map(|value| self.add(value)))
    }
}

/// Freezes the roots and all that they hold. `prepare` is given each object that is not an ordinary
/// one or an array. It returns what else that holds, or nothing if it must not be frozen.
pub fn freeze_all<'js>(ctx: Ctx<'js>, roots: Array<'js>, prepare: Function<'js>) -> Result<()> {
    let ordinary = [class_of(&Object::new(ctx)?), class_of(roots.as_object())];
    let (mut found, mut to_freeze) = (Found::default(), Vec::new());
    found.add_all(&roots)?;
    while let Some(object) = found.objects.pop() {
        if !ordinary.contains(&class_of(&object)) {
            let Some(held) = prepare.call::<_, Option<Array>>((object.clone(),))? else { continue };
            found.add_all(&held)?;
        }
        if let Some(prototype) = object.get_prototype() {
            found.add(prototype.into_value());
        }
        for_each_data_member(&object, |value| found.add(value))?;
        to_freeze.push(object);
    }
    // This comes last, since `prepare` may change a prototype that was reached earlier.
    to_freeze.iter().try_for_each(freeze)
}
