//! Turns a report's English JSON into the names of galaxy-brain 0.7.

use serde_json::Value;

/// A path is the English keys from the report's root, joined by dots.
/// Arrays are passed through, `*` stands for every key of a map, and `**` for any run of causes and members.
pub enum Rename {
    /// The key that ends the path takes the given name.
    Key(&'static str, &'static str),
    /// The texts at the path, alone or in a list, change from the first of a pair to the second.
    Values(&'static str, &'static [(&'static str, &'static str)]),
}

pub fn apply(renames: &[Rename], report: &mut Value) {
    let mut keys = Vec::new();
    for rename in renames {
        match *rename {
            Rename::Key(path, legacy) => keys.push((path, legacy)),
            Rename::Values(path, pairs) => visit(report, &Vec::from_iter(path.split('.')), &|value| {
                if let Some((_, legacy)) = pairs.iter().find(|(english, _)| value == english) {
                    *value = (*legacy).into();
                }
            }),
        }
    }
    // Deepest first, so that every path still finds the English keys above it.
    keys.sort_by_key(|(path, _)| usize::MAX - path.split('.').count());
    for (path, legacy) in keys {
        at_holders(report, path, &|holder, english| rename_key(holder, english, legacy));
    }
}

/// Gives English keys to something that is stored under 0.7's.
pub fn undo(renames: &[Rename], stored: &mut Value) {
    for rename in renames {
        if let Rename::Key(path, legacy) = rename {
            at_holders(stored, path, &|holder, english| rename_key(holder, legacy, english));
        }
    }
}

/// Gives each object that the path leads into, with the key that ends the path.
fn at_holders(report: &mut Value, path: &str, change: &dyn Fn(&mut Value, &str)) {
    let steps: Vec<&str> = path.split('.').collect();
    if let Some((key, parents)) = steps.split_last() {
        visit(report, parents, &|holder| change(holder, key));
    }
}

fn rename_key(holder: &mut Value, english: &str, legacy: &str) {
    let Value::Object(map) = holder else { return };
    let Some(position) = map.keys().position(|key| key == english) else { return };
    if let Some(value) = map.shift_remove(english) {
        map.shift_insert(
            position.min(map.len().saturating_sub(map.contains_key(legacy).into())),
            legacy.into(),
            value,
        );
    }
}

fn visit(value: &mut Value, steps: &[&str], change: &dyn Fn(&mut Value)) {
    match (value, steps) {
        (Value::Array(items), _) => items.iter_mut().for_each(|item| visit(item, steps, change)),
        (value, []) => change(value),
        (value, ["**", rest @ ..]) => {
            visit(value, rest, change);
            for related in ["chain", "members"] {
                value.get_mut(related).into_iter().for_each(|related| visit(related, steps, change));
            }
        }
        (Value::Object(map), ["*", rest @ ..]) => map.values_mut().for_each(|item| visit(item, rest, change)),
        (Value::Object(map), [key, rest @ ..]) => {
            if let Some(item) = map.get_mut(*key) {
                visit(item, rest, change);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn renames_follow_paths_and_leave_users_keys_alone() {
        let mut report = json!({
            "agents": [{"name": "a", "state": "quiet"}],
            "by_node": {"name": {"name": 1}},
        });
        let renames = [
            Rename::Key("agents", "agentes"),
            Rename::Key("agents.name", "nombre"),
            Rename::Values("agents.state", &[("quiet", "callado")]),
            Rename::Key("by_node.*.name", "nombre"),
        ];
        apply(&renames, &mut report);
        assert_eq!(
            report.to_string(),
            r#"{"agentes":[{"nombre":"a","state":"callado"}],"by_node":{"name":{"nombre":1}}}"#
        );
    }
}
