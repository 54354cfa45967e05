"""What lies behind the tools with which a model searches, reads and lists a folder."""
