"""Reading a file of questions, in whatever form it was saved."""
