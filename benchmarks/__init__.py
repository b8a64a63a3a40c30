"""The measurements behind `manage.py bench`."""
