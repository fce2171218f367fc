import sys
from pathlib import Path

if __name__ == "__main__":
    # It is started with no site packages, which is faster.
    sys.path[0] = str(Path(__file__).resolve().parents[3])
    from ascbuild.builder.translator.command import main

    sys.exit(main(sys.argv[1:]))
