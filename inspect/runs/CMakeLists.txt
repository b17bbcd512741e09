gpuscope_target(inspect_runs STATIC USES inspect decode_chips recorder storage fmt::fmt)
