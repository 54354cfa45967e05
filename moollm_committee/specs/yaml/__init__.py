"""Reading, checking and editing the YAML that people write, with the line of every fault."""
