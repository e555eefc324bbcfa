//! What is particular to a host, beyond the sites of `fixtures/cases`.
