"""Word, PowerPoint and Excel, whose files are zip archives of XML."""
