//! The bytes by which each binary format is known, whatever the file is called.

/// A binary format that the first bytes of a file show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signature {
    /// One of our own models.
    Native,
    Kenlm,
    FastText,
    Parquet,
    /// A zip archive, such as an xlsx workbook.
    Zip,
    /// The compound file that holds an old or password-protected Office document.
    OldOffice,
    Tar,
}

/// A tar header has `ustar` here, and then a NUL (POSIX) or a space (GNU).
const TAR_MARK_AT: usize = 257;
/// The last byte of a tar header's name, which is padded with NULs. In a text it is never one.
const TAR_NAME_END_AT: usize = 99;

impl Signature {
    /// As in PNG, the odd bytes show when a transfer has treated the file as text.
    pub const NATIVE: [u8; 8] = *b"\x89TGM\r\n\x1A\n";
    pub const KENLM: &[u8] = b"mmap lm http://kheafield.com/code ";
    pub const FASTTEXT: [u8; 4] = 793_712_314u32.to_le_bytes();

    /// The part of [`NATIVE`](Self::NATIVE) that survives a transfer in text mode. It is enough to
    /// know the format by, so that such a file is reported as a damaged model.
    const NATIVE_START: &[u8] = Self::NATIVE.split_at(4).0;
    /// `mmap lm http://`, which is enough to refuse a file as data.
    const KENLM_START: &[u8] = Self::KENLM.split_at(15).0;
    /// `PAR1` could begin a text, so the first byte of a page's header must follow.
    const PARQUET: &[u8] = b"PAR1\x15";
    const ZIP: &[u8] = b"PK\x03\x04";
    const OLD_OFFICE: &[u8] = b"\xD0\xCF\x11\xE0";

    /// The format of a file that starts so, if it is a binary one.
    pub fn of(start: &[u8]) -> Option<Self> {
        let signatures = [
            (Self::Native, Self::NATIVE_START),
            (Self::Kenlm, Self::KENLM_START),
            (Self::FastText, &Self::FASTTEXT),
            (Self::Parquet, Self::PARQUET),
            (Self::Zip, Self::ZIP),
            (Self::OldOffice, Self::OLD_OFFICE),
        ];
        for (signature, bytes) in signatures {
            if start.starts_with(bytes) {
                return Some(signature);
            }
        }
        is_tar(start).then_some(Self::Tar)
    }

    /// The format of a file that should be a model. A `start` that ends within a model's signature
    /// counts as that format, so that the file is reported as cut off.
    pub fn of_model(start: &[u8]) -> Option<Self> {
        let signatures = [
            (Self::Native, Self::NATIVE_START),
            (Self::Kenlm, Self::KENLM),
            (Self::FastText, &Self::FASTTEXT),
        ];
        for (signature, bytes) in signatures {
            if start.starts_with(bytes) || bytes.starts_with(start) {
                return Some(signature);
            }
        }
        None
    }
}

fn is_tar(start: &[u8]) -> bool {
    let mark = start.get(TAR_MARK_AT..).unwrap_or_default();
    let has_mark = mark.starts_with(b"ustar\0") || mark.starts_with(b"ustar ");
    has_mark && start[TAR_NAME_END_AT] == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_model_may_be_cut_off_within_its_signature() {
        for (start, signature) in [
            (&b"\x89TG"[..], Signature::Native),
            (b"mmap", Signature::Kenlm),
            (b"\xBA\x16", Signature::FastText),
        ] {
            assert_eq!(Signature::of_model(start), Some(signature));
            assert_eq!(Signature::of(start), None);
        }
    }

    #[test]
    fn a_text_that_starts_like_a_signature_is_text() {
        assert_eq!(Signature::of(b"PAR1,PAR2\n"), None);
        let mut start = [&[b'x'; TAR_MARK_AT][..], b"ustar "].concat();
        assert_eq!(Signature::of(&start), None);
        start[TAR_NAME_END_AT] = 0;
        assert_eq!(Signature::of(&start), Some(Signature::Tar));
    }
}
