//! Enums whose variants have fixed labels, for reports, the database and metrics.

/// Declares an enum with `ALL`, `label`, `from_label`, `Display` and serde by label.
///
/// Variants sort as they are listed, or by a number after each, counted from 0.
macro_rules! labelled_enum {
    (
        $(#[$meta:meta])+
        pub enum $name:ident {
            $($(#[$doc:meta])+ $variant:ident $(($number:literal))? = $label:literal,)+
        }
    ) => {
        $(#[$meta])+
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])+ #[serde(rename = $label)] $variant $(= $number)?,)+
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &{
                let mut all = [$(Self::$variant,)+];
                $(all[Self::$variant as usize] = Self::$variant;)+
                all
            };

            /// The variant's name in snake case, which never changes.
            pub fn label(self) -> &'static str {
                match self {
                    $(Self::$variant => $label,)+
                }
            }

            /// The variant with this label.
            pub fn from_label(label: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.label() == label)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.label())
            }
        }
    };
}

pub(crate) use labelled_enum;
