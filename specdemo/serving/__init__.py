"""What keeps a server up and closed to strangers. docs/deployment.md has it from the outside."""
