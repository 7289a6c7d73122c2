//! gzip, zstd, xz and bzip2: known by content when read, and by extension when written.

use std::io::{self, Read, Write};
use std::path::Path;

#[derive(Clone, Copy)]
pub(super) enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Compression {
    /// The longest signature that [`Self::of_content`] looks for. None holds a line feed.
    pub const SIGNATURE_BYTES: usize = 10;

    pub fn of_content(start: &[u8]) -> Option<Self> {
        match start {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            // "BZh" could begin a text, so the mark of the first block or of the end must follow.
            [b'B', b'Z', b'h', b'1'..=b'9', mark @ ..]
                if mark.starts_with(b"1AY&SY") || mark.starts_with(b"\x17rE8P\x90") =>
            {
                Some(Self::Bzip2)
            }
            _ => None,
        }
    }

    pub fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "gz" | "gzip" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            "xz" => Some(Self::Xz),
            "bz2" => Some(Self::Bzip2),
            _ => None,
        }
    }

    /// A decoder that reads every member of a concatenated file.
    pub fn decoder(self, packed: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Gzip => Box::new(Explained("gzip", flate2::read::MultiGzDecoder::new(packed))),
            Self::Zstd => Box::new(Explained("zstd", zstd::Decoder::new(packed)?)),
            Self::Xz => Box::new(Explained(
                "xz",
                liblzma::read::XzDecoder::new_multi_decoder(packed),
            )),
            Self::Bzip2 => Box::new(Explained("bzip2", bzip2::read::MultiBzDecoder::new(packed))),
        })
    }

    /// Compresses what `fill` writes. The outer error is the encoder's own.
    pub fn encode<T>(
        self,
        out: impl Write + Send,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> T,
    ) -> io::Result<T> {
        macro_rules! through {
            ($encoder:expr) => {{
                let mut encoder = $encoder;
                let filled = fill(&mut encoder);
                encoder.finish().map(|_| filled)
            }};
        }
        match self {
            Self::Gzip => through!(flate2::write::GzEncoder::new(
                out,
                flate2::Compression::new(3)
            )),
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(out, 0)?;
                encoder.include_checksum(true)?;
                through!(encoder)
            }
            Self::Xz => through!(liblzma::write::XzEncoder::new(out, 3)),
            Self::Bzip2 => through!(bzip2::write::BzEncoder::new(
                out,
                bzip2::Compression::best()
            )),
        }
    }
}

/// Words a decoder's errors so that they name the likely cause.
struct Explained<R>(&'static str, R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1
            .read(buffer)
            .map_err(|error| match error.raw_os_error() {
                Some(_) => error,
                None => io::Error::new(
                    error.kind(),
                    format!(
                        "its {} data is cut off or damaged ({error}); copy it again",
                        self.0
                    ),
                ),
            })
    }
}

/// The file's name without a compression extension.
pub(crate) fn without_compression(path: &Path) -> &Path {
    let name = if Compression::of_name(path).is_some() {
        path.file_stem()
    } else {
        path.file_name()
    };
    Path::new(name.unwrap_or_default())
}

/// The extension that tells the format, in lower case: `csv` for `DATA.CSV.gz`.
pub(crate) fn extension(path: &Path) -> String {
    without_compression(path)
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}
