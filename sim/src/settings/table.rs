//! Declares the tables of a profile.

/// Declares each setting of a table once: its documentation, type, default and allowed range.
macro_rules! settings_table {
    (
        $(#[$meta:meta])+
        $table:literal => $settings:ident {
            $($(#[$doc:meta])+ $name:ident: $type:ty = $default:expr $(, in $range:expr)?;)+
        }
    ) => {
        $(#[$meta])+
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $settings {
            $($(#[$doc])+ pub $name: $type,)+
        }

        impl Default for $settings {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl $settings {
            #[allow(dead_code, reason = "a table may have no ranges")]
            pub(crate) const TABLE: $crate::settings::Section = $crate::settings::Section($table);

            pub(crate) fn validate_ranges(&self) -> Result<(), $crate::settings::SettingsError> {
                $($(Self::TABLE.within(stringify!($name), self.$name as f32, $range)?;)?)+
                Ok(())
            }
        }
    };
}

pub(crate) use settings_table;
