//! The reasons for which something can fail.

/// Why something failed: what [`Error::kind`](super::Error::kind) gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or folder does not exist.
    NotFound,
    /// The system could not read or write a file.
    Io,
    /// The system refused memory.
    OutOfMemory,
    /// The data is past one of the stated limits, or a size that was asked for cannot be met.
    Limit,
    /// The job was cancelled.
    Cancelled,
    /// A setting is out of range or contradicts another.
    BadSetting,

    /// A file is not of a format that serves here, such as a model where data was expected.
    WrongFormat,
    /// A file, or a line or row of it, breaks the rules of its format.
    Malformed,
    /// A file could be read in several ways, and a setting must say which is meant.
    Ambiguous,
    /// A column or a sheet that is needed is not there.
    MissingColumn,
    /// There are no rows, or too few for what was asked.
    NoData,
    /// The labels cannot be learned from: there is only one, say, or each row has its own.
    UnfitLabels,
    /// An output would replace an input or other work.
    WouldOverwrite,

    /// A model's file is cut off or altered.
    DamagedModel,
    /// A model was written by a later release.
    NewerModel,
    /// A classifier was given for a language model, or the reverse.
    WrongKindOfModel,
    /// This model, format or build cannot do what was asked.
    Unsupported,
    /// Models, or a model and its data or settings, do not go together.
    Mismatch,

    /// An [`Unusable`](super::Error::Unusable) or [`Data`](super::Error::Data) error, which has only its message.
    Other,
}
