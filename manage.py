#!/usr/bin/env python
from personality_site.cli import main

if __name__ == "__main__":
    main()
