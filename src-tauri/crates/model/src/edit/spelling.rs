//! Differences between two versions that nobody made on purpose.

use super::tree::each_step;
use crate::plan::{Args, Outline, Plan, Step, Verify};
use serde_json::Value;

/// Where a step waits for the same steps as before, lists them as before. Their order means nothing.
pub fn keep_order_of_needs(plan: &mut Plan, before: &Plan) {
    each_kept(&mut plan.steps, &Outline::new(before), &|step, old| {
        let has_all = |one: &[String], other: &[String]| other.iter().all(|need| one.contains(need));
        if step.needs != old.needs && has_all(&step.needs, &old.needs) && has_all(&old.needs, &step.needs) {
            step.needs.clone_from(&old.needs);
        }
    });
}

/// Gives unchanged numbers their places back. The window's JavaScript reads 1200.50 as 1200.5.
pub fn keep_places(plan: &mut Plan, before: &Plan) {
    for input in &mut plan.inputs {
        let old =
            before.inputs.iter().find(|old| old.name == input.name).and_then(|old| old.default.as_ref());
        input.default.iter_mut().zip(old).for_each(|(value, old)| in_value(value, old));
    }
    each_kept(&mut plan.steps, &Outline::new(before), &|step, old| {
        in_arguments(&mut step.with, &old.with);
        step.undo.iter_mut().zip(&old.undo).for_each(|(undo, old)| in_arguments(&mut undo.with, &old.with));
        if let (Some(Verify::Tool { with, .. }), Some(Verify::Tool { with: old, .. })) =
            (&mut step.verify, &old.verify)
        {
            in_arguments(with, old);
        }
    });
}

fn each_kept(steps: &mut [Step], before: &Outline, change: &impl Fn(&mut Step, &Step)) {
    each_step(steps, &mut |step| before.node(&step.id).into_iter().for_each(|old| change(step, old.step)));
}

fn in_arguments(with: &mut Args, old: &Args) {
    for (name, value) in with {
        old.get(name).into_iter().for_each(|old| in_value(value, old));
    }
}

fn in_value(value: &mut Value, old: &Value) {
    match (value, old) {
        (Value::Object(fields), Value::Object(old)) => in_arguments(fields, old),
        (Value::Array(items), Value::Array(old)) => {
            items.iter_mut().zip(old).for_each(|(item, old)| in_value(item, old));
        }
        (Value::Number(number), Value::Number(old)) if number.as_f64() == old.as_f64() => {
            number.clone_from(old);
        }
        _ => {}
    }
}
