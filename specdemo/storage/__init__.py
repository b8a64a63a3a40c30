"""What the pages share in using the database, and what they say when it or the disk fails."""
