fn main() {
    // Node unloads a worker's addons with it, and the parent still needs what this one remembers.
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
