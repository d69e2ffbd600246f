"""The textbook's claims as experiments on the real engine. They return plain results."""
