//! The layers of docs/architecture.md.

use std::path::{Path, PathBuf};

const MAY_USE: [(&str, &[&str]); 8] = [
    ("goal", &[]),
    ("prompt", &["goal"]),
    ("view", &["goal"]),
    ("sys", &["goal"]),
    ("host", &["goal", "sys"]),
    ("store", &["goal", "sys", "host"]),
    ("app", &["goal", "prompt", "view", "sys", "store", "host"]),
    ("setup", &["goal", "prompt", "view", "sys", "store", "host", "app"]),
];
const PURE: [&str; 3] = ["goal", "prompt", "view"];

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let read = |path: PathBuf| match path.extension() {
        None => sources(&path),
        Some(kind) if kind == "rs" => vec![(path.clone(), std::fs::read_to_string(path).unwrap())],
        Some(_) => Vec::new(),
    };
    std::fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

#[test]
fn imports_point_down_and_only_sys_knows_the_platform() {
    for (layer, allowed) in MAY_USE {
        let others =
            MAY_USE.iter().map(|(other, _)| *other).filter(|other| *other != layer && !allowed.contains(other));
        let mut forbidden: Vec<_> = others.map(|other| format!("crate::{other}")).collect();
        forbidden.extend(["println!", "print!("].map(String::from));
        if layer != "sys" {
            forbidden.extend(
                [
                    "std::os::",
                    "rustix",
                    "cfg(unix",
                    "cfg!(unix",
                    "cfg!(windows",
                    "cfg!(target",
                    "cfg(target_os",
                    "git2::",
                ]
                .map(String::from),
            );
        }
        if PURE.contains(&layer) {
            forbidden.extend(["std::fs", "std::env", "std::process", "Instant"].map(String::from));
        }
        for (path, text) in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)) {
            let found: Vec<_> = forbidden.iter().filter(|word| text.contains(*word)).collect();
            assert!(found.is_empty(), "{} has {found:?}", path.display());
        }
    }
}
