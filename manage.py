#!/usr/bin/env python
from hindsight.cli import manage

if __name__ == "__main__":
    manage()
