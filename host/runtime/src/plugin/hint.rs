//! What to tell a caller who names an operation that does not exist. A wrong guess at what they meant may
//! be a write, so a name is offered only on good grounds.

use witmoot_catalog::{fold, misspelt};

use crate::failure::excerpt;

const MAX_LISTED_CHARS: usize = 400;
const MAX_OFFERED: usize = 3;

pub(crate) fn for_operation(name: &str, known: &[&str]) -> String {
    if let Some(members) = members_of(name, known) {
        return format!("it holds {members}");
    }
    let (space, function) = name.rsplit_once('.').unwrap_or_default();
    let plugin = name.split('.').next().unwrap_or_default();
    let has_function = |other: &&str| other.rsplit('.').next().is_some_and(|last| fold(last) == fold(function));
    let siblings =
        known.iter().filter_map(|other| other.strip_prefix(space)?.strip_prefix('.')).filter(|it| !it.contains('.'));

    // The same but for a part of the path: `hub.digest` for `hub.workspace.digest`.
    let is_part_of = |short: &str, long: &str| {
        let mut parts = long.split('.').map(fold);
        short.split('.').map(fold).all(|part| parts.any(|it| it == part))
    };
    let moved =
        known.iter().copied().filter(has_function).filter(|other| is_part_of(name, other) || is_part_of(other, name));
    let mut meant: Vec<_> = moved.take(MAX_OFFERED).map(str::to_owned).collect();
    if meant.is_empty() {
        let in_space = misspelt(function, siblings).map(|function| format!("{space}.{function}"));
        let elsewhere = || misspelt(name, known.iter().copied().filter(has_function)).map(str::to_owned);
        meant.extend(in_space.or_else(elsewhere));
    }
    let hint = if !meant.is_empty() {
        format!("did you mean `{}`?", meant.join("` or `"))
    } else if let Some((holder, members)) = [space, plugin].iter().find_map(|it| Some((it, members_of(it, known)?))) {
        format!("`{holder}` holds {members};")
    } else {
        format!("no plugin `{plugin}` is running;")
    };
    format!("{hint} `catalog.find(text)` looks for others")
}

/// The names one level below `space`, if there are any.
fn members_of(space: &str, known: &[&str]) -> Option<String> {
    let below = known.iter().filter_map(|name| name.strip_prefix(space)?.strip_prefix('.')?.split('.').next());
    let members = Vec::from_iter(indexmap::IndexSet::<&str>::from_iter(below));
    (!members.is_empty()).then(|| excerpt(&members.join(", "), MAX_LISTED_CHARS))
}

#[cfg(test)]
mod tests {
    #[test]
    fn offers_a_name_only_on_good_grounds() {
        let known = ["hub.wait", "hub.problem.release", "hub.problem.update", "hub.workspace.digest", "graph.search"];
        for (name, expected) in [
            ("hub.problem", "it holds release, update"),
            ("hub.digest", "did you mean `hub.workspace.digest`?"),
            ("problem.update", "did you mean `hub.problem.update`?"),
            ("graph.entity.search", "did you mean `graph.search`?"),
            ("hub.problem.updtae", "did you mean `hub.problem.update`?"),
            ("hub.problems.update", "did you mean `hub.problem.update`?"),
            ("hub.problem.resolve", "`hub.problem` holds release, update;"),
            ("hub.weather.getCurrent", "`hub` holds wait, problem, workspace;"),
            ("weather.getCurrent", "no plugin `weather` is running;"),
        ] {
            let hint = super::for_operation(name, &known);
            assert!(hint.starts_with(expected), "{name}: {hint}");
        }
    }
}
