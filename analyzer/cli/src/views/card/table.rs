//! A data frame on a card: its columns, their types and its first rows.

use gb_core::value::{Notation, Value};

use crate::text::{DIM, NAME, PLAIN, Text, count};

const ROWS: usize = 3;
const CELL_WIDTH: usize = 26;
const WIDTH: usize = 110;

/// `DataFrame, 1000 rows × 4 columns`, if it is one.
pub fn summary(value: &Value) -> Option<String> {
    value.columns()?;
    let [rows, columns] = &value.member("shape")?.items[..] else { return None };
    let [rows, columns] = [rows, columns].map(|it| it.text.as_ref()?.parse().ok());
    Some(format!(
        "{}, {} × {}",
        value.type_name,
        count(rows?, "row", "rows"),
        count(columns?, "column", "columns")
    ))
}

/// The columns that do not fit are listed below it.
pub fn write(value: &Value, notation: &Notation, out: &mut Text) {
    let mut columns = value.columns().unwrap_or_default();
    let rows = columns.iter().map(|(_, column)| column.items.len().min(ROWS)).max().unwrap_or(0);
    let unkept =
        value.member("columns").and_then(|all| all.length).map_or(0, |all| all.saturating_sub(columns.len()));
    columns.splice(0..0, value.member("index").map(|index| (String::new(), index)));
    let texts = columns.iter().map(|(label, column)| {
        let cell = |row| column.items.get(row).or(column.redacted.map(|_| *column));
        let cells =
            (0..rows).map(|row| cell(row).map(|it| notation.show(it, CELL_WIDTH)).unwrap_or_default());
        Vec::from_iter([label.clone(), column.type_name.clone()].into_iter().chain(cells))
    });
    let texts = Vec::from_iter(texts);
    let widths = Vec::from_iter(
        texts.iter().map(|cells| cells.iter().map(|it| it.chars().count()).max().unwrap_or(0)),
    );
    let fitting = (1..=widths.len())
        .rfind(|count| *count == 1 || widths[..*count].iter().sum::<usize>() + 2 * count <= WIDTH);
    let (shown, rest) = texts.split_at(fitting.unwrap_or(0));
    for row in (0..rows + 2).filter(|_| !shown.is_empty()) {
        let line: String =
            shown.iter().zip(&widths).map(|(cells, width)| format!("  {:width$}", cells[row])).collect();
        out.push("      ").styled([NAME, DIM].get(row).copied().unwrap_or(PLAIN), line.trim_end()).end();
    }
    let mut others = Vec::from_iter(rest.iter().map(|cells| format!("{} ({})", cells[0], cells[1])));
    others.extend((unkept > 0).then(|| format!("…{unkept} more")));
    if !others.is_empty() {
        out.push("        ").styled(DIM, format!("+ {}", others.join(", "))).end();
    }
}
