//! Keys and tokens that their issuers make recognisable, wherever in a text they stand.

use std::ops::Range;

use super::{end_of, runs, start_of};
use crate::redact::looks::{is_random, is_words};

#[derive(Clone, Copy, PartialEq)]
enum Alphabet {
    Hex,
    Capitals,
    Alphanumeric,
    /// With `_`, `-`, `.` and `=`.
    Url,
    /// With `+` and `/` too.
    Base64,
}
use Alphabet::*;

/// How tokens open, what they go on with, and for at least how long.
const SHAPES: &[(&[&str], Alphabet, usize)] = &[
    // Clouds and hosts
    (&["AKIA", "ASIA", "ABIA", "ACCA", "A3T"], Capitals, 16),
    (&["LTAI"], Alphanumeric, 16),
    (&["ya29.", "GOCSPX-", "1//0"], Url, 20),
    (
        &["AIza", "dop_v1_", "doo_v1_", "dor_v1_", "HRKU-", "fo1_", "tk-us-", "sha256~", "nfp_", "rnd_"],
        Url,
        28,
    ),
    (&["ABSK", "bedrock-api-key-", "fm1a_", "fm1r_", "fm2_", "v1.0-"], Base64, 60),
    (&["AQVN", "y0_", "t1."], Url, 35),
    (&["tskey-", "sb_secret_", "sbp_", "pscale_tkn_", "pscale_pw_", "pscale_oauth_"], Url, 20),
    (&["dapi"], Hex, 32),
    (&["4b1d"], Alphanumeric, 38),
    // Forges, registries and builds
    (
        &["ghp_", "gho_", "ghr_", "ghs_", "ghu_", "github_pat_", "GR1348941", "ATATT3", "ATCTT3", "ATBB"],
        Url,
        20,
    ),
    (
        &["glpat-", "glcbt-", "gldt-", "glffct-", "glft-", "glimt-", "glagent-", "gloas-", "glptt-", "glrt-"],
        Url,
        16,
    ),
    (&["glsoat-", "dckr_pat_", "dckr_oat_", "CCIPAT_", "bkua_", "sqp_", "squ_", "sgp_", "API-"], Url, 20),
    (
        &["npm_", "pypi-", "rubygems_", "CLOJARS_", "AKCp", "cmVmd", "oy2", "pul-", "ico-", "pnu_", "rdme_"],
        Url,
        30,
    ),
    // Vaults and keys
    (&["hvs.", "hvb.", "hvr.", "dp.pt.", "dp.st.", "dp.ct.", "dp.sa.", "AGE-SECRET-KEY-1", "A3-"], Url, 20),
    (&["ops_eyJ", "LS0tLS1CRUdJTiBSU0EgUFJJVkFURS", "LS0tLS1CRUdJTiBQUklWQVRFIEtFWS", "ZXlK"], Base64, 40),
    // Payments and shops
    (&["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_"], Url, 8),
    (&["whsec_", "FLWSECK_TEST-", "FLWSECK-", "sm_aat_", "sm_pat_", "sm_sat_"], Base64, 12),
    (
        &["shpat_", "shpca_", "shppa_", "shpss_", "sq0atp-", "sq0csp-", "shippo_live_", "shippo_test_"],
        Url,
        20,
    ),
    (&["EZAK", "EZTK", "EAAA", "EAAB", "EAAC", "EAAG", "EAAM", "duffel_live_", "duffel_test_"], Url, 40),
    // Chat and mail
    (
        &["xapp-", "xoxa-", "xoxb-", "xoxc-", "xoxd-", "xoxe-", "xoxe.", "xoxo-", "xoxp-", "xoxr-", "xoxs-"],
        Url,
        10,
    ),
    (&["SG.", "xkeysib-", "xsmtpsib-", "mlsn."], Url, 30),
    (&["SK", "key-"], Hex, 32),
    // Models
    (&["sk-", "hf_", "api_org_", "gsk_", "r8_", "pplx-", "xai-", "nvapi-", "lsv2_", "pcsk_"], Url, 20),
    // Monitoring and other services
    (&["glc_", "glsa_", "eyJrIjoi", "sntrys_", "sntryu_", "dt0c01."], Base64, 30),
    (
        &["NRAK-", "NRII-", "PMAK-", "lin_api_", "ntn_", "figd_", "fio-u-", "p8e-", "phx_", "tfp_", "s-s4t2"],
        Url,
        25,
    ),
    (&["pat.", "sat.", "secret_", "pat-na1-", "pat-eu1-", "scauth_", "authress_"], Url, 36),
    // A JSON Web Token, and whatever else is signed JSON.
    (&["eyJ"], Url, 11),
];

/// Tokens that are known by what stands inside them.
const INFIXES: &[&str] = &[".atlasv1.", "Q~", "_mmk", "T3BlbkFJ", ".acc_", ".acc-", "-us"];
const SHORTEST: usize = 14;
/// A text may be nothing but openings, and each would be read to its end.
const MOST_JUDGED: usize = 256;

/// For each two bytes, whether a token opens with them. A search then costs the same however many shapes there are.
const OPENINGS: [u128; 128] = {
    let (mut table, mut shape) = ([0; 128], 0);
    while shape < SHAPES.len() {
        let mut prefix = 0;
        while prefix < SHAPES[shape].0.len() {
            let bytes = SHAPES[shape].0[prefix].as_bytes();
            table[bytes[0] as usize] |= 1 << bytes[1];
            prefix += 1;
        }
        shape += 1;
    }
    table
};

