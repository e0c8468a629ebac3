import sys

from mlirnb.cli import main

sys.exit(main())
