"""The lessons as a static site. Its runs are worked out beforehand, by the views that the server uses."""
