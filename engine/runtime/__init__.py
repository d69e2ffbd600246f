"""How work runs: compiling, threads, progress, and helpers that any kernel may call."""
