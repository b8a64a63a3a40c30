"""The Django project: pages, sockets and commands around the agent."""
