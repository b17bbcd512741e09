gpuscope_target(decode_chips STATIC USES fmt::fmt)
