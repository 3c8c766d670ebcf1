"""What goes into the chain, and how it is stored and matched. No I/O."""
