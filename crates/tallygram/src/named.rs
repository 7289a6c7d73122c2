//! Enums whose variants have one name on the command line and in model files.

/// Declares a public enum with `NAMES`, `Display`, `FromStr` and serde support.
///
/// Each variant is followed by its name, as in `Lower = "lower",`. The enum's own name is followed by
/// what the message about an unknown variant calls it, as in `pub enum Case ("case")`.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $type:ident ($what:literal) {
        $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_meta])* #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            /// The name of every variant, as [`str::parse`] takes it.
            pub const NAMES: &'static [&'static str] = &[$($name),+];
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $name,)+ })
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                match name.to_ascii_lowercase().as_str() {
                    $($name => Ok(Self::$variant),)+
                    _ => Err($crate::Error::Setting(format!(
                        "unknown {} {name:?}; choose one of {}", $what, Self::NAMES.join(", ")
                    ))),
                }
            }
        }
    };
}

pub(crate) use named_enum;
