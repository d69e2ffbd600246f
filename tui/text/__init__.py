"""Results as styled lines, for both the app and the command line."""
