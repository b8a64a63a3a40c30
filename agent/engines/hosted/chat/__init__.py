"""The parts of the chat client: what it sends, and how it reads what compatible servers send back."""
