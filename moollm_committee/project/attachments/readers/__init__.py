"""A reader for each format. The message of an `InputError` reads on from the file's name."""
