gpuscope_target(channel STATIC IN_PROGRAM USES Threads::Threads)
