"""The edges that touch the disk: discovery, backups and writes."""
