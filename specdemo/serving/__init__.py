"""The web server, and what its pages share: sockets, engines and personas. See docs/deployment.md."""
