//! Embeds the numbered migrations and the examples.

use std::path::{Path, PathBuf};
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../..");
    for (folder, include) in [("migrations", "include_str"), ("examples", "include_bytes")] {
        let (base, mut files) = (root.join(folder), Vec::new());
        println!("cargo::rerun-if-changed=../../../{folder}");
        collect(&base, &mut files)?;
        files.sort();
        let mut list = String::from("&[\n");
        for file in files {
            let name = file.strip_prefix(&base)?.to_string_lossy().replace('\\', "/");
            list += &format!("({name:?}, {include}!({file:?})),\n");
        }
        fs::write(Path::new(&env::var("OUT_DIR")?).join(format!("{folder}.rs")), list + "]")?;
    }
    Ok(())
}

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() { collect(&path, files)? } else { files.push(path) }
    }
    Ok(())
}
