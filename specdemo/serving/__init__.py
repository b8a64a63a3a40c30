"""The web server: startup, limits on connections, static files and logging. See docs/deployment.md."""
