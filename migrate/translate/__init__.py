"""V1 files in, native V2 files and findings out. Pure."""
