gpuscope_target(decode_nir STATIC USES decode_isa)
