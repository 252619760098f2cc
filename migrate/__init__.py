"""Move OpenCode configuration from V1 to native V2."""
