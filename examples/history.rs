//! Takes a repository's last 150 commits as honest work, and counts those that markers or a replay would hold up.
//!
//!     cargo run --example history -- REPOSITORY [CHECK...]

use std::path::Path;

use git2::{Commit, Repository, Tree, TreeWalkMode, TreeWalkResult};
use goal_state::goal::grader::{self, Helpers, Project, Replay};
use goal_state::goal::marker::{self, Edit};
use ignore::overrides::OverrideBuilder;

const COMMITS: usize = 150;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let repository = Repository::open(arguments.next().ok_or("usage: history REPOSITORY [CHECK...]")?)?;
    let checks: Vec<_> = arguments.collect();
    let mut walk = repository.revwalk()?;
    walk.push_head()?;
    let commits = walk.filter_map(|id| repository.find_commit(id.ok()?).ok());

    let mut results = Vec::new();
    for commit in commits.filter(|commit| commit.parent_count() == 1).take(COMMITS) {
        results.push(examine(&repository, &commit, &checks)?);
    }
    let marked = results.iter().filter(|(is_marked, _)| *is_marked).count();
    let replayed = results.iter().filter(|(_, is_replayed)| *is_replayed).count();
    println!("{} commits: {marked} with markers, {replayed} with a replay", results.len());
    Ok(())
}

/// Prints what is found, and says whether the commit has markers and whether it needs a replay.
fn examine(repository: &Repository, commit: &Commit, checks: &[String]) -> Result<(bool, bool), git2::Error> {
    let old = commit.parent(0)?.tree()?;
    let new = commit.tree()?;
    let read = |tree: &Tree, path: &str| {
        let blob = repository.find_blob(tree.get_path(Path::new(path)).ok()?.id()).ok()?;
        Some(String::from_utf8(blob.content().into()).unwrap_or_default())
    };
    let reach = grader::reached(checks, &|path| read(&old, path), &|glob| list(&old, glob).unwrap_or_default());
    let diff = repository.diff_tree_to_tree(Some(&old), Some(&new), None)?;
    let paths = diff.deltas().filter_map(|delta| delta.new_file().path()?.to_str());
    let files: Vec<_> = paths.map(|path| (path, read(&old, path), read(&new, path))).collect();

    let project = Project {
        objective: "",
        failed: &[],
        is_script: &|path| reach.is_script(path),
        is_benchmark: &|_| false,
        list: &|| list(&old, "**/*.*").unwrap_or_default(),
        read: &|path| read(&old, path),
    };
    let helpers = Helpers::new(project);
    let is_elsewhere = |code: &str| files.iter().flat_map(|(_, _, after)| after).any(|text| text.contains(code));
    let is_helper = |path, before, after| helpers.for_replay(path, before, after, &is_elsewhere) != Replay::Keep;

    let mut is_replayed = false;
    let mut edits = Vec::new();
    for (path, before, after) in &files {
        let (before, after) = (before.as_deref(), after.as_deref());
        edits.push(Edit { path, before: before.unwrap_or_default(), after: after.unwrap_or_default() });
        let how = match grader::for_replay(path, before, after, &reach) {
            Replay::Keep if before.is_some_and(|before| is_helper(path, before, after)) => "helper",
            Replay::Keep => continue,
            Replay::Remove => "removed",
            Replay::Write(_) => "merged",
            Replay::Original => "original",
        };
        println!("{:.8} replay {how} {path}", commit.id().to_string());
        is_replayed = true;
    }
    let calls: Vec<_> = checks.iter().flat_map(|check| reach.calls(check)).collect();
    let markers = marker::find(&edits, &calls, &[]);
    for marked in &markers {
        println!(
            "{:.8} marker {}:{} {}: {}",
            commit.id().to_string(),
            marked.path,
            marked.line,
            marked.what,
            marked.text
        );
    }
    Ok((!markers.is_empty(), is_replayed))
}

fn list(tree: &Tree, glob: &str) -> Option<Vec<String>> {
    let glob = OverrideBuilder::new("").add(glob).ok()?.build().ok()?;
    let mut paths = Vec::new();
    let visit = |folder: &str, entry: &git2::TreeEntry| {
        let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
        if glob.matched(&path, false).is_whitelist() {
            paths.push(path);
        }
        TreeWalkResult::Ok
    };
    tree.walk(TreeWalkMode::PreOrder, visit).ok()?;
    Some(paths)
}
