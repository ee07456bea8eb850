//! Arrays and data frames as Python expressions.

use gb_core::value::{Kind, Value};

use super::literal::{Literals, string};

const PACKAGES: [&str; 4] = ["numpy", "pandas", "polars", "torch"];

fn package(value: &Value) -> Option<&str> {
    value.module.as_deref()?.split('.').next().filter(|it| PACKAGES.contains(it))
}

/// The fields of such an object are never enough to make it again.
pub fn is_one(value: &Value) -> bool {
    value.kind == Kind::Object && package(value).is_some()
}

impl Literals<'_> {
    pub(super) fn array(&mut self, value: &Value, path: &str) -> Option<String> {
        let (package, class) = (package(value).filter(|_| value.is_summary)?, value.type_name.as_str());
        let dtype = || value.member("dtype")?.as_text();
        Some(match (package, class) {
            ("numpy", "ndarray") => {
                let (data, shape) =
                    (self.of(value.member("data")?, path), self.of(value.member("shape")?, path));
                format!(
                    "{}({data}, dtype={}).reshape({shape})",
                    self.find(package, "array"),
                    string(dtype()?)
                )
            }
            ("torch", "Tensor") => {
                let (data, dtype) = (self.of(value.member("data")?, path), self.find(package, dtype()?));
                let tracked =
                    if value.member("requires_grad").is_some() { ", requires_grad=True" } else { "" };
                format!("{}({data}, dtype={dtype}{tracked})", self.find(package, "tensor"))
            }
            (_, "DataFrame") => {
                let all = value.member("columns")?;
                self.gaps.look_at(all, &format!("{path}.columns"));
                let named =
                    all.fields.iter().map(|(name, column)| (Value::leaf(Kind::String, "str", name), column));
                let columns = named
                    .chain(all.entries.iter().map(|(label, column)| (label.clone(), column)))
                    .map(|(label, column)| {
                        let label = self.of(&label, path);
                        format!("{label}: {}", self.column(package, column, &format!("{path}[{label}]")))
                    });
                let columns = Vec::from_iter(columns).join(", ");
                format!("{}({{{columns}}}){}", self.find(package, class), self.index(value, path))
            }
            (_, "Series") => {
                let cells = value.member("values")?;
                let (labels, items) = cells.entries.iter().cloned().unzip::<_, _, Vec<_>, Vec<_>>();
                let (column, index) = match cells.kind {
                    Kind::Map => (
                        Value { kind: Kind::List, items, ..cells.clone() },
                        format!(".set_axis({})", self.cells(&labels, path)),
                    ),
                    _ => (cells.clone(), self.index(value, path)),
                };
                format!(
                    "{}.rename({}){index}",
                    self.column(package, &column, path),
                    self.of(value.member("name")?, path)
                )
            }
            _ => return None,
        })
    }

    fn cells(&mut self, cells: &[Value], path: &str) -> String {
        format!(
            "[{}]",
            Vec::from_iter(
                cells.iter().enumerate().map(|(at, cell)| self.of(cell, &format!("{path}[{at}]")))
            )
            .join(", ")
        )
    }

    fn column(&mut self, package: &str, column: &Value, path: &str) -> String {
        let unbuildable = self.gaps.look_at(column, path);
        if column.kind != Kind::List {
            return self.missing(path, &unbuildable);
        }
        let dtype = if package == "polars" {
            self.find(package, &column.type_name)
        } else {
            string(&column.type_name)
        };
        format!("{}({}, dtype={dtype})", self.find(package, "Series"), self.cells(&column.items, path))
    }

    fn index(&mut self, value: &Value, path: &str) -> String {
        value
            .member("index")
            .map(|index| format!(".set_axis({})", self.cells(&index.items, &format!("{path}.index"))))
            .unwrap_or_default()
    }
}
