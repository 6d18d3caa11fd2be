//! `plan diff`.

use crate::output::Reply;
use countersign_core::Result;
use countersign_core::api::Desk;

pub fn diff(desk: &Desk, plan: &str, a: u32, b: u32) -> Result<Reply> {
    let material = countersign_model::material::is_material(
        &desk.plan(plan, Some(a))?.content,
        &desk.plan(plan, Some(b))?.content,
    );
    Reply::new(serde_json::json!({ "material": material }), if material { "material" } else { "cosmetic" })
}
