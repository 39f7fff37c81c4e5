"""The parts of the window. Each watches the session, and none calls another."""
