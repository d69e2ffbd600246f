"""Models and pictures in forms that other programs read."""
