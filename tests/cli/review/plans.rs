//! Versions of one plan, written without ids.

pub const FIRST: &str = r#"# Publish the price list

## Objective
Put the prices on the shared drive within three days.

## Steps
1. Read the draft
   ```yaml step
   tool: file.read
   with: { path: draft.csv }
   ```
2. Back up the old list
   ```yaml step
   tool: file.write
   with: { path: old.csv, content: kept }
   ```
3. Replace the published list
   ```yaml step
   tool: file.write
   with: { path: prices.csv, content: new }
   ```
4. Check that Sales can open the list
"#;

/// The last step is first and reworded, one is renamed, and the backup is gone.
pub const REORDERED: &str = r#"# Publish the price list

## Objective
Put the prices on the shared drive within three days.

## Steps
1. Check that Marketing can open the list
2. Open this month's figures
   ```yaml step
   tool: file.read
   with: { path: draft.csv }
   ```
3. Replace the published list
   ```yaml step
   tool: file.write
   with: { path: prices.csv, content: new }
   ```
"#;
