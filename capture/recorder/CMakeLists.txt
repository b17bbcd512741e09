gpuscope_target(recorder STATIC USES api channel storage fmt::fmt)
