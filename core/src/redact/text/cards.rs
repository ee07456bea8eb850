//! The numbers of payment cards: an issuer's opening, its length, and a right check digit.

use std::ops::{Range, RangeInclusive};

use super::runs;

/// By their first four digits.
const ISSUERS: &[(RangeInclusive<u32>, &[usize])] = &[
    (2221..=2720, &[16]),
    (3000..=3059, &[14]),
    (3400..=3499, &[15]),
    (3528..=3589, &[16]),
    (3600..=3699, &[14]),
    (3700..=3799, &[15]),
    (3800..=3999, &[14]),
    (4000..=4999, &[16]),
    (5100..=5599, &[16]),
    (6011..=6011, &[16]),
    (6200..=6299, &[16]),
    (6440..=6599, &[16]),
];

pub(super) fn numbers(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let groups = Vec::from_iter(runs(text, 0, |byte| byte.is_ascii_digit()));
    let card_from = |first: usize| {
        let start = groups[first].start;
        // Part of a longer word, or a fraction.
        let is_inside =
            matches!(bytes[..start], [.., b'0'..=b'9', b'.' | b'-'] | [.., b'a'..=b'z' | b'A'..=b'Z']);
        let opening: u32 = text.get(start..start + 4).filter(|_| !is_inside)?.parse().ok()?;
        let (_, lengths) = ISSUERS.iter().find(|(openings, _)| openings.contains(&opening))?;
        let (mut digits, mut end) = (Vec::new(), start);
        for group in groups[first..].iter().take(4) {
            (matches!(&text[end..group.start], "" | " " | "-") && group.len() >= 4).then_some(())?;
            digits.extend(bytes[group.clone()].iter().take(20).map(|digit| u32::from(digit - b'0')));
            end = group.end;
            if lengths.contains(&digits.len()) {
                let goes_on =
                    matches!(bytes[end..], [b'.', b'0'..=b'9', ..] | [b'a'..=b'z' | b'A'..=b'Z', ..]);
                return (!goes_on && passes_luhn(&digits)).then_some(start..end);
            }
        }
        None
    };
    (0..groups.len()).filter_map(card_from).collect()
}

fn passes_luhn(digits: &[u32]) -> bool {
    let weighed = digits.iter().rev().zip([1, 2].iter().cycle()).map(|(digit, weight)| digit * weight);
    weighed.map(|product| product / 10 + product % 10).sum::<u32>().is_multiple_of(10)
}
