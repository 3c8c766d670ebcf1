"""Import and export. Readers turn a file into rows, a plan orders them, and the gateway stores them."""
