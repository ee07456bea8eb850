//! A hand-over as one HTML file, which needs no network and may be encrypted.

use aes_gcm::aead::Aead;
use aes_gcm::{Aes256Gcm, KeyInit};
use gb_core::text::hex;
use gb_memory::handover::Handover;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::failure::Failure;

const PAGE: &str = include_str!("page.html");
const SCRIPT: &str = include_str!("page.js");
/// OWASP's advice for PBKDF2 with SHA-256, which is the one that browsers have built in.
const ROUNDS: u32 = 600_000;

pub fn page(handover: &Handover, passphrase: Option<&str>) -> Result<String, Failure> {
    let open = json!(handover);
    let data = passphrase.map(|passphrase| sealed(&open, passphrase)).transpose()?.unwrap_or(open);
    let data = crate::map::embedded(&data)?;
    Ok(format!(
        "{PAGE}<script type=\"application/json\" id=\"data\">{data}</script>\n<script>\n{SCRIPT}</script>\n"
    ))
}

fn sealed(data: &Value, passphrase: &str) -> Result<Value, Failure> {
    let failed = |error: &dyn std::fmt::Display| Failure::new(format!("cannot encrypt the page: {error}"));
    let (mut salt, mut nonce, mut key) = ([0; 16], [0; 12], [0; 32]);
    getrandom::fill(&mut salt).and_then(|()| getrandom::fill(&mut nonce)).map_err(|error| failed(&error))?;
    // Keyboards differ in how they compose an accent.
    pbkdf2::pbkdf2_hmac::<sha2::Sha256>(
        String::from_iter(passphrase.nfc()).as_bytes(),
        &salt,
        ROUNDS,
        &mut key,
    );
    let sealed = Aes256Gcm::new(&key.into())
        .encrypt(&nonce.into(), data.to_string().as_bytes())
        .map_err(|error| failed(&error))?;
    Ok(json!({"rounds": ROUNDS, "salt": hex(&salt), "nonce": hex(&nonce), "sealed": hex(&sealed)}))
}
