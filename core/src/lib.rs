//! What every hook shares: the record, redaction, project identity and the append.
