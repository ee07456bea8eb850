//! A proposed boundary as text that can be pasted into the rule file.

use gb_graph::boundaries::Proposal;

use crate::text::{DIM, Text};

const WIDTH: usize = 100;

pub fn write(proposal: &Proposal, out: &mut Text) {
    if !proposal.reason.is_empty() {
        out.styled(DIM, format_args!("# {}", proposal.reason)).end();
        return;
    }
    let declared = proposal.pairs.iter().filter(|pair| pair.already_declared).count();
    out.styled(DIM, "# Much depends on BASE, and little on BORDER. Today's imports keep this rule.").end();
    out.styled(
        DIM,
        format_args!("# Pairs that the rule file already forbids: {declared} of {}.", proposal.pairs.len()),
    )
    .end();
    for (name, members) in [("BASE", &proposal.base), ("BORDER", &proposal.border)] {
        let mut line = format!("{name} =");
        for (index, member) in members.iter().enumerate() {
            if index > 0 && line.len() + member.len() > WIDTH {
                out.line(std::mem::replace(&mut line, "   ".into()));
            }
            line.extend([" ", member, if index + 1 < members.len() { "," } else { "" }]);
        }
        out.line(line);
    }
    out.line("BASE -/-> BORDER");
}
