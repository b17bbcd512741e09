gpuscope_target(decode_analysis STATIC USES decode_isa)
