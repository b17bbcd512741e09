gpuscope_target(decode_dumps STATIC USES decode_packets)