pub(super) fn issued(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut found) = (text.as_bytes(), Vec::new());
    for run in runs(text, 0, |byte| Base64.has(byte) || byte == b'~').filter(|run| run.len() >= SHORTEST) {
        let mut at = run.start;
        while at + SHORTEST <= run.end {
            let may_open = OPENINGS[usize::from(bytes[at])] >> bytes[at + 1] & 1 == 1;
            let token = may_open.then(|| with_prefix(text, at)).flatten();
            at = token.as_ref().map_or(at + 1, |token| token.end);
            found.extend(token);
        }
        let words = runs(&text[..run.end], run.start, |byte| !b"/=+".contains(&byte));
        found.extend(words.filter(|word| word.len() >= 32).filter_map(|word| without_prefix(text, word)));
    }
    found
}

fn with_prefix(text: &str, start: usize) -> Option<Range<usize>> {
    let is_glued = match text.as_bytes()[..start] {
        [.., b'%', _, _] | [.., b'\\', _] | [.., b'\\', b'x', _, _] | [.., b'\\', b'u', _, _, _, _] => false,
        [.., before] => before.is_ascii_alphanumeric(),
        [] => false,
    };
    SHAPES.iter().find_map(|(prefixes, alphabet, shortest)| {
        let prefix = prefixes.iter().find(|prefix| text[start..].starts_with(**prefix))?;
        let first = start + prefix.len();
        let body_in =
            |end| text[first..end_of(&text[..end], first, |byte| alphabet.has(byte))].trim_end_matches('.');
        let body = body_in(text.floor_char_boundary(first + MOST_JUDGED));
        let is_word = |piece: &str| {
            piece.len() < SHORTEST
                && is_words(piece.trim_end_matches(|it: char| it.is_ascii_digit()))
                && piece.bytes().filter(u8::is_ascii_digit).count() <= 4
        };
        // `sk-learn-compatible-estimator` is no key.
        let is_name = body.split(['_', '-', '.', '/', '=']).all(is_word);
        let is_telling = prefix.len() >= 4 && (prefix.ends_with(['_', '-']) || *alphabet == Capitals);
        let is_right = match *prefix {
            "eyJ" => body.matches('.').count() >= 2 || body.len() > 200,
            _ if is_glued => is_telling && is_random(body, 16),
            // Inside a digest, a short prefix stands by chance.
            "4b1d" => body.contains(char::is_uppercase),
            "A3T" | "ACCA" | "ABIA" => body.len() <= 17,
            "secret_" | "pat." | "sat." | "t1." | "API-" | "A3-" | "oy2" | "v1.0-" => is_random(body, 0),
            _ => true,
        };
        (body.len() >= *shortest && !is_name && is_right).then(|| start..first + body_in(text.len()).len())
    })
}

fn without_prefix(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let token = text[word.clone()].trim_end_matches('.');
    let lengths = Vec::from_iter(token.split('.').map(str::len));
    let is_discords = matches!(lengths[..], [23..=28, 6 | 7, 27..=40]) && token.starts_with(['M', 'N', 'O']);
    let is_airtables = lengths == [17, 64] && token.starts_with("pat");
    let has_infix = INFIXES.iter().any(|infix| match token.split_once(infix) {
        // Mailchimp ends a key with its data centre.
        Some((key, centre)) if *infix == "-us" => key.len() == 32 && centre.parse::<u8>().is_ok(),
        found => found.is_some(),
    });
    // Telegram's and Facebook's follow the number of a bot or an app.
    let number_end = word.start.saturating_sub(1);
    let follows_a_number = text[..word.start].ends_with([':', '|'])
        && number_end - start_of(text, number_end, |byte| byte.is_ascii_digit()) >= 8;
    let is_a_bots = follows_a_number && token.len() <= 40 && token.contains(char::is_uppercase);
    ((is_discords || is_airtables || has_infix || is_a_bots) && is_random(token, 0))
        .then_some(word.start..word.start + token.len())
}

impl Alphabet {
    fn has(self, byte: u8) -> bool {
        match self {
            Hex => byte.is_ascii_hexdigit(),
            Capitals => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Alphanumeric => byte.is_ascii_alphanumeric(),
            Url => byte.is_ascii_alphanumeric() || b"_-.=".contains(&byte),
            Base64 => Url.has(byte) || b"+/".contains(&byte),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_is_found_wherever_it_stands() {
        for (prefixes, alphabet, shortest) in SHAPES {
            let letters = String::from_iter("7cK2b9Qe4Xf0".chars().filter(|it| alphabet.has(*it as u8)));
            for prefix in prefixes.iter().filter(|prefix| **prefix != "eyJ") {
                let token = format!("{prefix}{}", &letters.repeat(20)[..*shortest]);
                for (before, after) in
                    [("", ""), ("a/b/", "?c"), ("Bearer%20", "%20"), ("x\\n", "\\n"), ("ID_", ".")]
                {
                    let found = issued(&format!("{before}{token}{after}"));
                    assert_eq!(
                        found.first(),
                        Some(&(before.len()..before.len() + token.len())),
                        "{before}{token}"
                    );
                }
            }
        }
    }
}
