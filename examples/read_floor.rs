//! Lists a site and reads its pages, and does nothing else: the floor that the benchmark shows.

use std::fs::File;
use std::io::{self, Read, Write};

use rayon::prelude::*;

fn main() -> io::Result<()> {
    let root =
        std::env::args_os().nth(1).ok_or_else(|| io::Error::other("usage: read_floor DIR"))?;
    let paths = walkdir::WalkDir::new(root).into_iter().flatten().map(|entry| entry.into_path());
    let pages: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "html")).collect();
    let sizes = pages.par_iter().map_init(Vec::new, |buffer, path| {
        buffer.clear();
        File::open(path)?.take(u64::MAX).read_to_end(buffer)
    });
    writeln!(io::stdout(), "{} pages, {} bytes", pages.len(), sizes.sum::<io::Result<usize>>()?)
}
