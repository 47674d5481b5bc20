//! Generates the Rust code. protox parses the files, so no `protoc` is needed.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=parlor");
    let mut files: Vec<PathBuf> = fs::read_dir("parlor/v1")?
        .map(|entry| entry.map(|entry| entry.path()))
        .collect::<Result<_, _>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "proto"));
    files.sort();

    let mut compiler = protox::Compiler::new(["."])?;
    compiler.include_imports(true).include_source_info(true).open_files(files)?;
    let descriptors = PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin");
    fs::write(descriptors, compiler.encode_file_descriptor_set())?;
    // Few views have a scene, so the others should not carry its size.
    let generator = tonic_prost_build::configure().btree_map(".").boxed(".parlor.v1.View.scene");
    generator.codec_path("crate::codec::Codec").compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
