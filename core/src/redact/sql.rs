//! Which column each value or parameter of a statement goes to.

/// The columns of `INSERT INTO t (a, b) VALUES`, and where its rows begin.
pub(super) fn inserted_columns(statement: &str) -> Option<(Vec<&str>, usize)> {
    let keyword = ["VALUES", "values", "Values"].iter().find_map(|it| statement.find(it))?;
    let columns = statement[..keyword].trim_end().strip_suffix(')')?.rsplit_once('(')?.1;
    let columns = columns.split(',').map(|column| column.trim().trim_matches(['"', '`', '[', ']']));
    Some((columns.collect(), keyword + "VALUES".len()))
}

/// The column of each placeholder, in order. It is empty where the statement does not say.
pub(super) fn parameter_columns(statement: &str) -> Vec<&str> {
    let is_placeholder = |text: &str| {
        text.starts_with('?')
            || text.starts_with("%s")
            || text
                .strip_prefix(['$', ':'])
                .is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
    };
    if let Some((columns, rows)) = inserted_columns(statement) {
        let values = statement[rows..].trim_start().trim_start_matches('(').split(',');
        return columns
            .into_iter()
            .zip(values)
            .filter(|(_, value)| is_placeholder(value.trim()))
            .map(|it| it.0)
            .collect();
    }
    let is_statement = ["SELECT ", "UPDATE ", "DELETE ", "select ", "update ", "delete "]
        .iter()
        .any(|it| statement.contains(it));
    let marks = statement
        .match_indices(['?', '%', '$', ':'])
        .filter(|(at, _)| is_statement && is_placeholder(&statement[*at..]));
    let column_before = |(at, _): (usize, &str)| {
        let before = statement[..at]
            .trim_end()
            .strip_suffix('=')
            .unwrap_or_default()
            .trim_end()
            .trim_end_matches(['"', '`']);
        before.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default()
    };
    marks.map(column_before).collect()
}
