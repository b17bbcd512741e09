gpuscope_target(recorder STATIC USES channel storage fmt::fmt)
