"""What is read, what is asked, and what of an answer is believed. No I/O."""
