//! The secret of an address: a login's password, or the path of a webhook.

use std::ops::Range;

use super::{end_of, is_word_byte, runs, start_of};
use crate::redact::looks::{is_random, is_wordy};
use crate::redact::vocabulary::Words;

/// Whoever knows what follows one of these can post to the chat.
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/", "/api/webhooks/",
    "office.com/webhookb2/", "office.com/webhook/", "hooks.zapier.com/hooks/catch/",
];
/// `mailto:bob@example.com` and `npm:left-pad@latest` are no logins.
const SCHEMES: Words =
    Words::of("acct cc email from github jsr mail mailto npm pkg sip sips to user username xmpp");
const LONGEST_PASSWORD: usize = 80;

pub(super) fn secrets(text: &str) -> Vec<Range<usize>> {
    let urls = text.match_indices("://").map(|(at, _)| at + 3);
    let mut found =
        Vec::from_iter(urls.flat_map(|start| [password(text, start), webhook(text, start)]).flatten());
    found.extend(text.match_indices('@').filter_map(|(at, _)| password_before(text, at)));
    // A URL inside another's query.
    found.extend(text.match_indices("%3A%2F%2F").filter_map(|(at, mark)| {
        let (start, url) = (at + mark.len(), &text[at + mark.len()..url_end(text, at)]);
        let (user, password) = url.rsplit_once("%40")?.0.split_once("%3A")?;
        Some(start + user.len() + 3..start + user.len() + 3 + password.len())
            .filter(|_| !user.contains("%2F"))
    }));
    found
}

fn is_url_byte(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b"\"'`<>".contains(&byte)
}

fn url_end(text: &str, start: usize) -> usize {
    end_of(&text[..text.ceil_char_boundary(start + 2000)], start, is_url_byte)
}

fn password(text: &str, start: usize) -> Option<Range<usize>> {
    let mut url = &text[start..url_end(text, start)];
    // A password may hold spaces. What follows `host:` is then no port and no hole of a template.
    if !url.contains(['@', '/'])
        && url.split_once(':').is_some_and(|(_, rest)| {
            !rest.trim_end_matches([',', '.', ')', ':']).bytes().all(|it| it.is_ascii_digit())
                && !rest.starts_with(['{', '$', '%'])
        })
    {
        let near = &text[..text.ceil_char_boundary(start + url.len() + LONGEST_PASSWORD)];
        let at = end_of(near, start, |byte| !b"@/\r\n\"".contains(&byte));
        url = &text[start..url_end(text, at)];
    }
    // People leave `/`, `#` and `@` unescaped in passwords, so the host is what follows an `@`.
    let first_at = url.find('@')?;
    let at = url[..url[first_at..].find(['/', '?']).map_or(url.len(), |end| first_at + end)].rfind('@')?;
    let Some((user, password)) = url[..at].split_once(':') else {
        let is_token = at >= 20 && !url[..at].contains('/');
        return is_token.then_some(start..start + at);
    };
    let is_port = password.split_once(['/', '?', ';']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    (!is_port && !user.contains(['/', '['])).then_some(start + user.len() + 1..start + at)
}

/// A login without a scheme: `name:password@host`, as a parsed URL keeps it, or Oracle's `name/password@host`.
fn password_before(text: &str, at: usize) -> Option<Range<usize>> {
    let near = text.floor_char_boundary(at.saturating_sub(2 * LONGEST_PASSWORD));
    let start = near + start_of(&text[near..], at - near, |byte| !b" \t\r\n'`<>".contains(&byte));
    let (login, host) = (&text[start..at], crate::text::prefix(&text[at + 1..], 16));
    if let Some((_, login)) = login.split_once("oracle:") {
        let (_, password) = login.split_once(':')?.1.split_once('/')?;
        return Some(at - password.len()..at);
    }
    let login = login.rsplit('"').next()?;
    let (user, password) = login.split_once(':')?;
    let user = user.rsplit(['=', '(', ',']).next()?;
    let is_host = host.starts_with(|first: char| first.is_ascii_alphabetic() || "[(/".contains(first))
        || host.split(['.', ':']).take(4).filter(|it| it.parse::<u8>().is_ok()).count() >= 3;
    let is_login =
        user.bytes().all(|byte| is_word_byte(byte) || b"%@+".contains(&byte)) && !SCHEMES.has_any_case(user);
    let is_reference =
        password.starts_with("//") || host.starts_with("sha256:") || password.matches(':').count() > 1;
    (is_host && is_login && !is_reference).then_some(at - password.len()..at)
}

fn webhook(text: &str, start: usize) -> Option<Range<usize>> {
    let url =
        text[start..url_end(text, start)].split(['?', '#', '\\']).next()?.trim_end_matches([',', '.', ')']);
    let (_, path) = url.split_once('/').filter(|_| url.contains("hook"))?;
    let known = WEBHOOKS.iter().find_map(|opening| Some(url.find(opening)? + opening.len()));
    let first = known
        .filter(|at| url.len() - at >= 16 && !is_wordy(&url[*at..]) && !url.contains('{'))
        .or_else(|| {
            let segments = runs(url, url.len() - path.len(), |byte| byte != b'/');
            { segments }
                .find(|it| url[..it.start].contains("hook") && is_random(&url[it.clone()], 20))
                .map(|it| it.start)
        })?;
    Some(start + first..start + url.len())
}
