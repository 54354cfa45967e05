"""How large a run and its files may be. The limits of a YAML file are with its reader."""

FILES = 2_000
FILE_BYTES = 32 * 1024 * 1024
CHARACTERS = 4_000_000  # About a million tokens, which fills the largest windows.
EXPANDED_BYTES = 128 * 1024 * 1024
ELEMENTS = 2_000_000  # Of XML in an Office file, or codes in RTF.
HTML_ELEMENTS = 250_000
PAGES = 5_000  # Or slides.
PAGE_BYTES = 16 * 1024 * 1024
CELLS = 5_000_000  # Of a table of questions.
MAIL_PARTS = 200
MAIL_DEPTH = 5

# Providers count a picture in base64, which is a third larger. Claude takes 5 MB each, and smaller
# sides once there are over 20. Gemini takes 20 MB a request.
PICTURES = 20
PICTURE_SIZE = 3_750_000
PICTURE_SIDE = 8_000
ALL_PICTURE_BYTES = 14 * 1024 * 1024

TOOL_OUTPUT = 8_000  # Characters, from a calculation or an MCP server.
CALCULATION_SECONDS = 5
CALCULATION_BYTES = 128 * 1024 * 1024

STEPS = 5_000  # With every repeat and revision.
CALLS = 100_000
VALUE_SIZE = CHARACTERS
VALUE_DEPTH = 64
COMPUTED_SIZE = 10 * VALUE_SIZE  # All the values that one run computes.

WORKSPACE_FILES = 50_000
WORKSPACE_CHARACTERS = 16_000_000  # In one file.
WORKSPACE_BYTES = 512 * 1024 * 1024  # Not counting files that are too large to be read.
