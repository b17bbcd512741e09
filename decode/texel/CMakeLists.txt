gpuscope_target(decode_texel STATIC USES decode_chips plugin_header fmt::fmt)
