"""One experiment a file, named as the experiment is. Each defines EXPERIMENT."""
