gpuscope_target(decode_constants STATIC USES decode_texel fmt::fmt)
