//! The words of a command line that are secrets.

use super::Names;
use super::names::Verdict;
use super::vocabulary::Words;

/// How a flag takes its value.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    /// `-pVALUE`. Alone, the flag asks at the terminal.
    Glued,
    Next,
    Either,
}

/// Programs whose password follows a flag that does not say so.
const FLAGS: &[(Words, &str, Takes)] = &[
    (
        Words::of("mysql mysqladmin mysqlcheck mysqldump mysqlimport mysqlpump mysqlsh mysqlshow"),
        "-p",
        Takes::Glued,
    ),
    (Words::of("mariadb mariadb-admin mariadb-dump mycli 7z 7za rar unrar"), "-p", Takes::Glued),
    (
        Words::of("mongo mongodump mongoexport mongoimport mongorestore mongosh cqlsh cypher-shell"),
        "-p",
        Takes::Either,
    ),
    (Words::of("sshpass login vsql beeline"), "-p", Takes::Either),
    (Words::of("sqlcmd bcp isql osql zip unzip ipmitool mosquitto_pub mosquitto_sub"), "-P", Takes::Either),
    (Words::of("redis-cli valkey-cli redis-benchmark http https"), "-a", Takes::Next),
    (Words::of("ldapadd ldapdelete ldapmodify ldappasswd ldapsearch ldapwhoami"), "-w", Takes::Next),
    (Words::of("openssl"), "-k", Takes::Next),
    (Words::of("curl"), "-b", Takes::Next),
];
/// Their value is `name:password`, or `name%password` for Samba.
const LOGIN_FLAGS: &[&str] = &["-u", "-U", "--user", "--proxy-user"];
/// They take `name/password`.
const ORACLE_TOOLS: Words = Words::of("sqlplus sqlldr expdp impdp rman");

/// A secret: the end of a word, from the byte `from` on.
pub(super) struct Argument {
    pub word: usize,
    pub from: usize,
    pub verdict: Verdict,
}

pub(super) fn secrets_in(words: &[&str], names: &Names) -> Vec<Argument> {
    let (mut found, mut flag_of_program, mut is_oracle) = (Vec::new(), None, false);
    let is_netrc = words.contains(&"machine") && words.contains(&"login");
    for (at, word) in words.iter().enumerate() {
        let mut add = |word, from, verdict| found.push(Argument { word, from, verdict });
        let next = words.get(at + 1).filter(|next| !next.starts_with('-'));
        if is_netrc && *word == "password" && at + 1 < words.len() {
            add(at + 1, 0, Verdict::Password);
        } else if *word == "AUTH" && at + 3 == words.len() {
            // Redis takes a user's name first.
            add(at + 2, 0, Verdict::Password);
        } else if !word.starts_with('-') {
            let program = word.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
            let login = word
                .split_once('/')
                .filter(|(user, _)| is_oracle && !user.is_empty() && !user.contains(['@', '.']));
            if let Some((user, _)) = login {
                add(at, user.len() + 1, Verdict::Password);
            }
            is_oracle = ORACLE_TOOLS.has(program);
            flag_of_program = FLAGS.iter().find(|(programs, ..)| programs.has(program)).or(flag_of_program);
        } else if let Some((_, flag, takes)) = flag_of_program.filter(|(_, flag, _)| word.starts_with(flag)) {
            if word.len() > flag.len() && *takes != Takes::Next {
                add(at, flag.len(), Verdict::Password);
            } else if word == flag && *takes != Takes::Glued && next.is_some() {
                add(at + 1, 0, Verdict::Password);
            }
            // What follows is another program's, as in `sshpass -p x ssh -p 22`.
            flag_of_program = None;
        } else if let Some(flag) = LOGIN_FLAGS.iter().find(|flag| word.starts_with(**flag)) {
            let (at, login) = if word == flag { (at + 1, next) } else { (at, Some(word)) };
            if let Some(from) = login.and_then(|login| password_in(login)) {
                add(at, from, Verdict::Password);
            }
        } else if next.is_some() && !word.contains('=') && !word.starts_with("--no-") {
            let verdict = names.judge(word);
            if verdict > Verdict::Plain {
                add(at + 1, 0, verdict);
            }
        }
    }
    found
}

/// Numbers after the colon are a group's id, and slashes a URL's.
fn password_in(login: &str) -> Option<usize> {
    let (user, password) = login.split_once(':').or_else(|| login.split_once('%'))?;
    let is_ids =
        user.trim_start_matches(['-', 'u']).parse::<u32>().is_ok() && password.parse::<u32>().is_ok();
    (!is_ids && !password.is_empty() && !password.starts_with("//")).then_some(user.len() + 1)
}
