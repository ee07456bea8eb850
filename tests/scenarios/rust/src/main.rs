//! Everyday ways in which a Rust program fails. The argument names one.

fn fail(count: usize) -> usize {
    let doubled = count * 2;
    [8, 9][doubled]
}

fn main() -> Result<(), std::num::ParseIntError> {
    let scenario = std::env::args().nth(1).unwrap();
    if scenario == "Err" {
        scenario.parse::<u8>()?;
    }
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let outcome = runtime.block_on(runtime.spawn(async { fail(21) }));
    if scenario == "joined" {
        outcome.unwrap();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic]
    fn panics_as_it_should() {
        super::fail(1);
    }

    #[test]
    fn totals() {
        let doubled = 42;
        assert_eq!(doubled, 43);
    }

    #[test]
    fn rates() {
        super::fail(4);
    }
}
