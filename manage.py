#!/usr/bin/env python
from specdemo.cli import main

if __name__ == "__main__":
    main()
